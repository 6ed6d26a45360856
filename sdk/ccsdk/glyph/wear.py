"""What a drying brush or an old stone takes out of a glyph. The result is an outline, so every format shows it."""

from functools import cache

import cv2
import numpy as np

from ccsdk.glyph import tracing
from ccsdk.glyph.noise import noise, seeded

_SIDE, _COARSE, _SLIDE = 224, 56, 96
_DIRECTIONS = 12
_DETAIL = 0.7


def worn(outline: tracing.Outline, amount: float, pitted: bool) -> tracing.Outline:
    """`amount` goes up to 1, and also seeds the pattern."""
    middle, extent = tracing.bounds(outline)
    side = 1.08 * max(extent.real, extent.imag)
    ink = tracing.filled([((points - middle) / side + 0.5 + 0.5j) * _SIDE for points in outline], _SIDE, _SIDE)
    edge = cv2.GaussianBlur(ink / np.float32(127.5), (0, 0), 1) - 1
    random = seeded(round(amount * 1e9))
    patches = noise(random, _SIDE, 4)
    if pitted:
        grain = 0.7 * noise(random, _SIDE, 64) + 0.6 * noise(random, _SIDE, 22)
        field = np.minimum(edge + 0.3 * amount * grain, 0.4 * (grain + 0.45 * patches + 2.6 - amount))
    else:
        # The lower right is written last, and so is driest.
        ramp = np.linspace(-1, 1, _SIDE, dtype=np.float32)
        wetness = 2.9 - 2.1 * amount + 0.75 * patches - 0.55 * ramp[:, None] - 0.3 * ramp
        field = np.minimum(edge, 0.4 * (_streaks(ink, *random.randint(_SLIDE, size=2)) + wetness.clip(0.15)))
    return tracing.trace(field, _DETAIL, False, side, middle) or outline


def _streaks(ink: np.ndarray, left: int, top: int) -> np.ndarray:
    """Noise that runs along each stroke, whose direction the structure tensor gives."""
    coarse = cv2.resize(ink, (_COARSE, _COARSE), interpolation=cv2.INTER_AREA).astype(np.float32)
    small = cv2.GaussianBlur(coarse, (0, 0), 0.8)
    across, down = (cv2.Sobel(small, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    doubled = across * across - down * down, 2 * across * down
    x, y = (cv2.resize(cv2.GaussianBlur(part, (0, 0), 2), (_SIDE, _SIDE)) for part in doubled)
    direction, hairs = cv2.phase(x, y) * np.float32(_DIRECTIONS / (2 * np.pi)), _hairs()
    first, along = np.floor(direction), np.arange(_SIDE)
    places = first.astype(int) * hairs[0].size + ((along[:, None] + top) * len(hairs[0]) + left) + along
    one, other, share = hairs.take(places), hairs[1:].take(places), direction - first
    return (one + share * (other - one)) / cv2.magnitude(share, 1 - share)


@cache
def _hairs() -> np.ndarray:
    """Streaks in each direction, and the first two again."""
    side = _SIDE + _SLIDE
    upright = noise(seeded(0), side, 140, 11)
    turns = (cv2.getRotationMatrix2D((side / 2, side / 2), -180 * n / _DIRECTIONS, 1) for n in range(_DIRECTIONS))
    hairs = [cv2.warpAffine(upright, turn, (side, side), borderMode=cv2.BORDER_WRAP) for turn in turns]
    return np.stack(hairs + hairs[:2])
