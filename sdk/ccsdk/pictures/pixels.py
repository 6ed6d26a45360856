"""Brings every pixel format to opaque 8-bit grey or RGB, without losing the writing."""

import cv2
import numpy as np
from PIL import Image

from ccsdk.errors import PictureError


def from_array(array: np.ndarray) -> Image.Image:
    """An H x W (x channels) array of any real type as an 8-bit image."""
    if array.dtype.kind not in "buif":
        raise PictureError(f"an array must hold real numbers, not {array.dtype}")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype == np.uint8 and array.max() > 1:
        return Image.fromarray(array)
    low, high = float(array.min()), float(array.max())
    if not np.isfinite(high - min(low, 0)):
        raise PictureError("it holds NaN or infinite values")
    # Nothing says whether white is 1, 255, 4,095 or 65,535. Only contrast matters, so the brightest value serves.
    low = min(low, 0)
    scaled = np.subtract(array, low, dtype=np.float32 if array.itemsize < 4 else np.float64)
    scaled /= (high - low) or 1
    scaled *= 255
    return Image.fromarray(np.rint(scaled, out=scaled).astype(np.uint8))


def eight_bit(image: Image.Image) -> Image.Image:
    """The image as L, RGB or RGBA."""
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255.
        return from_array(np.asarray(image))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    if image.mode == "La":
        image = image.convert("LA")
    return image if image.mode == mode else image.convert(mode)


def opaque(pixels: np.ndarray) -> np.ndarray:
    """Removes transparency, and colour channels that are all the same."""
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] == 4:
        colour, alpha = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), cv2.extractChannel(pixels, 3)
        pixels = colour if alpha.min() == 255 else _without_alpha(colour, alpha)
        if pixels.ndim == 2:
            return pixels
    # Most pictures in colour show it in their first row.
    return cv2.extractChannel(pixels, 1) if _is_grey(pixels[:1]) and _is_grey(pixels) else pixels


def _is_grey(pixels: np.ndarray) -> bool:
    red, green, blue = cv2.split(pixels)
    return max(cv2.norm(red, green, cv2.NORM_INF), cv2.norm(blue, green, cv2.NORM_INF)) <= 8


def _without_alpha(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """What shows is either a sheet with writing on it, or the writing itself, in whatever colour."""
    shown = alpha > alpha.max() // 2
    if not shown.any():
        return alpha
    outline = cv2.convexHull(cv2.findNonZero(shown.view(np.uint8)))
    paper = np.median(colour[shown], axis=0)
    marked = np.abs(colour[shown] - paper).max() > 48
    if not marked or shown.sum() < 0.9 * cv2.contourArea(outline):
        return 255 - alpha
    cover = alpha[..., None] / np.float32(alpha.max())
    return (paper + cover * (colour - paper)).astype(np.uint8)
