"""TorchScript: FP16 in a CUDA graph, or FP32 on a CPU."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from ccsdk.backends.contract import OUTPUT, Arrays, Backend, Golden, Network
from ccsdk.backends.fixed_batches import FixedBatchNetwork, Slot
from ccsdk.errors import BackendError
from ccsdk.models.folder import Model
from ccsdk.support.extras import install_hint

try:
    import torch
    from safetensors.torch import load_file
except ImportError as error:
    raise BackendError(install_hint("the torchscript back end", "torch")) from error


class TorchScriptBackend(Backend):
    name = "torchscript"

    def __init__(self, threads: int, named: bool) -> None:
        super().__init__(threads, named)
        self._on_gpu = torch.cuda.is_available()
        self.device, self.batch = (torch.cuda.get_device_name(), 64) if self._on_gpu else ("CPU", 8)

    def open(self, model: Model, golden: Golden) -> Network:
        if self._on_gpu:
            return FixedBatchNetwork(lambda: partial(_GraphSlot, load_module(model, "cuda", torch.float16)), golden)
        return load_on_cpu(model)


def load_on_cpu(model: Model) -> Network:
    return ScriptNetwork(load_module(model, "cpu", torch.float32))


def load_module(model: Model, device: str, dtype: torch.dtype) -> Any:
    """The traced graph with the checkpoint's weights in `dtype`. Tensors that the checkpoint lacks stay in FP32."""
    with warnings.catch_warnings(action="ignore"):  # torch.jit is deprecated, and works.
        module = torch.jit.load(model.path("torchscript"), map_location=device)
    tensors = module.state_dict(keep_vars=True)
    for name, weights in load_file(model.path("weights"), device=device).items():
        if name in tensors and weights.is_floating_point():
            layout = torch.channels_last if weights.ndim == 4 else torch.contiguous_format
            tensors[name].data = weights.to(dtype, memory_format=layout)
    return module.eval()


def _call(module: Any, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
    # The profiling executor recompiles for each new shape, which costs more than it gains, and breaks a recording.
    with torch.no_grad(), torch.jit.optimized_execution(False):
        return module(**inputs)


class ScriptNetwork:
    precision = "fp32"

    def __init__(self, module: Any) -> None:
        self._module = module

    def run(self, inputs: Arrays) -> Arrays:
        return {OUTPUT: _call(self._module, {name: torch.tensor(array) for name, array in inputs.items()}).numpy()}


class _GraphSlot(Slot):
    """Pinned buffers and a recorded CUDA graph for one batch size."""

    def __init__(self, module: Any, shapes: dict[str, tuple[int, ...]]) -> None:
        self._module = module  # The graph points at its weights.
        self._pinned = {name: torch.zeros(shape, pin_memory=True) for name, shape in shapes.items()}
        self.inputs: Arrays = {name: tensor.numpy() for name, tensor in self._pinned.items()}
        self._on_device = {name: tensor.cuda() for name, tensor in self._pinned.items()}
        self._stream = torch.cuda.Stream()
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            for _ in range(3):  # cuDNN picks kernels and allocates on its first calls, which cannot be recorded.
                _call(module, self._on_device)
        self._stream.synchronize()
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=self._stream, capture_error_mode="thread_local"):
            self._output = _call(module, self._on_device)
        self._result = torch.empty(self._output.shape, pin_memory=True)

    def launch(self) -> np.ndarray:
        with torch.cuda.stream(self._stream):
            for name, tensor in self._on_device.items():
                tensor.copy_(self._pinned[name], non_blocking=True)
            self._graph.replay()
            self._result.copy_(self._output, non_blocking=True)
        self._stream.synchronize()
        return self._result.numpy()
