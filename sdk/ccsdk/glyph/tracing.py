"""A field's outline as smooth curves.

ContourPy traces the field's zero contour to a fraction of a pixel. Each contour then becomes a closed quadratic
B-spline, which is TrueType's own curve and costs one point a segment. VTracer and SciPy's spline fitter would
each take longer than the network does.

All of a glyph's contours are worked on together, end to end in one array: NumPy's time goes on calls, not on points.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice, pairwise
from math import radians
from operator import mul
from typing import Any, NamedTuple

import cv2
import numpy as np

Outline = list[np.ndarray]
"""For each contour, its control points as x + iy, with y down. The curve runs through the middle of each pair,
so a point that comes twice is a corner."""

_FRACTION_BITS, _LARGEST_SUPERSAMPLED = 4, 2048
_LEAST_FILLED = 400  # OpenCV's edge adds half a pixel, which would show on fewer.
_SAMPLES = 4  # For each segment.
_FEWEST_SEGMENTS = 5
_REACH = 10  # In segments. A sample further off moves a control point by less than a thousandth as much.
_SEGMENTS_A_PIXEL, _SEGMENTS_A_BEND = 0.05, 0.62
_SMOOTHING = np.hanning(9) / np.hanning(9).sum()
_LEAST_TURN, _MOST_TURN = radians(50), radians(130)  # At a corner.
_SHORT_EDGE, _LONGEST_BEND, _ROUNDING = 2.2, 4.5, 0.9  # Pixels.
_SHORTEST_CONTOUR = 3  # Pixels. A shorter one would not show in a picture either.


class Rings(NamedTuple):
    """Closed contours, end to end."""

    points: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, outline: Outline) -> Rings:
        return cls(np.concatenate(outline), np.array([*map(len, outline)]))

    def outline(self) -> Outline:
        return [self.points[start:end] for start, end in pairwise([0, *accumulate(self.lengths.tolist())])]

    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """The index of the point before each on its ring, and of the one after."""
        return _neighbours(self.lengths)

    def flattened(self, steps: int) -> Rings:
        """Each spline as a polygon, with so many points for each segment."""
        points, (before, after) = self.points, self.neighbours()
        return Rings(
            (np.array([points[before], points, points[after]]).T @ _blend(steps)).ravel(), self.lengths * steps
        )


def trace(field: np.ndarray, detail: float = 1, corners: bool = True, side: float = 1, middle: complex = 0) -> Outline:
    """The square field has that side and middle. With less `detail`, a bend gets fewer points."""
    if not (rings := _zero_contours(field)).lengths.size:
        return []
    points, lengths = _cornered(splines(rings, detail)) if corners else splines(rings, detail)
    return Rings((points - (len(field) - 1) / 2 * (1 + 1j)) * (side / len(field)) + middle, lengths).outline()


def polygon(corners: Sequence[complex] | np.ndarray) -> np.ndarray:
    """A contour with straight sides."""
    return np.repeat(np.asarray(corners, complex), 2)


def bounds(outline: Outline) -> tuple[complex, complex]:
    """The middle of the box round its control points, and its size."""
    points = np.concatenate(outline)
    x, y = points.real, points.imag
    low, high = complex(x.min(), y.min()), complex(x.max(), y.max())
    return (low + high) / 2, high - low


def filled(outline: Outline, width: int, height: int, most_zoom: int = 16) -> np.ndarray:
    """An outline in pixels from the top left corner, as ink."""
    return next(each_filled(Rings.of(outline), [len(outline)], [(width, height)], most_zoom))


def each_filled(
    rings: Rings, counts: Sequence[int], sizes: Sequence[tuple[int, int]], most_zoom: int
) -> Iterator[np.ndarray]:
    """As `filled`, for several outlines, each of which has a count of the rings and a size."""
    sides = [*map(max, sizes)]
    # OpenCV's own antialiasing leaves an edge a little ragged.
    zooms = [min(most_zoom, max(2, -(-_LEAST_FILLED // s))) if s <= _LARGEST_SUPERSAMPLED else 1 for s in sides]
    zoomed = Rings(rings.points * np.array(zooms).repeat(counts).repeat(rings.lengths) - (0.5 + 0.5j), rings.lengths)
    curves, lengths = zoomed.flattened(4 + max(map(mul, sides, zooms, strict=True)) // 256)
    corners = np.rint(curves.view(float) * 2**_FRACTION_BITS).astype(np.int32).reshape(-1, 2)
    polygons = iter(Rings(corners, lengths).outline())
    for count, (width, height), zoom in zip(counts, sizes, zooms, strict=True):
        ink = np.zeros((height * zoom, width * zoom), np.uint8)
        cv2.fillPoly(ink, list(islice(polygons, count)), 255, cv2.LINE_AA, _FRACTION_BITS)
        yield cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)


@cache
def _blend(steps: int) -> np.ndarray:
    along = np.linspace(0, 1, steps, endpoint=False)
    return np.stack([(1 - along) ** 2 / 2, 0.5 + along * (1 - along), along**2 / 2]).astype(complex)


def _zero_contours(field: np.ndarray) -> Rings:
    from contourpy import contour_generator

    closed = np.full((len(field) + 2,) * 2, -4.0)
    closed[1:-1, 1:-1] = field
    x, y = _grid(len(field))
    lines: Any = contour_generator(x, y, closed, line_type="ChunkCombinedOffset").lines(0)
    (places,), (offsets,) = lines
    if places is None:
        return Rings(np.zeros(0, complex), np.zeros(0, int))
    points, offsets = places.view(complex)[:, 0], offsets.astype(int)
    steps, lengths = np.abs(points[1:] - points[:-1]), offsets[1:] - offsets[:-1]
    steps[offsets[1:-1] - 1] = 0
    shows = np.add.reduceat(steps, offsets[:-1]) >= _SHORTEST_CONTOUR
    kept = shows.repeat(lengths)
    kept[offsets[1:] - 1] = False  # Each ends with its first point again.
    return Rings(points[kept], lengths[shows] - 1)


@lru_cache(maxsize=4)
def _grid(side: int) -> tuple[np.ndarray, ...]:
    return tuple(np.meshgrid(*[np.arange(-1.0, side + 1)] * 2))


def _cornered(rings: Rings) -> Rings:
    """Pixels round corners off. So a tight bend between two long edges gives way to their crossing."""
    (points, lengths), (before, after) = rings, rings.neighbours()
    edges, ring = points - points[before], np.arange(len(lengths)).repeat(lengths)
    is_long = np.abs(edges) > _SHORT_EDGE
    if not (firsts := np.flatnonzero(is_long)).size:
        return rings
    # A bend is the points from the end of one long edge to the start of the next, and may pass its ring's end.
    counts = np.bincount(ring[firsts], minlength=len(lengths))
    following = firsts[_neighbours(counts[counts > 0])[1]]
    bend, last_bend = is_long.cumsum() - 1, counts.cumsum() - 1
    bend = np.where(bend > (last_bend - counts)[ring], bend, last_bend[ring])
    entry, leaving, span = edges[firsts], edges[following], points[before[following]] - points[firsts]
    turn = leaving * entry.conj()
    angle = np.abs(np.angle(turn))
    is_tight = (angle > _LEAST_TURN) & (angle < _MOST_TURN) & (np.abs(span) < _LONGEST_BEND)
    corner = (points[firsts] + entry * ((leaving * span.conj()).imag / np.where(is_tight, turn.imag, 1)))[bend]
    off, onward = points - corner, edges[after]
    is_near = np.abs(off + (onward - edges) / 8) < _ROUNDING
    is_near |= (np.abs(off + onward / 2) < _ROUNDING) & ~is_long[after]
    has_bend = (counts > 0)[ring]
    gives_way = (is_tight & (np.bincount(bend[is_near & has_bend], minlength=len(firsts)) > 0))[bend] & has_bend
    copies = np.where(gives_way, 2 * is_long, 1)
    return Rings(np.where(gives_way, corner, points).repeat(copies), np.bincount(ring, copies).astype(int))


def splines(rings: Rings, detail: float) -> Rings:
    """The least-squares fit to each ring of points about a pixel apart. Segments are short where it bends."""
    margin = len(_SMOOTHING)
    places, ring, own = _wrapped(rings.lengths, margin)
    points = rings.points[places + (rings.lengths.cumsum() - rings.lengths)[ring]]
    steps = points[1:] - points[:-1]
    turns = np.angle(steps[1:] * steps[:-1].conj())
    bends = np.convolve(np.sqrt(np.abs(np.convolve(turns, _SMOOTHING, "same"))), _SMOOTHING, "same")
    along = np.zeros(len(points))
    np.cumsum(np.abs(steps[1:]) * (_SEGMENTS_A_PIXEL + detail * _SEGMENTS_A_BEND * bends), out=along[2:])
    starts, spans = along[own], along[own + rings.lengths] - along[own]
    segments = np.maximum(_FEWEST_SEGMENTS, np.rint(spans)).astype(int)
    places, ring, own = _wrapped(segments * _SAMPLES, _REACH * _SAMPLES)
    samples = np.interp(starts[ring] + places * (spans / segments / _SAMPLES)[ring], along, points)
    knots = _SAMPLES * np.arange(segments.sum()) + (own - _SAMPLES * (segments.cumsum() - segments)).repeat(segments)
    fitted = cv2.filter2D(samples.view(float).reshape(1, -1, 2), -1, _fitting_kernel())
    return Rings(fitted.view(complex).ravel()[knots], segments)


def _neighbours(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ends = lengths.cumsum()
    starts, lasts, before, after = ends - lengths, ends - 1, np.arange(-1, ends[-1] - 1), np.arange(1, ends[-1] + 1)
    before[starts], after[lasts] = lasts, starts
    return before, after


def _wrapped(lengths: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rings end to end, each carried on round by `margin` both ways, so that one filter can pass over them all.

    Gives each item's place on its ring, which ring that is, and where each ring proper starts.
    """
    padded = lengths + 2 * margin
    ring, starts = np.arange(len(lengths)).repeat(padded), padded.cumsum() - padded + margin
    return (np.arange(len(ring)) - starts[ring]) % lengths[ring], ring, starts


@cache
def _fitting_kernel() -> np.ndarray:
    """On a closed curve with even knots the normal equations are circulant, so one filter solves them."""
    segments, reach = 8 * _REACH, _REACH * _SAMPLES
    distance = np.abs(np.fft.fftfreq(segments * _SAMPLES) * segments)
    basis = np.where(distance < 0.5, 0.75 - distance**2, (1.5 - distance).clip(0) ** 2 / 2)
    response = np.fft.fft(basis).real.reshape(_SAMPLES, -1)
    kernel = np.fft.ifft((response / (response**2).sum(0)).ravel()).real[np.arange(-reach, reach + 1)]
    return kernel[None] / kernel.sum()
