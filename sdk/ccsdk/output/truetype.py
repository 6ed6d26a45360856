"""Outlines as TrueType glyphs, and the tables that every TrueType font needs."""

import re
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib.tables._g_l_y_f import Glyph

from ccsdk.glyph.source_font import BASELINE
from ccsdk.glyph.tracing import Outline

UNITS = 1000
MIDDLE = round(BASELINE * UNITS)
ASCENT, DESCENT = MIDDLE + UNITS // 2, MIDDLE - UNITS // 2
NOTDEF = ".notdef"

_ON_CURVE, _REPEAT = 1, 8
_SHORT, _SAME_OR_POSITIVE = np.array([2, 4]), np.array([16, 32])  # For x and y.
_RUN = re.compile(rb"(.)\1{2,255}", re.DOTALL)


class Compiled(NamedTuple):
    """A glyph as a font file holds it, which is a twentieth of the memory of fontTools' objects."""

    data: bytes
    box: tuple[int, int, int, int]
    points: int
    contours: int


BLANK = Compiled(b"", (0, 0, 0, 0), 0, 0)


def glyph_name(char: str) -> str:
    return f"uni{ord(char):04X}" if char <= "\uffff" else f"u{ord(char):X}"


def compiled(outline: Outline, advance: int) -> Compiled:
    """Centred in its advance."""
    if not outline:
        return BLANK
    # Some programs want a contour to start on its curve. The other points on it are implied.
    contours = [np.concatenate([[(points[-1] + points[0]) / 2], points]) for points in outline]
    points, ends = np.concatenate(contours), np.cumsum([len(contour) for contour in contours])
    starts, repeated = ends % ends[-1], np.concatenate([[False], points[1:] == points[:-1]])
    repeated[starts] = False
    on_curve = np.concatenate([repeated[1:], [False]])  # A corner comes once.
    on_curve[starts] = True
    placed, ends = points[~repeated].conj() * UNITS + complex(advance / 2, MIDDLE), np.cumsum(~repeated)[ends - 1]
    coordinates = np.rint(placed.view(float)).astype(int).reshape(-1, 2).T
    (left, bottom), (right, top) = coordinates.min(1).tolist(), coordinates.max(1).tolist()
    header = struct.pack(f">5h{len(ends)}H2x", len(ends), left, bottom, right, top, *(ends - 1).tolist())
    return Compiled(
        header + _packed(coordinates, on_curve[~repeated]), (left, bottom, right, top), len(placed), len(ends)
    )


def _packed(coordinates: np.ndarray, on_curve: np.ndarray) -> bytes:
    """The flags, then the steps in x, then those in y. fontTools, point by point, takes four times as long."""
    steps = coordinates.copy()
    steps[:, 1:] -= coordinates[:, :-1]
    lengths = np.abs(steps)
    moved, long = lengths > 0, lengths > 255
    flags = (_SHORT @ (moved & ~long) + _SAME_OR_POSITIVE @ ((steps >= 0) & ~long)).astype(np.uint8)
    flags[on_curve] |= _ON_CURVE
    words = np.where(long, steps, lengths).astype(">i2", order="C").view(np.uint8).ravel()
    runs = _RUN.sub(lambda run: bytes([run[0][0] | _REPEAT, len(run[0]) - 1]), flags.tobytes())
    return runs + words[np.stack([long, moved], 2).ravel()].tobytes()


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
