"""The block that a page's lines fill, and the rules or grids that are printed in it."""

from typing import NamedTuple

from ccsdk.errors import InputError
from ccsdk.layout.options import Layout
from ccsdk.layout.page import Bar
from ccsdk.support import limits

_RULE, _FAINT = "#d4574e", "#f0c1bc"


class TextArea(NamedTuple):
    length: float
    lines: float
    """A title or a signature may count for part of one, if there are no guides."""
    layout: Layout

    @property
    def pitch(self) -> float:
        return 1 + self.layout.line_spacing

    @property
    def depth(self) -> float:
        return self.lines * self.pitch - self.layout.line_spacing

    @property
    def size(self) -> tuple[float, float]:
        return (self.depth, self.length) if self.layout.vertical else (self.length, self.depth)

    def point(self, along: float, across: float) -> tuple[float, float]:
        """Columns go from right to left."""
        if self.layout.vertical:
            return self.depth - across, along
        return self.length - along if self.layout.leftwards else along, across

    def bar(self, start: tuple[float, float], end: tuple[float, float], width: float, colour: str) -> Bar:
        return Bar(*self.point(*start), *self.point(*end), width, colour)


def guides(block: TextArea) -> list[Bar]:
    if block.layout.guides == "none":
        return []
    if block.length * block.lines > limits.MAX_PAGE_CHARACTERS:
        raise InputError(f"a page with guides may have {limits.MAX_PAGE_CHARACTERS:,} cells; lower wrap or lines")
    return _rules(block) if block.layout.guides == "lines" else _grid(block)


def _rules(block: TextArea) -> list[Bar]:
    """Between the lines, with a double rule at each end; and round them, for columns."""
    gap, start, end = block.layout.line_spacing / 2, -0.15, block.length + 0.15
    places = [number * block.pitch - gap for number in range(round(block.lines) + 1)]
    bars = [block.bar((start, place), (end, place), 0.016, _RULE) for place in places]
    first, last = places[0] - 0.09, places[-1] + 0.09
    reach = 0.11 if block.layout.vertical else 0
    bars += [block.bar((start - reach, place), (end + reach, place), 0.045, _RULE) for place in (first, last)]
    if block.layout.vertical:
        bars += [block.bar((side, places[0]), (side, places[-1]), 0.016, _RULE) for side in (start, end)]
        bars += [block.bar((side, first), (side, last), 0.045, _RULE) for side in (start - 0.09, end + 0.09)]
    return bars


def _grid(block: TextArea) -> list[Bar]:
    step = 1 + block.layout.spacing
    inner = {"squares": 0, "tian": 2, "mi": 4}[block.layout.guides]
    crosses = [(0, 0.5, 1, 0.5), (0.5, 0, 0.5, 1), (0, 0, 1, 1), (0, 1, 1, 0)][:inner]
    sides = [(0, 0, 1, 0), (0, 1, 1, 1), (0, 0, 0, 1), (1, 0, 1, 1)]
    cells = round((block.length + block.layout.spacing) / step)
    corners = [(cell * step, line * block.pitch) for line in range(round(block.lines)) for cell in range(cells)]
    return [
        block.bar((along + a, across + b), (along + c, across + d), width, colour)
        for strokes, width, colour in ((crosses, 0.008, _FAINT), (sides, 0.014, _RULE))
        for along, across in corners
        for a, b, c, d in strokes
    ]
