"""Turns the generator's logits into crisp ink at any size. Their zero contour is the outline."""

import cv2
import numpy as np

from ccsdk.pictures.framing import FRAME

_CLIP, _BLUR = 4, 0.7
_EDGE_SLOPE = 2.2  # About how fast the smoothed logits change across an outline, for each of their pixels.
_LONGEST_SPECK = 8  # Of its outline, in the logits' pixels.


def smooth(logits: np.ndarray) -> np.ndarray:
    """Logits without stray specks, and without the large, uneven values that enlarging would turn into ripples."""
    field = logits.clip(-_CLIP, _CLIP)
    if len(field) < FRAME:  # A smaller network's strokes are a pixel wide, and would pass for specks.
        field = cv2.resize(field, (FRAME, FRAME), interpolation=cv2.INTER_CUBIC)
    outlines = cv2.findContours((field > 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    # A hole's outline runs the other way, and through the ink round it.
    specks = [line for line in outlines if len(line) <= _LONGEST_SPECK and cv2.contourArea(line, oriented=True) <= 0]
    cv2.drawContours(field, specks, -1, -1, cv2.FILLED)
    return _blurred(field)


def from_depth(depth: np.ndarray) -> np.ndarray:
    """A field like `smooth`'s, from each pixel's depth inside the ink."""
    return _blurred((_EDGE_SLOPE * depth).clip(-_CLIP, _CLIP).astype(np.float32))


def ink(field: np.ndarray, side: int) -> np.ndarray:
    """Smoothed logits as `side` x `side` ink, 255 on 0, with edges about a pixel wide."""
    zoom = side / len(field)
    if zoom < 1:  # Averaging ink keeps a hairline as grey; averaging logits would lose it.
        return cv2.resize(_cover(field, 1), (side, side), interpolation=cv2.INTER_AREA)
    return _cover(cv2.resize(field, (side, side), interpolation=cv2.INTER_CUBIC), zoom)


def _blurred(field: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(field, (5, 5), _BLUR, borderType=cv2.BORDER_REPLICATE)


def _cover(field: np.ndarray, zoom: float) -> np.ndarray:
    return cv2.addWeighted(field, 255 * zoom / _EDGE_SLOPE, field, 0, 127.5, dtype=cv2.CV_8U)
