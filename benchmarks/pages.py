"""Reading whole pages, beside RapidOCR. Needs the [train] extra, CCSDK_DATA, and for the times an idle machine.

usage: python benchmarks/pages.py [composed] [modern] [handscroll] [book] [real]
"""

import csv
import io
import re
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image
from rapidocr import RapidOCR

import ccsdk
from ccsdk.pictures import prepare
from ccsdk.reading.page import library, ngrams
from ccsdk_training.data.classical_tables import library_table, ngram_table, read_classics
from ccsdk_training.data.composing import compose
from ccsdk_training.data.labels import fold, is_character
from common import data_folder, in_new_process, percent, rows, run_parts, table, timed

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
    """By script. "Unseen" is with each text that shares six characters in a row with a page left out of both tables."""
    index = csv.DictReader((data_folder() / "works" / "index.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    scripts = {data_folder() / "works" / row["file"]: row["script"].rpartition("+")[2] for row in index}
    groups = {
        path: (f"`works`, {script}", "`works`, all")
        for path, script in sorted(scripts.items(), key=lambda pair: pair[1])
    }
    groups |= dict.fromkeys(sorted((data_folder() / "pages").glob("*.jpg")), ("`pages`",))
    truths = {
        path: re.sub("(.)々", r"\1\1", "".join(path.with_suffix(".txt").read_text("utf-8").split())) for path in groups
    }
    totals = defaultdict(Counter)

    def count(path, **counts):
        for group in groups[path]:
            totals[group].update(counts)

    ccsdk.read_page(first := next(iter(groups))), RAPID(first)  # So that neither is timed as it loads.
    for path, true in truths.items():
        (page, ours), (text, theirs) = timed(ccsdk.read_page, path), timed(by_rapid_ocr, path.read_bytes(), True)
        count(
            path,
            pages=1,
            all=len(true),
            ours=errors(page.text, true),
            rapid=errors(text, true),
            named=bool(page.matches),
        )
        count(path, bare=errors(ccsdk.read_page(path, context=False).text, true), our_time=ours, their_time=theirs)
    with tempfile.TemporaryDirectory() as folder:
        others = read_classics(data_folder() / "classics.parquet", unlike=truths.values())
        ngrams.TABLE, library.CLASSICS = Path(folder, "ngrams.npz"), Path(folder, "classics.npz")
        ngrams.TABLE.write_bytes(ngram_table(others)), library.CLASSICS.write_bytes(library_table(others))
        ngrams.classical.cache_clear(), library.classics.cache_clear()
        for path, true in truths.items():
            page = ccsdk.read_page(path)
            count(path, unseen=errors(page.text, true), misnamed=bool(page.matches))
    table(
        (
            "Set",
            "Pages",
            "Named",
            "Characters",
            "Errors, %",
            "Unseen",
            "With no context",
            "RapidOCR's",
            "Seconds",
            "RapidOCR's",
        ),
        *(
            (
                *(name, n["pages"], int(n["named"]), f"{n['all']:,}"),
                *(percent(n[kind] / n["all"]) for kind in ("ours", "unseen", "bare", "rapid")),
                *(f"{n[kind]:.1f}" for kind in ("our_time", "their_time")),
            )
            for name, n in totals.items()
        ),
    )
    print(f"Named when unseen: {totals['`works`, all']['misnamed'] + totals['`pages`']['misnamed']}\n")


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


def modern():
    """Modern prose, in the glyphs of cursive-test where it has them, so that there are doubts to settle."""
    real, random, totals = defaultdict(list), np.random.default_rng(3), Counter()
    for example in rows("cursive-test"):
        real[fold(example.label)].append(example)
    prose = "".join(filter(is_character, (Path(__file__).parents[1] / "README.zh.md").read_text("utf-8")))
    frames = (
        (real[c][random.integers(len(real[c]))].frame() if real[c] else prepare(ccsdk.generate(c)), c)
        for c in cycle(prose)
    )
    for _ in range(20):
        page = compose(random, frames, 70, 800, 1000)
        picture, true, direction = jpeg(page.pixels), "".join(page.lines), "columns" if page.vertical else "rows"
        ours, bare = (ccsdk.read_page(picture, direction, context=context) for context in (True, False))
        totals.update(
            all=len(true), ours=errors(ours.text, true), bare=errors(bare.text, true), named=len(ours.matches)
        )
    shares = (percent(totals[name] / totals["all"]) for name in ("ours", "bare"))
    table(
        ("Characters", "Errors, %", "With no context", "Works named"), (f"{totals['all']:,}", *shares, totals["named"])
    )


def book():
    lines, scans = [], [Image.open(path) for path in sorted((data_folder() / "works").glob("zhao*.jpg"))]
    with tempfile.TemporaryDirectory() as folder:
        for count in (10, 100):
            first, *rest = (scans[number % len(scans)] for number in range(count))
            first.save(path := Path(folder, "book.pdf"), save_all=True, append_images=rest, quality=90)
            command = ["read", str(path), "-o", str(Path(folder, f"{count}.pdf"))]
            (*_, peak), seconds = timed(in_new_process, f"from ccsdk.cli import main; main({command})")
            lines.append((count, f"{seconds:.1f}", peak))
    table(("Pages", "Seconds", "Peak MB"), *lines)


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
    run_parts(sys.argv[1:], composed, modern, handscroll, book, real)  # The last changes the tables.
