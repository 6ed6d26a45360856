"""Arranges text as a scroll, a couplet, a practice sheet, or plain pages."""

import re
from dataclasses import replace
from math import log, sqrt

from ccsdk.errors import InputError, TextError
from ccsdk.layout.flow import check_page_count, flow, sized
from ccsdk.layout.options import TRANSPARENT, Layout
from ccsdk.layout.page import Bar, Page, Run, border
from ccsdk.layout.text import PAGE_BREAK, closed_up, without_punctuation
from ccsdk.support.limits import MAX_CHARACTERS

_SCROLL_MM, _COUPLET_MM = 90, 150
_SCROLL_ASPECT, _LONGEST_SCROLL_COLUMN, _LONGEST_LONE_COLUMN = 2.6, 40, 7
_SILK, _TRIM, _ROD, _GOLD, _PALE, _WALL = "#b7bfae", "#6f6547", "#43291b", "#e9bd5c", "#cfcfcf", "#ffffff"
_LONGEST_BANNER = 12


def arrange(text: str, layout: Layout) -> list[Page]:
    """`text` has been cleaned."""
    return {"scroll": _scroll, "couplet": _couplet, "practice": _practice}.get(layout.preset or "", _plain)(
        text, layout
    )


def _plain(text: str, layout: Layout) -> list[Page]:
    return flow(_punctuated(text, layout), layout)


def _punctuated(text: str, layout: Layout) -> str:
    if layout.punctuation == "keep":
        return text
    if not (text := without_punctuation(text)).strip():
        raise TextError("there is nothing to write once the punctuation is left out")
    return text


def _scroll(text: str, layout: Layout) -> list[Page]:
    phrases = without_punctuation(text, " ").split()
    text, unit = _punctuated(text, layout), 1
    is_verse = len(phrases) > 1 and len(set(map(len, phrases))) == 1 and closed_up(text) == "".join(phrases)
    if is_verse and layout.punctuation == "none" and not text.isascii():
        text, unit = "".join(phrases), len(phrases[0])  # Verse: a column holds whole lines.
    longest = max(map(len, text.split("\n")))
    ideal = min(sqrt(len(text) * _SCROLL_ASPECT * (1 + layout.line_spacing)), _LONGEST_SCROLL_COLUMN)
    wrap = min(range(unit, unit + 2 * _LONGEST_SCROLL_COLUMN, unit), key=lambda length: abs(log(length / ideal)))
    if longest <= max(_LONGEST_LONE_COLUMN, 1.3 * ideal):
        wrap = longest
    elif unit == 1:
        wrap = -(-longest // -(-longest // wrap))  # As many columns, evenly filled.
    free = replace(layout, paper_size=None, wrap=layout.wrap or wrap, lines=layout.lines or (24 if wrap > 30 else None))
    return [_on_sheet(_mounted(page), layout, _SCROLL_MM) for page in flow(text, free)]


def _mounted(page: Page) -> Page:
    """On silk, with more above the work than below it, between a stave and a roller."""
    unit = sqrt(page.width * page.height) / 7
    side, above, below, knob, rod = (unit * share for share in (0.42, 1.9, 1.25, 0.3, 0.26))
    left, top = knob + side, above
    right, bottom = left + page.width, top + page.height
    mounted = page.padded(left, top, left, below + rod)
    width, height = mounted.width, mounted.height
    silk = [(knob, 0, width - knob, top), (knob, bottom, width - knob, height)]
    silk += [(knob, 0, left, height), (right, 0, width - knob, height)]
    bars = [Bar.filling(*part, _SILK) for part in silk]
    if page.paper != TRANSPARENT:
        bars.append(Bar.filling(left, top, right, bottom, page.paper))
    bars += border(left, top, right, bottom, 0.035 * unit, _TRIM)
    bars += [Bar.filling(knob, 0, width - knob, rod / 2, _ROD), Bar.filling(0, height - rod, width, height, _ROD)]
    return replace(mounted, paper=_wall(page.paper), bars=bars + mounted.bars)


def _couplet(text: str, layout: Layout) -> list[Page]:
    """As seen from outside the door: the first line on the right, and the banner read from the right too."""
    first, second, banner = _couplet_parts(text, layout)
    edge, step = 0.22 if layout.margin is None else layout.margin, 1 + layout.spacing
    strip, height = 1 + 2 * edge, len(first) * step + 2 * edge + 0.3
    banner_width = len(banner) * step + 2 * edge + 0.3
    width = max(banner_width + 1.2 * strip, 3 * strip) if banner else 2.6 * strip
    top = strip + 0.35 if banner else 0
    panels = [(width - strip, top, width, top + height), (0, top, strip, top + height)]
    runs = [
        Run(line, [step] * len(line), left + strip / 2, top + edge + 0.15, True, layout.ink, upright=True)
        for line, (left, *_) in zip((first, second), panels, strict=True)
    ]
    if banner:
        panels.append(((width - banner_width) / 2, 0, (width + banner_width) / 2, strip))
        places = (width / 2 + ((len(banner) - 1) / 2 - number) * step for number in range(len(banner)))
        runs += [Run(c, [1], x, edge, True, layout.ink, upright=True) for c, x in zip(banner, places, strict=True)]
    bars = [Bar.filling(*panel, layout.paper) for panel in panels if layout.paper != TRANSPARENT]
    for left, above, right, below in panels:
        for inset, thickness in ((0.07, 0.022), (0.115, 0.008)):
            bars += border(left + inset, above + inset, right - inset, below - inset, thickness, _GOLD)
    page = Page(width, top + height, 1, _wall(layout.paper), runs, bars).padded(0.3, 0.3, 0.3, 0.3)
    return [_on_sheet(page, layout, _COUPLET_MM)]


def _couplet_parts(text: str, layout: Layout) -> tuple[str, str, str]:
    text = re.sub("(?:[上下][联聯]|[横橫][批披])[:：]", "\n", text.replace(PAGE_BREAK, "\n"))
    parts = [closed_up(_punctuated(line, layout)) for line in text.split("\n") if line.strip()]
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


def _practice(text: str, layout: Layout) -> list[Page]:
    """A line for each character: the model, then pale copies to trace, then empty cells."""
    layout = sized(layout)
    chars = "".join(_punctuated(text, layout).split())
    check_page_count(len(chars) / (layout.lines or 1))
    copies = max(1, round(0.6 * (layout.wrap or 1)))
    if len(chars) * copies > MAX_CHARACTERS:
        raise InputError(f"with its copies, that is more than {MAX_CHARACTERS:,} characters; lower wrap")
    pages = flow("\n".join(char * copies for char in chars), layout)
    return [replace(page, runs=[part for run in page.runs for part in _model_and_copies(run)]) for page in pages]


def _model_and_copies(run: Run) -> list[Run]:
    x, y = (run.x, run.y + run.steps[0]) if run.vertical else (run.x + run.steps[0], run.y)
    copies = run._replace(text=run.text[1:], steps=run.steps[1:], x=x, y=y, colour=_PALE)
    return [run._replace(text=run.text[0], steps=run.steps[:1]), *([copies] if copies.text else [])]


def _wall(paper: str) -> str:
    return TRANSPARENT if paper == TRANSPARENT else _WALL


def _on_sheet(page: Page, layout: Layout, usual_size: float) -> Page:
    """A work that has a shape of its own is scaled to the paper, if that is set, and centred on it."""
    if not layout.sheet:
        usual_size = min(usual_size, 2000 / max(page.width, page.height))
        return replace(page, millimetres=layout.character_size or usual_size)
    width, height = layout.sheet
    largest = min(width / page.width, height / page.height)
    size = layout.character_size or 0.92 * largest
    if size > largest:
        raise InputError(f"that does not fit on paper of {layout.paper_size} mm unless character_size is {largest:.1f}")
    x, y = (width / size - page.width) / 2, (height / size - page.height) / 2
    return replace(page.padded(x, y, x, y), millimetres=size)
