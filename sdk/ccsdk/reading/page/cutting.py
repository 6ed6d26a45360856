"""Cuts a character out of its page, without its neighbours' strokes, and frames it for the recogniser."""

from typing import NamedTuple

import cv2
import numpy as np

from ccsdk.pictures.framing import Box, fit, ink_box
from ccsdk.pictures.ink import histogram, one_channel
from ccsdk.reading.page.detection import Pyramid

_DETAIL = 64  # The least pixels across a character, if the picture has them.
_SURROUNDINGS, _WIDEST_STROKE, _DUST = 0.22, 0.6, 0.03  # Of a character's size.
_PAPER = 0.65  # The quantile of a crop that is surely paper.
_FAINTEST = 10  # Grey levels.


class CropSettings(NamedTuple):
    grace: float
    """How far outside its box a character may reach, as a share of its size."""
    floor: float
    """The share of the pen's darkness below which all is paper."""


USUAL, OTHERS = CropSettings(0.01, 0.2), (CropSettings(-0.04, 0.4), CropSettings(0.06, 0.05))


def cut(pyramid: Pyramid, box: np.ndarray, light_ink: bool, settings: CropSettings = USUAL) -> np.ndarray | None:
    """None if there is no ink there."""
    pixels, reduction = pyramid.level(_DETAIL / max(box[2:] - box[:2]))
    x1, y1, x2, y2 = (box / reduction).tolist()
    size = max(x2 - x1, y2 - y1)
    around, grace = _SURROUNDINGS * size, settings.grace * size
    left, top, right, bottom = (max(0, int(edge)) for edge in (x1 - around, y1 - around, x2 + around, y2 + around))
    crop = pixels[top : bottom + 1, left : right + 1]
    edges = x1 - left - grace, y1 - top - grace, x2 - left + grace, y2 - top + grace
    x1, y1, x2, y2 = (max(0, round(edge)) for edge in edges)
    inner = Box(x1, y1, x2 - x1, y2 - y1)
    if (
        min(inner.cut(crop).shape[:2]) < 2
        or (ink := _ink(~crop if light_ink else crop, inner, size, settings.floor)) is None
    ):
        return None
    own = _own_ink(ink, inner, size)
    place = ink_box(own)
    return fit(own, place) if place.extent > 0.3 * size else None


def redness(pyramid: Pyramid, box: np.ndarray) -> float:
    """How much the marks in a box differ from their ground in hue, and not in lightness alone: up to about 1."""
    pixels, reduction = pyramid.level(0.5 * _DETAIL / max(box[2:] - box[:2]))
    left, top, right, bottom = (box / reduction).astype(int)
    if pixels.ndim == 2 or not (crop := pixels[top : bottom + 1, left : right + 1]).size:
        return 0
    reds, greens = crop[..., 0].ravel(), crop[..., 1].ravel()
    tenth, shares = len(reds) // 10 + 1, []
    # Ink changes every channel alike. Cinnabar takes green from paper, and adds red to a rubbing.
    for order in (reds.argsort(kind="stable"), greens.argsort(kind="stable")):
        lightest, darkest = order[-tenth:], order[:tenth]
        red, green = ((int(own.take(lightest).sum()) - int(own.take(darkest).sum())) / tenth for own in (reds, greens))
        shares.append((max(red, green), abs(green - red)))
    contrast, difference = max(shares)
    return float(difference / max(contrast, _FAINTEST))


def _ink(dark: np.ndarray, box: Box, size: float, floor: float) -> np.ndarray | None:
    """How far each pixel is from the paper round it, towards the colour of the strokes in the box."""
    step = 1 + int(size > _DETAIL)  # Paper changes slowly, and closing costs the cube of the size.
    kernel = np.ones((int(_WIDEST_STROKE * size / step) | 1,) * 2, np.uint8)
    # Closing would spread a fleck of gold, or any speck that is lighter than the paper.
    ground = dark[::step].take(np.arange(0, dark.shape[1], step), 1)  # Quicker than a slice with two steps.
    sample = np.sort(ground[::3, ::3].reshape(-1, *dark.shape[2:]), 0, kind="stable")  # For bytes, a radix sort.
    ground = np.minimum(
        ground, np.tile(sample[int(_PAPER * len(sample))], (ground.shape[1], 1)).reshape(ground.shape[1:])
    )
    around = cv2.resize(cv2.morphologyEx(ground, cv2.MORPH_CLOSE, kernel), dark.shape[1::-1])
    depth = one_channel(cv2.subtract(around, dark))
    levels = box.cut(depth)
    split = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0]
    below = histogram(levels).cumsum(dtype=float)
    paper, pen = below.searchsorted([below[int(split)] / 2, below[int(split)] + 0.65 * (below[-1] - below[int(split)])])
    if pen - paper < _FAINTEST:
        return None
    low = paper + floor * (pen - paper)
    return cv2.addWeighted(depth, 255 / (pen - low), depth, 0, -255 * low / (pen - low))


def _own_ink(ink: np.ndarray, box: Box, size: float) -> np.ndarray:
    """A mark nearly all in the box stays whole, one that only pokes in goes, and the rest are cut at its edge."""
    solid = ink > 127
    count, labels = cv2.connectedComponents(solid.view(np.uint8))
    marks = np.asarray(labels, np.int32)
    areas, within = (np.bincount(them, minlength=count) for them in (marks[solid], box.cut(marks)[box.cut(solid)]))
    share, minor = within / np.maximum(areas, 1), within < 0.1 * within.sum()
    foreign = (minor & (share < 0.4)) | (within < (_DUST * size) ** 2)
    kept = ((share > 0.88) & ~foreign).take(marks)
    box.cut(kept)[:] = (~foreign).take(box.cut(marks))
    return ink * cv2.dilate(kept.view(np.uint8), np.ones((3, 3), np.uint8))
