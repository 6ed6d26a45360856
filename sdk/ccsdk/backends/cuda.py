"""ONNX Runtime's CUDA provider, in FP16, with I/O binding and CUDA graphs."""

import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import partial

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidProtobuf

from ccsdk.backends import cache
from ccsdk.backends.contract import PICTURES, Arrays, Backend, Golden, Network
from ccsdk.backends.cpu import session_options
from ccsdk.backends.fixed_batches import FixedBatchNetwork, MakeSlot, Slot
from ccsdk.backends.ranking import RANKING
from ccsdk.errors import BackendError
from ccsdk.models.folder import BUNDLE, Model
from ccsdk.support.cache import keep_in_cache, read_cached

_PROVIDER = "CUDAExecutionProvider"


class CudaBackend(Backend):
    name = "cuda"
    device = "CUDA device 0"
    batch = 64

    def __init__(self, threads: int, named: bool) -> None:
        super().__init__(threads, named)
        if _PROVIDER not in onnxruntime.get_available_providers():
            raise BackendError(
                "this ONNX Runtime has no CUDA provider; run `pip uninstall onnxruntime onnxruntime-gpu`, then "
                '`pip install "onnxruntime-gpu[cuda,cudnn]"` (the two packages clash)'
            )
        # It prints its complaints, which must not end up in a command's JSON.
        with self.explained("could not load its libraries"), redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()

    def open(self, model: Model, golden: Golden) -> Network:
        # A user's hand may have come to a server, which keeps nothing of it.
        cached = cache.path_for(model, "onnx") if model.folder == BUNDLE else None
        if cached:
            with suppress(OSError, InvalidProtobuf, InvalidArgument, Fail):
                return FixedBatchNetwork(partial(_load, read_cached(cached)), golden)

        from ccsdk.backends.graphs.wrapping import wrapped_graph  # onnx can take a second to import.

        graph = wrapped_graph(model)
        if cached:
            keep_in_cache(cached, graph)
        return FixedBatchNetwork(partial(_load, graph), golden)


def _load(graph: bytes) -> MakeSlot:
    # The provider keeps its recorded graphs for each thread, so all runs go through one, and they go when it ends.
    thread = ThreadPoolExecutor(1, "ccsdk-cuda")
    make_slot = partial(BoundSlot, thread.submit(_session, graph).result(), thread, "cuda")
    weakref.finalize(make_slot, thread.shutdown)
    return make_slot


def _session(graph: bytes) -> onnxruntime.InferenceSession:
    options = session_options(threads=1)
    settings = {"enable_cuda_graph": "1", "cudnn_conv_algo_search": "HEURISTIC"}
    session = onnxruntime.InferenceSession(graph, options, providers=[(_PROVIDER, settings)], enable_fallback=False)
    if _PROVIDER not in session.get_providers():  # Without its libraries it falls to the CPU, and does not raise.
        raise BackendError(
            "ONNX Runtime could not start CUDA; check the driver with `nvidia-smi`, and install the libraries with "
            '`pip install "onnxruntime-gpu[cuda,cudnn]"`'
        )
    return session


class BoundSlot(Slot):
    """Device buffers, bound to a session for one batch size."""

    def __init__(
        self,
        session: onnxruntime.InferenceSession,
        thread: ThreadPoolExecutor,
        device: str,
        shapes: dict[str, tuple[int, ...]],
    ) -> None:
        self._session, self._thread = session, thread
        self.inputs: Arrays = {
            name: np.zeros(shape, np.uint8 if name in PICTURES else np.float32) for name, shape in shapes.items()
        }
        batch = next(iter(shapes.values()))[0]
        allocate = partial(onnxruntime.OrtValue.ortvalue_from_shape_and_type, device_type=device)
        self._on_device = {name: allocate(array.shape, array.dtype.type) for name, array in self.inputs.items()}
        self._outputs = {each.name: allocate((batch, *each.shape[1:]), np.float32) for each in session.get_outputs()}
        self.ranks = RANKING in self._outputs
        self._binding = session.io_binding()
        for name, value in self._on_device.items():
            self._binding.bind_ortvalue_input(name, value)
        for name, value in self._outputs.items():
            self._binding.bind_ortvalue_output(name, value)
        self._options = onnxruntime.RunOptions()
        self._options.add_run_config_entry("gpu_graph_id", str(batch))

    def launch(self, output: str) -> np.ndarray:
        return self._thread.submit(self._run, output).result()

    def _run(self, output: str) -> np.ndarray:
        for name, value in self._on_device.items():
            value.update_inplace(self.inputs[name])
        self._binding.synchronize_inputs()
        self._session.run_with_iobinding(self._binding, self._options)
        return self._outputs[output].numpy()
