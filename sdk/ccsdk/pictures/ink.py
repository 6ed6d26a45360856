"""Tells ink from paper, whatever their colours and however the light falls."""

from bisect import bisect_left
from enum import Enum, auto
from functools import reduce
from math import ceil

import cv2
import numpy as np

from ccsdk.pictures.framing import solid

_MIN_CONTRAST = 10  # Grey levels. Less is a blank page.
_AT_MOST = cv2.THRESH_BINARY_INV
_MEAN = np.full((1, 3), 1 / 3)
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_LEVELS = np.arange(256, dtype=np.float32)
_HALF_TONES = ((_LEVELS >= 40) & (_LEVELS <= 215)).view(np.uint8)


class Paper(Enum):
    """What is taken for paper."""

    EVEN = auto()
    """One colour, as in a clean scan."""
    SHADED = auto()
    """All that is wider than a stroke, so that shadows and stains are not ink."""
    SURROUNDED = auto()
    """That, and all that runs along the picture's edge: a table, a mount, a scanner's border."""


class Scene:
    """A small picture, and the evidence in it about which parts are ink."""

    def __init__(self, pixels: np.ndarray) -> None:
        if pixels.shape[0] * pixels.shape[1] <= 4:  # OpenCV would take so few values for a colour.
            pixels = pixels.repeat(3, 0).repeat(3, 1)
        self.pixels = pixels
        # Red on green has no contrast in brightness, but has some in a channel.
        self.grey = pixels if pixels.ndim == 2 else cv2.extractChannel(pixels, int(cv2.meanStdDev(pixels)[1].argmax()))
        self._bright: np.ndarray = cv2.threshold(self.grey, 0, 255, cv2.THRESH_OTSU)[1]
        self._bright_rim = rim_share(self._bright)
        self._bright_area = cv2.countNonZero(self._bright) / self._bright.size
        self.two_tone = _is_two_tone(self.grey)
        """Whether all is one of two tones, but for the edges between them."""

    def light_ink(self) -> bool:
        """Whether the writing is more likely lighter than its paper."""
        if self.two_tone or self._clear_margin:
            return self._bright_rim + self._bright_area < 1
        # Ink stands out from its broad surroundings and is thin. Shadows and the gaps between strokes are only one.
        thumbnail = cv2.resize(self.grey, (24, 24), interpolation=cv2.INTER_AREA)
        around = cv2.resize(cv2.medianBlur(thumbnail, 15), self.grey.shape[::-1])
        kernel = _square(max(self.grey.shape) / 6)
        lighter = cv2.min(cv2.subtract(self.grey, around), cv2.morphologyEx(self.grey, cv2.MORPH_TOPHAT, kernel))
        darker = cv2.min(cv2.subtract(around, self.grey), cv2.morphologyEx(self.grey, cv2.MORPH_BLACKHAT, kernel))
        return bool(histogram(lighter) @ _LEVELS**3 > histogram(darker) @ _LEVELS**3)

    @property
    def polarity_in_doubt(self) -> bool:
        """Whether so much ink reaches the edge that it could be the paper."""
        return abs(self._bright_rim + self._bright_area - 1) < 0.25 if self.two_tone else not self._clear_margin

    @property
    def inner_tone(self) -> np.ndarray:
        """A mask of the lighter or the darker half of the tones, whichever there is less of at the edge."""
        return self._bright if self._bright_rim < 0.5 else ~self._bright

    @property
    def _clear_margin(self) -> bool:
        return abs(self._bright_rim - 0.5) > 0.42 and abs(self._bright_rim - self._bright_area) < 0.4

    def ink(self, light: bool, paper: Paper) -> np.ndarray | None:
        """Ink as 255 on 0, or None if nothing stands out."""
        dark = ~self.pixels if light else self.pixels
        if paper is Paper.EVEN:
            colour = cv2.mean(dark, ~self._bright if light else self._bright)
            return _stretch(one_channel(cv2.subtract(colour, dark)))  # type: ignore[call-overload]
        extent = max(dark.shape[:2])
        depth = _below_paper(dark, light, extent / 3, paper)
        # Now that strokes can be measured, a narrower shadow can be told from them.
        if extent > 64 and (widest := max(extent / 16, 1.6 * _thickest_stroke(depth) + 4)) < extent / 4:
            depth = _below_paper(dark, light, widest, paper)
        return _stretch(_without_thin_shadow(depth) if extent > 64 else depth)


def clarity(ink: np.ndarray) -> float:
    """From 0.1 to 1: how far half-tones keep to the edges of strokes, as they do in writing and not in a photograph."""
    half_tones = cv2.LUT(ink, _HALF_TONES)
    adrift = cv2.countNonZero(cv2.min(half_tones, cv2.threshold(cv2.dilate(ink, _NEIGHBOURS), 214, 1, _AT_MOST)[1]))
    haze = adrift + 2 * cv2.countNonZero(cv2.erode(half_tones, _NEIGHBOURS))
    return min(1.0, max(0.1, 1.8 - haze / max(1, cv2.countNonZero(solid(ink)))))


def rim_share(mask: np.ndarray) -> float:
    """How much of the outer two pixels is set, from 0 to 1."""
    inner = mask[2:-2, 2:-2]
    return (cv2.countNonZero(mask) - (inner.size and cv2.countNonZero(inner))) / (mask.size - inner.size)


def _is_two_tone(grey: np.ndarray) -> bool:
    low, high, _, _ = cv2.minMaxLoc(grey)
    near = (high - low) / 10
    # Two thresholds take a third of the time of inRange.
    above = cv2.threshold(grey, round(low + near) - 1, 1, cv2.THRESH_BINARY)[1]
    between = cv2.min(above, cv2.threshold(grey, round(high - near), 1, _AT_MOST)[1])
    # An edge is a line; a shadow or a grain is an area, which erosion leaves.
    return cv2.countNonZero(cv2.erode(between, _NEIGHBOURS)) < 0.002 * between.size


def _square(side: float) -> np.ndarray:
    return np.ones((int(side) | 1,) * 2, np.uint8)


def histogram(grey: np.ndarray) -> np.ndarray:
    return cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()


def _below_paper(dark: np.ndarray, light: bool, widest: float, paper: Paper) -> np.ndarray:
    """How much darker than the local paper each pixel is, as it would be under even light."""
    pad = int(widest) if paper is Paper.SURROUNDED else 0
    padded = cv2.copyMakeBorder(dark, pad, pad, pad, pad, cv2.BORDER_REPLICATE) if pad else dark
    # Closing fills what is narrower than the kernel, yet keeps the sharp edge of a shadow where it is.
    local = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, _square(widest))
    local = local[pad : pad + dark.shape[0], pad : pad + dark.shape[1]]
    brightness = cv2.bitwise_not(local) if light else local
    if brightness.ndim == 3:
        brightness = reduce(cv2.max, cv2.split(brightness))
    depth = one_channel(cv2.subtract(local, dark))
    evened = depth / (brightness + np.float32(24))
    return cv2.convertScaleAbs(evened, alpha=cv2.norm(depth, cv2.NORM_INF) / (cv2.norm(evened, cv2.NORM_INF) or 1))


def _without_thin_shadow(depth: np.ndarray) -> np.ndarray:
    """A shadow as thin as a stroke still gives itself away: it is paler than the ink, and crosses the picture."""
    inset = max(1, min(depth.shape) // 10)
    sides = (depth[:inset], depth[-inset:], depth[:, :inset], depth[:, -inset:])
    outer, darkest = max(side.max() for side in sides), depth.max()
    if not 0.25 * darkest < outer < 0.8 * darkest:
        return depth
    crossings = sum(cv2.erode(side, _NEIGHBOURS).max() > 0.6 * outer for side in sides)
    return np.maximum(depth, outer) - outer if crossings >= 2 else depth


def one_channel(depth: np.ndarray) -> np.ndarray:
    """Keeps what differs from the paper in every channel that the ink does, so red grids and seals drop out."""
    if depth.ndim == 2:
        return depth
    channels = cv2.split(depth)
    overall = cv2.transform(depth, _MEAN)
    pen = cv2.mean(depth, cv2.threshold(overall, ceil(0.8 * int(overall.max())) - 1, 1, cv2.THRESH_BINARY)[1])[:3]
    strongest = max(pen)
    telling = [(channel, level) for channel, level in zip(channels, pen, strict=True) if level > 0.55 * strongest]
    scaled = (cv2.convertScaleAbs(channel, alpha=strongest / level) for channel, level in telling)
    return reduce(cv2.min, scaled) if telling else overall


def _tones(depth: np.ndarray) -> tuple[int, int]:
    """The typical levels of paper and of ink."""
    below = histogram(depth).cumsum().tolist()
    split, total = int(cv2.threshold(depth, 0, 255, cv2.THRESH_OTSU)[0]), below[-1]
    middle, upper, peak = bisect_left(below, 0.5 * total), bisect_left(below, 0.75 * total), bisect_left(below, total)
    # Where ink is scarce, Otsu's method splits the paper's grain instead.
    if total - below[split] > 0.25 * total and upper - middle < (peak - middle) / 12:
        split = max(split, min(middle + 8 * (upper - middle + 1), (middle + peak) // 2))
    return bisect_left(below, below[split] / 2), bisect_left(below, (below[split] + total) / 2)


def _thickest_stroke(depth: np.ndarray) -> float:
    below = histogram(depth).cumsum()
    darkest = below.searchsorted(0.97 * below[-1] + 0.03 * below[_tones(depth)[1]])
    core = (depth >= 0.72 * darkest).view(np.uint8)
    return 2 * float(cv2.distanceTransform(core, cv2.DIST_C, 3).max())


def _stretch(depth: np.ndarray) -> np.ndarray | None:
    paper, pen = _tones(depth)
    if pen - paper < _MIN_CONTRAST:
        return None
    gain = 255 / (pen - paper)
    return cv2.addWeighted(depth, gain, depth, 0, -paper * gain)
