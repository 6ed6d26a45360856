"""A page as SVG: plain paths, which need no font, with each line's text as its label."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO
from xml.etree.ElementTree import Comment, Element, ElementTree, SubElement

import numpy as np

from ccsdk.glyph.shapes import EM
from ccsdk.glyph.tracing import Outline
from ccsdk.layout.options import TRANSPARENT
from ccsdk.layout.page import Page

_UNITS = 2000  # To a cell.


def write_svg(file: IO[bytes], page: Page, outlines: Iterator[Outline], comment: str) -> None:
    """Takes one outline for each of the page's letters."""
    width, height = _units(page.width), _units(page.height)
    svg = Element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        width=f"{page.width * page.millimetres:.2f}mm",
        height=f"{page.height * page.millimetres:.2f}mm",
        viewBox=f"0 0 {width} {height}",
        role="img",
    )
    svg.append(Comment(comment))
    SubElement(svg, "title").text = "\n".join(run.text for run in page.runs)
    if page.paper != TRANSPARENT:
        SubElement(svg, "rect", width=width, height=height, fill=page.paper)
    for (thickness, colour), bars in groupby(page.bars, lambda bar: bar[4:]):
        path = "".join("M{} {}L{} {}".format(*map(_units, bar[:4])) for bar in bars)
        SubElement(svg, "path", {"d": path, "fill": "none", "stroke": colour, "stroke-width": _units(thickness)})
    for run in page.runs:
        line = SubElement(svg, "g", {"fill": run.colour, "aria-label": run.text})
        for (x, y), outline in zip(run.middles(), outlines, strict=False):
            if outline:
                SubElement(line, "path", d="".join(_path(points * EM + complex(x, y)) for points in outline))
    ElementTree(svg).write(file, "utf-8", xml_declaration=True)


def _units(cells: float) -> str:
    return str(round(cells * _UNITS))


def _path(points: np.ndarray) -> str:
    controls = 2 * np.rint(points.view(float).reshape(-1, 2) * (_UNITS / 2)).astype(int)  # Even, so they halve.
    ends = (controls + np.roll(controls, -1, 0)) // 2
    starts = np.roll(ends, 1, 0)
    moves = np.hstack([controls - starts, ends - starts]).ravel().tolist()
    return f"M{starts[0, 0]} {starts[0, 1]}q{' '.join(map(str, moves))}z".replace(" -", "-")
