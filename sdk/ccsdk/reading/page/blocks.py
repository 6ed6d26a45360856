"""Cuts a page into blocks at its wide gaps, and puts each block's boxes in order."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.direction import ordered, view
from ccsdk.reading.page.options import Direction
from ccsdk.reading.page.results import Role

# In characters of the usual size.
_WIDE_GAP, _WIDER_THAN_USUAL = 0.8, 0.7
_SMALL, _HALF = 0.66, 0.72
_FEWEST_TO_TELL = 8


class BlockLines(NamedTuple):
    direction: Direction
    lines: list[list[tuple[int, Role]]]
    """Each box's index, and what it is."""


def blocks_of(reads: Sequence[BoxReading], given: Direction | None) -> list[BlockLines]:
    boxes = np.array([read.box for read in reads])
    size = usual_size(boxes)
    block = partial(_block, reads, given, given or ordered(reads, None)[0], size)
    return _with_inscriptions(_blocks_among(np.arange(len(reads)), boxes, size, block), boxes, size)


def _blocks_among(
    own: np.ndarray, boxes: np.ndarray, size: float, block: Callable[[np.ndarray], BlockLines]
) -> list[BlockLines]:
    """Parts from the top; or, side by side, from where the longest of them starts its reading."""
    for axis in (1, 0):
        if len(parts := _parted(boxes, own, axis, size)) > 1:
            inner = [_blocks_among(part, boxes, size, block) for part in parts]
            _, direction = max((sum(map(len, each.lines)), each.direction) for blocks in inner for each in blocks)
            from_right = not axis and direction != "rows"
            return [each for blocks in (inner[::-1] if from_right else inner) for each in blocks]
    return [block(own)]


def usual_size(boxes: np.ndarray) -> float:
    """Weighted by area, so that a long note does not outvote the text."""
    sizes = np.sort(_sizes(boxes))
    return float(sizes[(sizes**2).cumsum().searchsorted((sizes**2).sum() / 2)])


def _sizes(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).max(1)


def _parted(boxes: np.ndarray, own: np.ndarray, axis: int, size: float) -> list[np.ndarray]:
    """At the gaps that cross the whole of it, and are much wider than those between its lines."""
    own = own[boxes[own, axis].argsort(kind="stable")]
    gaps = (boxes[own[1:], axis] - np.maximum.accumulate(boxes[own, axis + 2])[:-1]) / size
    # Lines that touch leave no gap, and count as having none.
    lines = round((boxes[own, axis + 2].max() - boxes[own, axis].min()) / size - gaps.clip(0).sum())
    others = np.sort(np.r_[gaps[gaps > 0], np.zeros(max(0, lines - 1 - int((gaps > 0).sum())))])[:-1]
    usual = np.median(others) if len(others) else 0
    cuts = np.flatnonzero(gaps > max(_WIDE_GAP, 1.5 * usual + _WIDER_THAN_USUAL)) + 1
    across = boxes[own, 3 - axis].max() - boxes[own, 1 - axis].min()
    is_one_line = across < 1.6 * size  # A gap in it is only a space.
    return [own] if is_one_line else np.split(own, cuts)


def _block(
    page: Sequence[BoxReading], given: Direction | None, whole: Direction, size: float, own: np.ndarray
) -> BlockLines:
    """Where two small characters share a column's width, one box stands for both until the columns are known."""
    reads = [page[n] for n in own]
    boxes = np.array([read.box for read in reads])
    pairs = dict(_side_by_side(boxes, size)) if (given or whole) == "columns" else {}
    lefts = set(pairs.values())
    heads = [n for n in range(len(reads)) if n not in lefts]
    joined = [reads[n]._replace(box=_round_both(boxes[n], boxes[pairs[n]])) if n in pairs else reads[n] for n in heads]
    height, width = np.ptp(boxes[:, 1::2]), np.ptp(boxes[:, ::2])
    is_telling = len(reads) >= _FEWEST_TO_TELL or width > 2.5 * height or height > 2.5 * width
    direction, lines = ordered(joined, given or ("columns" if pairs else None if is_telling else whole))
    unfolded = (_unfolded([heads[n] for n in line], pairs, boxes, size) for line in lines)
    return BlockLines(direction, [[(int(own[n]), role) for n, role in line] for parts in unfolded for line in parts])


def _round_both(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.r_[np.minimum(one[:2], other[:2]), np.maximum(one[2:], other[2:])]


def _side_by_side(boxes: np.ndarray, size: float) -> Iterator[tuple[int, int]]:
    """The right one and the left one of each pair that has another small character above or below it."""
    small = np.flatnonzero(_sizes(boxes) < _HALF * size)
    small = small[np.argsort(boxes[small, 1], kind="stable")]
    (x, y), pairs, taken = ((boxes[small, :2] + boxes[small, 2:]) / (2 * size)).T, {}, set[int]()
    for n in range(len(small)):
        near = np.arange(max(0, n - 200), min(n + 200, len(small)))
        beside = near[(np.abs(y[near] - y[n]) < 0.25) & (x[n] - x[near] > 0.25) & (x[n] - x[near] < 0.8)]
        if len(beside) and {n, left := int(beside[np.abs(y[beside] - y[n]).argmin()])}.isdisjoint(taken):
            pairs[n] = left
            taken |= {n, left}
    for right, left in pairs.items():
        if ((np.abs(x - x[right]) < 0.15) & (np.abs(y - y[right]) < 0.7)).sum() > 1:
            yield int(small[right]), int(small[left])


def _unfolded(line: list[int], pairs: dict[int, int], boxes: np.ndarray, size: float) -> list[list[tuple[int, Role]]]:
    """A note is read down its right half, then down its left. With no large character, its halves are lines."""
    result, rights, lefts = list[tuple[int, Role]](), list[int](), list[int]()
    for n in line:
        if n in pairs and not rights and result and _is_in_a_half(result[-1][0], [n], [pairs[n]], boxes):
            # The note's first character, whose partner was missed.
            first = result.pop()[0]
            (rights if boxes[first, ::2].mean() > boxes[[n, pairs[n]], ::2].mean() else lefts).append(first)
        if n in pairs or (
            rights and _sizes(boxes[n, None])[0] < _HALF * size and _is_in_a_half(n, rights, lefts, boxes)
        ):
            (
                rights if n in pairs or boxes[n, ::2].mean() > boxes[[rights[-1], lefts[-1]], ::2].mean() else lefts
            ).append(n)
            lefts += [pairs[n]] if n in pairs else []
        else:
            result += [(each, "note") for each in rights + lefts]
            result.append((n, "text"))
            rights, lefts = [], []
    if not result:
        return [[(each, "text") for each in half] for half in (rights, lefts)]
    return [result + [(each, "note") for each in rights + lefts]]


def _is_in_a_half(n: int, rights: list[int], lefts: list[int], boxes: np.ndarray) -> bool:
    right, left, own = (boxes[index, ::2].mean() for index in (rights[-1], lefts[-1], n))
    return abs(own - (right + left) / 2) > 0.25 * (right - left)


def _with_inscriptions(blocks: list[BlockLines], boxes: np.ndarray, size: float) -> list[BlockLines]:
    """A line of small characters is a title before the text, a signature after it, and otherwise a note."""
    sizes, lines = _sizes(boxes), [line for block in blocks for line in block.lines]
    is_text = [np.quantile(sizes[[n for n, _ in line]], 0.75) > _SMALL * size for line in lines]
    first, last = is_text.index(True), len(lines) - 1 - is_text[::-1].index(True)
    for number, line in enumerate(lines):
        if not is_text[number]:
            role: Role = "title" if number < first else "signature" if number > last else "note"
            line[:] = [(n, role) for n, _ in line]
    return blocks


def with_spares(block: BlockLines, reads: Sequence[BoxReading], spares: Sequence[int]) -> BlockLines:
    """With each of those boxes that lies in one of its lines, in its place."""
    if not spares:
        return block
    boxes = view(np.array([read.box for read in reads]), block.direction)
    across, along, sizes = boxes[:, ::2].mean(1), boxes[:, 1::2].mean(1), _sizes(boxes)
    lines, free = [], np.array(spares)
    for line in block.lines:
        own = np.array([n for n, _ in line])
        size = np.median(sizes[own])
        near = free[(across[free] > across[own].min() - size) & (across[free] < across[own].max() + size)]
        nearest = own[np.abs(along[near, None] - along[own]).argmin(1)]
        fits = (np.abs(across[near] - across[nearest]) < 0.45 * size) & (
            np.abs(along[near] - along[nearest]) < 1.7 * size
        )
        added = (
            near[fits & (sizes[near] > 0.4 * size)] if len(own) > 2 and (np.diff(along[own]) > 0).all() else near[:0]
        )
        longer = line + [(n, line[0][1]) for n in added.tolist()]
        lines.append(sorted(longer, key=lambda each: along[each[0]]) if len(added) else line)
        free = np.setdiff1d(free, added)
    return BlockLines(block.direction, lines)
