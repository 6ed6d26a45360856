"""Breaks a paragraph into lines, by the Chinese rules, and never inside a Latin word."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from ccsdk.layout.page import Role
from ccsdk.layout.text import vertical_forms, width

_NEVER_FIRST = "，。、．：；！？…‥—―·・～％‰℃°々ー,.:;!?%"
_NEVER_LAST = "￥＄$£¥€－＋±＃"
# Over the kinds of `_kind`: a word or a character, with the marks that open before it and close after it.
_UNBREAKABLE = re.compile(r"\(*(?:w+(?:[.(]+w+)*|h| )[.)]*|\(+[.)]*|[.)]+")
_SLACK = 1e-6
_WITH_ITS_GAP = 1.25  # Times a seal's side.


class Line(NamedTuple):
    """Lengths are in cells."""

    text: str
    steps: list[float]
    ends_paragraph: bool = True
    scale: float = 1
    role: Role = "text"
    indent: float = 0
    seal: float = 0
    """The side of a seal that follows it."""

    @property
    def length(self) -> float:
        return sum(self.steps) + self.seal * (_WITH_ITS_GAP if self.text else 1)

    @property
    def thickness(self) -> float:
        return max(self.scale, self.seal)


def set_lines(
    text: str, room: float, vertical: bool, spacing: float, on_grid: bool, scale: float = 1
) -> Iterator[Line]:
    for paragraph in text.split("\n"):
        widths = map(width, vertical_forms(paragraph) if vertical else paragraph)
        # Spacing would pull a Latin word apart.
        steps = [scale * (1 + spacing if own == 1 or on_grid else own) for own in widths]
        spans = [range(len(steps))] if sum(steps) <= room else list(break_lines(paragraph, steps, room))
        for span in spans:
            yield Line(paragraph[span.start : span.stop], steps[span.start : span.stop], span is spans[-1], scale)


def break_lines(paragraph: str, steps: Sequence[float], length: float) -> Iterator[range]:
    """The characters of each line. `steps` are their widths. The spaces at a break belong to neither line."""
    ends = [0, *accumulate(steps)]
    start = end = 0
    for first, last in _pieces(paragraph, ends, length):
        if paragraph[first:last] == " ":
            continue
        if ends[last] - ends[start] > length + _SLACK and first > start:
            if end > start:
                yield range(start, end)
            start = first
        end = last
    yield range(start, max(start, end))


def _pieces(paragraph: str, ends: Sequence[float], length: float) -> Iterator[tuple[int, int]]:
    for match in _UNBREAKABLE.finditer("".join(map(_kind, paragraph))):
        first, last = match.span()
        if ends[last] - ends[first] <= length + _SLACK:
            yield first, last
        else:  # No line could hold it.
            yield from ((index, index + 1) for index in range(first, last))


@cache
def _kind(char: str) -> str:
    """A space; `(` opens; `)` closes; `.` closes, or may be inside a word; `w` is part of a word; `h` stands alone."""
    category, narrow = unicodedata.category(char), width(char) < 1
    if char == " ":
        return " "
    if category in ("Ps", "Pi") or char in _NEVER_LAST:
        return "("
    if category in ("Pe", "Pf") or char in _NEVER_FIRST:
        return "." if narrow else ")"
    is_letter = unicodedata.east_asian_width(char) != "W" and category[0] in "LN"
    return "w" if narrow or is_letter else "h"
