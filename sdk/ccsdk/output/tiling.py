"""Spreads a large page over a printer's sheets, with marks to cut by. Lengths are in millimetres."""

from itertools import product
from math import ceil
from typing import NamedTuple

from ccsdk.glyph.shapes import printed
from ccsdk.layout.page import Bar, Page
from ccsdk.output.materials import Patch

_MARGIN, _LABEL = 10, 3.5  # Printers cannot reach the edge.
_MARK_START, _MARK_END = 1.5, 6.5


class Tile(NamedTuple):
    sheet: tuple[float, float]
    margin: float
    left: float
    top: float
    width: float
    height: float
    """These four are its part of the page."""
    label: str

    def marks(self) -> Page:
        """In line with each edge, outside the part that is kept."""
        xs, ys = (((self.margin, -1), (self.margin + side, 1)) for side in (self.width, self.height))
        bars = []
        for (x, out_x), (y, out_y) in product(xs, ys):
            bars.append(Bar(x + out_x * _MARK_START, y, x + out_x * _MARK_END, y, 0.15, "#000000"))
            bars.append(Bar(x, y + out_y * _MARK_START, x, y + out_y * _MARK_END, 0.15, "#000000"))
        return Page(*self.sheet, 1, "#ffffff", [], bars)

    def lettering(self) -> Patch:
        """As outlines, so that it is not copied with the text."""
        places = (complex(self.margin + (1.5 + 0.6 * n) * _LABEL, 0.65 * self.margin) for n in range(len(self.label)))
        glyphs = zip(map(printed, self.label), places, strict=True)
        return Patch([[points * _LABEL + place for points in glyph.outline()] for glyph, place in glyphs], "#000000")


def tile_count(page: Page, sheet: tuple[float, float]) -> int:
    _, rows, columns = _grid(page, sheet)
    return rows * columns


def tiles(page: Page, number: int, sheet: tuple[float, float]) -> list[Tile]:
    """Row by row. Each is labelled with the page's number, then its row and its column, as 2: 3-1."""
    sheet, rows, columns = _grid(page, sheet)
    width, height = page.width * page.millimetres / columns, page.height * page.millimetres / rows
    return [
        Tile(sheet, _margin(sheet), column * width, row * height, width, height, f"{number}: {row + 1}-{column + 1}")
        for row, column in product(range(rows), range(columns))
    ]


def _grid(page: Page, sheet: tuple[float, float]) -> tuple[tuple[float, float], int, int]:
    """The sheet, turned whichever way takes fewer; and the rows and columns of them."""

    def grid(sides: tuple[float, float]) -> tuple[tuple[float, float], int, int]:
        across, down = (side - 2 * _margin(sides) for side in sides)
        return sides, ceil(page.height * page.millimetres / down), ceil(page.width * page.millimetres / across)

    return min(grid(sheet), grid(sheet[::-1]), key=lambda each: each[1] * each[2])


def _margin(sheet: tuple[float, float]) -> float:
    return min(_MARGIN, min(sheet) / 4)
