"""Flows text into lines and pages, with its title before it and its signature after it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import floor, inf

from ccsdk.errors import InputError
from ccsdk.layout.guides import TextArea, guides
from ccsdk.layout.inscription import gap_between, placed, signature_lines, title_lines
from ccsdk.layout.lines import Line, set_lines
from ccsdk.layout.options import GRIDS, Layout
from ccsdk.layout.page import Page, Panel
from ccsdk.layout.text import PAGE_BREAK, width
from ccsdk.support import limits

_FREE_CHARACTER_MM, _SHEET_CHARACTER_MM, _SHEET_MARGIN_MM = 20, 12, 15
_MARGIN = 0.6
_LONGEST_FREE_LINE = 40
_MOST_STRETCH = 0.3

Stack = list[tuple[Line, float]]
"""A page's lines, each with how far across the page it ends."""


def flow(text: str, layout: Layout) -> list[Page]:
    layout = sized(layout)
    wrap = layout.wrap or (_LONGEST_FREE_LINE if "\n" in text or PAGE_BREAK in text or layout.vertical else inf)
    room, pitch = wrap * (1 + layout.spacing), 1 + layout.line_spacing
    check_page_count(len(text) // (20 * wrap * (layout.lines or inf)))  # No character is as narrow as that.
    on_grid = layout.guides in GRIDS
    parts = [list(set_lines(part, room, layout.vertical, layout.spacing, on_grid)) for part in text.split(PAGE_BREAK)]
    if not layout.wrap:
        room = max(
            [sum(line.steps) + sum(_insets(line, layout)) for lines in parts for line in lines]
            + [1 + layout.spacing] * layout.inscribed
        )
    length = max(room - (layout.spacing if room >= 1 + layout.spacing else 0), 0.01)
    parts = [[_aligned(line, room, length, layout) for line in lines] for lines in parts]
    small = _signature_scale(length, layout)
    parts[0][:0] = title_lines(layout, length, min(1.45 * small, 1))
    parts[-1] += signature_lines(layout, length, small)
    deepest = (layout.lines or inf) * pitch - layout.line_spacing
    stacks = [stack for lines in parts for stack in _stacked(lines, deepest, layout)]
    check_page_count(len(stacks))
    count = layout.lines or round((max(stack[-1][1] for stack in stacks) + layout.line_spacing) / pitch, 6)
    block = TextArea(length, count, layout)

    bare = count == 1 and layout.guides == "none" and not layout.inscribed
    margin = layout.margin if layout.margin is not None else 0 if bare else _MARGIN
    millimetres = layout.character_size or _FREE_CHARACTER_MM
    x, y = margin, margin
    if layout.sheet:
        x, y = ((side / millimetres - used) / 2 for side, used in zip(layout.sheet, block.size, strict=True))
    blank = Page(*block.size, millimetres, layout.paper, [], guides(block)).padded(x, y, x, y)
    if layout.material:
        blank.panels.append(Panel.filling(0, 0, blank.width, blank.height, layout.paper, layout.material))
    return [_filled(blank, stack, block, complex(x, y)) for stack in stacks]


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


def _signature_scale(length: float, layout: Layout) -> float:
    """The fewer and larger the characters of a work, the smaller its signature is beside them."""
    return min(0.13 + 0.045 * length, 0.46) if layout.vertical else min(0.15 + 0.05 * length, 0.85)


def _insets(line: Line, layout: Layout) -> tuple[float, float]:
    """Half a gap hangs over each end of a line. Latin has no such gap, and would hang over itself."""
    if layout.spacing <= 0 or layout.guides in GRIDS or not line.text:
        return 0, 0
    first, last = (layout.spacing / 2 * (step != 1 + layout.spacing) for step in (line.steps[0], line.steps[-1]))
    return first, last


def _aligned(line: Line, room: float, length: float, layout: Layout) -> Line:
    before, after = _insets(line, layout)
    own = room - before - after
    steps = (
        [step * own / sum(line.steps) for step in line.steps]
        if before + after and sum(line.steps) > own
        else line.steps
    )
    slack = max(0, own - sum(steps))
    start = {"center": slack / 2, "end": slack}.get(layout.align, 0)
    if layout.guides in GRIDS:
        start = floor(start / (1 + layout.spacing) + 1e-6) * (1 + layout.spacing)
    elif layout.align == "justify" and not line.ends_paragraph and slack < _MOST_STRETCH * room:
        gives = [char == " " or width(char) == 1 for char in line.text]
        share = slack / max(1, sum(gives))
        steps = [step + share * give for step, give in zip(steps, gives, strict=True)]
    return line._replace(steps=steps, indent=before + start - (room - length) / 2)


def _stacked(lines: Iterable[Line], deepest: float, layout: Layout) -> Iterator[Stack]:
    """Small lines take less room than the text's, unless there are guides to keep to."""
    stack: Stack = []
    for line in lines:
        gap, thickness = layout.line_spacing, _thickness(line, layout)
        if stack and layout.guides == "none" and stack[-1][0].role == line.role != "text":
            gap = gap_between(line)
        if stack and stack[-1][1] + gap + thickness > deepest + 1e-6:
            yield stack
            stack = []
        stack.append((line, (stack[-1][1] + gap if stack else 0) + thickness))
    yield stack


def _thickness(line: Line, layout: Layout) -> float:
    return line.thickness if layout.guides == "none" else 1


def _filled(blank: Page, stack: Stack, block: TextArea, corner: complex) -> Page:
    page, layout = replace(blank, runs=[], stamps=[]), block.layout
    for line, end in stack:
        runs, stamps = placed(line, corner + complex(*block.point(0, end - _thickness(line, layout) / 2)), layout)
        page.runs.extend(run._replace(upright=layout.guides in GRIDS and line.role == "text") for run in runs)
        page.stamps.extend(stamps)
    return page
