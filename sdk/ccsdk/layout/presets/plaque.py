"""A framed board, read from the right, with the title in small columns at one end and the signature at the other."""

from dataclasses import replace

from ccsdk.layout.flow import flow
from ccsdk.layout.inscription import breadth, in_columns, signature_lines, title_lines
from ccsdk.layout.options import Layout
from ccsdk.layout.page import Page, Panel, border
from ccsdk.layout.presets.work import GOLD, check_length, on_sheet, punctuated, sheet_of_paper, wall
from ccsdk.layout.text import PAGE_BREAK

_MILLIMETRES = 250
_MOST_CHARACTERS = 200
_SMALL, _GAP, _FRAME = 0.135, 0.12, 0.13
_FRAME_COLOUR = "#4a2417"


def plaque(text: str, layout: Layout) -> list[Page]:
    text = punctuated(text, layout).replace(PAGE_BREAK, "\n")
    check_length(text, _MOST_CHARACTERS, "a plaque")
    (words,) = flow(text, replace(layout.uninscribed(), paper_size=None, lines=None, margin=0, material=""))
    columns, margin = replace(layout, direction="columns"), 0.3 if layout.margin is None else layout.margin
    room, small = words.height + margin, _SMALL * words.height**0.5
    title, signature = title_lines(columns, room, small), signature_lines(columns, room, small)
    end = margin + 0.15 + (max(breadth(title), breadth(signature)) + _GAP) * layout.inscribed
    board = words.padded(end, margin, end, margin)
    heading, _ = in_columns(title, board.width - end + _GAP + breadth(title), margin / 2, columns)
    signed, stamps = in_columns(signature, end - _GAP, margin / 2, columns)
    panels = sheet_of_paper(0, 0, board.width, board.height, layout)
    board = replace(board, paper=wall(layout), runs=heading + board.runs + signed, panels=panels, stamps=stamps)
    return [on_sheet(_framed(board), layout, _MILLIMETRES)]


def _framed(board: Page) -> Page:
    """Four mitred lengths of wood, lit from above, with a gilt line on each side."""
    page = board.padded(_FRAME, _FRAME, _FRAME, _FRAME)
    outer, inner = (Panel.filling(x, x, page.width - x, page.height - x, "").corners for x in (0, _FRAME))
    sides = [[outer[n - 1], outer[n], inner[n], inner[n - 1]] for n in range(4)]
    frame = [Panel(corners, _FRAME_COLOUR, "wood") for corners in sides]
    frame += [Panel(sides[1], "#ffffff", opacity=0.07), Panel(sides[3], "#000000", opacity=0.25)]
    rules = ((0.025, 0.007), (_FRAME - 0.008, 0.016))
    gilt = [bar for x, width in rules for bar in border(x, x, page.width - x, page.height - x, width, GOLD)]
    return replace(page, panels=page.panels + frame, bars=page.bars + gilt)
