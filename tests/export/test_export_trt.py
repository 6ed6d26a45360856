from importlib.util import find_spec

import pytest

import ccsdk
from ccsdk.backends import cache, open_backend
from ccsdk.models.folder import BUNDLE, read_models
from ccsdk_export.cli import export_trt
from helpers import build_for_every_target, bundle_copy, needs

needs_rtx = needs(find_spec("tensorrt_rtx"), "the [tensorrt-rtx] extra")


def gpu_target():
    try:
        return open_backend("tensorrt", 1).target
    except ccsdk.BackendError:
        return None


def engines(model):
    return [model.path(role) for role in model.files if role.endswith(".engine")]


@needs_rtx
def test_all_engines_build_without_the_card(tmp_path, capsys):
    target = "sm86" if gpu_target() == "sm89" else "sm89"
    assert export_trt(["--out", str(tmp_path), "--target", target]) == 0
    assert capsys.readouterr().out.count("built but not run") == 3
    for model in read_models(tmp_path).values():
        (engine,) = engines(model)
        assert target in engine.name
        weights = model.path("weights").stat().st_size
        assert 0.9 * weights < engine.stat().st_size < 1.6 * weights + 10**6  # FP16 weights, and its kernels.


@needs_rtx
def test_the_bundle_builds_for_every_documented_target():
    build_for_every_target(BUNDLE)


@needs_rtx
def test_a_bare_checkpoint_builds_and_engines_add_up(tmp_path, engine):
    run, out = bundle_copy(tmp_path / "run", ["recognizer"], ["weights"]), tmp_path / "out"
    assert export_trt([str(run), "--out", str(out), "--target", "sm75"]) == 0
    assert export_trt([str(out), "--out", str(out), "--target", "SM120"]) == 0
    assert len(engines(read_models(out)["recognizer"])) == 2
    assert ccsdk.Engine(out, "cpu").recognize(engine.generate("永")).char == "永"


@needs_rtx
def test_an_unknown_target_lists_the_known_ones(tmp_path, capsys):
    assert export_trt(["--out", str(tmp_path / "out"), "--target", "sm1"]) == 1
    assert "sm89" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_cache_keeps_models_and_architectures_apart():
    models = read_models(BUNDLE).values()
    paths = [cache.path_for(model, f"rtx1.7-{sm}.engine") for model in models for sm in ("sm86", "sm89")]
    assert len({cache.kernels_for(path, card) for path in paths for card in ("RTX 4060", "RTX 4090")}) == 12


@pytest.mark.skipif(not gpu_target(), reason="needs a GPU that TensorRT runs on")
def test_engines_for_this_gpu_are_checked_and_answer(tmp_path, capsys):
    assert export_trt(["--out", str(tmp_path)]) == 0
    assert "not run" not in capsys.readouterr().out
    engine = ccsdk.Engine(tmp_path, "tensorrt")
    assert engine.recognize(engine.generate("威")).char == "威"
