import json
from collections import Counter

import cv2
import numpy as np
import pytest
from PIL import Image

from ccsdk.glyph import source_font
from ccsdk.models.folder import read_models
from ccsdk_training.evaluation.calibration import GroupedLogits, calibration_error
from ccsdk_training.evaluation.generator import Examiner, bleu_1
from ccsdk_training.evaluation.strokes import stroke_errors
from damage import DAMAGE
from drawn import draw_set, train
from helpers import bundle_copy

CROSS, DOT = [(10, 60, 118, 60), (64, 10, 64, 118)], (15, 15, 35, 30)


def strokes(*lines):
    picture = np.zeros((128, 128), np.uint8)
    for line in lines:
        cv2.line(picture, line[:2], line[2:], 1, 5)
    return picture > 0


@pytest.mark.parametrize(
    ("glyph", "expected"),
    [
        (np.roll(strokes(*CROSS, DOT), (2, -2), (0, 1)), {}),
        (strokes(*CROSS), {"missing": 1}),
        (strokes((64, 60, 118, 60), CROSS[1], DOT), {"missing": 1}),
        (strokes((10, 60, 82, 60), (98, 60, 118, 60), CROSS[1], DOT), {"broken": 1}),
        (strokes(*CROSS, DOT, (85, 90, 110, 110)), {"extra": 1}),
        (strokes(CROSS[0], (64, 10, 64, 92), DOT), {"incomplete": 1}),
        (strokes(CROSS[0], (64, 35, 64, 92), (85, 90, 110, 110)), {"incomplete": 2, "missing": 1, "extra": 1}),
    ],
)
def test_each_stroke_error_is_named(glyph, expected):
    assert stroke_errors(glyph, strokes(*CROSS, DOT)) == expected


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_to_real_glyphs_is_counted(kind):
    random, examiner = np.random.default_rng(0), Examiner()
    whole = {char: source_font.source(char).frame for char in "永和九年在丑春之初于山水人天木手不本中东"}
    damaged = {char: DAMAGE[kind](frame > 127, random) for char, frame in whole.items()}
    damaged = {char: 255 * glyph.astype(np.uint8) for char, glyph in damaged.items() if glyph is not None}
    before, after = (sum(examiner.stroke_errors(list(s.values()), list(s)), Counter()) for s in (whole, damaged))
    assert before.total() <= 1
    assert after.most_common(1)[0][0] == kind
    assert after[kind] >= (0.3 if kind == "incomplete" else 0.5) * len(damaged)  # Aligning hides a short stroke.


@pytest.mark.parametrize(
    ("read", "score"), [([1, 2, 3], 1), ([3, 2, 9], 2 / 3), ([1, 1, 1], 1 / 3), ([1], np.exp(-2)), ([], 0)]
)
def test_bleu_1(read, score):
    assert bleu_1(read, [1, 2, 3]) == pytest.approx(score)


def test_calibration_error():
    assert calibration_error(np.array([0.9, 0.9, 0.3, 1]), np.array([1, 0, 0, 1])) == pytest.approx((0.8 + 0.3) / 4)


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = 2 * random.standard_normal((4000, 4))
    labels = ["永和山水"[index] for index in (logits + random.gumbel(size=logits.shape)).argmax(1)]
    assert GroupedLogits(1.5 * logits, "永和山水", labels).best_temperature() == pytest.approx(1.5, rel=0.1)


@pytest.mark.parametrize("graph", [[], ["--int8"]])
def test_evaluate_a_recognizer(tmp_path, graph):
    data = draw_set(tmp_path / "set", "永國山", 4)
    (data / "山").rename(data / "水")
    (data / "永" / "0.png").write_bytes(b"")
    assert train("evaluate", "--data", data, "--out", tmp_path, *graph) == 0
    (result,) = json.loads((tmp_path / "recognizer.json").read_bytes())
    assert (result["pictures"], result["unreadable"], result["top-1"]) == (12, 1, pytest.approx(7 / 12))
    with Image.open(tmp_path / result["picture"]) as confusions:
        assert confusions.height == 128


def test_evaluate_a_generator(engine, tmp_path, capsys):
    for folder, style in (("pen_kai", "pen_kai"), ("tw_kai", "running")):
        (tmp_path / folder).mkdir()
        for char in "鞍瓣雹泵":
            engine.generate(char, style).save(tmp_path / folder / f"{char}.png")
    data = ["--data", tmp_path / "pen_kai", tmp_path / "tw_kai"]
    assert train("evaluate", "--kind", "generator", *data, "--most", 12, "--out", tmp_path) == 0
    own, other = json.loads((tmp_path / "generator.json").read_bytes())
    assert (own["name"], other["name"]) == ("pen_kai", "kai")
    assert own["SSIM"] > other["SSIM"] + 0.2
    assert own["MSE"] < other["MSE"] / 3
    assert min(own["read back"], own["radical BLEU-1"]) > 0.8
    assert "stands in for" in capsys.readouterr().out
    with Image.open(tmp_path / own["picture"]) as sheet:
        assert sheet.height == 3 * 128


def test_calibrate_changes_only_the_temperature(six_characters, tmp_path):
    before = read_models(bundle_copy(tmp_path, ["recognizer"]))["recognizer"]
    assert train("calibrate", tmp_path, "--data", six_characters, "--every", 2) == 0
    after = read_models(tmp_path)["recognizer"]
    assert after.temperature < before.temperature  # These are all easy.
    assert after.files == before.files
