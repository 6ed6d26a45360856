"""Where networks run. Each back end is imported only when it is tried."""

from importlib import import_module

from ccsdk.backends.contract import OUTPUT, Arrays, Backend, Network, as_floats
from ccsdk.errors import BackendError

_CLASSES = {
    "tensorrt": "TensorRtBackend",
    "cuda": "CudaBackend",
    "torchscript": "TorchScriptBackend",
    "cpu": "CpuBackend",
}
BACKENDS = tuple(_CLASSES)
AUTOMATIC = ("tensorrt", "cuda", "cpu")
"""What `auto` tries, fastest first. A TorchScript file can hold code, so that back end has to be named."""


def open_backend(name: str, threads: int, named: bool = True) -> Backend:
    """The back end, or an error with the reason and the remedy."""
    if name not in _CLASSES:
        raise BackendError(f"unknown back end {name!r}; choose from auto, {', '.join(BACKENDS)}")
    return getattr(import_module(f"ccsdk.backends.{name}"), _CLASSES[name])(threads, named)
