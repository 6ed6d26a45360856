"""Has the bundled writer draw the characters that a recogniser doubts in clean print, and those that it takes them for.

A run that dwells on these learns the one stroke that parts 鸟 from 乌. Measure it on a font that it has not seen.

usage: python tools/write_misread_forms.py MODEL OUT.parquet
"""

import io
import sys

import pyarrow as pa
from pyarrow import parquet

import ccsdk
from ccsdk.support.forms.scripts import is_in
from ccsdk_training.data.labels import bundled_recognizer, fold

SURE, SEEDS = 0.8, 3
STYLES = ("kai", "pen_kai", "brush_kai", "yu_shinan_kai", "yan_zhenqing_kai", "pen_running")

model, out = sys.argv[1:]
engine, classes = ccsdk.Engine(model), bundled_recognizer().classes
chars = "".join(char for char in classes if is_in("gb2312", char) or is_in("big5", char))
readings = engine.iter_recognize(engine.iter_glyphs(chars, "kai", 128, check=False, real=False), top_k=2)
doubted = set()
for char, reading in zip(chars, readings, strict=True):
    if fold(reading.char) != fold(char) or reading.confidence < SURE:
        doubted |= {char, *(candidate.char for candidate in reading.candidates)}

rows, text = [], "".join(sorted(doubted)) * SEEDS
for style in STYLES:
    for char, glyph in zip(text, engine.iter_glyphs(text, style, 128, 1, check=False, real=False), strict=True):
        glyph.save(file := io.BytesIO(), "PNG")
        rows.append({"image": file.getvalue(), "label": char})
parquet.write_table(pa.Table.from_pylist(rows), out)
print(f"{len(doubted):,} characters")
