"""Composes pages from glyphs and cuts the characters out again, as a Parquet file for training the recogniser.

A character cut from a page has joining strokes, bits of its neighbours, pits and seals, which a clean glyph lacks.

usage: python tools/cut_composed_pages.py OUT.parquet COUNT PATH[#STYLE,...][@SHARE] ...
"""

import sys

import cv2
import numpy as np
import pyarrow as pa
from pyarrow import parquet

from ccsdk.reading.page.cutting import cut
from ccsdk.reading.page.detection import Pyramid
from ccsdk_training.data import Source
from ccsdk_training.data.composing import compose
from ccsdk_training.data.dataset import Dataset, Sampler
from ccsdk_training.data.labels import fold

out, count, *sources = sys.argv[1:]
data, random, rows = Dataset(list(map(Source.parse, sources))), np.random.default_rng(0), []
draw = Sampler(data.with_shares(data.parts != "test"))
while len(rows) < int(count):
    chosen, size = draw(random, 200), random.uniform(40, 70)
    page = compose(
        random, zip(data.frames(chosen), data.labels[chosen], strict=True), size, int(9 * size), int(10 * size)
    )
    pyramid = Pyramid(page.pixels)
    for label, box in zip("".join(page.lines), page.boxes, strict=True):
        if (frame := cut(pyramid, box + random.normal(0, 0.025 * size, 4), page.light_ink)) is not None:
            # Folded, so that training accepts any form: the sources' labels are not all exact.
            rows.append({"image": cv2.imencode(".png", ~frame)[1].tobytes(), "label": fold(label)})
parquet.write_table(pa.Table.from_pylist(rows), out)
