"""A field's outline as smooth curves.

ContourPy traces the field's zero contour to a fraction of a pixel. Each contour then becomes a closed quadratic
B-spline, which is TrueType's own curve and costs one point a segment. VTracer and SciPy's spline fitter would
each take longer than the network does.
"""

from functools import cache

import cv2
import numpy as np

Outline = list[np.ndarray]
"""For each contour, its control points as x + iy, with y down. The curve runs through the middle of each pair."""

_FRACTION_BITS, _LARGEST_SUPERSAMPLED = 4, 2048
_LEAST_FILLED = 400  # OpenCV's edge adds half a pixel, which would show on fewer.
_SAMPLES = 4  # For each segment.
_FEWEST_SEGMENTS = 5
_SEGMENTS_A_PIXEL, _SEGMENTS_A_BEND = 0.05, 0.62
_SMOOTHING = np.hanning(9) / np.hanning(9).sum()
_SHORTEST_CONTOUR = 3  # Pixels. A shorter one would not show in a picture either.


def trace(field: np.ndarray, detail: float = 1) -> Outline:
    """From the square field's middle, with its side as the unit. With less `detail`, a bend gets fewer points."""
    from contourpy import contour_generator

    side = len(field)
    closed = np.full((side + 2, side + 2), -4.0)
    closed[1:-1, 1:-1] = field
    splines = (_spline(np.asarray(line).view(complex)[:, 0], detail) for line in contour_generator(z=closed).lines(0))
    return [(points - (side + 1) / 2 * (1 + 1j)) / side for points in splines if points is not None]


def filled(outline: Outline, side: int) -> np.ndarray:
    """What `trace` gave, as `side` x `side` ink."""
    if side <= _LARGEST_SUPERSAMPLED:  # OpenCV's own antialiasing leaves an edge a little ragged.
        zoom = max(2, -(-_LEAST_FILLED // side))
        return cv2.resize(_filled(outline, zoom * side), (side, side), interpolation=cv2.INTER_AREA)
    return _filled(outline, side)


def _filled(outline: Outline, side: int) -> np.ndarray:
    along = np.linspace(0, 1, 4 + side // 128, endpoint=False)
    blend = np.stack([(1 - along) ** 2 / 2, 0.5 + along * (1 - along), along**2 / 2])
    curves = (np.stack([np.roll(points, shift) for shift in (1, 0, -1)], 1) @ blend for points in outline)
    pixels = (curve.ravel().view(float).reshape(-1, 2) * side + (side - 1) / 2 for curve in curves)
    corners = [np.rint(points * 2**_FRACTION_BITS).astype(np.int32) for points in pixels]
    return cv2.fillPoly(np.zeros((side, side), np.uint8), corners, 255, cv2.LINE_AA, _FRACTION_BITS)


def _spline(points: np.ndarray, detail: float) -> np.ndarray | None:
    """The least-squares fit, with segments that are short where the contour bends."""
    steps = points[1:] - points[:-1]
    lengths = np.abs(steps)
    if lengths.sum() < _SHORTEST_CONTOUR:
        return None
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
