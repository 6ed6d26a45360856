"""Each preset learns, and its checkpoint exports and answers through the SDK."""

from importlib.util import find_spec

import numpy as np
import pytest
from safetensors.numpy import load_file

import ccsdk
from ccsdk.models.folder import BUNDLE, read_models
from ccsdk_export.cli import export_onnx, export_trt
from ccsdk_training.options import PAPER_RECOGNIZERS
from drawn import CHARS, SMALL_PAPER, logged, train, wobbly
from helpers import build_for_every_target, ink, overlap
from serving import Server


def falls(run, name):
    losses = logged(run, f"loss/{name}")
    return losses[-len(losses) // 4 :].mean() < 0.9 * losses[: len(losses) // 4].mean()


def exported(run):
    out = run.with_name("model")
    assert export_onnx([str(run), "--out", str(out), "--calibration-glyphs", "32"]) == 0
    if find_spec("tensorrt_rtx"):
        assert export_trt([str(out), "--out", str(out), "--target", "sm89"]) == 0
        build_for_every_target(out)
    return ccsdk.Engine(out, "cpu")


def share_read(engine):
    random = np.random.default_rng(1)
    return np.mean([engine.recognize(wobbly(char, random)).char == char for char in CHARS * 5])


def test_sixty_steps_read_six_characters(six_characters, tmp_path):
    run = tmp_path / "run"
    assert train("em6", "--data", six_characters, "--steps", 60, "--batch-size", 32, "--out", run) == 0
    assert falls(run, "character")
    assert falls(run, "radical")
    assert share_read(exported(run)) >= 0.6


@pytest.mark.parametrize("preset", PAPER_RECOGNIZERS)
def test_the_papers_recognizers(preset, six_characters, tmp_path):
    run, budget = tmp_path / "run", ["--side", 64, "--steps", 50, "--batch-size", 16]
    assert train("em6", "--preset", preset, "--data", six_characters, *budget, "--out", run) == 0
    assert falls(run, "character")
    assert share_read(exported(run)) >= 0.5


def test_the_compact_writer(one_hand, tmp_path):
    run = tmp_path / "run"
    assert train("rcgan", "--data", one_hand, "--steps", 40, "--batch-size", 3, "--out", run) == 0
    assert falls(run, "pixel")
    assert len(logged(run, "loss/radical")) == 40
    engine = exported(run)
    assert [style.name for style in engine.styles()] == ["my_hand"]
    assert engine.recognize(engine.generate("山", check=False)).char == "山"
    with pytest.raises(ccsdk.ModelError, match="--preset paper"):
        engine.to_print(one_hand / "山.png")


def test_styles_only_adds_a_row_and_changes_nothing_else(one_hand, tmp_path):
    budget = ["--steps", 3, "--batch-size", 2, "--out", tmp_path]
    assert train("rcgan", "--data", one_hand, "--from", "bundle", "--styles-only", *budget) == 0
    old, new = (read_models(folder)["generator"] for folder in (BUNDLE, tmp_path))
    assert [style.name for style in new.styles] == [*(style.name for style in old.generated_styles), "my_hand"]
    before, after = (load_file(model.path("weights")) for model in (old, new))
    assert len(after["styles.weight"]) == len(before["styles.weight"]) + 1
    assert all(np.array_equal(after[name].ravel()[: old.size], old.ravel()) for name, old in before.items())


def test_the_detector(six_characters, tmp_path):
    run = tmp_path / "run"
    assert train("detector", "--data", six_characters, "--steps", 200, "--batch-size", 4, "--out", run) == 0
    assert all(falls(run, name) for name in ("middle", "box"))
    engine = exported(run)
    page = engine.generate(CHARS * 3, "kai", 60, direction="columns", wrap=6, spacing=0.2)
    assert set(engine.read_page(page).text) >= set(CHARS)


def test_the_papers_generator_runs_both_ways(one_hand, tmp_path):
    run, budget = tmp_path / "run", ["--steps", 200, "--learning-rate", 6e-4, "--radical-weight", 0.02]
    budget += ["--width", 16, "--batch-size", 2]  # With less, whether it draws anything depends on rounding.
    assert train(*SMALL_PAPER, "--data", one_hand, *budget, "--out", run) == 0
    assert all(falls(run, name) for name in ("cycle", "reconstruction", "radical"))
    assert read_models(run).keys() == {"generator", "printer"}
    engine = exported(run)
    written = [engine.generate(char, "my_hand", check=False) for char in "山人"]
    printed = [engine.to_print(one_hand / f"{char}.png", 100) for char in "山人"]
    assert [image.size for image in written + printed] == [(256, 256)] * 2 + [(100, 100)] * 2
    assert all(0 < ink(image).mean() < 0.6 for image in written + printed)
    assert max(overlap(*written), overlap(*printed)) < 0.9
    with (
        Server("--model-dir", tmp_path / "model", "--backend", "cpu") as server,
        ccsdk.connect(server.address) as client,
    ):
        assert client.to_print(one_hand / "山.png", 100) == printed[0]
