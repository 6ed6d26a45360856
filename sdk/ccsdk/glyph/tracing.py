"""A field's outline as smooth curves.

ContourPy traces the field's zero contour to a fraction of a pixel. Each contour then becomes a closed quadratic
B-spline, which is TrueType's own curve and costs one point a segment. VTracer and SciPy's spline fitter would
each take longer than the network does.
"""

from cmath import phase
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import radians

import cv2
import numpy as np

Outline = list[np.ndarray]
"""For each contour, its control points as x + iy, with y down. The curve runs through the middle of each pair,
so a point that comes twice is a corner."""

_FRACTION_BITS, _LARGEST_SUPERSAMPLED = 4, 2048
_LEAST_FILLED = 400  # OpenCV's edge adds half a pixel, which would show on fewer.
_SAMPLES = 4  # For each segment.
_FEWEST_SEGMENTS = 5
_SEGMENTS_A_PIXEL, _SEGMENTS_A_BEND = 0.05, 0.62
_SMOOTHING = np.hanning(9) / np.hanning(9).sum()
_LEAST_TURN, _MOST_TURN = radians(50), radians(130)  # At a corner.
_SHORT_EDGE, _LONGEST_BEND, _ROUNDING = 2.2, 4.5, 0.9  # Pixels.
_SHORTEST_CONTOUR = 3  # Pixels. A shorter one would not show in a picture either.


def trace(field: np.ndarray, detail: float = 1, corners: bool = True) -> Outline:
    """From the square field's middle, with its side as the unit. With less `detail`, a bend gets fewer points."""
    from contourpy import contour_generator

    side = len(field)
    closed = np.full((side + 2, side + 2), -4.0)
    closed[1:-1, 1:-1] = field
    rings = (np.asarray(line).view(complex)[:, 0] for line in contour_generator(z=closed).lines(0))
    splines = (spline(ring, detail) for ring in rings if np.abs(ring[1:] - ring[:-1]).sum() >= _SHORTEST_CONTOUR)
    return [(points - (side + 1) / 2 * (1 + 1j)) / side for points in (map(_cornered, splines) if corners else splines)]


def polygon(corners: Sequence[complex] | np.ndarray) -> np.ndarray:
    """A contour with straight sides."""
    return np.repeat(np.asarray(corners, complex), 2)


def bounds(outline: Outline) -> tuple[complex, complex]:
    """The middle of the box round its control points, and its size."""
    corners = np.concatenate(outline).view(float).reshape(-1, 2)
    low, high = complex(*corners.min(0)), complex(*corners.max(0))
    return (low + high) / 2, high - low


def flattened(outline: Outline, steps: int) -> list[np.ndarray]:
    """Each contour as a polygon, with so many points for each segment."""
    points, ends = np.concatenate(outline), np.cumsum([*map(len, outline)])
    starts = np.concatenate([[0], ends[:-1]])
    neighbours = np.arange(len(points))[:, None] + (-1, 0, 1)
    neighbours[starts, 0], neighbours[ends - 1, 2] = ends - 1, starts
    curve = (points[neighbours] @ _blend(steps)).ravel()
    return [curve[start * steps : end * steps] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def filled(outline: Outline, width: int, height: int, most_zoom: int = 16) -> np.ndarray:
    """An outline in pixels from the top left corner, as ink."""
    side = max(width, height)
    # OpenCV's own antialiasing leaves an edge a little ragged.
    zoom = min(most_zoom, max(2, -(-_LEAST_FILLED // side))) if side <= _LARGEST_SUPERSAMPLED else 1
    curves = flattened([points * zoom - (0.5 + 0.5j) for points in outline], 4 + side * zoom // 256)
    corners = [np.rint(curve.view(float) * 2**_FRACTION_BITS).astype(np.int32).reshape(-1, 2) for curve in curves]
    ink = cv2.fillPoly(np.zeros((height * zoom, width * zoom), np.uint8), corners, 255, cv2.LINE_AA, _FRACTION_BITS)
    return cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)


@cache
def _blend(steps: int) -> np.ndarray:
    along = np.linspace(0, 1, steps, endpoint=False)
    return np.stack([(1 - along) ** 2 / 2, 0.5 + along * (1 - along), along**2 / 2]).astype(complex)


def _cornered(spline: np.ndarray) -> np.ndarray:
    """Pixels round corners off. So a tight bend between two long edges gives way to their crossing."""
    points: list[complex] = spline.tolist()
    long = [n for n in range(len(points)) if abs(points[n] - points[n - 1]) > _SHORT_EDGE]
    if len(long) < 2:
        return spline
    ring, result = points * 3, []
    for first, after in pairwise(number + len(points) for number in [*long, long[0] + len(points)]):
        bend, entry, leaving = ring[first:after], ring[first] - ring[first - 1], ring[after] - ring[after - 1]
        turn = leaving / entry
        if _LEAST_TURN < abs(phase(turn)) < _MOST_TURN:
            corner = bend[0] + entry * ((bend[-1] - bend[0]) / leaving).imag / (1 / turn).imag
            on_curve = [(ring[n - 1] + 6 * ring[n] + ring[n + 1]) / 8 for n in range(first, after)]
            on_curve += [(one + other) / 2 for one, other in pairwise(bend)]
            if min(abs(point - corner) for point in on_curve) < _ROUNDING and abs(bend[-1] - bend[0]) < _LONGEST_BEND:
                bend = [corner, corner]
        result += bend
    return np.array(result)


def spline(points: np.ndarray, detail: float) -> np.ndarray:
    """The least-squares fit to a closed ring of points about a pixel apart. Segments are short where it bends."""
    steps = points[1:] - points[:-1]
    lengths = np.abs(steps)
    turns = np.angle(steps * np.concatenate([steps[-1:], steps[:-1]]).conj())
    bends = _smoothed(np.sqrt(np.abs(_smoothed(turns))))
    along = np.zeros(len(points))
    np.cumsum(lengths * (_SEGMENTS_A_PIXEL + detail * _SEGMENTS_A_BEND * bends), out=along[1:])
    segments = max(_FEWEST_SEGMENTS, round(along[-1]))
    samples = np.interp(np.arange(segments * _SAMPLES) * (along[-1] / segments / _SAMPLES), along, points)
    # On a closed curve with even knots the normal equations are circulant, so a Fourier transform solves them.
    return np.fft.ifft((np.fft.fft(samples).reshape(_SAMPLES, -1) * _solver(segments)).sum(0))


def _smoothed(ring: np.ndarray) -> np.ndarray:
    reach = len(_SMOOTHING) // 2
    return np.convolve(ring.take(np.arange(-reach, len(ring) + reach), mode="wrap"), _SMOOTHING, "valid")


@cache
def _solver(segments: int) -> np.ndarray:
    distance = np.abs(np.fft.fftfreq(segments * _SAMPLES) * segments)
    basis = np.where(distance < 0.5, 0.75 - distance**2, (1.5 - distance).clip(0) ** 2 / 2)
    response = np.fft.fft(basis).real.reshape(_SAMPLES, -1)
    return response / (response**2).sum(0)
