"""A reading with a person's corrections."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ccsdk.errors import InputError
from ccsdk.reading.page.options import Direction
from ccsdk.reading.page.results import Block, Difference, Match, PageCharacter, Transcript
from ccsdk.reading.page.rotation import turned_box
from ccsdk.reading.recognizer import Candidate
from ccsdk.support.forms.scripts import converter

_MOST_IN_A_BOX = 8


def corrected[Page: Transcript](page: Page, changes: Mapping[tuple[int, int], str]) -> Page:
    places = {(number, index) for number, column in enumerate(page.columns) for index in range(len(column))}
    for place, text in changes.items():
        if place not in places:
            raise InputError(f"the page has no character at {place!r:.80}: give a column and a place in it, from 0")
        if not isinstance(text, str) or len(text) > _MOST_IN_A_BOX or not text.isprintable() or " " in text:
            raise InputError(f"a correction is up to {_MOST_IN_A_BOX} characters, not {text!r:.80}")
    columns, blocks, counts = list[list[PageCharacter]](), [], list[int]()
    for block in page.blocks:
        start = len(columns)
        for number in range(block.start, block.stop):
            parts = [
                list(_parts(old, changes[number, index], block.direction, page))
                if (number, index) in changes
                else [old]
                for index, old in enumerate(page.columns[number])
            ]
            counts += map(len, parts)
            columns += filter(None, [[character for part in parts for character in part]])
        blocks += [Block(block.direction, start, len(columns))] * (len(columns) > start)
    before, text = [0, *accumulate(counts)], "".join(character.char for column in columns for character in column)
    moved = (
        replace(m, start=before[min(m.start, len(counts))], stop=before[min(m.stop, len(counts))]) for m in page.matches
    )
    return replace(page, columns=columns, blocks=blocks, matches=[_compared(match, text) for match in moved])


def _parts(old: PageCharacter, text: str, direction: Direction, page: Transcript) -> Iterator[PageCharacter]:
    """They share its box evenly."""
    size = page.size[::-1] if page.rotation % 180 else page.size
    left, top, right, bottom = turned_box(old.box, page.size, page.rotation)
    ends = {"columns": (top, bottom), "rows": (left, right), "rows-leftwards": (right, left)}[direction]
    edges = np.rint(np.linspace(*ends, len(text) + 1)).astype(int).tolist()
    for char, *span in zip(text, edges, edges[1:], strict=False):
        box = (left, span[0], right, span[1]) if direction == "columns" else (min(span), top, max(span), bottom)
        others = [Candidate(other.char, 0) for other in old.candidates if other.char != char]
        box = turned_box(box, (size[0], size[1]), -page.rotation)
        yield PageCharacter(char, 1, [Candidate(char, 1), *others], box, old.role, corrected=True)


def _compared(match: Match, text: str) -> Match:
    from difflib import SequenceMatcher

    own, differences = text[match.start : match.stop], []
    ours, theirs = ["".join(map(converter("t2s").convert, part)) for part in (own, match.passage)]
    for kind, first, last, start, stop in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        for step in range(max(last - first, stop - start) * (kind != "equal")):
            page, book = own[first:last][step : step + 1], match.passage[start:stop][step : step + 1]
            differences.append(Difference(match.start + min(first + step, last), page, book))
    return replace(match, differences=differences)
