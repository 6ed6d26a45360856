"""Each stroke of a character, in the order and the form of the mainland's standard."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ccsdk.glyph.pack import Pack

PACK = Path(__file__).parent / "strokes" / "strokes.npz"
"""A glyph in it has a contour for each stroke, and then the middle line of each."""


class Stroke(NamedTuple):
    """In ems from the cell's middle."""

    contour: np.ndarray
    path: np.ndarray
    """The points that the brush goes through."""


@cache
def _pack() -> Pack:
    return Pack(PACK)


def has_strokes(char: str) -> bool:
    return bool(_pack().forms(char))


def strokes_of(char: str) -> list[Stroke]:
    """Empty if there is no data."""
    parts = [part for number in _pack().forms(char) for part in _pack().outline(number)]
    return list(map(Stroke, parts, parts[len(parts) // 2 :], strict=False))
