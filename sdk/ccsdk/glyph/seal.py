"""Cuts a seal from its characters' outlines, and stamps it."""

from collections.abc import Sequence
from functools import cache, lru_cache

import cv2
import numpy as np

from ccsdk.glyph import tracing
from ccsdk.glyph.noise import noise, seeded

MOST_CHARACTERS = 6

_SIDE = 448
_COLUMNS = {1: [1], 2: [1, 1], 3: [1, 2], 4: [2, 2], 5: [2, 1, 2], 6: [2, 2, 2]}  # From the right.
_EDGE, _RIM = 0.96, 0.05  # Of half the side, as all lengths here are.
_EVENING = 0.62


def stamped(glyphs: Sequence[tracing.Outline], white: bool, is_round: bool, redraw: bool, seed: int) -> tracing.Outline:
    """The red of the impression, in a square of side 1 about 0.

    Args:
        white: Whether the characters are cut away (白文), or stand (朱文).
        redraw: Whether their strokes are to be cut as lines of one width, as seal script's are.
    """
    exact = tuple(tuple(points.tobytes() for points in glyph) for glyph in glyphs)
    return _stamped(exact, white, is_round, redraw, seed)


@lru_cache(maxsize=8)  # People sign many works with one seal.
def _stamped(
    exact: tuple[tuple[bytes, ...], ...], white: bool, is_round: bool, redraw: bool, seed: int
) -> tracing.Outline:
    glyphs = [[np.frombuffer(points, complex) for points in glyph] for glyph in exact]
    reach = (0.83 if white else 0.8) - 0.02 * is_round
    lines = [points * reach for points in _arranged(glyphs)]
    if is_round:  # Most of the way from a square to a disc.
        lines = [z.real * np.sqrt(1 - 0.6 * z.imag**2) + 1j * z.imag * np.sqrt(1 - 0.6 * z.real**2) for z in lines]
    ink = tracing.filled([(points + 1 + 1j) * _SIDE / 2 for points in lines], _SIDE, _SIDE) > 127
    strokes = _even_lines(ink, 0.27 if white else 0.17) if redraw else _depth(ink) + 0.6
    stone = _stone(is_round)

    random = seeded(seed, len(glyphs))
    chipped = stone - 5 * (noise(random, _SIDE, 12) - 0.7).clip(0) + 0.8 * noise(random, _SIDE, 30)
    red = np.minimum(chipped, -strokes if white else np.maximum(strokes, _RIM * _SIDE / 2 - stone))
    grain = noise(random, _SIDE, 110)
    missed = grain + 0.5 * noise(random, _SIDE, 7) + 2.3  # Where the paste did not take.
    field = np.minimum(red + 0.4 * grain + 0.25 * noise(random, _SIDE, 36), 2 * missed)
    return tracing.trace(cv2.GaussianBlur(field, (0, 0), 1), 0.7, corners=False)


@cache
def _stone(is_round: bool) -> np.ndarray:
    """Each pixel's depth inside its face."""
    x, y = np.abs(np.meshgrid(*[np.linspace(-1, 1, _SIDE, dtype=np.float32)] * 2))
    corner = 1 if is_round else 0.09
    beyond = np.hypot((x - 1 + corner).clip(0), (y - 1 + corner).clip(0)) + np.minimum(np.maximum(x, y), 1 - corner)
    return (_EDGE - beyond) * _SIDE / 2


def _arranged(glyphs: Sequence[tracing.Outline]) -> tracing.Outline:
    """Each stretched to its share of a square from -1 to 1."""
    columns, remaining, contours = _COLUMNS[len(glyphs)], iter(glyphs), []
    gap = 0.18 - 0.02 * len(columns)
    width = (2 + gap) / len(columns)
    for column, count in enumerate(columns):
        height = (2 + gap) / count
        for row in range(count):
            corner = complex(1 - (column + 1) * width + gap, row * height - 1)
            contours += _stretched(next(remaining), corner, width - gap, height - gap)
    return contours


def _stretched(outline: tracing.Outline, corner: complex, width: float, height: float) -> tracing.Outline:
    """A cutter spreads the strokes evenly, so crowded parts grow and long tails shrink."""
    points, lengths = rings = tracing.Rings.of(outline)
    following = points[rings.neighbours()[1]]
    middles, steps = (points + following) / 2, following - points

    def spread(places: np.ndarray, at: np.ndarray, crossing: np.ndarray, room: float, other: float) -> np.ndarray:
        counts, edges = np.histogram(at, 12, (places.min(), places.max()), weights=np.abs(crossing))
        counts = np.convolve(np.pad(counts, 1, "edge"), [1, 2, 1], "valid")
        shares = np.cumsum(np.r_[0, _EVENING * counts / counts.sum() + (1 - _EVENING) / len(counts)])
        used = min(room, 5 * np.ptp(places) / other * max(width, height))  # 一 stays a line.
        return (np.interp(places, edges, shares) - 0.5) * used + room / 2

    x = spread(points.real, middles.real, steps.imag, width, np.ptp(points.imag))
    y = spread(points.imag, middles.imag, steps.real, height, np.ptp(points.real))
    return tracing.Rings(corner + x + 1j * y, lengths).outline()


def _even_lines(ink: np.ndarray, share: float) -> np.ndarray:
    """The depth in lines along the ink's ridges, wide enough to cover about that share of the seal."""
    inside = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 5)
    ridges = ink & (inside > cv2.dilate(inside, np.ones((3, 3), np.uint8)) - 0.85)
    distance = cv2.distanceTransform((~ridges).view(np.uint8), cv2.DIST_L2, 5)
    # Lines that crowd each other grow thinner, and keep a wall between them.
    between = cv2.Laplacian(cv2.GaussianBlur(distance, (0, 0), 1), cv2.CV_32F) < -0.3
    to_wall = cv2.distanceTransform((~between | ink).view(np.uint8), cv2.DIST_L2, 5)
    reach = np.clip(np.quantile(distance[::3, ::3], share), 1.5, 0.12 * share * _SIDE).item()
    return np.minimum(reach - distance, np.maximum(to_wall - 1.3, 2.2 - distance))


def _depth(ink: np.ndarray) -> np.ndarray:
    inside, outside = (cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5) for mask in (ink, ~ink))
    return np.where(ink, inside - 0.5, 0.5 - outside)
