"""New characters from old: glyphs are cut between their two components, and pieces of different ones are joined.

A cursive character has only a few samples, or none, but each of its components has many inside other characters.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ccsdk.errors import InputError
from ccsdk.glyph import source_font
from ccsdk.glyph.shapes import edge_length, stroke_width
from ccsdk.pictures import FRAME, fit
from ccsdk.reading.page.words import frequency
from ccsdk_training.data.cache import FrameFile, made
from ccsdk_training.data.dataset import Dataset, Sampler
from ccsdk_training.data.labels import fold, spellings

Component = tuple[str, ...]

_BESIDE, _ABOVE = "⿰", "⿱"
_PARTS = dict.fromkeys("⿰⿱⿴⿵⿶⿷⿸⿹⿺⿻", 2) | dict.fromkeys("⿲⿳", 3)
_SEAM_SIDE = 64
_STRAYING, _TURNING = 2.5, 0.03  # What a seam pays for each row, beside a pixel of ink's 1.
_MOST_STROKES_CUT = 1.6
_LEAST_SHARE_OF_INK = 0.12
_SOLID, _SPECK = 110, 20
_USUAL_OUTLINE = 500
_DONORS_COMPARED = 3
_MADE_FROM_EACH, _MOST_MADE = 15, 200_000
_NEW_CHARACTER, _FAVOUR_FOR_COMMON = 0.6, 0.35


class Piece(NamedTuple):
    """A component's ink, cropped, and where it was. For one above another, all is transposed."""

    ink: np.ndarray
    left: int
    top: int
    stroke_width: float


class Split(NamedTuple):
    structure: str
    components: tuple[Component, Component]


@cache
def split_of(char: str) -> Split | None:
    """A character's two components, if one is beside or above the other."""
    structure, *rest = spellings().get(char, [""])
    if structure not in (_BESIDE, _ABOVE):
        return None
    wanted = 1 + np.cumsum([_PARTS.get(token, 0) - 1 for token in rest])
    end = int((wanted == 0).argmax()) + 1
    return Split(structure, (tuple(rest[:end]), tuple(rest[end:])))


class Components:
    """The pieces of all the glyphs that it is given."""

    def __init__(self) -> None:
        self._pairs: defaultdict[tuple[str, int, Component], list[tuple[Piece, Piece]]] = defaultdict(list)
        self._whole: defaultdict[Component, list[np.ndarray]] = defaultdict(list)

    def add(self, frame: np.ndarray, char: str) -> None:
        ink = _without_dirt(frame)
        if char not in spellings() or not ink.any():
            return
        self._whole[tuple(spellings()[char])].append(ink)
        if (split := split_of(char)) and (pair := _cut(_turned(ink, split), _first_share(split))):
            for place, component in enumerate(split.components):
                self._pairs[split.structure, place, component].append(pair)

    def can_make(self, char: str) -> bool:
        return bool(self._host_places(char))

    def make(self, char: str, random: np.random.Generator) -> np.ndarray:
        """A glyph that has one of the components in its place, with its other piece replaced."""
        split, kept = split_of(char), int(random.choice(self._host_places(char)))
        assert split
        hosts = self._pairs[split.structure, kept, split.components[kept]]
        host = hosts[random.integers(len(hosts))]
        donors = [self._donor(split, 1 - kept, random) for _ in range(_DONORS_COMPARED)]
        donor = min(donors, key=lambda piece: abs(np.log(piece.stroke_width / host[kept].stroke_width)))
        return fit(_turned(_joined(host, kept, donor, random), split))

    def _host_places(self, char: str) -> list[int]:
        if not (split := split_of(char)):
            return []
        placed = [bool(self._pairs.get((split.structure, *each))) for each in enumerate(split.components)]
        return [n for n in (0, 1) if placed[n] and (placed[1 - n] or self._whole.get(split.components[1 - n]))]

    def _donor(self, split: Split, place: int, random: np.random.Generator) -> Piece:
        component = split.components[place]
        pairs, whole = self._pairs[split.structure, place, component], self._whole[component]
        # A radical has a form of its own at a character's side, so one that stands alone is a last resort there.
        choice = random.integers(len(pairs) + len(whole) * (place == 1 or not pairs))
        return pairs[choice][place] if choice < len(pairs) else _piece(_turned(whole[choice - len(pairs)], split))


def recombined(data: Dataset, pictures: np.ndarray, chars: Iterable[str]) -> tuple[FrameFile, np.ndarray]:
    """Glyphs made of the components of these pictures, which are from one source, and which of `chars` each is."""
    components, own = Components(), data.labels[pictures].tolist()
    for picture, label in zip(pictures, own, strict=True):
        components.add(data.frames(picture[None])[0], label)
    possible, source = np.array([char for char in chars if components.can_make(char)]), data.source[pictures[0]]
    if not len(possible):
        raise InputError(f"no character in {str(data.sources[source].path)!r} can be cut into components to recombine")
    # Rare characters are made less often, or a doubtful glyph would be read as one too readily.
    commonness = np.exp(_FAVOUR_FOR_COMMON * np.array([frequency(fold(char)) for char in possible]))
    weights = np.where(np.isin(possible, own), 1, _NEW_CHARACTER * commonness / commonness.max())
    random = np.random.default_rng(0)
    labels = possible[Sampler(weights)(random, min(_MOST_MADE, _MADE_FROM_EACH * len(pictures)))]
    stamps = [
        data.files[source].path.name,
        str(data.row[pictures].tolist()),
        *labels,
        Path(__file__).read_text("utf-8"),
    ]
    glyphs = (components.make(label, random) for label in labels.tolist())
    return made(f"recombined {data.sources[source].path}", len(labels), lambda: glyphs, stamps), labels


def _turned(ink: np.ndarray, split: Split) -> np.ndarray:
    return np.ascontiguousarray(ink.T) if split.structure == _ABOVE else ink


def _without_dirt(frame: np.ndarray) -> np.ndarray:
    """Drops grain, and the ruled box that some scans have round them."""
    solid = (cv2.GaussianBlur(frame, (3, 3), 0) > _SOLID).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
    wide, high, area = stats[:, 2:].T
    ruled = (np.maximum(wide, high) > 0.85 * FRAME) & (area < 2.5 * (wide + high))
    kept = (area >= _SPECK) & ~ruled & (np.arange(len(area)) > 0)
    return frame * cv2.dilate(kept[labels].view(np.uint8), np.ones((3, 3), np.uint8))


@cache
def _outline_length(token: str) -> float:
    if token in _PARTS:
        return 0
    if len(token) > 1 or not source_font.is_han(token):
        return _USUAL_OUTLINE
    return edge_length(source_font.source(token).frame > _SOLID)


def _first_share(split: Split) -> float:
    """About how much of the glyph the first component takes: more, the more there is to write."""
    first, second = (sum(map(_outline_length, component)) ** 0.7 for component in split.components)
    return float(np.clip(first / (first + second), 0.27, 0.7))


def _cut(ink: np.ndarray, share: float) -> tuple[Piece, Piece] | None:
    """The two sides of a seam from top to bottom, unless every seam cuts more than a joining stroke."""
    whole = _piece(ink)
    small = cv2.resize(ink, (_SEAM_SIDE, _SEAM_SIDE), interpolation=cv2.INTER_AREA) / 255
    zoom, width = FRAME / _SEAM_SIDE, whole.ink.shape[1]
    off_course = (zoom * np.arange(_SEAM_SIDE) - whole.left) / width - share
    seam = _cheapest_path(small + _STRAYING * off_course**2)
    crossed = zoom * small[np.arange(_SEAM_SIDE), seam].sum()
    first = ink * (np.arange(FRAME) < zoom * (seam.repeat(int(zoom))[:, None] + 0.5))
    ink_share = first.sum() / ink.sum()
    if crossed > _MOST_STROKES_CUT * whole.stroke_width or min(ink_share, 1 - ink_share) < _LEAST_SHARE_OF_INK:
        return None
    return _piece(first), _piece(ink - first)


def _cheapest_path(cost: np.ndarray) -> np.ndarray:
    """A column for each row, moving at most two from one row to the next."""
    moves, columns = np.arange(-2, 3), np.arange(cost.shape[1])
    origins = (columns + moves[:, None]).clip(0, columns[-1])
    total, came_from = cost[0], []
    for row in cost[1:]:
        ways = total[origins] + _TURNING * np.abs(moves)[:, None]
        came_from.append(origins[ways.argmin(0), columns])
        total = row + ways.min(0)
    path = [total.argmin()]
    for step in reversed(came_from):
        path.append(step[path[-1]])
    return np.array(path[::-1])


def _piece(ink: np.ndarray) -> Piece:
    left, top, width, height = cv2.boundingRect((ink > ink.max() // 2).view(np.uint8))
    crop = ink[top : top + height, left : left + width]
    return Piece(crop, left, top, max(1, stroke_width(crop > _SOLID)))


def _joined(host: tuple[Piece, Piece], kept: int, donor: Piece, random: np.random.Generator) -> np.ndarray:
    own, gone = host[kept], host[1 - kept]
    stood_alone = max(donor.ink.shape) > 0.8 * FRAME and donor.ink.shape[1] > 0.7 * FRAME
    pull = random.uniform(0.6, 1) if stood_alone else random.uniform(0.1, 0.6)  # Towards the old piece's size.
    height, width = (np.power(gone.ink.shape, pull) * np.power(donor.ink.shape, 1 - pull)).round().astype(int)
    zoom = np.sqrt(height * width / donor.ink.size)
    added = np.clip(own.stroke_width - zoom * donor.stroke_width, -0.3 * zoom * donor.stroke_width, 4)
    new = _thickened(cv2.resize(donor.ink, (width, height), interpolation=cv2.INTER_LINEAR), added / 2)

    canvas, margin = np.zeros((3 * FRAME, 3 * FRAME), np.uint8), (len(new) - height) // 2
    left = gone.left if kept == 0 else gone.left + gone.ink.shape[1] - width  # The inner edge stays where it was.
    top = gone.top + (len(gone.ink) - height) // 2
    shift = random.integers(-3, 4, 2)
    for ink, x, y in ((own.ink, own.left, own.top), (new, *(np.array([left, top]) - margin + shift))):
        under = canvas[FRAME + y :, FRAME + x :][: ink.shape[0], : ink.shape[1]]
        np.maximum(under, ink[: under.shape[0], : under.shape[1]], out=under)
    return canvas


def _thickened(ink: np.ndarray, pixels: float) -> np.ndarray:
    """With a margin, and each edge moved outwards by that much."""
    ink = np.pad(ink, 3)
    move = cv2.dilate if pixels > 0 else cv2.erode
    return move(ink, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), iterations=round(abs(pixels)))
