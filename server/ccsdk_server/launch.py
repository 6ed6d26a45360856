"""Starts the server: in this process, in several, or in front of Ray Serve."""

import os
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from ccsdk.errors import CcsdkError
from ccsdk.remote.wire import is_loopback
from ccsdk_server.calls import Handler
from ccsdk_server.fronts import serve
from ccsdk_server.service import Service
from ccsdk_server.settings import Settings
from ccsdk_server.stopping import stop_signal
from ccsdk_server.telemetry import SHARED_FOLDER, log, serve_metrics
from ccsdk_server.tokens import read_tokens
from ccsdk_server.workers import supervise, with_workers


def launch(settings: Settings, announce: Callable[[Settings], None] = lambda settings: None) -> None:
    """Returns when the server has been told to stop, and has."""
    with ExitStack() as probes:
        port, http_port = (
            n if n is None else _free_port(settings, n, probes) for n in (settings.port, settings.http_port)
        )
    settings = with_workers(replace(settings, port=port or 0, http_port=http_port))
    in_workers = settings.workers != 1 and not settings.ray
    if read_tokens(settings.token_file) and not settings.tls_cert and not is_loopback(settings.host):
        log("warning", message="tokens cross the network in the clear, unless a proxy in front provides TLS")
    with ExitStack() as stack:
        if in_workers and settings.metrics_port is not None:
            os.environ[SHARED_FOLDER] = stack.enter_context(tempfile.TemporaryDirectory(prefix="ccsdk-metrics-"))
        metrics_port = (
            None if settings.metrics_port is None else serve_metrics(settings.metrics_host, settings.metrics_port)
        )

        def on_ready() -> None:
            log(
                "ready",
                address=settings.address,
                http_port=http_port,
                metrics_port=metrics_port,
                workers=settings.workers,
            )
            announce(settings)

        if in_workers:
            supervise(settings, on_ready)
        else:
            handler, most_calls = _handler(settings, stack), settings.max_calls * (settings.workers or 1)
            serve(handler, settings, most_calls, False, on_ready, stop_signal())
    log("stopped")


def _handler(settings: Settings, stack: ExitStack) -> Handler:
    if not settings.ray:
        return Service(settings.model_dir, settings.backend, None, settings.style_files)
    from ccsdk_server.ray_cluster import joined

    stack.enter_context(joined(settings.ray))
    from ccsdk_server.ray_replicas import deployed  # Ray reads its settings as it is imported.

    return stack.enter_context(deployed(settings))


def _free_port(settings: Settings, port: int, probes: ExitStack) -> int:
    """Fails before the models load, and even where workers would be let share the port with another server."""
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        return probes.enter_context(
            socket.create_server((settings.host.strip("[]"), port), family=family)
        ).getsockname()[1]
    except OSError as error:
        cause = error.strerror.split(" (")[0] if error.strerror else error
        raise CcsdkError(f"cannot listen on {replace(settings, port=port).address}: {cause}") from error
