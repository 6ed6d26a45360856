"""Runs the detector over a picture of any size, at whichever scales its writing shows.

The recogniser alone, choosing among cuts of each column, makes over twice the errors, even when told the scale.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from math import log
from typing import Any, NamedTuple

import cv2
import numpy as np

from ccsdk.backends.contract import OUTPUT, Network
from ccsdk.models.folder import DetectorModel
from ccsdk.pictures.framing import BYTE_SCALE

Spread = Callable[[Callable[[Sequence[Any]], list[Any]], Iterable[Any]], Iterator[Any]]
"""Does work on items in batches, on as many threads as there are, and gives the results in order."""

TILE, STRIDE, CHANNELS = 256, 4, 6
SIZES = 12, 52
"""The sides of the characters that the network finds, in its own pixels."""
LIKELY = 0.3

_BEST_SIZE, _RIM = 29, 32
_FAINTEST, _SURE = 0.15, 0.5
_COARSEST, _ALWAYS_TRIED = 40, 700  # Of the picture's shorter side.
_MOST_ZOOM, _MOST_PIXELS = 2, 100_000_000
_MOST_PIXELS_ALWAYS_TRIED = 3_000_000
_FEWEST_IN_A_NOTE = 4
_CLOSER, _MOST_PIXELS_CLOSER = 4.5, 3_000_000  # Large characters may have a very small signature.
_WIDEST_STRIP, _SHORTEST_STRIP, _LANE_GAP = 80, 4096, 16
_LEAST_CONTRAST = 5  # Grey levels, in any one channel.


class Detections(NamedTuple):
    """Each array has a row for each place where there may be a character."""

    boxes: np.ndarray
    """Left, top, right and bottom, in the picture's pixels."""
    scores: np.ndarray
    light_ink: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable[Detections]) -> Detections:
        return cls(*map(np.concatenate, zip((np.zeros((0, 4)), np.zeros(0), np.zeros(0, bool)), *parts, strict=True)))

    @property
    def sizes(self) -> np.ndarray:
        return (self.boxes[:, 2:] - self.boxes[:, :2]).max(1)

    @property
    def evidence(self) -> float:
        """By number, a character's parts would outweigh it; by area, one large mistake would outweigh a page."""
        return float(self.sizes @ (self.scores - LIKELY).clip(0))

    def only(self, chosen: np.ndarray) -> Detections:
        return Detections(*(values[chosen] for values in self))


def tile_bytes(tiles: Sequence[np.ndarray]) -> np.ndarray:
    """RGB or grey pictures as an N x 3 x side x side batch."""
    return np.array([cv2.split(tile) if tile.ndim == 3 else (tile,) * 3 for tile in tiles])


def tile_input(tiles: Sequence[np.ndarray]) -> np.ndarray:
    """The same, from 0 to 1."""
    return tile_bytes(tiles) * BYTE_SCALE


class Detector:
    def __init__(self, model: DetectorModel, network: Network) -> None:
        self._side, self._network = model.side, network

    def find(self, pyramid: Pyramid, spread: Spread) -> Detections:
        """A first look at every scale says how large the writing is; the second is at the best scale for that."""
        if min(pyramid.size) < SIZES[0]:
            return Detections.joined([])
        looks: list[Detections] = []
        most_zoom = min(_MOST_ZOOM, np.sqrt(_MOST_PIXELS / np.prod(pyramid.size)))
        zoom = min(1, _COARSEST / min(pyramid.size))
        while zoom <= most_zoom:
            looks.append(self._look(pyramid, zoom, spread))
            evidence = [look.evidence for look in looks]
            if zoom * min(pyramid.size) > _ALWAYS_TRIED / 2 and max(evidence) > max(
                evidence[-1], 0.1 * min(pyramid.size)
            ):
                break
            is_large = min(pyramid.size) > _ALWAYS_TRIED or np.prod(pyramid.size) > _MOST_PIXELS_ALWAYS_TRIED
            if (zoom := 2 * zoom) > 1.4 and is_large:
                break
        best = max(looks, key=lambda look: look.evidence)
        if not best.evidence:
            return Detections.joined([])
        sizes = np.sort(best.sizes[best.scores > LIKELY])
        usual = sizes[sizes.cumsum().searchsorted(sizes.sum() / 2)]
        found = self._look(pyramid, min(_BEST_SIZE / usual, most_zoom), spread)
        small = found.sizes[(found.scores > _SURE) & (found.sizes < usual / 2)]
        closer = _BEST_SIZE / np.median(small) if len(small) >= _FEWEST_IN_A_NOTE else _CLOSER * _BEST_SIZE / usual
        if closer <= 1 and closer**2 * np.prod(pyramid.size) < _MOST_PIXELS_CLOSER:
            looks.append(self._look(pyramid, closer, spread))
        for look in sorted(looks, key=lambda look: -look.evidence):  # A title or a signature, of quite another size.
            others = look.only((look.scores > _SURE) & (np.abs(np.log(look.sizes / usual)) > np.log(1.7)))
            found = Detections.joined(
                [found, others.only(_apart(others.boxes, found.boxes[found.scores > _SURE], usual))]
            )
        return found

    def _look(self, pyramid: Pyramid, zoom: float, spread: Spread) -> Detections:
        pixels = pyramid.scaled(zoom)
        is_strip = min(pixels.shape[:2]) <= _WIDEST_STRIP and max(pixels.shape[:2]) >= _SHORTEST_STRIP
        found = self._in_strip(pixels, spread) if is_strip else self._in_picture(pixels, spread)
        boxes = found.boxes * np.tile(np.divide(pyramid.size, pixels.shape[1::-1]), 2)
        found = found._replace(boxes=boxes.clip(0, np.tile(pyramid.size, 2)))
        return found.only((found.boxes[:, 2:] - found.boxes[:, :2]).min(1) > 0)

    def _in_picture(self, pixels: np.ndarray, spread: Spread) -> Detections:
        corners = product(*(self._starts(length) for length in pixels.shape[1::-1]))
        marked = (corner for corner in corners if not _is_blank(self._part(pixels, *corner)))
        return Detections.joined(spread(partial(self._in_tiles, pixels), marked))

    def _in_strip(self, pixels: np.ndarray, spread: Spread) -> Detections:
        """A strip would leave its tiles nearly empty, so it is cut into lanes, which are laid side by side."""
        along = int(pixels.shape[1] > pixels.shape[0])
        strip = pixels.swapaxes(0, along)
        pitch = strip.shape[1] + _LANE_GAP
        lanes = (self._side - 2 * _RIM) // pitch
        step = -(-len(strip) // lanes)
        folded = np.empty((step + 2 * _RIM, lanes * pitch, *strip.shape[2:]), np.uint8)
        folded[:] = np.median(strip[::8], (0, 1))
        for lane in range(lanes):
            part, top = strip[max(0, lane * step - _RIM) : (lane + 1) * step + _RIM], 0 if lane else _RIM
            folded[top : top + len(part), lane * pitch : lane * pitch + strip.shape[1]] = part
        found = self._in_picture(np.ascontiguousarray(folded.swapaxes(0, along)), spread)
        across, down = ((found.boxes[:, :2] + found.boxes[:, 2:]) / 2).T[:: 1 - 2 * along]
        lane_of = ((across + _LANE_GAP / 2) // pitch).clip(0, lanes - 1)
        shifts = np.stack([-lane_of * pitch, lane_of * step - _RIM], 1)[:, :: 1 - 2 * along]
        # As between tiles, a little of the overlap stays, and twins are weeded out later.
        own = (down > _RIM - STRIDE) & (down < _RIM + step + STRIDE)
        return found._replace(boxes=found.boxes + np.tile(shifts, 2)).only(own)

    def _part(self, pixels: np.ndarray, x: int, y: int) -> np.ndarray:
        return pixels[max(0, y) : y + self._side, max(0, x) : x + self._side]

    def _starts(self, length: int) -> range:
        return range(-_RIM, length - _RIM, self._side - 2 * _RIM)

    def _in_tiles(self, pixels: np.ndarray, corners: Sequence[tuple[int, int]]) -> list[Detections]:
        maps = self._network.run({"image": tile_bytes([self._tile(pixels, *corner) for corner in corners])})[OUTPUT]
        return _peaks(maps, corners)

    def _tile(self, pixels: np.ndarray, x: int, y: int) -> np.ndarray:
        part = self._part(pixels, x, y)
        top, left = max(0, -y), max(0, -x)
        bottom, right = self._side - top - part.shape[0], self._side - left - part.shape[1]
        if not (top or bottom or left or right):
            return part
        sample = np.sort(part[::4, ::4].reshape(-1, *part.shape[2:]), 0, kind="stable")  # For bytes, a radix sort.
        paper = ((sample[(len(sample) - 1) // 2] + sample[len(sample) // 2].astype(float)) / 2).tolist()
        return cv2.copyMakeBorder(part, top, bottom, left, right, cv2.BORDER_CONSTANT, value=paper)


class Pyramid:
    """A picture, and each half of the last."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.size = pixels.shape[1], pixels.shape[0]
        self._levels = [pixels]
        while min((last := self._levels[-1]).shape[:2]) >= 2 * _COARSEST:
            self._levels.append(cv2.resize(last, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))

    def level(self, zoom: float) -> tuple[np.ndarray, int]:
        """The smallest that has this much detail, and how many times smaller it is."""
        number = min(max(0, int(-np.log2(zoom))), len(self._levels) - 1)
        return self._levels[number], 2**number

    def scaled(self, zoom: float) -> np.ndarray:
        size = [max(1, round(side * zoom)) for side in self.size]
        return cv2.resize(self.level(zoom)[0], size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def _is_blank(pixels: np.ndarray) -> bool:
    # One row is enough to show that most are not.
    parts = pixels[len(pixels) // 2 :][:1], pixels
    return all(int(own.max()) - int(own.min()) < _LEAST_CONTRAST for part in parts for own in cv2.split(part))


def _peaks(maps: np.ndarray, corners: Sequence[tuple[int, int]]) -> list[Detections]:
    """Those outside each tile's rim, which is its neighbours', and one cell more: twins are weeded out later."""
    logits, rim = maps[:, 0], _RIM // STRIDE - 1
    # The tiles are stacked, which spoils only their rims.
    around = cv2.dilate(logits.reshape(-1, logits.shape[2]), np.ones((3, 3), np.uint8)).reshape(logits.shape)
    is_peak = ((logits >= around) & (logits > log(_FAINTEST / (1 - _FAINTEST))))[:, rim:-rim, rim:-rim]
    tiles, rows, columns = np.unravel_index(np.flatnonzero(is_peak), is_peak.shape)
    rows, columns = rows + rim, columns + rim
    logit, dx, dy, width, height, light = maps[tiles, :, rows, columns].T.astype(float)
    middles = np.stack([columns + 0.5 + 4 * dx, rows + 0.5 + 4 * dy], 1) * STRIDE + np.array(corners)[tiles]
    halves = np.exp(np.stack([width, height], 1).clip(-3, 2)) * 7 * STRIDE / 2
    found = Detections(np.hstack([middles - halves, middles + halves]), 1 / (1 + np.exp(-logit)), light > 0)
    return [found.only(tiles == tile) for tile in range(len(corners))]


def _apart(boxes: np.ndarray, others: np.ndarray, usual: float) -> np.ndarray:
    """Which of the boxes have almost none of the others in them."""
    if not len(boxes) or not len(others):
        return np.ones(len(boxes), bool)
    cells, other_cells = (np.rint(values * 12 / usual).astype(int) for values in (boxes, others))
    taken = np.zeros(np.vstack([cells, other_cells]).max(0)[:1:-1] + 1, bool)
    for left, top, right, bottom in other_cells.tolist():
        taken[top:bottom, left:right] = True
    return np.array([taken[top : bottom + 1, left : right + 1].mean() < 0.25 for left, top, right, bottom in cells])
