"""The few CUDA runtime calls that running an engine needs, raising instead of returning codes."""

import ctypes
import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from cuda.bindings import runtime

from ccsdk.errors import BackendError


def _checked(result: tuple[Any, ...]) -> Any:
    status, *values = result
    if status != runtime.cudaError_t.cudaSuccess:
        raise BackendError(f"CUDA failed with {status.name}")
    return values[0] if values else None


def describe_device() -> tuple[str, str]:
    """The name and architecture, such as sm89, of the GPU that engines run on."""
    status, count = runtime.cudaGetDeviceCount()
    if not count:
        raise BackendError(f"no NVIDIA GPU with a CUDA 13 driver was found ({status.name}); check `nvidia-smi`")
    properties = _checked(runtime.cudaGetDeviceProperties(0))
    return properties.name.decode().rstrip("\0"), f"sm{properties.major}{properties.minor}"


class DeviceMemory:
    def __init__(self, size: int) -> None:
        self.size = size
        self.address = int(_checked(runtime.cudaMalloc(max(size, 1))))  # Aligned to 256 bytes, as TensorRT needs.
        weakref.finalize(self, runtime.cudaFree, self.address)


class Tensor:
    """An array in pinned host memory, and its twin on the device."""

    def __init__(self, shape: tuple[int, ...], dtype: type[np.generic] = np.float32) -> None:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        self._pinned = int(_checked(runtime.cudaMallocHost(size)))
        weakref.finalize(self, runtime.cudaFreeHost, self._pinned)
        self.host = np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(self._pinned)).view(dtype).reshape(shape)
        self.host.fill(0)
        self.device = DeviceMemory(self.host.nbytes)

    def upload(self, stream: Stream) -> None:
        kind = runtime.cudaMemcpyKind.cudaMemcpyHostToDevice
        _checked(runtime.cudaMemcpyAsync(self.device.address, self._pinned, self.host.nbytes, kind, stream.handle))

    def download(self, stream: Stream) -> None:
        kind = runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost
        _checked(runtime.cudaMemcpyAsync(self._pinned, self.device.address, self.host.nbytes, kind, stream.handle))


class Stream:
    """A stream of its own: on the default one TensorRT adds waits, and nothing can be recorded."""

    def __init__(self) -> None:
        self.handle = _checked(runtime.cudaStreamCreateWithFlags(runtime.cudaStreamNonBlocking))
        weakref.finalize(self, runtime.cudaStreamDestroy, self.handle)

    def wait(self) -> None:
        _checked(runtime.cudaStreamSynchronize(self.handle))

    def record(self, enqueue: Callable[[], None]) -> Callable[[], None]:
        """Records what `enqueue` puts on this stream as a CUDA graph, and returns a function that enqueues that."""
        mode = runtime.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal
        _checked(runtime.cudaStreamBeginCapture(self.handle, mode))
        try:
            enqueue()
        finally:
            ended = runtime.cudaStreamEndCapture(self.handle)
        graph = _checked(ended)
        try:
            executable = _checked(runtime.cudaGraphInstantiate(graph, 0))
        finally:
            runtime.cudaGraphDestroy(graph)

        def replay() -> None:
            _checked(runtime.cudaGraphLaunch(executable, self.handle))

        weakref.finalize(replay, runtime.cudaGraphExecDestroy, executable)
        return replay
