import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch.utils._python_dispatch import TorchDispatchMode

from ccsdk.models.folder import BUNDLE, read_models
from ccsdk_training import loop
from ccsdk_training.checkpoint import load_network
from ccsdk_training.muon import Muon
from ccsdk_training.recipes.recognizer import RecognizerRecipe
from drawn import SMALL_PAPER, draw_set, logged, recipe, train
from helpers import bundle_copy, python

QUICK = ["em6", "--preset", "densenet18", "--side", "64", "--batch-size", "4"]
RECIPES = [["em6", "--side", "64", "--batch-size", "20"], ["rcgan", "--batch-size", "3"], SMALL_PAPER]
RECIPE_NAMES = ["recognizer", "writer", "paper"]


def same_state(one, other):
    first, second = (load_file(run / "state.safetensors") for run in (one, other))
    return first.keys() == second.keys() and all(first[key].equal(second[key]) for key in first)


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU's sums are not in a fixed order")
@pytest.mark.parametrize("command", RECIPES, ids=RECIPE_NAMES)
def test_a_resumed_run_equals_an_unbroken_one(command, one_hand, tmp_path, monkeypatch):
    def interrupted(self, losses, record=loop.Loop._record):
        record(self, losses)
        if self._position.step == 2:
            signal.raise_signal(signal.SIGINT)

    command = [*command, "--data", one_hand, "--steps", 5, "--out"]
    assert train(*command, tmp_path / "whole") == 0
    with monkeypatch.context() as patch:
        patch.setattr(loop.Loop, "_record", interrupted)
        assert train(*command, tmp_path / "parts") == 130
    assert not same_state(tmp_path / "whole", tmp_path / "parts")
    assert train(*command, tmp_path / "parts") == 0
    assert same_state(tmp_path / "whole", tmp_path / "parts")
    assert len(list((tmp_path / "parts" / "samples").glob("*.png"))) == 2
    assert len(list((tmp_path / "parts").glob("*-0000002*"))) == 0


def test_a_kill_leaves_a_checkpoint_and_the_run_goes_on(six_characters, tmp_path, capsys):
    command = [*QUICK, "--data", str(six_characters), "--out", str(tmp_path), "--save-minutes", "0"]
    with subprocess.Popen(
        [sys.executable, "-m", "ccsdk_training", *command, "--steps", "9999"], stdout=subprocess.PIPE
    ) as run:
        next(line for line in run.stdout if line.startswith(b"step 3"))
        assert train(*command) == 1
        assert "another run" in capsys.readouterr().err
        time.sleep(0.03)
        run.kill()
    load_network(read_models(tmp_path)["recognizer"])
    assert train(*command, "--minutes", 0.001) == 0
    assert int(capsys.readouterr().out.split("Resuming at step ")[1].split()[0]) >= 3


def test_a_nan_keeps_the_last_good_checkpoint(six_characters, tmp_path, monkeypatch, capsys):
    def poisoned(self, random, batch=RecognizerRecipe.batch):
        return {name: value * np.nan if name == "frames" else value for name, value in batch(self, random).items()}

    command = [*QUICK, "--data", six_characters, "--out", tmp_path]
    assert train(*command, "--steps", 2) == 0
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    monkeypatch.setattr(RecognizerRecipe, "batch", poisoned)
    assert train(*command, "--steps", 4, "--save-minutes", 0) == 1
    assert "nan at step 3" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def test_repeating_a_finished_run_changes_nothing_but_mends_a_lost_checkpoint(six_characters, tmp_path):
    command, manifest = [*QUICK, "--data", six_characters, "--steps", 1, "--out", tmp_path], tmp_path / "manifest.json"
    assert train(*command) == 0
    saved = manifest.read_bytes()
    manifest.write_bytes(saved + b" ")
    assert (train(*command), manifest.read_bytes()) == (0, saved + b" ")
    manifest.unlink()
    assert (train(*command), manifest.read_bytes()) == (0, saved)


def test_another_command_does_not_take_over_a_folder(six_characters, one_hand, tmp_path, capsys):
    run, model = tmp_path / "run", bundle_copy(tmp_path / "model", ["recognizer"], ["weights"])
    assert train(*QUICK, "--data", six_characters, "--steps", 1, "--out", run) == 0
    for arguments, cause in (
        (["--data", six_characters, "--seed", 5, "--out", run], "seed 0, not 5"),
        (["--data", one_hand, "--out", run], "data has changed"),
        (["--data", six_characters, "--out", model], "no run to resume"),
        (["--data", six_characters, "--from", "bundle", "--out", tmp_path / "new"], "is compact-reader"),
    ):
        assert train(*QUICK, *arguments) == 1
        assert cause in capsys.readouterr().err


def test_a_recognizer_starts_from_the_bundle_with_other_classes(tmp_path):
    data = draw_set(tmp_path, "永国齉", 2)
    (saved,) = recipe("em6", "--data", data, "--from", "bundle").review().models
    old = read_models(BUNDLE)["recognizer"]
    weights = load_file(old.path("weights"))
    assert set(saved.model.classes) >= set("永国國齉")
    for char in "永國":
        row = saved.weights["classify.weight"][saved.model.classes.index(char)]
        assert row.half().equal(weights["classify.weight"][old.classes.index(char)])
    assert saved.weights["embed.7.weight"].half().equal(weights["embed.7.weight"])


def test_a_writer_starts_from_the_bundle_with_another_style(one_hand):
    (saved,) = recipe("rcgan", "--data", one_hand, "--from", "bundle").review().models
    old = read_models(BUNDLE)["generator"]
    assert saved.model.rows == [*old.rows, "my_hand"]
    assert [style.name for style in saved.model.styles] == ["my_hand"]
    assert saved.weights["styles.weight"][:-1].half().equal(load_file(old.path("weights"))["styles.weight"])


def test_the_papers_generator_starts_from_its_own_checkpoint(one_hand, tmp_path):
    assert train(*SMALL_PAPER, "--data", one_hand, "--steps", 3, "--out", tmp_path) == 0
    for saved in recipe(*SMALL_PAPER, "--data", one_hand, "--from", tmp_path, "--seed", 9).review().models:
        for key, tensor in load_file(read_models(tmp_path)[saved.model.kind].path("weights")).items():
            torch.testing.assert_close(saved.weights[key], tensor.float(), atol=2e-3, rtol=2e-3)


def test_two_processes_under_torchrun_stay_in_step(six_characters, tmp_path):
    (tmp_path / "both.py").write_text(
        "import os, sys\n"
        "from ccsdk_training import cli, loop\n"
        "def run(self, run=loop.Loop.run):\n"
        "    run(self)\n"
        "    total = sum(weight.double().sum().item() for weight in self._recipe.networks['trained'].parameters())\n"
        "    open(f'rank{os.environ[\"RANK\"]}', 'w').write(repr(total))\n"
        "loop.Loop.run = run\n"
        "sys.exit(cli.main())\n"
    )
    command = [*QUICK, "--data", str(six_characters), "--steps", "3", "--out"]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launch += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "both.py"]
    local = os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    subprocess.run([*launch, *command, "two"], cwd=tmp_path, env=local, check=True, timeout=300)
    assert (tmp_path / "rank0").read_text() == (tmp_path / "rank1").read_text()
    assert train(*command, tmp_path / "one") == 0
    alone, together = (logged(tmp_path / run, "loss/character") for run in ("one", "two"))
    assert len(together) == 3
    assert alone[0] != together[0]  # The second process drew other pictures.


@pytest.mark.parametrize("command", RECIPES, ids=RECIPE_NAMES)
def test_a_step_reads_nothing_back_from_its_device(command, one_hand, monkeypatch):
    """A CUDA graph cannot record a step that does. This shows only that much about a GPU."""
    waits = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), options=None):
            if function.__name__.startswith(("_local_scalar_dense", "nonzero", "masked_select", "lift_fresh")):
                waits.append(function.__name__)
            return function(*arguments, **options or {})

    trained = recipe(*command, "--data", one_hand)
    batch = trained.batch(np.random.default_rng(0))
    monkeypatch.setattr("ccsdk_training.networks.radicals._without_padding", lambda spelling: spelling)
    for optimiser in (torch.optim.Adam, Muon):
        monkeypatch.setattr(optimiser, "step", lambda self: None)
    with Watch():
        trained.step(batch)
    assert waits == []


def test_a_missing_extra_is_named():
    result = python(
        "from ccsdk_training.cli import main; sys.exit(main(['em6', '--data', '.', '--out', 'x']))", ["torch"]
    )
    (line,) = result.stderr.splitlines()
    assert '".[train]"' in line


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
@pytest.mark.parametrize("bfloat16", [False, True])
def test_muon_steps_as_pytorchs_does(shape, bfloat16):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone(), start.clone()
    reference = torch.optim.Muon([theirs], 0.01, 0.1, 0.9, adjust_lr_fn="match_rms_adamw")
    muon = Muon([ours], 0.01, 0.1, 0.9, bfloat16)
    for _ in range(4):
        ours.grad = theirs.grad = torch.randn(shape)
        muon.step()
        reference.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
