"""Chains boxes into columns. Rows are the same, on a page that has been turned."""

from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

_REACH, _NEIGHBOURS = 0.7, 64
_OFFSET_COST, _LONGEST_LINK = 2.5, 2.5
_UNLINKED = 1.5


class Chains(NamedTuple):
    lines: list[list[int]]
    """From the right, each from the top."""
    looseness: float
    """How far apart and out of line neighbours are, in characters."""


def chain(boxes: np.ndarray) -> Chains:
    if len(boxes) < 2:
        return Chains([[0]] * len(boxes), _UNLINKED)
    middles, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(1)
    sizes = (sizes + np.median(sizes).clip(sizes / 2, sizes * 2)) / 2
    first, second = _near_pairs(middles)
    lean = 0.0
    for _ in range(2):
        below, costs = _link(boxes, middles[:, 0] - lean * middles[:, 1], sizes, first, second)
        lines = _followed(below, len(boxes))
        spans = [middles[line[-1]] - middles[line[0]] for line in lines if len(line) > 2]
        lean = float(median(dx / dy for dx, dy in spans)) if spans else 0
    lines = _mended(lines, boxes, middles[:, 0] - lean * middles[:, 1], sizes)
    return Chains(lines, float(np.mean(np.minimum(costs, _UNLINKED))) if costs else _UNLINKED)


def turned(boxes: np.ndarray, leftwards: bool = False) -> np.ndarray:
    """So that rows, from the top, are columns from the right."""
    left, top, right, bottom = boxes.T
    return np.stack([-bottom, -right, -top, -left] if leftwards else [-bottom, left, -top, right], 1)


def _near_pairs(middles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each box with its nearest few, where the second is the lower."""
    points, count = middles.astype(np.float32), min(_NEIGHBOURS, len(middles))
    nearest = cv2.flann.Index(points, {"algorithm": 4}).knnSearch(points, count, params={"checks": -1})[0]
    first, second = np.repeat(np.arange(len(middles)), count), np.asarray(nearest, int).ravel()
    lower = middles[second, 1] > middles[first, 1]
    return first[lower], second[lower]


def _link(
    boxes: np.ndarray, across: np.ndarray, sizes: np.ndarray, first: np.ndarray, second: np.ndarray
) -> tuple[dict[int, int], list[float]]:
    """The box below each, cheapest links first; and what those cost."""
    size, tops, bottoms = (sizes[first] + sizes[second]) / 2, boxes[:, 1], boxes[:, 3]
    offset, gap = np.abs(across[second] - across[first]) / size, (tops[second] - bottoms[first]) / size
    step = (tops[second] - tops[first] + (bottoms[second] - bottoms[first])) / 2 / size
    order = step + _OFFSET_COST * offset**2
    possible = np.flatnonzero((offset < _REACH) & (gap < _LONGEST_LINK) & (step > 0.8 * offset))
    below: dict[int, int] = {}
    taken, costs = set(), []
    links, link_costs = possible[order[possible].argsort()], step - 1 + _OFFSET_COST * offset
    for upper, lower, cost in zip(*(each[links].tolist() for each in (first, second, link_costs)), strict=True):
        if upper not in below and lower not in taken:
            below[upper] = lower
            taken.add(lower)
            costs.append(cost)
    return below, costs


def _followed(below: dict[int, int], count: int) -> list[list[int]]:
    lines = [[start] for start in sorted(set(range(count)) - set(below.values()))]
    for line in lines:
        while line[-1] in below:
            line.append(below[line[-1]])
    return lines


def _mended(lines: list[list[int]], boxes: np.ndarray, across: np.ndarray, sizes: np.ndarray) -> list[list[int]]:
    """In order, with the pieces of a column that has a gap, or a stray, joined."""
    mended: list[list[int]] = []
    for line in sorted(lines, key=lambda line: -across[line].mean()):
        if mended and _in_line(line, mended[-1], boxes, across, sizes):
            mended[-1] = sorted(mended[-1] + line, key=lambda index: boxes[index, 1::2].sum())
        else:
            mended.append(line)
    return mended


def _in_line(one: list[int], other: list[int], boxes: np.ndarray, across: np.ndarray, sizes: np.ndarray) -> bool:
    """Judged where the shorter comes nearest to the longer, since a column may bend."""
    short, long = sorted((np.array(one), np.array(other)), key=len)
    heights = boxes[:, 1::2]
    distances = np.abs(heights[short].sum(1)[:, None] - heights[long].sum(1)) / 2
    near = long[distances.min(0).argsort()[:3]]
    own = short[distances.min(1).argsort()[:3]]
    size = sizes[long].mean()
    if abs(across[own].mean() - across[near].mean()) >= 0.55 * size:
        return False
    return len(short) == 1 or np.median(distances.min(1)) >= 0.3 * size  # Or they are side by side.
