"""What users stored with a released version still opens."""

import io
import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file, save

import ccsdk
from ccsdk.glyph import source_font
from ccsdk.hands.style_file import StyleFile
from ccsdk.models.folder import BUNDLE, read_models
from ccsdk_training.hardware import Hardware
from ccsdk_training.optimizer import Optimizer
from drawn import train
from helpers import ink, overlap

RUNS = {
    "em6": ("em6 --batch-size 4 --validation 0", 2),
    "writer": ("rcgan --batch-size 3", 2),
    "paper": ("rcgan --preset paper --side 32 --width 4 --radical-weight 0", 3),
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with tarfile.open(Path(__file__).parent / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("stored"), filter="data")
    return folder


def test_a_model_folder(stored):
    """Loading a network checks it against the golden output that was stored with it."""
    assert all(model.path(role) for model in read_models(stored / "model").values() for role in model.files)
    engine = ccsdk.Engine(stored / "model", "cpu")
    assert [style.name for style in engine.styles()] == ["hand"]
    assert ink(engine.generate("永", check=False)).any()
    assert engine.to_print(stored / "hand" / "永.png", 64).size == (64, 64)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_folder_resumes_with_its_optimiser(stored, name, capsys):
    (command, steps), state = RUNS[name], stored / name / "state.safetensors"
    before = load_file(state).keys()
    assert train(*command.split(), "--data", stored / "hand", "--steps", steps + 1, "--out", stored / name) == 0
    assert f"Resuming at step {steps}" in capsys.readouterr().out
    after = load_file(state)
    assert {key.rpartition(".")[0] for key in after} >= {key.rpartition(".")[0] for key in before}
    assert max(value.item() for key, value in after.items() if key.endswith(".step")) == steps + 1


def test_a_style_file(engine, tmp_path):
    """Packed here as format 1 was, with none of today's code. The bundle's weights stand in for learnt ones."""
    weights, golden = load_file(BUNDLE / "generator.safetensors"), dict(np.load(BUNDLE / "generator.golden.npz"))
    bundled, frame = read_models(BUNDLE)["generator"], source_font.source("永").frame
    weights["styles.weight"] = weights["styles.weight"][[bundled.row_of("running"), bundled.row_of("kai")]]
    sample, file = Image.fromarray(np.rint(frame / 17).astype(np.uint8)), io.BytesIO()
    sample.putpalette([255 - 17 * level for level in range(16) for _ in "rgb"])
    sample.save(file, "PNG", bits=4)
    about = {"name": "mine", "script": "own hand", "source": "its owner's samples", "licence": "its owner's"}
    with zipfile.ZipFile(path := tmp_path / "mine.ccstyle", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        entry = {"format": 1, "architecture": "compact-writer", "style": about, "samples": "永"}
        archive.writestr("style.json", json.dumps(entry))
        archive.writestr("weights.safetensors", save(weights))
        archive.writestr("golden.safetensors", save(golden))
        archive.writestr("samples/6C38.png", file.getvalue())
    assert overlap(engine.generate("山陰", path), engine.generate("山陰", "running", real=False)) > 0.9
    assert overlap(~StyleFile.parse(path.read_bytes(), "it").samples["永"], ~frame) > 0.99


def test_adams_momentum_carries_over_to_muon():
    weight = torch.nn.Parameter(torch.zeros(16, 16, 3, 3).to(memory_format=torch.channels_last))
    optimizer, mean = Optimizer([weight], Hardware(), 1e-3, muon=True), torch.rand(16, 16, 3, 3)
    optimizer.restore({"0.step": torch.tensor(2.0), "0.exp_avg": mean, "0.exp_avg_sq": mean**2})
    assert torch.equal(optimizer.state()["0.momentum_buffer"].view(16, 3, 3, 16).permute(0, 3, 1, 2), mean)
