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
        self.session = onnxruntime.InferenceSession(MODEL.path("fp16"), providers=["CPUExecutionProvider"])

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
        engine.create_runtime_config.return_value = config = mock.Mock(spec_set=dir(api.IRuntimeConfig))
        config.create_runtime_cache.return_value = mock.Mock(dir(api.IRuntimeCache), serialize=lambda: b"kernels")
        engine.create_execution_context.side_effect = lambda settings: self.context()
        return engine

    def context(self):
        context, shapes, addresses = mock.Mock(dir(api.IExecutionContext)), {}, {}

        def array(name):
            shape = context.get_tensor_shape(name)
            return np.ctypeslib.as_array(ctypes.cast(addresses[name], ctypes.POINTER(ctypes.c_float)), shape)

        def execute():
            self.scratch_used.append(context.set_device_memory.call_args.args[0])
            array("logits")[:] = self.session.run(None, {"image": array("image")})[0]

        context.set_input_shape.side_effect = shapes.setdefault
        context.set_tensor_address.side_effect = addresses.setdefault
        context.get_tensor_shape.side_effect = lambda name: shapes.get(name, (shapes["image"][0], len(MODEL.classes)))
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
    images = np.random.default_rng(0).random((6, 1, 96, 96), np.float32)
    results = [network.run({"image": batch})["logits"] for batch in (images[:3], images[3:5], images[5:])]
    np.testing.assert_allclose(np.concatenate(results), gpu.session.run(None, {"image": images})[0], atol=0.02)
    assert gpu.replays == 8  # With the golden check's, and two more for each of the two sizes.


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
