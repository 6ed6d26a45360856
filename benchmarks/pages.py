"""Reading whole pages, beside RapidOCR. Needs the [train] extra, CCSDK_DATA, and for the times an idle machine.

usage: python benchmarks/pages.py [real] [composed] [handscroll]
"""

import io
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image
from rapidocr import RapidOCR

import ccsdk
from ccsdk_training.data.composing import compose
from ccsdk_training.data.labels import fold, is_character
from common import data_folder, in_new_process, rows, run_parts, table, timed

RAPID = RapidOCR(params={"Global.log_level": "error"})


def errors(read, true):
    """The edit distance, with both folded and without line breaks."""
    read, true = ([fold(char) for char in text if is_character(char)] for text in (read, true))
    distances = list(range(len(true) + 1))
    for number, char in enumerate(read, 1):
        before, distances = distances, [number]
        for index, wanted in enumerate(true):
            distances.append(min(before[index] + (char != wanted), before[index + 1] + 1, distances[-1] + 1))
    return distances[-1]


def by_rapid_ocr(picture, vertical):
    """It is told the direction, and its lines are put in that order."""
    result = RAPID(picture)
    lines = zip([] if result.boxes is None else result.boxes.mean(1), result.txts or [], strict=True)
    return "".join(text for _, text in sorted(lines, key=lambda line: -line[0][0] if vertical else line[0][1]))


def jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=85)
    return file.getvalue()


def real():
    lines, totals = [], Counter()
    for number, path in enumerate(paths := sorted((data_folder() / "pages").glob("*.jpg"))):
        if not number:  # So that neither is timed as it loads.
            ccsdk.read_page(paths[-1]), RAPID(paths[-1])
        picture, true = path.read_bytes(), "".join(path.with_suffix(".txt").read_text("utf-8").split())
        (page, ours), (text, theirs) = timed(ccsdk.read_page, picture), timed(by_rapid_ocr, picture, True)
        bare = ccsdk.read_page(picture, context=False).text
        counts = Counter(all=len(true), ours=errors(page.text, true), bare=errors(bare, true), rapid=errors(text, true))
        totals.update(counts, our_time=ours, their_time=theirs)
        lines.append((f"`{path.stem}`", counts, ours, theirs))
    lines.append(("All", totals, totals["our_time"], totals["their_time"]))
    table(
        ("Page", "Characters", "Errors, %", "With no context", "RapidOCR's", "Seconds", "RapidOCR's"),
        *(
            (
                name,
                n["all"],
                *(f"{100 * n[k] / n['all']:.1f}" for k in ("ours", "bare", "rapid")),
                f"{a:.2f}",
                f"{b:.2f}",
            )
            for name, n, a, b in lines
        ),
    )


def test_glyphs(used):
    """Each glyph of cursive-test in turn. `used` gets its picture and its label."""
    examples = rows("cursive-test")
    for index in cycle(np.random.default_rng(0).permutation(len(examples))):
        used.append(examples[index])
        yield examples[index].frame(), examples[index].label


def composed():
    used, totals, random = [], Counter(), np.random.default_rng(1)
    glyphs = test_glyphs(used)
    for _ in range(40):
        size = random.uniform(50, 90)
        page = compose(random, glyphs, size, round(size * random.uniform(8, 13)), round(size * random.uniform(10, 16)))
        picture, true = jpeg(page.pixels), "".join(page.lines)
        read = ccsdk.read_page(picture)
        totals.update(ours=errors(read.text, true), rapid=errors(by_rapid_ocr(picture, page.vertical), true))
        totals.update(told=errors(ccsdk.read_page(picture, "columns" if page.vertical else "rows").text, true))
        totals.update(turned=(read.direction == "columns") != page.vertical)
    alone = ccsdk.recognize([example.picture for example in used])
    totals["alone"] = sum(fold(a.char) != fold(example.label) for a, example in zip(alone, used, strict=True))
    shares = (f"{100 * totals[name] / len(used):.1f}" for name in ("ours", "told", "alone", "rapid"))
    table(
        ("Pages", "Characters", "Errors, %", "Told the direction", "One by one", "RapidOCR's", "Wrong direction"),
        (40, f"{len(used):,}", *shares, totals["turned"]),
    )


def handscroll():
    """The same writing, repeated, so that any loss to the length shows."""
    random = np.random.default_rng(2)
    while not (piece := compose(random, test_glyphs([]), 70, 2000, 1000)).vertical or piece.light_ink:
        continue
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10, 30):
            (path := Path(folder, "scroll.jpg")).write_bytes(jpeg(np.tile(piece.pixels, (1, copies, 1))))
            true, (page, seconds) = "".join(piece.lines), timed(ccsdk.read_page, path)
            wrong = errors(page.text, true * copies) / len(true) / copies
            (peak,) = in_new_process(f"import ccsdk; ccsdk.read_page({str(path)!r})")
            lines.append(
                (f"{2000 * copies:,} x 1,000", f"{len(true) * copies:,}", f"{100 * wrong:.1f}", f"{seconds:.2f}", peak)
            )
    table(("Pixels", "Characters", "Errors, %", "Seconds", "Peak MB"), *lines)


if __name__ == "__main__":
    run_parts(sys.argv[1:], real, composed, handscroll)
