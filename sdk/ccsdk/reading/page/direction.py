"""Which way a page is read."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from ccsdk.reading.page import words
from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.ngrams import classical
from ccsdk.reading.page.options import Direction
from ccsdk.reading.page.ordering import Chains, chain, turned

_CLEAR_LEAD = 0.15


def ordered(reads: Sequence[BoxReading], given: Direction | None) -> tuple[Direction, list[list[int]]]:
    """Spacing decides, if it can. On an even grid it is left to the words, and to which corner is empty."""
    boxes = np.array([read.box for read in reads])
    views = {direction: view(boxes, direction) for direction in get_args(Direction)}
    if given:
        return given, chain(views[given]).lines
    chains: dict[Direction, Chains] = {"columns": chain(views["columns"]), "rows": chain(views["rows"])}
    if len(chains["rows"].lines) == 1:  # A plaque is read from the right.
        chains["rows-leftwards"] = chain(views["rows-leftwards"])

    def merit(direction: Direction) -> float:
        lines, looseness = chains[direction]
        lift, _ = words.wordiness(texts := ["".join(reads[index].groups[0] for index in line) for line in lines])
        lift += 0.5 * len(reads) * classical().lift("".join(texts))
        behind = looseness - min(other.looseness for other in chains.values())
        spacing = max(0.15 * behind, 2 * (behind - _CLEAR_LEAD))  # A camera's angle alone makes a small difference.
        usual = {"columns": 0.05, "rows": 0.02}.get(direction, 0)
        return usual - spacing + lift / (len(reads) + 4) - 0.15 * _raggedness(views[direction], lines)

    best = max(chains, key=merit)
    return best, chains[best].lines


def view(boxes: np.ndarray, direction: Direction) -> np.ndarray:
    """So that lines in this direction are columns from the right."""
    return boxes if direction == "columns" else turned(boxes, direction == "rows-leftwards")


def _raggedness(boxes: np.ndarray, lines: list[list[int]]) -> float:
    """From 0 to 2: writing starts level, and only its last line is likely to be short."""
    size, starts = np.median(boxes[:, 3] - boxes[:, 1]), np.array([boxes[line[0], 1] for line in lines])
    lengths = list(map(len, lines))
    return min(1, 4 * float(np.average(starts > np.median(starts) + 0.7 * size, weights=lengths))) + (
        lengths[0] < np.median(lengths)
    )
