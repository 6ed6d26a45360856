"""Logs and metrics. Neither ever holds a user's text, picture or token."""

import json
import os
import sys
import traceback
from datetime import UTC, datetime
from pathlib import Path

from ccsdk.errors import CcsdkError
from ccsdk_server.calls import Call

_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 120)
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


def log(event: str, **fields: object) -> None:
    record = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "pid": os.getpid(), "event": event}
    sys.stderr.write(json.dumps(record | fields) + "\n")  # One write, so that workers' lines do not mix.


def log_fault(method: str, error: BaseException) -> None:
    """Where it happened, but not its message, which could quote the request."""
    error = error.__cause__ or error
    frames = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log("fault", method=method, error=type(error).__name__, frames=frames)


class Metrics:
    def __init__(self) -> None:
        # Imported late: it looks for `SHARED_FOLDER` as it loads.
        from prometheus_client import Counter, Gauge, Histogram

        self.in_flight = Gauge("ccsdk_calls_in_flight", "Calls accepted and not yet ended", multiprocess_mode="livesum")
        self._calls = Counter("ccsdk_calls", "Calls ended", ["method", "status"])
        self._times = [
            Histogram(f"ccsdk_{name}_seconds", meaning, ["method"], buckets=_SECONDS)
            for name, meaning in (
                ("call", "From accepting a call to its last response"),
                ("queue", "What a call spent waiting for its turns"),
                ("inference", "What a call's batches took to prepare, run and finish"),
            )
        ]

    def count(self, method: str, status: str) -> None:
        self._calls.labels(method, status).inc()

    def time(self, call: Call) -> None:
        for histogram, seconds in zip(self._times, call.seconds().values(), strict=True):
            histogram.labels(call.method).observe(seconds)


def serve_metrics(host: str, port: int) -> int:
    """Serves this process's metrics, or all the workers' if they share a folder. Gives the port."""
    from prometheus_client import REGISTRY, CollectorRegistry, multiprocess, start_http_server

    registry = REGISTRY
    if SHARED_FOLDER in os.environ:
        multiprocess.MultiProcessCollector(registry := CollectorRegistry())
    try:
        return start_http_server(port, host, registry)[0].server_port
    except OSError as error:
        raise CcsdkError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from error
