"""Decides which boxes are characters. The detector proposes them, and the recogniser has a say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from statistics import median

import numpy as np

from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.ordering import chain, turned

LEAST_WORTH = 0.32

_FEW, _LEAST_USUAL_WORTH, _MORE_IF_ALONE = 12, 0.5, 0.15
_LEAST_WORTH_ALONE, _MOST_OVERLAP = 0.5, 0.35
_LEAST_SPARE_WORTH, _MOST_SPARE_OVERLAP = 0.1, 0.7
_FAR_BELOW_USUAL = 0.43
_REDDER, _PLAINLY_WRITTEN = 0.15, 0.75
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


def chosen_and_spare(reads: list[BoxReading]) -> tuple[list[BoxReading], list[BoxReading]]:
    """The characters; and poor boxes among them, which the text may yet show to be a missed 一 or 之."""
    reads = sorted(_without_seals(reads), key=lambda read: -read.worth)
    chosen = _without_rivals([read for read in reads if read.worth > LEAST_WORTH], _MOST_OVERLAP)
    # On a page that reads plainly, a middling box is a bracket or a digit.
    least = np.median([read.worth for read in chosen] or [0]) - _FAR_BELOW_USUAL
    chosen = _without_strays([read for read in chosen if read.worth > least])
    others = [read for read in reads if read.worth > _LEAST_SPARE_WORTH]
    return chosen, _without_rivals(others, _MOST_SPARE_OVERLAP, chosen)


def _without_seals(reads: list[BoxReading]) -> list[BoxReading]:
    """A seal is redder than the page's writing, and seldom reads well."""
    good = [read.redness for read in reads if read.worth > _LEAST_USUAL_WORTH] or [0]
    usual = float(np.median(good))
    return [read for read in reads if read.redness < usual + _REDDER or read.worth > _PLAINLY_WRITTEN]


def _without_rivals(reads: list[BoxReading], most_overlap: float, taken: Sequence[BoxReading] = ()) -> list[BoxReading]:
    """The first of each set of boxes that claim the same ink, which is not that of one already `taken`."""
    reads = [*taken, *reads]
    boxes = [read.box.tolist() for read in reads]
    cell = 2 * median([max(right - left, bottom - top) for left, top, right, bottom in boxes] or [1])
    near: dict[tuple[int, int], list[list[float]]] = defaultdict(list)
    chosen = []
    for number, (read, box) in enumerate(zip(reads, boxes, strict=True)):
        left, top, right, bottom = (int(edge // cell) for edge in box)
        cells = list(product(range(left, right + 1), range(top, bottom + 1)))
        rivals = (other for place in cells for other in near[place])
        if number < len(taken) or not any(_overlap(box, other) > most_overlap for other in rivals):
            chosen.append(read)
            for place in cells:
                near[place].append(box)
    return chosen[len(taken) :]


def _without_strays(reads: list[BoxReading]) -> list[BoxReading]:
    """A stain or a crack can pass for a poor character, but it is seldom in line with a good one."""
    boxes = np.array([read.box for read in reads]).reshape(-1, 4)
    lines = min(chain(boxes), chain(turned(boxes)), key=lambda chains: chains.looseness).lines
    sound = (line for line in lines if any(reads[index].worth > _LEAST_WORTH_ALONE for index in line))
    kept = [reads[index] for line in sound for index in line]
    # A few poor characters and nothing else are a texture. Many are a hard page.
    least = _LEAST_USUAL_WORTH + _MORE_IF_ALONE / max(1, len(kept))
    return kept if len(kept) > _FEW or np.median([read.worth for read in kept] or [0]) > least else []


def _overlap(one: list[float], other: list[float]) -> float:
    """As a share of the smaller."""
    (a, b, c, d), (e, f, g, h) = one, other
    if c <= e or g <= a or d <= f or h <= b:
        return 0
    return (min(c, g) - max(a, e)) * (min(d, h) - max(b, f)) / min((c - a) * (d - b), (g - e) * (h - f))
