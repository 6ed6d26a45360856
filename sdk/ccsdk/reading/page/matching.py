"""Finds the known texts that a page copies, and lines its boxes up with them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.library import Library, Text, code_points
from ccsdk.reading.page.ngrams import classical

_WINDOW, _DIAGONAL_WIDTH, _MOST_TRIED = 400, 32, 4
# All of these are in nats.
_MISMATCH, _OMISSION, _ADDITION, _MOST_FOR_ONE = -2.0, 3.5, 3.5, 7.0
_ENOUGH, _ENOUGH_FOR_A_WHOLE_PAGE = 65, 20
_LEAST_SHARE_OF_PAGE = 0.75


class Alignment(NamedTuple):
    text: Text
    passage: str
    folded: str
    pairs: list[tuple[int | None, int | None]]
    """A box and its place in the passage. One is None where the other has no partner."""
    score: float

    @property
    def boxes(self) -> range:
        own = [box for box, _ in self.pairs if box is not None]
        return range(own[0], own[-1] + 1)


def alignments(reads: Sequence[BoxReading], best: Sequence[str], libraries: Sequence[Library]) -> list[Alignment]:
    """In the page's order. `best` has each box's likeliest character, or nothing for one that is probably junk."""
    found: list[Alignment] = []
    count = max(1, round(len(reads) / _WINDOW))
    edges = np.linspace(0, len(reads), count + 1).astype(int).tolist()
    parts = list(map(range, edges, edges[1:], strict=False))
    while parts:
        part = parts.pop()
        tried = (each for library in libraries for each in _tried(reads, best, part, library))
        # The user's own text wins a tie.
        if (match := max(tried, key=lambda each: round(each.score), default=None)) and _convinces(match, best):
            found.append(match)
            parts += [range(part.start, match.boxes.start), range(match.boxes.stop, part.stop)]
    return sorted(found, key=lambda match: match.boxes.start)


def _convinces(match: Alignment, best: Sequence[str]) -> bool:
    """A set phrase is in many books, so a short passage names a work only if it is nearly all of the page."""
    share = sum(bool(best[box]) for box in match.boxes) / max(1, sum(map(bool, best)))
    return match.score >= (_ENOUGH_FOR_A_WHOLE_PAGE if share >= _LEAST_SHARE_OF_PAGE else _ENOUGH)


def _tried(reads: Sequence[BoxReading], best: Sequence[str], part: range, library: Library) -> Iterator[Alignment]:
    codes = code_points("".join(best[part.start : part.stop]))
    if len(codes) < 4:
        return
    diagonals = defaultdict(dict[int, int])  # type: ignore[var-annotated]
    for here, there in library.hits(codes):
        diagonals[(there - here) // _DIAGONAL_WIDTH][here] = there
    for hits in sorted(diagonals.values(), key=len, reverse=True)[:_MOST_TRIED]:
        if len(hits) > 1:
            here, there = sorted(hits.items())[len(hits) // 2]
            text, extent = library.text_at(there)
            reach = 40 + len(part) // 2
            near = slice(max(extent.start, there - here - reach), min(extent.stop, there - here + len(part) + reach))
            yield _aligned(reads, best, part, text, _string(library.written[near]), _string(library.folded[near]))


def _aligned(
    reads: Sequence[BoxReading], best: Sequence[str], part: range, text: Text, written: str, folded: str
) -> Alignment:
    """Smith and Waterman's local alignment. A pair scores by how much likelier the picture makes the character."""
    model, book = classical(), code_points(folded)
    surprise = np.minimum(-model.alone(model.numbers(folded)), _MOST_FOR_ONE)
    gains, ramp = np.zeros((len(part), len(book))), _OMISSION * np.arange(len(book) + 1)
    scores, skips = np.zeros((len(part) + 1, len(book) + 1)), [_ADDITION * bool(best[box]) for box in part]
    for row, box in enumerate(part):
        chances = (code_points("".join(reads[box].groups)) == book[:, None]) @ reads[box].chances
        gains[row] = np.maximum(np.log(chances + 1e-9) + surprise, _MISMATCH)
        reached = np.maximum(scores[row] - skips[row], 0)
        reached[1:] = np.maximum(reached[1:], scores[row, :-1] + gains[row])
        scores[row + 1] = np.maximum.accumulate(reached + ramp) - ramp
    row, end = map(int, np.unravel_index(scores.argmax(), scores.shape))
    column, pairs = end, list[tuple[int | None, int | None]]()
    while row and column and (score := scores[row, column]) > 1e-6:
        is_pair = abs(score - scores[row - 1, column - 1] - gains[row - 1, column - 1]) < 1e-6
        up = is_pair or abs(score - scores[row - 1, column] + skips[row - 1]) < 1e-6
        left = is_pair or not up
        row, column = row - int(up), column - int(left)
        pairs.append((part[row] if up else None, column if left else None))
    moved = [(box, place if place is None else place - column) for box, place in reversed(pairs)]
    return Alignment(text, written[column:end], folded[column:end], moved or [(part.start, None)], float(scores.max()))


def _string(codes: np.ndarray) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le")
