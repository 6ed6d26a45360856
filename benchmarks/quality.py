"""How well the models read and write. Needs the [train] extra, CCSDK_DATA and Debian's fonts-arphic-ukai and -uming.

usage: python benchmarks/quality.py [--model DIR]
           [reading] [simplified] [printed] [writing] [pictures] [other] [strokes]
"""

import argparse
import io
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import skimage
from PIL import Image, ImageOps

import ccsdk
from ccsdk.glyph.source_font import han_characters
from ccsdk.models.folder import models_with_bundle
from ccsdk.pictures import prepare
from ccsdk.reading.recognizer import Recognizer
from ccsdk_training.data import Source, examples
from ccsdk_training.data.dataset import Dataset
from ccsdk_training.data.labels import common_unseen, fold
from ccsdk_training.evaluation import recognizer
from ccsdk_training.evaluation.generator import CheckpointWriter, Examiner
from ccsdk_training.evaluation.inference import open_network
from ccsdk_training.evaluation.ocr import OutsideReader
from ccsdk_training.evaluation.report import generator_results
from common import HANDS, data_folder, percent, rows, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from damage import DAMAGE
from disguises import DISGUISES

OUTSIDE_FONT = Path("/usr/share/fonts/truetype/arphic/ukai.ttc")


def reading(folder):
    model, peer, lines = models_with_bundle(folder)["recognizer"], OutsideReader(), []
    readers = [Recognizer(model, open_network(model, int8)) for int8 in (True, False)]
    for name in ("cursive-test", "running-test", "lanting", "pen-writer"):
        tests = rows(name)
        answers = [recognizer.read_all(reader, tests) for reader in readers]
        int8, checkpoint = (recognizer.figures(tests, found) for found in answers)
        # Every fifth row of cursive-test is what the temperature was fitted on.
        rest = [n for n in range(len(tests)) if n % 5 or name != "cursive-test"]
        error = recognizer.figures([tests[n] for n in rest], [answers[0][n] for n in rest])["calibration"]
        theirs = peer.share_read_back([prepare(test.picture) for test in tests], [test.label for test in tests])
        shares = (int8["top-1"], int8["top-5"], checkpoint["top-1"], theirs)
        lines.append((f"`{name}`", f"{len(tests):,}", *map(percent, shares), f"{error:.3f}"))
    table(("Set", "Pictures", "Top-1", "Top-5", "Checkpoint's top-1", "RapidOCR's", "Calibration error"), *lines)


def simplified(folder):
    """No test set has modern simplified forms, so this draws them in a font that no network has trained on."""
    model = models_with_bundle(folder)["recognizer"]
    glyphs = [example for example in examples(OUTSIDE_FONT) if is_first_level(example.label)]
    tests = [glyph for glyph in glyphs if not glyph.label.encode("big5", "ignore")]
    figures = recognizer.figures(tests, recognizer.read_all(Recognizer(model, open_network(model, True)), tests))
    shares = (percent(figures[name]) for name in ("top-1", "top-5"))
    table(("Set", "Pictures", "Top-1", "Top-5"), ("Common simplified forms", f"{len(tests):,}", *shares))


def printed(folder):
    """What is misread here raises false doubts about correct glyphs."""
    engine, lines = ccsdk.Engine(folder, "cpu"), []
    chars = "".join(filter(is_first_level, han_characters()))
    sets = {"`kai`": dict(zip(chars, engine.iter_glyphs(chars, "kai", check=False), strict=True))}
    for font in (OUTSIDE_FONT, OUTSIDE_FONT.with_name("uming.ttc")):
        sets[font.name] = {e.label: e.frame() for e in examples(font) if is_first_level(e.label)}
    for name, glyphs in sets.items():
        answers = (getattr(answer, "char", "?") for answer in engine.iter_recognize(glyphs.values()))
        wrong = [char + read for char, read in zip(glyphs, answers, strict=True) if fold(read) != fold(char)]
        lines.append((name, f"{len(glyphs):,}", len(wrong), " ".join(wrong[:30])))
    table(("GB2312's first level", "Characters", "Misread", "As"), *lines)


def is_first_level(char):
    return b"\xb0\xa1" <= char.encode("gb2312", "ignore") <= b"\xd7\xf9"


def writing(folder):
    model, chars, peer = models_with_bundle(folder)["generator"], common_unseen(), OutsideReader()
    data = Dataset([Source(data_folder() / f"{name}.parquet") for name in HANDS], lambda line: None)
    checkpoint, lines = CheckpointWriter(model, int8=False), []
    for name, figures, _ in generator_results(model, data, int8=True, most=None):
        exact = peer.share_read_back(checkpoint.write(chars, model.row_of(name)), chars)
        paired = figures.get("with a real glyph", 0) >= 50
        real = (percent(figures["real: read back"]), f"{figures['SSIM']:.3f}") if paired else ("", "")
        lines.append((f"`{name}`", percent(figures["read back"]), percent(exact), *real))
    table(("Style", "Read back", "From the checkpoint", "Real glyphs", "SSIM"), *lines)


def pictures(folder):
    engine, scans = ccsdk.Engine(folder, "cpu"), []
    for row in rows("running-test")[::20]:
        scan = ImageOps.invert(Image.open(io.BytesIO(row.picture)).convert("L"))
        scans.append(scan.resize((256, 256), Image.Resampling.BICUBIC))
    clean, random, same = (
        [result.char for result in engine.recognize(scans, form="simplified")],
        np.random.default_rng(0),
        {},
    )
    for name, disguise in DISGUISES.items():
        answers = engine.iter_recognize((disguise(scan, random) for scan in scans), form="simplified")
        same[name] = np.mean(
            [getattr(answer, "char", None) == char for answer, char in zip(answers, clean, strict=True)]
        )
    worst = sorted(same, key=same.get)[:3]
    lines = [
        (f"All {len(same)} forms", percent(np.mean(list(same.values())))),
        *((name, percent(same[name])) for name in worst),
    ]
    table((f"{len(scans)} scans", "Read as the clean scan"), *lines)


def other(folder):
    engine, random = ccsdk.Engine(folder, "cpu"), np.random.default_rng(1)
    photos = [Image.open(file).convert("RGB") for file in sorted(Path(skimage.data_dir).glob("*.[pj][np]g"))]
    corners = [(photo, *random.uniform(0, 0.5, 2)) for photo in photos for _ in range(8)]
    groups = {
        "Noise": [random.integers(0, 256, (side, side), np.uint8) for side in (32, 64, 128, 256, 1000) * 10],
        "scikit-image's sample pictures": photos,
        "Quarters of those": [
            p.crop(np.multiply((x, y, x + 0.5, y + 0.5), p.size * 2).tolist()) for p, x, y in corners
        ],
    }
    lines = []
    for name, group in groups.items():
        confidence = np.array([getattr(answer, "confidence", 0) for answer in engine.iter_recognize(group)])
        lines.append((name, len(group), f"{np.median(confidence):.3f}", int((confidence > 0.5).sum())))
    table(("Not writing", "Pictures", "Median confidence", "Above 0.5"), *lines)


def strokes(folder):
    model, chars = models_with_bundle(folder)["generator"], common_unseen()[:100]
    glyphs, examiner = CheckpointWriter(model, int8=True).write(chars, model.row_of("kai")), Examiner()
    before, random, lines = examiner.stroke_errors(glyphs, chars), np.random.default_rng(0), []
    for kind, damage in DAMAGE.items():
        cases = [
            case
            for g, c, b in zip(glyphs, chars, before, strict=True)
            if (case := (damage(g > 127, random), c, b))[0] is not None
        ]
        after = examiner.stroke_errors(
            [255 * glyph.astype(np.uint8) for glyph, *_ in cases], [case[1] for case in cases]
        )
        new = [errors - case[2] for errors, case in zip(after, cases, strict=True)]
        found, named = np.mean([bool(errors) for errors in new]), np.mean([kind in errors for errors in new])
        lines.append((kind, len(cases), percent(found), percent(named), sum(before, Counter())[kind]))
    table(("Damage", "Glyphs", "Noticed", "Named rightly", "Counted in 100 undamaged"), *lines)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reading, simplified, printed, writing, pictures, other, strokes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model folder (default: the bundle)")
    parser.add_argument("parts", nargs="*", default=parts)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.model)
