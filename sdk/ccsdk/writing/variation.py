"""How a glyph differs from its standard form."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from ccsdk.glyph.noise import seeded
from ccsdk.glyph.tracing import Outline, Rings

Variation = tuple[int, ...] | None
"""What seeds a glyph's variation, or None for the standard form."""

_JITTER, _SWAY = 0.15, 0.3
_KNOTS, _FIELD_EMS = 16, 1.2


def variation_of(char: str, before: int, seed: int | None) -> Variation:
    """`before` is how often the character has already come."""
    if seed is None:
        return (ord(char), before, 0, 0, 1) if before else None
    return ord(char), before, seed


def turn_of(variation: Variation) -> int:
    """Goes up by one with each repeat and each seed, so that a hand's forms come in turn."""
    return sum(variation[1:3]) if variation else 0


def jitter(variation: Sequence[int] | None, knots: int) -> np.ndarray:
    """A smooth random field of offsets, or zeros for the standard form."""
    if variation is None:
        return np.zeros((2, knots, knots), np.float32)
    random = seeded(*variation)
    coarse = random.standard_normal((5, 5, 2)).clip(-2.5, 2.5)
    smooth = cv2.resize(coarse.astype(np.float32), (knots, knots), interpolation=cv2.INTER_CUBIC)
    # Lean and proportion change too: unlike more jitter, they show from afar and bend no stroke.
    sway = ((random.uniform(-1, 1, (2, 2)) + 0.4 * np.eye(2)) @ _ramps(knots)).reshape(2, knots, knots)
    return (_JITTER * smooth.transpose(2, 0, 1) + _SWAY * sway).astype(np.float32)


@cache
def _ramps(knots: int) -> np.ndarray:
    return np.reshape(np.meshgrid(*[np.linspace(-1, 1, knots)] * 2), (2, -1))


def warped(outline: Outline, variation: Variation) -> Outline:
    """Moved as the generator would move it. Its field says where each pixel comes from, so points go the other way."""
    if variation is None:
        return outline
    (points, lengths), spacing = Rings.of(outline), _FIELD_EMS / _KNOTS
    places = (points / spacing + (_KNOTS - 1) / 2 * (1 + 1j)).astype(np.complex64).view(np.float32).reshape(1, -1, 2)
    field = cv2.merge(list(jitter(variation, _KNOTS)))
    offsets = cv2.remap(field, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Rings(points - spacing * offsets.view(np.complex64).ravel(), lengths).outline()
