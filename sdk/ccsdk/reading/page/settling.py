"""From what each box looks like to what it says, with the help of the language and of any text that the page copies."""

from collections.abc import Sequence
from typing import NamedTuple

from ccsdk.reading.page import words
from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.decoding import decoded
from ccsdk.reading.page.library import Library
from ccsdk.reading.page.matching import Alignment, alignments
from ccsdk.reading.page.ngrams import classical

_LEAST_CLASSICAL_LIFT, _MODERN_LEAD = -0.15, 0.75
_TRUST_IN_BOOK, _UNSURE = 400, 0.6
_SETTLED, _SURE_BOX = 0.9, 0.5


class Settled(NamedTuple):
    read: BoxReading
    """With the chosen character first."""
    by_match: bool = False


def settled(
    reads: Sequence[BoxReading], spare: Sequence[bool], libraries: Sequence[Library]
) -> tuple[list[Settled | None], list[Alignment]]:
    """None for a box that is junk."""
    chances = _in_context(reads, spare)
    result = [None if own is None else Settled(_reranked(read, own)) for read, own in zip(reads, chances, strict=True)]
    matches = alignments(reads, [each.read.groups[0] if each else "" for each in result], libraries)
    for match in matches:
        for box, place in match.pairs:
            if box is not None and place is not None:
                result[box] = _by_book(reads[box], result[box], match.folded[place], match.passage[place])
            elif box is not None and reads[box].worth < _SURE_BOX:
                result[box] = None
    return result, matches


def _in_context(reads: Sequence[BoxReading], spare: Sequence[bool]) -> list[list[float] | None]:
    """Modern words decide a modern text, and nothing decides a list of characters."""
    firm = [read for read, is_spare in zip(reads, spare, strict=True) if not is_spare]
    text = "".join(read.groups[0] for read in firm)
    lift, (wordiness, pairs) = classical().lift(text), words.wordiness([text])
    if lift > _LEAST_CLASSICAL_LIFT and wordiness / max(1, pairs) < lift + _MODERN_LEAD:
        return decoded(reads, spare)
    chances = iter(words.reranked([list(zip(read.groups, read.chances, strict=True)) for read in firm]))
    return [None if is_spare else next(chances) for is_spare in spare]


def _reranked(read: BoxReading, chances: list[float]) -> BoxReading:
    order = sorted(range(len(chances)), key=lambda n: -chances[n])
    groups, forms = [read.groups[n] for n in order], [read.forms[n] for n in order]
    return read._replace(groups=groups, chances=[chances[n] for n in order], forms=forms)


def _by_book(read: BoxReading, so_far: Settled | None, group: str, written: str) -> Settled | None:
    """The book's character, unless the picture surely shows another: that is what a scholar is looking for."""
    if so_far and so_far.read.groups[0] == group and so_far.read.chances[0] >= _UNSURE:
        return so_far
    seen = dict(zip(read.groups, read.chances, strict=True)).get(group, 0)
    if read.chances[0] >= _UNSURE and _TRUST_IN_BOOK * seen < read.chances[0]:
        return so_far
    if group not in read.groups:
        read = read._replace(
            groups=[*read.groups, group], chances=[*read.chances, 0], forms=[*read.forms, {written: 1}]
        )
    chances = [
        _SETTLED * (own == group) + (1 - _SETTLED) * chance
        for own, chance in zip(read.groups, read.chances, strict=True)
    ]
    return Settled(_reranked(read, chances), by_match=True)
