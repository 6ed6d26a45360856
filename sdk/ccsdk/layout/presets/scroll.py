"""A hanging scroll, and the silk that works are mounted on."""

from dataclasses import replace
from itertools import groupby
from math import log, sqrt

from ccsdk.layout.flow import flow
from ccsdk.layout.options import Layout
from ccsdk.layout.page import Page, Panel, border
from ccsdk.layout.presets.work import on_sheet, punctuated, sheet_of_paper, wall
from ccsdk.layout.text import closed_up, without_punctuation

_MILLIMETRES = 90
_ASPECT, _LONGEST_COLUMN, _LONGEST_LONE_COLUMN = 2.6, 40, 7
_INSCRIPTION = 0.7  # The breadth of a title or a signature, in cells.
_SILK, _DARK_SILK, _TRIM, _KNOB = "#d6cdb2", "#7f8c84", "#7d7050", "#3d2418"


def scroll(text: str, layout: Layout) -> list[Page]:
    text, unit = in_verse(text, layout)
    longest = max(map(len, text.split("\n")))
    # The length at which the columns, with any inscription beside them, have the usual shape.
    half = _ASPECT * _INSCRIPTION * (bool(layout.title) + bool(layout.signature or layout.date or layout.seal)) / 2
    ideal = min(half + sqrt(half**2 + len(text) * _ASPECT * (1 + layout.line_spacing)), _LONGEST_COLUMN)
    wrap = min(range(unit, unit + 2 * _LONGEST_COLUMN, unit), key=lambda length: abs(log(length / ideal)))
    if longest <= max(_LONGEST_LONE_COLUMN, 1.3 * ideal):
        wrap = longest
    elif unit == 1:
        wrap = -(-longest // -(-longest // wrap))  # As many columns, evenly filled.
    free = replace(layout, paper_size=None, wrap=layout.wrap or wrap, lines=layout.lines or (24 if wrap > 30 else None))
    return [on_sheet(_hung(page, layout), layout, _MILLIMETRES) for page in flow(text, free)]


def in_verse(text: str, layout: Layout) -> tuple[str, int]:
    """The text to set, and the length of a line if it is verse, or else 1.

    A title or an author that was typed with the verse gets a column of its own, and so does not shift the lines.
    """
    phrases, text = without_punctuation(text, " ").split(), punctuated(text, layout)
    if len(phrases) < 2 or layout.punctuation != "none" or text.isascii() or closed_up(text) != "".join(phrases):
        return text, 1
    groups = [list(group) for _, group in groupby(phrases, len)]
    verse = max(groups, key=len)
    start = sum(map(len, groups[: groups.index(verse)]))
    before, after = phrases[:start], phrases[start + len(verse) :]
    if (before or after) and (len(verse) < 4 or len(before) > 3 or len(after) > 2):
        return text, 1
    if len(verse) % 2 and len(verse) > 4:  # Lines come in pairs, so one is a title of the same length.
        before, verse = before + verse[:1], verse[1:]
    return "\n".join([*before, "".join(verse), *after]), len(verse[0])


def mounted(page: Page, layout: Layout, side: float, above: float, below: float) -> Page:
    """With silk round it."""
    right, bottom = side + page.width, above + page.height
    page = replace(page, panels=sheet_of_paper(0, 0, page.width, page.height, layout)).padded(side, above, side, below)
    silk = [(0.0, 0.0, side, page.height), (right, 0, page.width, page.height)]
    silk += [(side, 0, right, above), (side, bottom, right, page.height)]
    panels = [Panel.filling(*part, _SILK, "brocade") for part in silk] + page.panels
    trim = border(side, above, right, bottom, 0.035 * side, _TRIM)
    return replace(page, paper=wall(layout), panels=panels, bars=trim + page.bars)


def _hung(page: Page, layout: Layout) -> Page:
    """With darker silk at each end, more above than below, between a stave and a roller."""
    unit = sqrt(page.width * page.height) / 7
    side, heaven, earth, knob, rod = (unit * share for share in (0.42, 1.3, 0.7, 0.34, 0.3))
    page = mounted(page, layout, side, 0.7 * unit, 0.55 * unit).padded(knob, heaven, knob, earth + rod)
    left, right, bottom = knob, page.width - knob, page.height - rod
    ends = [(left, 0, right, heaven), (left, bottom - earth, right, page.height)]
    panels = [Panel.filling(0, bottom + 0.05 * rod, page.width, page.height - 0.05 * rod, _KNOB, "wood")]
    panels += [Panel.filling(*end, _DARK_SILK, "brocade") for end in ends]
    panels += _rounded(0, bottom + 0.05 * rod, page.width, 0.9 * rod) + _rounded(left, 0, right, 0.45 * rod)
    return replace(page, panels=page.panels + panels)


def _rounded(left: float, top: float, right: float, depth: float) -> list[Panel]:
    """The light and shade on a rod."""
    bands = [(0, 0.08, "#000000"), (0.18, 0.45, "#ffffff"), (0.25, 0.37, "#ffffff")]
    bands += [(start, 1, "#000000") for start in (0.55, 0.7, 0.82, 0.92)]
    parts = (Panel.filling(left, top + a * depth, right, top + b * depth, colour) for a, b, colour in bands)
    return [part._replace(opacity=0.1) for part in parts]
