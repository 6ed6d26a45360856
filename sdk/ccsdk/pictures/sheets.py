"""Finds a sheet of paper that lies on something else: a note on a table, a red square on a door."""

import cv2
import numpy as np

from ccsdk.pictures.ink import Scene, rim_share
from ccsdk.pictures.loading import LoadedPicture

_WORKING_SIDE = 160
_RAGGED = 1.15  # An outline's length, over its hull's.


def find_sheet(scene: Scene) -> np.ndarray | None:
    """The corners, as fractions of the picture, of a large, convex and mostly unmarked shape, if there is one."""
    mask = scene.inner_tone
    if (marked := cv2.countNonZero(mask)) < 0.04 * mask.size:
        return None
    outline = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    length, (_, _, width, height) = cv2.arcLength(outline, True), cv2.boundingRect(outline)
    # The hull is slow to find, and most glyphs are plainly too ragged: it is no longer than the box.
    if min(width, height) < max(24, width / 2.5, height / 2.5) or length > _RAGGED * 2 * (width + height):
        return None
    hull = cv2.convexHull(outline)
    if (area := cv2.contourArea(hull)) < 0.04 * mask.size or cv2.contourArea(outline) < 0.96 * area:
        return None
    if length > _RAGGED * cv2.arcLength(hull, True):  # Strokes cross it: a pool of light.
        return None
    if marked > 1.3 * area:  # More of the same lies round it: one cell of a grid.
        return None
    inside = cv2.fillConvexPoly(np.zeros_like(mask), hull, 255)
    # A sheet is mostly paper, which tells it from 回. One side of a shadow leaves the picture, or lies off centre.
    centred = inside[len(inside) // 2, inside.shape[1] // 2]
    if cv2.mean(mask, inside)[0] < 0.68 * 255 or rim_share(inside) > (0.35 if centred else 0.05):
        return None
    return (hull[:, 0] + 0.5) / mask.shape[::-1]


def sheet_alone(picture: LoadedPicture, corners: np.ndarray) -> Scene:
    """The sheet, with its own colour in place of its edge and of all that is round it."""
    (left, top), (right, bottom) = corners.min(0), corners.max(0)
    reduction = max(1, int(picture.extent * min(right - left, bottom - top) / _WORKING_SIDE))
    pixels = picture.pixels(reduction, (left, top, right, bottom)).copy()
    points = ((corners - (left, top)) / (right - left, bottom - top) * pixels.shape[1::-1]).astype(np.int32)
    inside = cv2.fillConvexPoly(np.zeros(pixels.shape[:2], np.uint8), points, 1)
    cv2.polylines(inside, [points], True, 0, max(3, len(inside) // 20))
    if inside.any():
        pixels[inside == 0] = np.median(pixels[inside == 1], axis=0)
    return Scene(pixels)
