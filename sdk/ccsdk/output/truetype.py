"""Outlines as TrueType glyphs, and the tables that every TrueType font needs."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib.tables._g_l_y_f import Glyph

from ccsdk.glyph.source_font import BASELINE
from ccsdk.glyph.tracing import Outline, Rings

UNITS = 1000
MIDDLE = round(BASELINE * UNITS)
ASCENT, DESCENT = MIDDLE + UNITS // 2, MIDDLE - UNITS // 2
NOTDEF = ".notdef"

_ON_CURVE, _REPEAT = 1, 8
_SHORT, _SAME_OR_POSITIVE = np.array([[2], [4]], np.uint8), np.array([[16], [32]], np.uint8)  # For x and y.
_BATCH = 64  # Glyphs that are compiled together.


class Compiled(NamedTuple):
    """A glyph as a font file holds it, which is a twentieth of the memory of fontTools' objects."""

    data: bytes
    box: tuple[int, int, int, int]
    points: int
    contours: int


BLANK = Compiled(b"", (0, 0, 0, 0), 0, 0)


def glyph_name(char: str) -> str:
    return f"uni{ord(char):04X}" if char <= "\uffff" else f"u{ord(char):X}"


def in_units(points: np.ndarray, advance: Any, em: int) -> np.ndarray:
    """From the start of the baseline, with y up, and centred in the advance."""
    return (points.conj() + 1j * BASELINE) * em + advance / 2


def compiled(outlines: Iterable[Outline], advances: Iterable[int], em: int = UNITS) -> Iterator[Compiled]:
    """Takes an outline for each advance, and leaves any others."""
    pairs = zip(advances, outlines, strict=False)
    while batch := list(islice(pairs, _BATCH)):
        inked = [(advance, outline) for advance, outline in batch if outline]
        glyphs = _compiled([outline for _, outline in inked], np.array([advance for advance, _ in inked]), em)
        yield from (next(glyphs) if outline else BLANK for _, outline in batch)


def _compiled(outlines: list[Outline], advances: np.ndarray, em: int) -> Iterator[Compiled]:
    points, on_curve, ends = _with_ends(Rings.of([contour for outline in outlines for contour in outline]))
    contours = np.array([*map(len, outlines)])
    bounds = np.concatenate([[0], ends[contours.cumsum() - 1]])  # Of each glyph's points.
    starts, counts = bounds[:-1], np.diff(bounds)
    coordinates = np.rint(in_units(points, advances.repeat(counts), em).view(float)).astype(int).reshape(-1, 2).T
    boxes = np.vstack([extreme.reduceat(coordinates, starts, 1) for extreme in (np.minimum, np.maximum)]).T.tolist()
    lasts = iter((ends - 1 - starts.repeat(contours)).tolist())
    packed = _packed(coordinates, on_curve, bounds)
    for outline, box, count, body in zip(outlines, boxes, counts.tolist(), packed, strict=True):
        header = struct.pack(f">5h{len(outline)}H2x", len(outline), *box, *islice(lasts, len(outline)))
        yield Compiled(header + body, tuple(box), count, len(outline))


def _with_ends(rings: Rings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """TrueType's points, which of them are on the curve, and where each contour ends."""
    ends = rings.lengths.cumsum()
    firsts = ends - rings.lengths
    # Some programs want a contour to start on its curve. The other points on it are implied.
    points = np.insert(rings.points, firsts, (rings.points[firsts] + rings.points[ends - 1]) / 2)
    starts, repeated = firsts + np.arange(len(firsts)), np.concatenate([[False], points[1:] == points[:-1]])
    repeated[starts] = False
    on_curve = np.concatenate([repeated[1:], [False]])  # A corner comes once.
    on_curve[starts] = True
    return points[~repeated], on_curve[~repeated], (~repeated).cumsum()[starts + rings.lengths]


def _packed(coordinates: np.ndarray, on_curve: np.ndarray, bounds: np.ndarray) -> Iterator[bytes]:
    """Each glyph's flags, then its steps in x, then those in y. fontTools, point by point, is far slower."""
    steps = np.diff(coordinates, prepend=0)
    steps[:, bounds[:-1]] = coordinates[:, bounds[:-1]]
    lengths = np.abs(steps)
    moved, long = lengths > 0, lengths > 255
    x, y = _SHORT * (moved & ~long) | _SAME_OR_POSITIVE * ((steps >= 0) & ~long)
    repeats = _repeats(flags := x | y | _ON_CURVE * on_curve, bounds)
    words = np.where(long, steps, lengths).astype(">i2", order="C").view(np.uint8)
    parts = [_parted(np.stack([flags | _REPEAT * (repeats > 0), repeats], 1), repeats >= 0, repeats > 0, bounds)]
    parts += [_parted(words[axis], long[axis], moved[axis], bounds) for axis in (0, 1)]
    return map(b"".join, zip(*parts, strict=True))


def _repeats(flags: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For the first flag of each run, how many more there are; for those others, -1."""
    is_first = np.concatenate([[True], flags[1:] != flags[:-1]])
    is_first[bounds[:-1]] = True
    places = np.arange(len(flags))
    is_first |= (places - np.maximum.accumulate(places * is_first)) & 255 == 0  # A byte counts them.
    repeats, firsts = np.full(len(flags), -1), np.flatnonzero(is_first)
    repeats[firsts] = np.diff(firsts, append=len(flags)) - 1
    return repeats


def _parted(pairs: np.ndarray, first: np.ndarray, second: np.ndarray, bounds: np.ndarray) -> list[bytes]:
    """Each point has a pair of bytes, and may keep either. Gives those of each glyph."""
    kept = pairs.astype(np.uint8).ravel().compress(np.stack([first, second], 1).ravel()).tobytes()
    ends = np.add.reduceat(first.astype(int) + second, bounds[:-1]).cumsum().tolist()
    return [kept[start:end] for start, end in pairwise([0, *ends])]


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
