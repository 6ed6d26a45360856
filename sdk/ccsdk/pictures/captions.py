"""Finds a line of small print along a picture's edge, such as dictionaries' sites add."""

import cv2
import numpy as np

from ccsdk.pictures.loading import Region

_CONTRAST = 45  # Grey levels.
_DEEPEST, _TALLEST = 0.3, 0.16  # Of the picture.
_FEWEST_STROKES = 7  # Across the line. The dots under 絲 are six.
_SMALLEST_PICTURE = 40


def without_caption(pixels: np.ndarray) -> Region | None:
    """The rest of the picture, if it has a caption."""
    grey = pixels if pixels.ndim == 2 else cv2.extractChannel(pixels, 1)
    if min(grey.shape) < _SMALLEST_PICTURE:
        return None
    left, top, right, bottom = (_depth(view) for view in (grey.T, grey, grey.T[::-1], grey[::-1]))
    return (left, top, 1 - right, 1 - bottom) if left or top or right or bottom else None


def _depth(grey: np.ndarray) -> float:
    """Of a caption along the top, with the clear rows after it, as a share of the height; or 0."""
    rows, edge = grey[1 : int(_DEEPEST * len(grey)), 2:-2], grey[1, 2:-2]
    if (highest := int(edge.max())) - (lowest := int(edge.min())) > _CONTRAST:
        return 0
    marked = np.abs(rows - np.int16((highest + lowest) // 2)) > _CONTRAST
    # 0 for a clear row, 1 for one with writing, and 2 where the ground itself is another.
    kinds = "".join("0" if not share else "1" if share < 0.85 else "2" for share in marked.mean(1).tolist())
    start = len(kinds) - len(kinds.lstrip("0"))
    stop = len(kinds) - len(kinds[start:].lstrip("1"))
    if stop == start or stop == len(kinds) or stop - start > _TALLEST * len(grey):
        return 0
    if (marked[start:stop, 1:] > marked[start:stop, :-1]).sum(1).max() < _FEWEST_STROKES:
        return 0
    rest = kinds[stop:].lstrip("0")
    return (len(kinds) - len(rest) + 3 if rest[:1] == "2" else stop + 2) / len(grey)
