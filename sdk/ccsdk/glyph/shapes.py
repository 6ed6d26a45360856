"""A glyph before it has a size: a field whose zero contour is its outline, and where that lies in its cell."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

import cv2
import numpy as np

from ccsdk.glyph import inking, source_font, tracing
from ccsdk.pictures.framing import FRAME, GLYPH, Box, fit

EM = 0.88
"""Of a cell. The rest keeps neighbours apart, and leaves room for a flourish."""
PRINTED_WEIGHT = 0.058
"""The mean width of the source font's strokes, in ems."""

_PRINT_EM, _MERGED_EMS = 320, 2
_RIPPLING_ZOOM = 1.4  # Past this, a field's pixels show.
_LARGEST_ZOOM = 2.2  # Past this, only its traced curves are smooth.
_SMALLEST = 0.8
_SMALLEST_BRUSHED, _LARGEST_BRUSHED = 0.68, 1.15
_WIDEST_BRUSHED = 1.02  # In ems.
_BORDER = 12  # Room for a stroke to thicken.
_THINNEST, _THICKEST = 0.65, 1.35  # Beyond these, hairlines break or counters fill.


class Glyph(NamedTuple):
    """Ink, 255 on 0. `x` and `y` place its corner, in pixels from the middle of its cell."""

    ink: np.ndarray
    x: float
    y: float

    def within(self, width: int, height: int) -> Glyph:
        """The glyph, shrunk if it is larger than this. Nothing is ever clipped."""
        scale = min(height / self.ink.shape[0], width / self.ink.shape[1])
        if scale >= 1:
            return self
        size = [max(1, int(side * scale)) for side in self.ink.shape[::-1]]
        return Glyph(cv2.resize(self.ink, size, interpolation=cv2.INTER_AREA), self.x * scale, self.y * scale)


class Shape(NamedTuple):
    field: np.ndarray
    """Square, and above 0 where there is ink."""
    x: float
    y: float
    """The field's middle, in ems from the cell's."""
    side: float
    """In ems."""

    @classmethod
    def framed(cls, logits: np.ndarray, source: source_font.SourceGlyph) -> Shape:
        """The network makes every glyph fill its frame; the source says how large it really is, and where."""
        return cls(inking.smooth(logits), source.x, source.y, source.extent * FRAME / GLYPH)

    @classmethod
    def of_sample(cls, frame: np.ndarray, source: source_font.SourceGlyph) -> Shape:
        return cls.framed((frame - np.float32(127.5)) / 32, source)

    @property
    def weight(self) -> float:
        """The mean width of its strokes, in ems."""
        return stroke_width(self.field > 0) * self.side / len(self.field)

    @property
    def length(self) -> float:
        """Of its outline, in ems."""
        return edge_length(self.field > 0) * self.side / len(self.field)

    def frame(self) -> np.ndarray:
        """As the recogniser takes it."""
        return fit(inking.ink(self.field, len(self.field)))

    def evened(self, weight: float) -> Shape:
        """Smaller, if its strokes are heavier than `weight`: a hand writes 上 or 日 smaller than print does."""
        return self._replace(side=self.side * min(1, max(_SMALLEST, (weight / (self.weight or weight)) ** 0.6)))

    def sized(self, weight: float) -> Shape:
        """As `evened`, but as freely as a brush: 工 is much smaller than in print, and a tall 聲 larger."""
        extent = Box(*cv2.boundingRect((self.field > 0).view(np.uint8))).extent * self.side / len(self.field)
        largest = min(_LARGEST_BRUSHED, _WIDEST_BRUSHED / (extent or 1))
        scale = (weight / (self.weight or weight)) ** 0.55
        return self._replace(side=self.side * min(largest, max(_SMALLEST_BRUSHED, scale)))

    def matched(self, weight: float, law: tuple[float, float]) -> Shape:
        """At the weight and size that a hand would give it: see `PackNotes`."""
        return self.thickened(law[0] * self.length ** law[1] / self.weight).sized(weight)

    def thickened(self, factor: float) -> Shape:
        return self._grown(partial(_growth, thickening=factor))

    def widened(self, ems: float) -> Shape:
        """With its strokes wider by so much. None loses more than about half its width."""
        return self._grown(lambda mask, em: min(max(ems * em, -0.45 * stroke_width(mask)) / 2, _BORDER - 3))

    def _grown(self, growth: Callable[[np.ndarray, float], float]) -> Shape:
        """`growth` says how far each edge of a mask moves out, given the mask and its pixels to the em."""
        mask = inking.ink(self.field, 2 * len(self.field)) > 127
        return _from_mask(mask, self.x, self.y, em := len(mask) / self.side, growth(mask, em))

    def outline(self) -> tracing.Outline:
        """In ems from the cell's middle."""
        return self.traced().contours

    def traced(self, detail: float = 1, corners: bool = True) -> Traced:
        return Traced(tracing.trace(self.field, detail, corners, self.side, complex(self.x, self.y)))

    def inked(self, cell: float) -> Glyph:
        """For a cell of so many pixels."""
        if self.side * EM * cell > _LARGEST_ZOOM * len(self.field):
            return Traced(self.outline()).inked(cell)
        return self.sketched(cell)

    def sketched(self, cell: float) -> Glyph:
        """Inked from the field, however large. That is near enough to measure."""
        em = EM * cell
        side = max(1, round(self.side * em))
        ink = inking.enlarged if side > _RIPPLING_ZOOM * len(self.field) else inking.ink
        return _trimmed(ink(self.field, side), self.x * em - side / 2, self.y * em - side / 2)


class Traced(NamedTuple):
    """A glyph that is an outline already."""

    contours: tracing.Outline

    def frame(self) -> np.ndarray:
        return fit(self.inked(2 * FRAME).ink)

    def outline(self) -> tracing.Outline:
        return self.contours

    def inked(self, cell: float) -> Glyph:
        return next(inked([self.contours], EM * cell)) if self.contours else Glyph(np.zeros((1, 1), np.uint8), 0, 0)


AnyShape = Shape | Traced


def inked(outlines: Sequence[tracing.Outline], scale: float, most_zoom: int = 16) -> Iterator[Glyph]:
    """None may be empty. `scale` is how many pixels there are to their unit."""
    points, lengths = tracing.Rings.of([contour for outline in outlines for contour in outline])
    places, totals = (points * scale).view(float).reshape(-1, 2), [sum(map(len, outline)) for outline in outlines]
    low, high = (extreme.reduceat(places, [0, *accumulate(totals[:-1])]) for extreme in (np.minimum, np.maximum))
    corners, sizes = np.floor(low) - 1, ((high - low).astype(int) + 4).tolist()
    rings = tracing.Rings((places - corners.repeat(totals, 0)).view(complex)[:, 0], lengths)
    inks = tracing.each_filled(rings, [*map(len, outlines)], sizes, most_zoom)
    return (_trimmed(ink, left, top) for ink, (left, top) in zip(inks, corners.tolist(), strict=True))


def _trimmed(ink: np.ndarray, left: float, top: float) -> Glyph:
    box = Box(*cv2.boundingRect(ink))
    box = box if box.extent else Box(0, 0, 1, 1)
    return Glyph(box.cut(ink), left + box.x, top + box.y)


class _Kept(Shape):
    """One that is used again and again, as every font's Latin is, and so is traced once."""

    @cached_property
    def _outline(self) -> tracing.Outline:
        return super().outline()

    def outline(self) -> tracing.Outline:
        return self._outline

    def inked(self, cell: float) -> Glyph:
        """Print has corners, which only its outline keeps."""
        is_enlarged = self.side * EM * cell > _RIPPLING_ZOOM * len(self.field)
        return Traced(self._outline).inked(cell) if is_enlarged else super().inked(cell)


@lru_cache(maxsize=512)
def printed(char: str, weight: float = PRINTED_WEIGHT) -> Shape:
    """A character from the source font, with its strokes brought towards `weight`."""
    ink, left, top = source_font.printed(char, _PRINT_EM)
    x, y = (left + ink.shape[1] / 2) / _PRINT_EM, (top + ink.shape[0] / 2) / _PRINT_EM
    return _Kept(*_from_mask(ink > 127, x, y, _PRINT_EM, _growth(ink > 127, _PRINT_EM, weight / PRINTED_WEIGHT)))


def merged(parts: Iterable[tracing.Outline]) -> Shape:
    """The ink of outlines that may overlap."""
    side = _MERGED_EMS * _PRINT_EM
    ink = np.zeros((side, side), np.uint8)
    for outline in parts:
        ink |= tracing.filled([points * _PRINT_EM + side / 2 * (1 + 1j) for points in outline], side, side, 1)
    box = Box(*cv2.boundingRect(ink))
    x, y = ((start + length / 2 - side / 2) / _PRINT_EM for start, length in zip(box[:2], box[2:], strict=True))
    return _from_mask(box.cut(ink) > 200, x, y, _PRINT_EM, 0)


def _growth(mask: np.ndarray, em: float, thickening: float) -> float:
    return (min(max(thickening, _THINNEST), _THICKEST) - 1) * min(stroke_width(mask), PRINTED_WEIGHT * em) / 2


def _from_mask(mask: np.ndarray, x: float, y: float, em: float, growth: float) -> Shape:
    """`mask` has twice the field's detail. `x` and `y` place its middle. Each edge moves out by `growth` pixels."""
    side, rim = 2 * (max(mask.shape) // 2 + _BORDER), _BORDER - 1
    ink = cv2.copyMakeBorder(mask.view(np.uint8), rim, rim, rim, rim, cv2.BORDER_CONSTANT)
    off_edge = cv2.erode(ink, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) == ink
    distance = np.minimum(cv2.distanceTransform(off_edge.view(np.uint8), cv2.DIST_L2, 5), _BORDER)
    depth = np.full((side, side), -_BORDER, np.float32)
    place = Box((side - ink.shape[1]) // 2, (side - ink.shape[0]) // 2, *ink.shape[::-1])
    # Distances are to the middles of the outermost pixels of ink, half a pixel inside the outline.
    place.cut(depth)[:] = distance * (2 * ink.view(np.int8) - 1) + (0.5 + growth)
    return Shape(inking.from_depth(cv2.resize(depth, None, fx=0.5, fy=0.5) / 2), x, y, side / em)


def stroke_width(mask: np.ndarray) -> float:
    return 2 * int(np.count_nonzero(mask)) / edge_length(mask)


def edge_length(mask: np.ndarray) -> float:
    """At least 1, so that it can divide."""
    outlines = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return sum(cv2.arcLength(line, True) for line in outlines) or 1
