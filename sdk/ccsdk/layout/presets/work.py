"""What the presets share: a work's text, its paper, and its place on a sheet."""

from collections.abc import Sequence
from dataclasses import replace

from ccsdk.errors import InputError, TextError
from ccsdk.layout.options import TRANSPARENT, Layout
from ccsdk.layout.page import Page, Panel
from ccsdk.layout.text import without_punctuation

GOLD = "#e2b655"


def punctuated(text: str, layout: Layout) -> str:
    if layout.punctuation == "keep":
        return text
    if not (text := without_punctuation(text)).strip():
        raise TextError("there is nothing to write once the punctuation is left out")
    return text


def check_length(text: str, most: int, what: str) -> None:
    if len(text) > most:
        raise TextError(f"{what} holds up to {most:,} characters, and this has {len(text):,}")


def wall(layout: Layout) -> str:
    """What is behind a work that has a shape of its own."""
    return TRANSPARENT if layout.paper == TRANSPARENT else "#ffffff"


def paper(corners: Sequence[complex], layout: Layout) -> list[Panel]:
    return [] if layout.paper == TRANSPARENT else [Panel(corners, layout.paper, layout.material)]


def sheet_of_paper(left: float, top: float, right: float, bottom: float, layout: Layout) -> list[Panel]:
    return paper(Panel.filling(left, top, right, bottom, "").corners, layout)


def on_sheet(page: Page, layout: Layout, usual_size: float) -> Page:
    """The work is scaled to the paper, if that is set, and centred on it."""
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
