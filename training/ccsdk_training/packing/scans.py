"""A picture of one glyph, dark on light, as a smooth shape."""

from typing import NamedTuple

import cv2
import numpy as np

from ccsdk.glyph.shapes import Shape
from ccsdk.pictures import fit
from ccsdk.pictures.framing import ink_box

_SIDE, _MARGIN = 152, 8  # The scans' own size.
_BLUR, _SURROUNDINGS, _CRISPNESS = 1, 2.2, 0.8
_SPECK, _PINHOLE = 6, 4  # In pixels.
_MOST_FLAWS = 40  # A dry brush leaves up to 30 or so.


class Scan(NamedTuple):
    ink: np.ndarray
    """Square, 255 on 0, with a margin."""
    flaws: int
    """The specks and pinholes that were taken out."""

    @classmethod
    def of(cls, picture: bytes) -> Scan | None:
        """None if it is blank."""
        grey = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_GRAYSCALE)
        if grey is None or grey.min() == grey.max():
            return None
        return cls.of_ink(cv2.normalize(cv2.bitwise_not(grey), np.empty_like(grey), 0, 255, cv2.NORM_MINMAX))

    @classmethod
    def of_ink(cls, ink: np.ndarray) -> Scan | None:
        box = ink_box(ink)
        # A grey picture places its edges more finely than its pixels, and keeps that only if it is enlarged.
        if len(np.unique(ink)) > 2:
            ink = cv2.resize(ink, None, fx=_SIDE / box.extent, fy=_SIDE / box.extent, interpolation=cv2.INTER_CUBIC)
            return cls(_squared(ink), 0)
        ink = _squared(ink)
        specks, pinholes = _small_parts(ink, _SPECK, 8), _small_parts(cv2.bitwise_not(ink), _PINHOLE, 4)
        ink[specks[0]], ink[pinholes[0]] = 0, 255
        return cls(_squared(ink), specks[1] + pinholes[1]) if ink.any() else None

    @property
    def damaged(self) -> bool:
        return self.flaws > _MOST_FLAWS

    def frame(self) -> np.ndarray:
        return fit(self.ink)

    def shape(self, x: float, y: float, extent: float, level: float = 0.5) -> Shape:
        """Its ink's longer side is `extent` ems. A `level` below a half gives a bolder line."""
        near, far = (cv2.GaussianBlur(self.ink / np.float32(255), (0, 0), blur) for blur in (_BLUR, _SURROUNDINGS))
        # The blur takes out the pixels' steps. By itself it would also take out hairlines, and close narrow gaps.
        field = 8 * (near + _CRISPNESS * (near - far) - level)
        return Shape(field, x, y, extent * len(field) / (len(field) - 2 * _MARGIN))


def _squared(ink: np.ndarray) -> np.ndarray:
    box = ink_box(ink)
    spare = [box.extent + 2 * _MARGIN - side for side in (box.height, box.width)]
    return np.pad(box.cut(ink), [(room // 2, room - room // 2) for room in spare])


def _small_parts(ink: np.ndarray, least: int, connectivity: int) -> tuple[np.ndarray, int]:
    _, parts, stats, _ = cv2.connectedComponentsWithStats(ink, connectivity=connectivity)
    small = stats[:, cv2.CC_STAT_AREA] < least
    small[0] = False
    return small[parts.astype(int)], int(small.sum())
