"""ONNX Runtime on the CPU, in INT8."""

import threading
from collections.abc import Callable
from math import inf
from pathlib import Path
from time import monotonic

import onnxruntime

from ccsdk.backends.contract import OUTPUT, Arrays, Backend, Golden, Network, as_floats
from ccsdk.models.folder import Model

_CROWD_LINGERS = 0.05  # Seconds.


class CpuBackend(Backend):
    name = "cpu"
    device = "CPU"
    batch = 4

    def open(self, model: Model, golden: Golden) -> Network:
        precision = "fp32" if "fp32" in model.files and "int8" not in model.files else "int8"
        return CpuNetwork(model.path(precision), precision, self.threads)


class CpuNetwork:
    """A lone call is spread over all the cores. Calls that overlap get a core each, which wastes far less."""

    free_cores: Callable[[], float] = lambda: inf
    """How many this process may use just now. A server's workers, which share them, replace it."""

    def __init__(self, graph: Path, precision: str, threads: int) -> None:
        self.precision = precision
        self._threads = threads
        # The second session must not depend on a file that a new export may replace. FP16, which only export runs
        # here, has to stay a path to find its weights.
        self._graph = graph if precision == "fp16" else graph.read_bytes()
        self._sessions = {threads: self._session(threads)}
        self._lock = threading.Lock()
        self._running, self._crowded_until = 0, 0.0

    def run(self, inputs: Arrays) -> Arrays:
        with self._lock:
            if self._running or self._threads > CpuNetwork.free_cores():
                self._crowded_until = monotonic() + _CROWD_LINGERS
            threads = 1 if monotonic() < self._crowded_until else self._threads
            if threads not in self._sessions:
                self._sessions[threads] = self._session(threads)
            self._running += 1
        try:
            return {OUTPUT: self._sessions[threads].run([OUTPUT], as_floats(inputs))[0]}
        finally:
            with self._lock:
                self._running -= 1

    def _session(self, threads: int) -> onnxruntime.InferenceSession:
        options = session_options(threads)
        # Idle threads spin far longer by default, and take the cores from the other model and from the caller.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
        return onnxruntime.InferenceSession(self._graph, options, providers=["CPUExecutionProvider"])


def session_options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = threads
    return options
