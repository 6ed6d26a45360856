"""Drives the TensorRT back end's buffers, graphs and cache against stand-ins for the GPU.

Engines are really built, and each stand-in method has to exist in the real bindings, but the arithmetic is ONNX
Runtime's. This checks our own bookkeeping. It shows nothing about TensorRT on a GPU.
"""

import ctypes
import gc
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import onnxruntime
import pytest

import ccsdk
from ccsdk.backends import open_backend
from ccsdk.backends.graphs.wrapping import wrapped_graph
from ccsdk.backends.ranking import Ranker
from ccsdk.backends.tensorrt.library import RTX, TensorRt
from ccsdk.models.folder import BUNDLE, read_models

api = pytest.importorskip(RTX)
runtime = pytest.importorskip("cuda.bindings.runtime")
MODEL = read_models(BUNDLE)["recognizer"]


class PretendGpu:
    """Work that is enqueued is done only when the stream is waited for, as on a real one."""

    def __init__(self):
        self.memory, self.queue, self.recording, self.replays = [], [], None, 0
        self.scratch_size, self.scratch_used = 64, []
        self.session = onnxruntime.InferenceSession(wrapped_graph(MODEL), providers=["CPUExecutionProvider"])
        self.dtypes = {"image": api.uint8, "logits": api.float32, "ranking": api.float32}

    def enqueue(self, work):
        (self.queue if self.recording is None else self.recording).append(work)

    def cudaMalloc(self, size):
        self.memory.append(np.zeros(size, np.uint8))
        return self.memory[-1].ctypes.data

    cudaMallocHost = cudaMalloc

    def cudaMemcpyAsync(self, dst, src, count, kind, stream):
        self.enqueue(lambda: ctypes.memmove(dst, src, count))

    def cudaStreamSynchronize(self, stream):
        while self.queue:
            self.queue.pop(0)()

    def cudaStreamBeginCapture(self, stream, mode):
        self.recording = []

    def cudaStreamEndCapture(self, stream):
        graph, self.recording = self.recording, None
        return graph

    def cudaGraphInstantiate(self, graph, flags):
        return graph

    def cudaGraphLaunch(self, graph, stream):
        self.replays += 1
        self.queue += graph

    def cudaGetDeviceCount(self):
        return 1

    def cudaStreamCreateWithFlags(self, flags):
        return 7

    def cudaGetDeviceProperties(self, device):
        return SimpleNamespace(name=b"Pretend", major=8, minor=9)

    def engine(self, plan):
        engine = mock.Mock(dir(api.ICudaEngine), device_memory_size_v2=self.scratch_size)
        engine.num_io_tensors, engine.get_tensor_name = len(self.dtypes), list(self.dtypes).__getitem__
        engine.get_tensor_dtype = self.dtypes.get
        engine.create_runtime_config.return_value = config = mock.Mock(spec_set=dir(api.IRuntimeConfig))
        config.create_runtime_cache.return_value = mock.Mock(dir(api.IRuntimeCache), serialize=lambda: b"kernels")
        engine.create_execution_context.side_effect = lambda settings: self.context()
        return engine

    def context(self):
        context, shapes, addresses = mock.Mock(dir(api.IExecutionContext)), {}, {}
        outputs = {"logits": [len(MODEL.classes)], "ranking": [64, 6]}

        def array(name):
            shape = context.get_tensor_shape(name)
            kind = np.ctypeslib.as_ctypes_type(api.nptype(self.dtypes[name]))
            return np.ctypeslib.as_array(ctypes.cast(addresses[name], ctypes.POINTER(kind)), shape)

        def execute():
            self.scratch_used.append(context.set_device_memory.call_args.args[0])
            for name, values in zip(outputs, self.session.run(None, {"image": array("image")}), strict=False):
                array(name)[:] = values

        context.set_input_shape.side_effect = shapes.setdefault
        context.set_tensor_address.side_effect = addresses.setdefault
        context.get_tensor_shape.side_effect = lambda name: shapes.get(name) or (shapes["image"][0], *outputs[name])
        context.execute_async_v3.side_effect = lambda stream: self.enqueue(execute) or True
        return context


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    pretend = PretendGpu()
    releases = ["cudaFree", "cudaFreeHost", "cudaStreamDestroy", "cudaGraphDestroy", "cudaGraphExecDestroy"]
    for name in [name for name in dir(pretend) if name.startswith("cuda")] + releases:
        call = getattr(pretend, name, lambda handle: None)
        monkeypatch.setattr(runtime, name, lambda *a, call=call: (runtime.cudaError_t.cudaSuccess, call(*a)))
    monkeypatch.setattr(TensorRt, "installed", staticmethod(lambda: [RTX]))
    monkeypatch.setattr(TensorRt, "deserialize", lambda self, plan: pretend.engine(plan))
    monkeypatch.setenv("CCSDK_CACHE", str(tmp_path))
    yield pretend
    gc.collect()  # While the stand-ins are still there to do the freeing.


def test_batches_are_padded_replayed_and_copied_out(gpu):
    network = open_backend("tensorrt", 1).load(MODEL)
    images = np.random.default_rng(0).integers(0, 256, (6, 1, 96, 96), np.uint8)
    floats, expected = images / np.float32(255), gpu.session.run(None, {"image": images})[0]
    results = [network.run({"image": batch})["logits"] for batch in (floats[:3], floats[3:5], floats[5:])]
    np.testing.assert_allclose(np.concatenate(results), expected, atol=0.02)
    assert gpu.replays == 10  # With the golden check's, and three more for each of the two sizes.
    assert Ranker(MODEL).agrees(network.run({"image": images[:3]})["ranking"], results[0])


def test_a_model_folders_own_engine_takes_bytes_too(gpu, monkeypatch):
    gpu.session = onnxruntime.InferenceSession(MODEL.path("fp16"), providers=["CPUExecutionProvider"])
    gpu.dtypes = {"image": api.float32, "logits": api.float32}
    monkeypatch.setattr(TensorRt, "build", None)
    model = replace(MODEL, files=MODEL.files | {f"rtx{api.__version__}-sm89.engine": MODEL.files["fp16"]})
    image = np.random.default_rng(0).integers(0, 256, (1, 1, 96, 96), np.uint8)
    logits = open_backend("tensorrt", 1).load(model).run({"image": image})["logits"]
    np.testing.assert_allclose(logits, gpu.session.run(None, {"image": image / np.float32(255)})[0], atol=0.02)


def test_an_engine_is_built_once(gpu, tmp_path, monkeypatch):
    open_backend("tensorrt", 1).load(MODEL)
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".engine", ".kernels"]
    monkeypatch.setattr(TensorRt, "build", None)
    assert open_backend("tensorrt", 1).load(MODEL).precision == "fp16"


def test_each_batch_size_is_checked_when_it_is_recorded(gpu):
    network, session = open_backend("tensorrt", 1).load(MODEL), gpu.session
    gpu.session = mock.Mock(run=lambda *given: [session.run(*given)[0] * np.array([[1], [1], [1], [-1]])])
    with pytest.raises(ccsdk.BackendError, match="golden output in a batch of 4"):
        network.run({"image": np.zeros((2, 1, 96, 96), np.float32)})


def test_networks_share_one_scratch_area_and_follow_it_when_it_grows(gpu):
    image, backend = {"image": np.zeros((1, 1, 96, 96), np.float32)}, open_backend("tensorrt", 1)
    networks = []
    for gpu.scratch_size in (1001, 3003, 2002):
        networks.append(backend.load(MODEL))
    gpu.scratch_used.clear()
    for network in networks:
        network.run(image)
    assert [len(block) for block in gpu.memory if len(block) % 1001 == 0] == [1001, 3003]
    assert set(gpu.scratch_used) == {next(block.ctypes.data for block in gpu.memory if len(block) == 3003)}


def test_a_plain_engine_is_built_for_its_whole_architecture(caplog):
    library = TensorRt(RTX)
    library.is_rtx, library.api = False, mock.MagicMock()
    builder = library.api.Builder()
    builder.create_network().num_inputs, builder.build_serialized_network.return_value = 0, b"plan"
    assert library.build(MODEL, "sm89") == b"plan"
    level = builder.create_builder_config().hardware_compatibility_level
    assert level is library.api.HardwareCompatibilityLevel.SAME_COMPUTE_CAPABILITY
    library._logger.log(api.ILogger.WARNING, "another model of device")
    assert "another model of device" in caplog.text


@pytest.mark.parametrize(("stored", "fits"), [("sm89", True), ("win32-amd64-sm89", True), ("sm86", False)])
def test_an_rtx_engine_fits_any_system(stored, fits):
    role = f"rtx{api.__version__}-{stored}.engine"
    model = replace(MODEL, files={role: MODEL.files["fp16"]})
    assert TensorRt(RTX).fitting_role(model, "sm89") == (role if fits else None)
