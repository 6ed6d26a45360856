"""Flows text into lines and pages."""

from collections.abc import Iterator
from dataclasses import replace
from math import floor, inf
from typing import NamedTuple

from ccsdk.errors import InputError
from ccsdk.layout.guides import TextArea, guides
from ccsdk.layout.lines import break_lines
from ccsdk.layout.options import GRIDS, Layout
from ccsdk.layout.page import Page, Run
from ccsdk.layout.text import PAGE_BREAK, vertical_forms, width
from ccsdk.support import limits

_FREE_CHARACTER_MM, _SHEET_CHARACTER_MM, _SHEET_MARGIN_MM = 20, 12, 15
_MARGIN = 0.6
_LONGEST_FREE_LINE = 40
_MOST_STRETCH = 0.3


class Line(NamedTuple):
    text: str
    steps: list[float]
    ends_paragraph: bool


def flow(text: str, layout: Layout) -> list[Page]:
    layout = sized(layout)
    wrap = layout.wrap or (_LONGEST_FREE_LINE if "\n" in text or PAGE_BREAK in text or layout.vertical else inf)
    room = wrap * (1 + layout.spacing)
    check_page_count(len(text) // (20 * wrap * (layout.lines or inf)))  # No character is as narrow as that.
    parts = [list(_lines(part, room, layout)) for part in text.split(PAGE_BREAK)]
    count = layout.lines or max(map(len, parts))
    check_page_count(sum(-(-len(lines) // count) for lines in parts))
    if not layout.wrap:
        room = max(sum(line.steps) for lines in parts for line in lines)
    length = max(room - (layout.spacing if room >= 1 + layout.spacing else 0), 0.01)
    block = TextArea(length, count, layout)

    bare = count == 1 and layout.guides == "none"
    margin = layout.margin if layout.margin is not None else 0 if bare else _MARGIN
    millimetres = layout.character_size or _FREE_CHARACTER_MM
    x, y = margin, margin
    if layout.sheet:
        x, y = ((side / millimetres - used) / 2 for side, used in zip(layout.sheet, block.size, strict=True))
    blank = Page(*block.size, millimetres, layout.paper, [], guides(block)).padded(x, y, x, y)
    return [
        replace(blank, runs=[_run(line, n, room, block, x, y) for n, line in enumerate(shown) if line.text])
        for lines in parts
        for shown in (lines[start : start + count] for start in range(0, len(lines), count))
    ]


def sized(layout: Layout) -> Layout:
    """On paper of a set size, works out whichever of the character's size, `wrap` and `lines` are not given."""
    if not layout.sheet:
        return layout
    along, across = layout.sheet[::-1] if layout.vertical else layout.sheet
    if layout.margin is None:
        edge = 2 * min(_SHEET_MARGIN_MM, along / 12, across / 12)
        along, across = along - edge, across - edge
    margins = 2 * (layout.margin or 0)
    sides = ((along, layout.wrap, layout.spacing), (across, layout.lines, layout.line_spacing))
    largest = min(side / ((count or 1) * (1 + gap) - gap + margins) for side, count, gap in sides)
    size = layout.character_size or (largest if layout.wrap or layout.lines else min(largest, _SHEET_CHARACTER_MM))
    if size > largest * 1.001 or size < 1:
        raise InputError(
            f"that does not fit on paper of {layout.paper_size} mm, where a character could be {largest:.1f} mm; "
            "lower character_size, wrap, lines or margin"
        )
    wrap, lines = (n or max(1, floor((side / size - margins + gap) / (1 + gap) + 1e-6)) for side, n, gap in sides)
    return replace(layout, character_size=size, wrap=wrap, lines=lines)


def check_page_count(count: float) -> None:
    if count > limits.MAX_PAGES:
        raise InputError(f"that would take more than {limits.MAX_PAGES:,} pages, which is the limit")


def _lines(text: str, room: float, layout: Layout) -> Iterator[Line]:
    on_grid = layout.guides in GRIDS
    for paragraph in text.split("\n"):
        widths = map(width, vertical_forms(paragraph) if layout.vertical else paragraph)
        # Spacing would pull a Latin word apart.
        steps = [1 + layout.spacing if own == 1 or on_grid else own for own in widths]
        spans = [range(len(steps))] if sum(steps) <= room else list(break_lines(paragraph, steps, room))
        for span in spans:
            yield Line(paragraph[span.start : span.stop], steps[span.start : span.stop], span is spans[-1])


def _run(line: Line, number: int, room: float, block: TextArea, left: float, top: float) -> Run:
    layout, steps = block.layout, line.steps
    on_grid, slack = layout.guides in GRIDS, max(0, room - sum(steps))
    start = {"center": slack / 2, "end": slack}.get(layout.align, 0)
    if on_grid:
        start = floor(start / (1 + layout.spacing) + 1e-6) * (1 + layout.spacing)
    elif layout.align == "justify" and not line.ends_paragraph and slack < _MOST_STRETCH * room:
        gives = [char == " " or width(char) == 1 for char in line.text]
        share = slack / max(1, sum(gives))
        steps = [step + share * give for step, give in zip(steps, gives, strict=True)]
    x, y = block.point(start - (room - block.length) / 2, number * block.pitch + 0.5)
    return Run(line.text, steps, left + x, top + y, layout.vertical, layout.ink, upright=on_grid)
