"""Fonts and PDFs: time beside the networks' own, fidelity, size, and memory. Needs the [train] extra.

usage: python benchmarks/fonts.py [font] [pdf]
"""

import random
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

import ccsdk
from ccsdk.api.font_job import FontJob
from ccsdk.glyph.shapes import EM
from ccsdk.glyph.source_font import BASELINE, is_han
from common import in_new_process, network_seconds, run_parts, table, timed

GB2312 = "".join(filter(is_han, FontJob(None, "gb2312", None, "ttf").chars))
SIZE = 160  # Small enough that pictures come from the logits, and not from the outlines.


def overlap(face, char, glyph):
    """Pictures are placed to the nearest pixel, so the best of the shifts by one counts."""
    large = Image.new("L", (4 * SIZE,) * 2)
    ImageDraw.Draw(large).text((2 * SIZE, 4 * SIZE * (0.5 + EM * BASELINE)), char, 255, face, "ms")
    ours, theirs = np.asarray(large.reduce(4)) > 127, np.asarray(glyph) < 128
    shifted = (np.roll(ours, (x, y), (0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1))
    return max((one & theirs).sum() / (one | theirs).sum() for one in shifted)


def font():
    engine, lines = ccsdk.Engine(backend="cpu"), []
    with tempfile.TemporaryDirectory() as folder:
        for style in ("pen_kai", "running"):
            make = partial(engine.make_font, path := Path(folder, "a.ttf"), style)
            bare, (report, seconds) = network_seconds(make), timed(make)
            face, chars = ImageFont.truetype(path, round(4 * SIZE * EM)), GB2312[::8]
            overlaps = list(map(partial(overlap, face), chars, engine.iter_glyphs(chars, style, SIZE), strict=True))
            glyphs = TTFont(path)["glyf"].glyphs
            size = np.mean([len(glyphs[f"uni{ord(char):04X}"].data) for char in GB2312])
            times = f"{seconds:.1f}", f"{bare:.1f}", f"{seconds / bare:.2f}x"
            fidelity = f"{100 * np.mean(np.greater_equal(overlaps, 0.85)):.1f}", f"{np.median(overlaps):.3f}"
            lines.append((f"`{style}`", *times, *fidelity, f"{size:.0f}", len(report.redrawn), len(report.doubtful)))
    heading = "Seconds", "Its networks", "Ratio", "IoU of 0.85 or more, %", "Median IoU", "Bytes a glyph"
    table(("GB2312 font", *heading, "Redrawn", "Doubtful"), *lines)


def pdf():
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        text, out = Path(folder, "a.txt"), Path(folder, "a.pdf")
        for count in (1000, 10_000):
            text.write_text("".join(random.Random(0).choices(GB2312[:3000] + "，。" * 150, k=count)), "utf-8")
            code = f"import ccsdk; ccsdk.write(open({str(text)!r}, encoding='utf-8').read(), {str(out)!r})"
            (peak,), seconds = timed(in_new_process, code)
            lines.append((f"{count:,}", f"{seconds:.1f}", peak, f"{out.stat().st_size / 1e6:.1f}"))
    table(("Characters in a PDF", "Seconds", "Peak MB", "File, MB"), *lines)


if __name__ == "__main__":
    run_parts(sys.argv[1:], font, pdf)
