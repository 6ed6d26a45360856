"""The GPU tests run wherever their back end can start, and are skipped with its reason elsewhere."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import onnxruntime
import pytest
import torch

import ccsdk
from ccsdk.backends import BACKENDS, cuda, fixed_batches, gpu_lock, open_backend
from ccsdk.backends.contract import PICTURES, Golden
from ccsdk.backends.fixed_batches import FixedBatchNetwork
from ccsdk.backends.graphs.wrapping import wrapped_graph
from ccsdk.backends.ranking import Ranker
from ccsdk.backends.torchscript import ScriptNetwork, Wrapped
from ccsdk.models.folder import BUNDLE, File, read_models
from ccsdk.models.parity import TOLERANCES, differences
from ccsdk.pictures import View, network_input, prepare
from ccsdk.reading.recognizer import Recognizer
from helpers import bundle_copy, overlap, python

MODELS = read_models(BUNDLE)


def golden(model):
    with np.load(model.path("golden")) as file:
        inputs = dict(file)
    return inputs, inputs.pop("logits")


@pytest.fixture(scope="module", params=BACKENDS)
def backend(request):
    try:
        started = open_backend(request.param, threads=2)
    except ccsdk.BackendError as error:
        pytest.skip(f"{request.param}: {error}")
    return started


def test_a_back_end_writes_and_reads_as_the_cpu_does(backend, engine):
    other, text = ccsdk.Engine(backend=backend.name), "永和九年威"
    glyphs = other.glyphs(text, "running", seed=3)
    assert other.backend == backend.name
    assert min(map(overlap, glyphs, engine.glyphs(text, "running", seed=3), strict=True)) > 0.9
    with ThreadPoolExecutor(4) as pool:
        assert "".join(result.char for result in pool.map(other.recognize, glyphs * 3)) == text * 3


def test_a_back_end_takes_any_batch_and_keeps_its_results(backend):
    model = MODELS["recognizer"]
    network, (inputs, expected) = backend.load(model), golden(model)
    results = []
    for count in (1, 3, 17, 70 if backend.device == "CPU" else 300, 1):
        batch = np.zeros((count, 1, 96, 96), np.float32)
        batch[-1] = inputs["image"][0]
        results.append(network.run({"image": batch})["logits"])
        network.run({"image": 1 - batch})
    assert all(differences(model, logits[-1:], expected) < TOLERANCES[network.precision] for logits in results)


def test_a_back_end_that_misses_the_golden_output_is_refused(backend, tmp_path):
    model = read_models(bundle_copy(tmp_path, ["recognizer"]))["recognizer"]
    inputs, expected = golden(model)
    np.savez(model.path("golden"), logits=expected[:, ::-1], **inputs)
    model.files["golden"] = File.of(tmp_path / "recognizer.golden.npz")
    with pytest.raises(ccsdk.BackendError, match="golden output"):
        backend.load(model)


@pytest.mark.parametrize("kind", MODELS)
def test_the_traced_graph_holds_in_real_fp16(kind):
    inputs, expected = golden(MODELS[kind])
    logits = ScriptNetwork(Wrapped(MODELS[kind], "cpu", torch.float16)).run(inputs)["logits"]
    assert 0 < differences(MODELS[kind], logits, expected) < TOLERANCES["fp16"]


@pytest.fixture
def bound_on_cpu():
    """Shows that the cuda back end drives the real binding API rightly. It shows nothing about a GPU."""

    def network(model, graph_of=None):
        session = onnxruntime.InferenceSession(wrapped_graph(graph_of or model), providers=["CPUExecutionProvider"])
        return FixedBatchNetwork(lambda: partial(cuda.BoundSlot, session, thread, "cpu"), Golden(model, "cuda"))

    with ThreadPoolExecutor(1) as thread:
        yield network


def test_io_binding_and_padding_on_the_cpu_provider(bound_on_cpu, monkeypatch):
    monkeypatch.setattr(fixed_batches, "SIZES", (1, 4, 16))
    model = MODELS["recognizer"]
    network, images = bound_on_cpu(model), np.random.default_rng(0).integers(0, 256, (19, 1, 96, 96), np.uint8)
    floats = images / np.float32(255)
    first, many = (network.run({"image": batch})["logits"] for batch in (floats[:3], floats))
    stored = onnxruntime.InferenceSession(model.path("fp16"), providers=["CPUExecutionProvider"])
    expected = stored.run(None, {"image": floats[[0, 1, 2, 15, 18]]})[0]
    assert many.shape == (19, len(model.classes))
    assert differences(model, np.concatenate([first, many[[15, 18]]]), expected).max() < 0.001
    assert Ranker(model).agrees(network.run({"image": images})["ranking"], many)


@pytest.mark.parametrize("kind", ["generator", "detector"])
def test_a_wrapped_graph_takes_bytes(bound_on_cpu, kind):
    inputs, expected = golden(model := MODELS[kind])
    picture = next(name for name in inputs if name in PICTURES)
    logits = bound_on_cpu(model).run(inputs | {picture: np.rint(255 * inputs[picture]).astype(np.uint8)})["logits"]
    assert differences(model, logits, expected) < TOLERANCES["fp16"]


def test_cuda_wraps_a_bundled_graph_once_and_again_if_that_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("CCSDK_CACHE", str(tmp_path))
    monkeypatch.setattr(cuda, "_session", partial(onnxruntime.InferenceSession, providers=["CPUExecutionProvider"]))
    model = MODELS["detector"]
    opened = partial(cuda.CudaBackend.open, None, model, Golden(model, "cuda"))
    opened()
    (file,) = tmp_path.iterdir()
    for length in (0, 1000):
        file.write_bytes(file.read_bytes()[:length])
        opened()
        assert file.read_bytes() == wrapped_graph(model)
    monkeypatch.setattr("ccsdk.backends.graphs.wrapping.wrapped_graph", None)
    opened()


def test_a_graph_that_ranks_wrongly_is_refused(bound_on_cpu):
    model = MODELS["recognizer"]
    with pytest.raises(ccsdk.BackendError, match="ranks characters wrongly"):
        bound_on_cpu(model, replace(model, groups=model.groups[::-1])).run(golden(model)[0])


def test_a_ranking_is_the_same_from_a_graph_as_from_its_logits(backend, bound_on_cpu, engine):
    model, pictures = MODELS["recognizer"], engine.glyphs("發髮永后", "running")
    frames = list(map(prepare, pictures))
    for network in (backend.load(model), bound_on_cpu(model)):
        logits = network.run({"image": network_input(frames, model.side)})["logits"].astype(float)
        forms = np.exp(logits / model.temperature)
        forms /= forms.sum(1, keepdims=True)
        reader = Recognizer(model, network)
        for count in (10, 100):  # More than a graph ranks.
            for own, scores in zip(forms, reader.score([View(frame, 1, 1) for frame in frames], count), strict=True):
                best = sorted((own[outputs].sum() for outputs in model.members.values()), reverse=True)[:count]
                ranked = reader.ranked(scores, count)
                assert [chance for _, chance, _ in ranked] == pytest.approx(best, rel=0.02)
                for group, chance, written in ranked:
                    assert chance == pytest.approx(own[model.members[group]].sum(), rel=0.02)
                    assert max(written.values()) == pytest.approx(own[model.members[group]].max(), rel=0.02)
                    assert written[model.likeliest_form(group, own)] == max(written.values())


def test_auto_is_quiet_and_never_loads_torchscript():
    result = python("import ccsdk; print(ccsdk.Engine().backend, 'torch' in sys.modules)")
    assert result.stdout.split() in (["cpu", "False"], ["cuda", "False"], ["tensorrt", "False"])
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("name", "without", "remedy"),
    [
        ("torchscript", ["torch"], '".[torch]"'),
        ("tensorrt", ["tensorrt", "tensorrt_rtx"], '".[tensorrt]"'),
        ("gpu", [], "choose from auto, tensorrt"),
    ],
)
def test_a_named_back_end_raises_with_the_remedy(name, without, remedy):
    last_line = python(f"import ccsdk; ccsdk.Engine(backend={name!r})", without).stderr.splitlines()[-1]
    assert last_line.startswith("ccsdk.errors.BackendError")
    assert remedy in last_line


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA may start here")
def test_cuda_does_not_fall_to_the_cpu_unnoticed():
    with pytest.raises(ccsdk.BackendError, match="onnxruntime-gpu"):
        ccsdk.Engine(backend="cuda")
    with pytest.raises(ccsdk.BackendError, match="could not start CUDA"):
        cuda._session(wrapped_graph(MODELS["detector"]))


def test_a_network_is_freed_under_the_gpu_lock_and_slots_first():
    freed = []

    class Resource(fixed_batches.Slot):
        def __init__(self, name):
            self.name, self.inputs = name, {"image": np.zeros((1, 1, 96, 96), np.float32)}

        def __call__(self, shapes):
            return Resource("slot")

        def launch(self, output):
            return expected

        def __del__(self):
            freed.append((self.name, gpu_lock._lock.locked()))

    inputs, expected = golden(MODELS["recognizer"])
    network = FixedBatchNetwork(lambda: Resource("engine"), Golden(MODELS["recognizer"], "test"))
    network.run(inputs)
    with gpu_lock.on_gpu():  # As while another thread records.
        del network
        assert freed == []
    assert freed == [("slot", True), ("engine", True)]
