"""Two strips and a banner, as seen from outside the door: the first line and the banner start at the right."""

import re
from dataclasses import replace
from functools import reduce

from ccsdk.errors import TextError
from ccsdk.layout.inscription import breadth, in_columns, signature_lines, title_lines
from ccsdk.layout.options import Layout
from ccsdk.layout.page import Page, Run, border
from ccsdk.layout.presets.work import GOLD, on_sheet, punctuated, sheet_of_paper, wall
from ccsdk.layout.text import PAGE_BREAK, closed_up, without_punctuation

_MILLIMETRES = 150
_LONGEST_BANNER = 12
_FILLING = 1.07
_SMALL, _BORDER, _END = 0.19, 0.16, 0.15


def couplet(text: str, layout: Layout) -> list[Page]:
    strips = first, second, *banner = _strips(text, layout)
    top = banner[0].height + 0.35 if banner else 0
    across = max(banner[0].width + 1.2 * first.width, 3 * first.width) if banner else 2.6 * first.width
    corners = [(across - first.width, top), (0, top), *(((across - strip.width) / 2, 0) for strip in banner)]
    moved = (strip.padded(x, y, 0, 0) for strip, (x, y) in zip(strips, corners, strict=True))
    page = reduce(Page.joined, moved, Page(across, top + second.height, 1, wall(layout), []))
    page = on_sheet(page.padded(0.3, 0.3, 0.3, 0.3), layout, _MILLIMETRES)
    return [replace(strip, millimetres=page.millimetres) for strip in strips] if layout.apart else [page]


def _strips(text: str, layout: Layout) -> list[Page]:
    """The title is at the outer edge of the first, and the signature at that of the second."""
    first, second, banner = _parts(text, layout)
    layout = replace(layout, direction="columns")
    edge, step = 0.22 if layout.margin is None else layout.margin, 1 + layout.spacing
    room, start = len(first) * step, edge + _END
    title, signature = title_lines(layout, room, _SMALL), signature_lines(layout, room, _SMALL)
    side = max(edge, *(_BORDER + breadth(lines) + 0.04 for lines in (title, signature) if lines), 0)
    across = 1 + 2 * side
    lines = [
        Run(line, [step] * len(line), across / 2, start, True, layout.ink, upright=True, scale=_FILLING)
        for line in (first, second)
    ]
    heading, _ = in_columns(title, across - _BORDER - 0.02, start, layout)
    signed, stamps = in_columns(signature, _BORDER + 0.02 + breadth(signature), start, layout)
    strips = [
        _strip(across, room + 2 * start, [*heading, lines[0]], layout),
        replace(_strip(across, room + 2 * start, [lines[1], *signed], layout), stamps=stamps),
    ]
    if banner:
        length = len(banner) * step + 2 * start
        run = Run(
            banner, [step] * len(banner), length - start, 0.5 + edge, False, layout.ink, leftwards=True, scale=_FILLING
        )
        strips.append(_strip(length, 1 + 2 * edge, [run], layout))
    return strips


def _strip(width: float, height: float, runs: list[Run], layout: Layout) -> Page:
    rules = ((0.07, 0.022), (0.115, 0.008))
    bars = [bar for x, thickness in rules for bar in border(x, x, width - x, height - x, thickness, GOLD)]
    return Page(width, height, 1, wall(layout), runs, bars, sheet_of_paper(0, 0, width, height, layout))


def _parts(text: str, layout: Layout) -> tuple[str, str, str]:
    text = re.sub("(?:[上下][联聯]|[横橫][批披])[:：]", "\n", text.replace(PAGE_BREAK, "\n"))
    parts = [closed_up(punctuated(line, layout)) for line in text.split("\n") if line.strip()]
    if len(parts) == 1:
        phrases = without_punctuation(text, " ").split()
        halves = [closed_up(" ".join(half)) for half in (phrases[: len(phrases) // 2], phrases[len(phrases) // 2 :])]
        parts = phrases if len(phrases) < 4 else halves
    if len(parts) == 3 and len(parts[0]) != len(parts[1]):
        parts = [*parts[1:], parts[0]]
    first, second, banner, *rest = (*parts, "", "", "")
    if not first or len(first) != len(second) or len(banner) > _LONGEST_BANNER or any(rest):
        found = ", ".join(str(len(part)) for part in parts[:6])
        raise TextError(
            f"a couplet is two lines of one length, then a banner of up to {_LONGEST_BANNER} characters if you like, "
            f"with line breaks or punctuation between them; these have {found} characters"
        )
    return first, second, banner
