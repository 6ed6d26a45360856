"""Learning hands that the writer never saw. Needs the [train] extra, CCSDK_DATA, and an idle machine.

usage: python benchmarks/hands.py [FONT ...] [--samples N ...] [--photo] [--sheet OUT.png]

It measures `pen-writer` and each font. With --photo, the samples are written on the template and photographed.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

import ccsdk
from ccsdk.glyph.source_font import is_han
from ccsdk.hands.template import A_SHEET, CHARACTERS
from ccsdk.models.folder import BUNDLE, read_models
from ccsdk.pictures import prepare
from ccsdk_training.data import examples
from ccsdk_training.data.labels import fold
from ccsdk_training.evaluation.generator import likeness
from ccsdk_training.evaluation.ocr import OutsideReader
from ccsdk_training.evaluation.sheets import sheet
from common import rows, table, timed

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from photographed import filled, photographed

JUDGED, SHOWN = 150, 12

WRITER = read_models(BUNDLE)["generator"]


def split(hand):
    """The frames to judge on, none of which is on a first sheet; and those to learn from."""
    common = {}
    for example in hand:
        if is_han(example.label) and b"\xb0" < fold(example.label).encode("gb2312", "ignore") < b"\xd8":
            with suppress(ccsdk.PictureError):  # Fonts have blank glyphs.
                common[example.label] = example.frame()
    chars = random.Random(0).sample(sorted(common), len(common))
    judged = [char for char in chars if not any(char in own[:A_SHEET] for own in CHARACTERS.values())][:JUDGED]
    return {char: common[char] for char in judged}, {char: common[char] for char in chars if char not in judged}


def as_pictures(rest, count, folder):
    for char, frame in list(rest.items())[:count]:
        Image.fromarray(~frame).save(folder / f"{char}.png")


def as_photo(rest, count, folder):
    script = max(CHARACTERS, key=lambda script: len(rest.keys() & set(CHARACTERS[script][:count])))
    frames = [rest.get(char) for char in CHARACTERS[script][:count]]
    blank, source = ccsdk.template(folder.parent / "blank.pdf", script, count).files[0], np.random.default_rng(0)
    for page, start in enumerate(range(0, count, A_SHEET)):
        photo = photographed(filled(blank, page, frames[start : start + A_SHEET], source), source, turns=2)
        (folder / f"sheet{page}.jpg").write_bytes(photo)


def written(real, style):
    return [prepare(glyph) for glyph in ccsdk.glyphs("".join(real), style, check=False, real=False)]


def main(arguments):
    peer, lines, shown = OutsideReader(), [], {}
    hands = {"pen-writer": rows("pen-writer"), **{font.stem: list(examples(font)) for font in arguments.fonts}}
    for name, hand in hands.items():
        real, rest = split(hand)
        frames = list(real.values())
        baseline, nearest = max(
            (likeness(written(real, s.name), frames)["SSIM"], s.name) for s in WRITER.generated_styles
        )
        shown |= {f"{name}: real": frames, f"{name}: {nearest}": written(real, nearest)}
        for count in arguments.samples:
            with tempfile.TemporaryDirectory() as scratch:
                (folder := Path(scratch, "samples")).mkdir()
                (as_photo if arguments.photo else as_pictures)(rest, count, folder)
                command = [sys.executable, "-m", "ccsdk", "learn", folder, "-o", style := Path(scratch, "a.ccstyle")]
                _, seconds = timed(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
                shown[f"{name}: from {count}"] = glyphs = written(real, style)
            ssim, read_back = likeness(glyphs, frames)["SSIM"], peer.share_read_back(glyphs, list(real))
            figures = f"{ssim:.3f}", f"{baseline:.3f} `{nearest}`", f"{ssim - baseline:+.3f}", f"{100 * read_back:.1f}"
            lines.append((name, count, f"{seconds:.0f}", *figures))
            print(*lines[-1], file=sys.stderr)
    table(("Hand", "Samples", "Seconds", "SSIM", "The nearest bundled style's", "Gain", "Read back, %"), *lines)
    if arguments.sheet:
        sheet({name: [glyph / 255 for glyph in glyphs[:SHOWN]] for name, glyphs in shown.items()}).save(arguments.sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", nargs="*", type=Path)
    parser.add_argument("--samples", nargs="+", type=int, default=[20, 100, 300])
    parser.add_argument("--photo", action="store_true")
    parser.add_argument("--sheet", type=Path)
    main(parser.parse_args())
