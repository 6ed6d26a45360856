"""Square works: a mounted square (斗方), one character on a diamond, and a seal alone."""

from dataclasses import replace
from math import ceil, pi, sqrt

from ccsdk.errors import InputError
from ccsdk.layout.flow import flow
from ccsdk.layout.options import TRANSPARENT, Layout
from ccsdk.layout.page import Bar, Page, Run, Stamp
from ccsdk.layout.presets.scroll import in_verse, mounted
from ccsdk.layout.presets.work import GOLD, check_length, on_sheet, paper, wall
from ccsdk.layout.text import PAGE_BREAK

_MILLIMETRES, _SEAL_MILLIMETRES = 680, 25  # Of the whole side.
_MOST_CHARACTERS = 1000
_DIAMOND, _FILLING = 0.95, 1.1  # From its middle to a corner, and the scale of its character.


def square(text: str, layout: Layout) -> list[Page]:
    text, unit = in_verse(text.replace(PAGE_BREAK, "\n"), layout)
    check_length(text, _MOST_CHARACTERS, "a square")
    if len(text) == 1 and not layout.inscribed:
        return [on_sheet(_diamond(text, layout), layout, _MILLIMETRES / 4)]
    if layout.upside_down:
        raise InputError("upside_down is for one character alone on a square, with no title, signature or seal")
    wrap = ceil(sqrt(len(text)))
    wrap = unit * round(wrap / unit) if abs(unit * round(wrap / unit) - wrap) <= 1 and wrap >= unit - 1 else wrap
    margin = 0.05 + 0.08 * wrap if layout.margin is None else layout.margin
    (page,) = flow(text, replace(layout, paper_size=None, wrap=layout.wrap or wrap, lines=None, margin=margin))
    side = max(page.width, page.height)
    x, y = (side - page.width) / 2, (side - page.height) / 2
    page = mounted(page.padded(x, y, x, y), layout, *[0.09 * side] * 3)
    return [on_sheet(page, layout, _MILLIMETRES / side)]


def seal(text: str, layout: Layout) -> list[Page]:
    return [on_sheet(Page(1, 1, 1, layout.paper, [], stamps=[Stamp(0.5, 0.5, 1)]), layout, _SEAL_MILLIMETRES)]


def _diamond(char: str, layout: Layout) -> Page:
    def corners(reach: float) -> list[complex]:
        return [complex(_DIAMOND, _DIAMOND) + reach * 1j**n for n in range(4)]

    down, turn = (-1, pi) if layout.upside_down else (1, 0)
    run = Run(char, [1], _DIAMOND, _DIAMOND - down / 2, True, layout.ink, upright=True, scale=_FILLING, angle=turn)
    rules = [(corners(_DIAMOND - inset), width) for inset, width in ((0.045, 0.012), (0.075, 0.005))]
    sides = [(ring[n - 1], ring[n], width) for ring, width in rules for n in range(4)]
    bars = [Bar(a.real, a.imag, b.real, b.imag, width, GOLD) for a, b, width in sides if layout.paper != TRANSPARENT]
    return Page(2 * _DIAMOND, 2 * _DIAMOND, 1, wall(layout), [run], bars, paper(corners(_DIAMOND), layout))
