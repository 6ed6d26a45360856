"""Turns the generator's logits into crisp ink at any size. Their zero contour is the outline."""

import cv2
import numpy as np

from ccsdk.pictures.framing import FRAME

_CLIP, _BLUR = 4, 0.7
_EDGE_SLOPE = 2.2  # About how fast the smoothed logits change across an outline, for each of their pixels.
_LONGEST_SPECK = 8  # Of its outline, in the logits' pixels.
_ALONG = np.hanning(11)[None, 2:-2]
_TO_MEAN = ((_ALONG / _ALONG.sum() - np.eye(1, 7, 3)) / 255).astype(np.float32)  # For a share from 0 to 255.
_LEVELS = 30  # For each unit of a field, as bytes.
_SOFTNESS, _SPREAD = 1.1, 0.2  # In pixels: an edge's width and how far out it lies, as in a filled outline.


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


def enlarged(field: np.ndarray, side: int) -> np.ndarray:
    """As `ink`, for up to about twice the field's side, where its pixels would show as ripples.

    Those are steps in edges that run nearly along a row or a column, so such edges are blurred lengthwise.
    That is as smooth as tracing them, in a tenth of the time.
    """
    gradients = cv2.spatialGradient(_bytes(field, _LEVELS, 127.5))
    steepness = [cv2.convertScaleAbs(gradient, alpha=1 / 4) for gradient in gradients]  # Over two pixels.
    slope = max(1, *(int(each.max()) for each in steepness)) / (2 * _LEVELS)
    across, down = (cv2.blur(each, (5, 5)) for each in steepness)
    level = field.copy()
    for along, athwart, kernel in ((across, down, _TO_MEAN), (down, across, _TO_MEAN.T)):
        share = cv2.divide(cv2.subtract(athwart, along), athwart, scale=2 * 255)
        cv2.accumulateProduct(cv2.filter2D(field, -1, kernel), share.astype(np.float32), level)
    large = cv2.resize(level, (side, side))
    return _bytes(large, 255 / _SOFTNESS * side / len(field) / slope, 127.5 + 255 / _SOFTNESS * _SPREAD)


def _blurred(field: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(field, (5, 5), _BLUR, borderType=cv2.BORDER_REPLICATE)


def _cover(field: np.ndarray, zoom: float) -> np.ndarray:
    return _bytes(field, 255 * zoom / _EDGE_SLOPE, 127.5)


def _bytes(field: np.ndarray, scale: float, offset: float) -> np.ndarray:
    return cv2.addWeighted(field, scale, field, 0, offset, dtype=cv2.CV_8U)
