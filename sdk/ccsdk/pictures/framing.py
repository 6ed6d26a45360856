"""The frame that every network sees a glyph in: ink 255 on 0, centred, its longer side 108 of 128 pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

FRAME, GLYPH = 128, 108
BYTE_SCALE = np.float32(1 / 255)


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def extent(self) -> int:
        return max(self.width, self.height)

    def cut(self, pixels: np.ndarray) -> np.ndarray:
        x, y, width, height = self
        return pixels[y : y + height, x : x + width]


def solid(ink: np.ndarray) -> np.ndarray:
    """A mask of what is more ink than paper."""
    return cv2.threshold(ink, 127, 255, cv2.THRESH_BINARY)[1]


def ink_box(ink: np.ndarray) -> Box:
    """The box round all that is more ink than paper. It is empty if there is none."""
    return Box(*cv2.boundingRect((ink > 127).view(np.uint8)))


def place_in_frame(box: Box) -> Box:
    """Where `fit` puts a glyph of this shape."""
    extent = box.extent
    width, height = max(1, round(box.width * GLYPH / extent)), max(1, round(box.height * GLYPH / extent))
    return Box((FRAME - width) // 2, (FRAME - height) // 2, width, height)


def fit(ink: np.ndarray, box: Box | None = None) -> np.ndarray:
    """Crops to `box`, by default all the ink, then scales and centres that in the frame."""
    frame = np.zeros((FRAME, FRAME), np.uint8)
    box = box or ink_box(ink)
    if extent := box.extent:
        place = place_in_frame(box)
        how = cv2.INTER_AREA if extent > GLYPH else cv2.INTER_LINEAR
        place.cut(frame)[:] = cv2.resize(box.cut(ink), place[2:], interpolation=how)
    return frame


def network_bytes(frames: Sequence[np.ndarray], side: int) -> np.ndarray:
    """Frames as an N x 1 x side x side batch, scaled without antialiasing as in training."""
    batch = np.empty((len(frames), 1, side, side), np.uint8)
    for index, frame in enumerate(frames):
        cv2.resize(frame, (side, side), batch[index, 0])
    return batch


def network_input(frames: Sequence[np.ndarray], side: int) -> np.ndarray:
    """The same, from 0 to 1."""
    return network_bytes(frames, side) * BYTE_SCALE
