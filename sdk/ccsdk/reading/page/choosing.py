"""Decides which boxes are characters. The detector proposes them, and the recogniser has a say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.ordering import chain, turned

LEAST_WORTH = 0.28

_FEW, _LEAST_USUAL_WORTH = 12, 0.5
_LEAST_WORTH_ALONE, _MOST_OVERLAP = 0.45, 0.35
_LEGIBLE, _MOST_ILLEGIBLE_IN_A_ROW = 0.2, 64


def until_texture(reads: Iterable[BoxReading | None]) -> Iterator[BoxReading]:
    """They come likeliest first, so after a long run in which nothing can be read, the rest is grain or noise."""
    illegible = 0
    for read in reads:
        illegible = 0 if read and read.chances[0] > _LEGIBLE else illegible + 1
        if illegible > _MOST_ILLEGIBLE_IN_A_ROW:
            return
        if read:
            yield read


def without_rivals(reads: list[BoxReading]) -> list[BoxReading]:
    """The best of each set of boxes that claim the same ink."""
    reads = sorted((read for read in reads if read.worth > LEAST_WORTH), key=lambda read: -read.worth)
    cell = 2 * np.median([max(read.box[2:] - read.box[:2]) for read in reads] or [1])
    near: dict[tuple[int, int], list[np.ndarray]] = defaultdict(list)
    chosen = []
    for read in reads:
        left, top, right, bottom = (read.box // cell).astype(int).tolist()
        cells = list(product(range(left, right + 1), range(top, bottom + 1)))
        if not any(_overlap(read.box, other) > _MOST_OVERLAP for place in cells for other in near[place]):
            chosen.append(read)
            for place in cells:
                near[place].append(read.box)
    return chosen


def without_strays(reads: list[BoxReading]) -> list[BoxReading]:
    """A stain or a crack can pass for a poor character, but it is seldom in line with a good one."""
    boxes = np.array([read.box for read in reads]).reshape(-1, 4)
    lines = min(chain(boxes), chain(turned(boxes)), key=lambda chains: chains.looseness).lines
    sound = (line for line in lines if any(reads[index].worth > _LEAST_WORTH_ALONE for index in line))
    kept = [reads[index] for line in sound for index in line]
    # A few poor characters and nothing else are a texture. Many are a hard page.
    return kept if len(kept) > _FEW or np.median([read.worth for read in kept] or [0]) > _LEAST_USUAL_WORTH else []


def _overlap(one: np.ndarray, other: np.ndarray) -> float:
    """As a share of the smaller."""
    (a, b, c, d), (e, f, g, h) = one.tolist(), other.tolist()
    return max(0, min(c, g) - max(a, e)) * max(0, min(d, h) - max(b, f)) / min((c - a) * (d - b), (g - e) * (h - f))
