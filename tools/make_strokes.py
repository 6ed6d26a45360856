"""Packs the stroke data of npm's hanzi-writer-data, which is under the Arphic Public License.

usage: npm pack hanzi-writer-data@2.0.1 && python tools/make_strokes.py hanzi-writer-data-2.0.1.tgz
"""

import json
import re
import sys
import tarfile
from datetime import date

import cv2
import numpy as np
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path

from ccsdk.glyph import source_font, stroke_order, tracing
from ccsdk.glyph.pack import PackedGlyph, PackNotes, packed
from ccsdk.support.files import write_atomically

EM, MIDDLE = 1024, 512 + 388j  # Its y goes up.
PIXELS, DETAIL, STRAYING = 128, 0.8, 14
NOTICE = (
    "Copyright 1999 Arphic Technology Co., Ltd.; cut into strokes by Make Me a Hanzi, from hanzi-writer-data. "
    f"Changed on {date.today()}: the outlines were refitted with fewer points, and converted to this format."
)


def in_ems(points):
    return ((points - MIDDLE) / EM).conj()


def contour(path):
    parse_path(path, pen := RecordingPen())
    points, along = [], np.linspace(0, 1, 9)[1:, None]
    for _, given in filter(lambda step: step[1], pen.value):
        controls = np.array([points[-1] if points else complex(*given[0]), *(complex(*point) for point in given)])
        while controls.shape[-1] > 1:  # De Casteljau's steps.
            controls = (1 - along) * controls[..., :-1] + along * controls[..., 1:]
        points += controls.ravel().tolist()
    ring = in_ems(np.array([*points, points[0]])) * PIXELS
    lengths = np.r_[0, np.cumsum(np.abs(np.diff(ring)))]
    even = np.interp(np.linspace(0, lengths[-1], max(12, round(1.3 * lengths[-1]))), lengths, ring)
    return tracing.splines(tracing.Rings.of([even[:-1]]), DETAIL).points / PIXELS


def middle_line(points):
    corners = cv2.approxPolyDP(np.array(points, np.float32), STRAYING, closed=False)[:, 0].astype(float)
    return in_ems(corners.view(complex)[:, 0])


glyphs = []
with tarfile.open(sys.argv[1]) as archive:
    for entry in archive:
        if (name := re.fullmatch(r"package/(.)\.json", entry.name)) and source_font.is_han(name[1]):
            data = json.load(archive.extractfile(entry))
            glyphs.append(PackedGlyph(name[1], [*map(contour, data["strokes"]), *map(middle_line, data["medians"])]))
glyphs.sort(key=lambda glyph: glyph.chars)
write_atomically(stroke_order.PACK, packed(glyphs, PackNotes(NOTICE, "Arphic Public License", 0.05, (0.05, 0))))
print(f"{len(glyphs):,} characters")
