"""Outlines as TrueType glyphs, and the tables that every TrueType font needs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphCoordinates
from fontTools.ttLib.tables.ttProgram import Program

from ccsdk.source_font import BASELINE
from ccsdk.tracing import Outline

UNITS = 1000
MIDDLE = round(BASELINE * UNITS)
ASCENT, DESCENT = MIDDLE + UNITS // 2, MIDDLE - UNITS // 2
NOTDEF = ".notdef"


class Compiled(NamedTuple):
    """A glyph as a font file holds it, which is a twentieth of the memory of fontTools' objects."""

    data: bytes
    box: tuple[int, int, int, int]
    points: int
    contours: int


BLANK = Compiled(b"", (0, 0, 0, 0), 0, 0)


def compiled(outline: Outline, advance: int) -> Compiled:
    """Centred in its advance."""
    if not outline:
        return BLANK
    # Some programs want a contour to start on its curve. The other points on it are implied.
    contours = [np.concatenate([[(points[-1] + points[0]) / 2], points]) for points in outline]
    placed = np.concatenate(contours).conj() * UNITS + complex(advance / 2, MIDDLE)
    coordinates, ends = np.rint(placed.view(float)), np.cumsum([len(contour) for contour in contours])
    on_curve = np.zeros(len(placed), np.uint8)
    on_curve[0] = on_curve[ends[:-1]] = 1
    xs, ys = coordinates[::2], coordinates[1::2]
    box = int(xs.min()), int(ys.min()), int(xs.max()), int(ys.max())

    glyph = Glyph()
    glyph.numberOfContours, glyph.endPtsOfContours, glyph.flags = len(ends), (ends - 1).tolist(), bytearray(on_curve)
    glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax = box
    glyph.coordinates, glyph.program = GlyphCoordinates(), Program()
    glyph.coordinates.array.frombytes(coordinates.tobytes())
    glyph.program.fromBytecode(b"")
    return Compiled(glyph.compile(None, recalcBBoxes=False), box, len(placed), len(ends))


def start_font(glyphs: Mapping[str, Compiled], advances: Mapping[str, int], **header: Any) -> FontBuilder:
    """A font with its outlines and their measures. fontTools would unpack every glyph to find those."""
    builder = FontBuilder(UNITS, isTTF=True)
    builder.font.recalcBBoxes = False
    builder.setupGlyphOrder(list(glyphs))
    builder.setupGlyf({}, calcGlyphBounds=False)
    builder.font["glyf"].glyphs = {name: Glyph(glyph.data) for name, glyph in glyphs.items()}
    builder.setupHorizontalMetrics({name: (advances[name], glyph.box[0]) for name, glyph in glyphs.items()})
    inked = {name: glyph.box for name, glyph in glyphs.items() if glyph.data} or {NOTDEF: BLANK.box}
    lefts, bottoms, rights, tops = zip(*inked.values(), strict=True)
    builder.updateHead(xMin=min(lefts), yMin=min(bottoms), xMax=max(rights), yMax=max(tops))
    builder.setupHorizontalHeader(
        **{"ascent": ASCENT, "descent": DESCENT} | header,
        advanceWidthMax=max(advances.values()),
        minLeftSideBearing=min(lefts),
        minRightSideBearing=min(advances[name] - box[2] for name, box in inked.items()),
        xMaxExtent=max(rights),
    )
    builder.font["maxp"].maxPoints = max(glyph.points for glyph in glyphs.values())
    builder.font["maxp"].maxContours = max(glyph.contours for glyph in glyphs.values())
    return builder
