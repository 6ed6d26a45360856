"""Finds a line of small print along a picture's edge, such as dictionaries' sites add."""

import re
from functools import cache, lru_cache

import cv2
import numpy as np

from ccsdk.pictures.loading import Region

_CONTRAST = 45  # Grey levels.
_DEEPEST, _TALLEST = 0.3, 0.16  # Of the picture.
_FEWEST_STROKES = 7  # Across the line. The dots under 絲 are six.
_SMALLEST_PICTURE = 40
_ROWS = re.compile(b"0*(1+)(?:0*(2)|0)")  # 0 for a clear row, 1 for one with writing, 2 where the ground is another.


def without_caption(pixels: np.ndarray) -> Region | None:
    """The rest of the picture, if it has a caption."""
    grey = pixels if pixels.ndim == 2 else cv2.extractChannel(pixels, 1)
    if min(grey.shape) < _SMALLEST_PICTURE:
        return None
    turned = cv2.transpose(grey)
    left, top, right, bottom = _depth(turned, 1), _depth(grey, 1), _depth(turned, -1), _depth(grey, -1)
    return (left, top, 1 - right, 1 - bottom) if left or top or right or bottom else None


def _depth(grey: np.ndarray, step: int) -> float:
    """Of a caption along the top, or for -1 the bottom, and the clear rows after it: a share of the height, or 0."""
    (height, width), deepest = grey.shape, int(_DEEPEST * len(grey))
    rows = grey[1:deepest, 2:-2] if step > 0 else grey[-deepest:-1, 2:-2]
    lowest, highest, _, _ = cv2.minMaxLoc(rows[0 if step > 0 else -1])
    if highest - lowest > _CONTRAST:
        return 0
    marked = cv2.LUT(rows, _unlike(int(highest + lowest) // 2))
    counts: np.ndarray = cv2.reduce(marked, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
    kinds = _kinds(width - 4).take(counts).tobytes()[::step]
    if not (line := _ROWS.match(kinds)) or len(line[1]) > _TALLEST * height:
        return 0
    writing = marked[::step][line.start(1) : line.end(1)]
    if (writing[:, 1:] > writing[:, :-1]).sum(1).max() < _FEWEST_STROKES:
        return 0
    return (line.start(2) + 3 if line[2] else line.end(1) + 2) / height


@cache
def _unlike(ground: int) -> np.ndarray:
    """1 for each grey level that stands out from the ground."""
    return (np.abs(np.arange(256) - ground) > _CONTRAST).view(np.uint8)


@lru_cache(16)
def _kinds(width: int) -> np.ndarray:
    """A row's kind, by how many of its pixels stand out."""
    return (ord("0") + np.digitize(np.arange(width + 1) / width, [0.5 / width, 0.85])).astype(np.uint8)
