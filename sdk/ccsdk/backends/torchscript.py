"""TorchScript: FP16 in a CUDA graph, or FP32 on a CPU."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from ccsdk.backends.contract import OUTPUT, PICTURES, Arrays, Backend, Golden, Network
from ccsdk.backends.fixed_batches import FixedBatchNetwork, Slot
from ccsdk.backends.ranking import RANKING, Ranker
from ccsdk.errors import BackendError
from ccsdk.models.folder import Model, RecognizerModel
from ccsdk.pictures.framing import BYTE_SCALE
from ccsdk.support.extras import install_hint

try:
    import torch
    from safetensors.torch import load_file
    from torch.jit._serialization import load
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
            return FixedBatchNetwork(lambda: partial(_GraphSlot, Wrapped(model, "cuda", torch.float16)), golden)
        return load_on_cpu(model)


def load_on_cpu(model: Model) -> Network:
    return ScriptNetwork(Wrapped(model, "cpu", torch.float32))


def load_module(model: Model, device: str, dtype: torch.dtype) -> Any:
    """The traced graph with the checkpoint's weights in `dtype`. Tensors that the checkpoint lacks stay in FP32."""
    with warnings.catch_warnings(action="ignore"):  # torch.jit is deprecated, and works.
        module = load(model.path("torchscript"), map_location=device)
    tensors = module.state_dict(keep_vars=True)
    for name, weights in load_file(model.path("weights"), device=device).items():
        if name in tensors and weights.is_floating_point():
            layout = torch.channels_last if weights.ndim == 4 else torch.contiguous_format
            tensors[name].data = weights.to(dtype, memory_format=layout)
    return module.eval()


class Wrapped:
    """The traced graph, with the steps round it that `graphs.wrapping` puts round an ONNX one."""

    def __init__(self, model: Model, device: str, dtype: torch.dtype) -> None:
        self._module = load_module(model, device, dtype)
        self._ranker = Ranker(model) if isinstance(model, RecognizerModel) else None
        if self._ranker:
            self._outputs = torch.tensor(self._ranker.outputs, device=device)
            self._is_form = torch.tensor(self._ranker.is_form, device=device)

    def __call__(self, inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        as_bytes = {name: tensor for name, tensor in inputs.items() if tensor.dtype == torch.uint8}
        # The profiling executor recompiles for each new shape, which costs more than it gains, and breaks a recording.
        with torch.no_grad(), torch.jit.optimized_execution(False):
            logits = self._module(**inputs | {name: tensor * float(BYTE_SCALE) for name, tensor in as_bytes.items()})
        if not (self._ranker and as_bytes):
            return {OUTPUT: logits}
        forms = (logits * float(self._ranker.sharpness)).softmax(1)[:, self._outputs] * self._is_form
        chances, top = forms.sum(2, keepdim=True).topk(self._ranker.in_graph, 1)
        ranking = torch.cat([top.float(), chances, forms.gather(1, top.expand(-1, -1, forms.shape[2]))], 2)
        return {OUTPUT: logits, RANKING: ranking}


class ScriptNetwork:
    precision = "fp32"

    def __init__(self, module: Wrapped) -> None:
        self._module = module

    def run(self, inputs: Arrays) -> Arrays:
        outputs = self._module({name: torch.tensor(array) for name, array in inputs.items()})
        output = RANKING if RANKING in outputs else OUTPUT
        return {output: outputs[output].numpy()}


class _GraphSlot(Slot):
    """Pinned buffers and a recorded CUDA graph for one batch size."""

    def __init__(self, module: Wrapped, shapes: dict[str, tuple[int, ...]]) -> None:
        self._module = module  # The graph points at its weights.
        self._pinned = {
            name: torch.zeros(shape, dtype=torch.uint8 if name in PICTURES else torch.float32, pin_memory=True)
            for name, shape in shapes.items()
        }
        self.inputs: Arrays = {name: tensor.numpy() for name, tensor in self._pinned.items()}
        self._on_device = {name: tensor.cuda() for name, tensor in self._pinned.items()}
        self._stream = torch.cuda.Stream()
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            for _ in range(3):  # cuDNN picks kernels and allocates on its first calls, which cannot be recorded.
                module(self._on_device)
        self._stream.synchronize()
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=self._stream, capture_error_mode="thread_local"):
            self._outputs = module(self._on_device)
        self._results = {name: torch.empty(tensor.shape, pin_memory=True) for name, tensor in self._outputs.items()}
        self.ranks = RANKING in self._outputs

    def launch(self, output: str) -> np.ndarray:
        with torch.cuda.stream(self._stream):
            for name, tensor in self._on_device.items():
                tensor.copy_(self._pinned[name], non_blocking=True)
            self._graph.replay()
            self._results[output].copy_(self._outputs[output], non_blocking=True)
        self._stream.synchronize()
        return self._results[output].numpy()
