"""Readings as a PDF of their pictures, with invisible text that can be searched and copied."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, repeat
from typing import IO

import numpy as np
from PIL import Image

from ccsdk.glyph.tracing import polygon
from ccsdk.layout.options import PICTURE, TRANSPARENT
from ccsdk.layout.page import Art, Page, Panel, Run
from ccsdk.output.pdf import write_pdf
from ccsdk.reading.page.options import Direction
from ccsdk.reading.page.results import PageCharacter, Transcript
from ccsdk.reading.page.rotation import turned_box
from ccsdk.support.limits import MAX_PAPER_MM

_DPI = 300  # A picture's own is seldom true.
_SQUARE = [polygon(0.5 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]))]

Pictures = Callable[[int], Image.Image]
"""Gives the picture of the page at an index, when it is needed."""


def write_searchable(file: IO[bytes], pages: Sequence[Transcript], pictures: Pictures, comment: str) -> None:
    write_pdf(
        file, [_page(page, partial(pictures, index)) for index, page in enumerate(pages)], repeat(_SQUARE), comment
    )


def _page(reading: Transcript, picture: Callable[[], Image.Image]) -> Page:
    """Upright, with a pixel as its cell."""
    width, height = reading.size[::-1] if reading.rotation % 180 else reading.size
    lines = ((line, block.direction) for block in reading.blocks for line in reading.columns[block.start : block.stop])
    runs = [run for line, direction in lines for run in _runs(line, direction, reading)]
    art = Art(picture=lambda: picture().rotate(reading.rotation, expand=True))
    panels = [Panel.filling(0, 0, width, height, "#ffffff", PICTURE)]
    return Page(
        width, height, min(25.4 / _DPI, MAX_PAPER_MM / max(width, height)), "#ffffff", runs, panels=panels, art=art
    )


def _runs(line: list[PageCharacter], direction: Direction, reading: Transcript) -> Iterator[Run]:
    """One, but for where a note goes back up the column."""
    boxes = np.array([turned_box(character.box, reading.size, reading.rotation) for character in line], float)
    vertical, sign = direction == "columns", -1 if direction == "rows-leftwards" else 1
    along, across = np.sort(sign * boxes[:, vertical::2]), boxes[:, 1 - vertical :: 2]
    middles = along.mean(1)
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(middles) <= 0) + 1, len(line)]):
        own = middles[start:stop]
        edges = np.r_[along[start, 0], (own[1:] + own[:-1]) / 2, along[stop - 1, 1]]
        size, axis = max(1.0, float(np.median(np.ptp(across[start:stop], axis=1)))), float(across[start:stop].mean())
        x, y = (axis, edges[0]) if vertical else (sign * edges[0], axis)
        text, steps = (
            "".join(character.char for character in line[start:stop]),
            np.diff(edges).clip(0.05 * size, 20 * size),
        )
        yield Run(text, steps.tolist(), x, y, vertical, TRANSPARENT, scale=size, leftwards=sign < 0)
