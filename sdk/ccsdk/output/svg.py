"""A page as SVG: plain paths, which need no font, with each line's text as its label."""

import base64
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, zip_longest
from typing import IO
from xml.etree.ElementTree import Comment, Element, ElementTree, SubElement
from zlib import crc32

import numpy as np
from PIL import Image

from ccsdk.glyph.shapes import EM
from ccsdk.glyph.stroke_order import strokes_of
from ccsdk.glyph.tracing import Outline, Rings, polygon
from ccsdk.layout.options import TRANSPARENT
from ccsdk.layout.page import Bar, Page, Panel, Run
from ccsdk.output.materials import Patch
from ccsdk.output.painting import BLEED, BLEED_OPACITY, Canvas, box_of, paint
from ccsdk.output.raster import as_jpeg

_UNITS = 2000  # To a cell.
_PALE = "#d9d9d9"
_BRUSH = 0.22  # Wide enough to cover any stroke from its middle line, in cells.
_SECONDS_A_CELL, _SECONDS_BETWEEN, _SECONDS_AT_END = 1, 0.3, 1.5


def write_svg(file: IO[bytes], page: Page, outlines: Iterator[Outline], comment: str, animated: bool = False) -> None:
    """Takes one outline for each of the page's letters. An `animated` page writes its own, stroke by stroke."""
    canvas = (_Animation if animated else _Svg)(page, outlines, comment)
    paint(page, canvas)
    ElementTree(canvas.root).write(file, "utf-8", xml_declaration=True)


class _Svg(Canvas):
    def __init__(self, page: Page, outlines: Iterator[Outline], comment: str) -> None:
        self._outlines, width, height = outlines, _units(page.width), _units(page.height)
        self.root = Element(
            "svg",
            xmlns="http://www.w3.org/2000/svg",
            width=f"{page.width * page.millimetres:.2f}mm",
            height=f"{page.height * page.millimetres:.2f}mm",
            viewBox=f"0 0 {width} {height}",
            role="img",
        )
        self.root.append(Comment(comment))
        SubElement(self.root, "title").text = "\n".join(run.text for run in page.runs)
        if page.paper != TRANSPARENT:
            SubElement(self.root, "rect", width=width, height=height, fill=page.paper)

    def picture(self, panel: Panel, picture: Image.Image) -> None:
        box = dict(zip(("x", "y", "width", "height"), map(_units, box_of(panel)), strict=True))
        href = f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(picture)).decode()}"
        SubElement(self.root, "image", box | self._clip(polygon(panel.corners)), preserveAspectRatio="none", href=href)

    def patch(self, patch: Patch) -> None:
        group = SubElement(self.root, "g", {"fill": patch.colour} | _opacity(patch.opacity))
        paths = _paths([contour for outline in patch.outlines for contour in outline])
        for outline in patch.outlines:
            SubElement(group, "path", d="".join(islice(paths, len(outline))))

    def bars(self, bars: Sequence[Bar]) -> None:
        for (thickness, colour), alike in groupby(bars, lambda bar: bar[4:]):
            path = "".join("M{} {}L{} {}".format(*map(_units, bar[:4])) for bar in alike)
            line = {"d": path, "fill": "none", "stroke": colour, "stroke-width": _units(thickness)}
            SubElement(self.root, "path", line)

    def run(self, run: Run) -> None:
        line = SubElement(self.root, "g", {"fill": run.colour, "aria-label": run.text})
        if run.tones:
            bleed = {"stroke-width": _units(BLEED * run.scale), "stroke-opacity": str(BLEED_OPACITY)}
            line.attrib |= bleed | {"stroke": run.colour, "stroke-linejoin": "round"}
        for (x, y), tone in zip_longest(run.middles(), run.tones):
            if outline := next(self._outlines):
                path = "".join(_paths(outline, EM, complex(x, y)))
                SubElement(line, "path", {"d": path} | _opacity(tone or 1))

    def _clip(self, contour: np.ndarray) -> dict[str, str]:
        # Named for its shape, so that two of these files can be inlined in one web page.
        name = f"clip{crc32((path := next(_paths([contour]))).encode()):x}"
        SubElement(SubElement(self.root, "clipPath", id=name), "path", d=path)
        return {"clip-path": f"url(#{name})"}


class _Animation(_Svg):
    """A wide line grows along each stroke, inside its outline. Where SMIL does not run, the character is whole."""

    def run(self, run: Run) -> None:
        ((x, y),), strokes = run.middles(), strokes_of(run.text)
        contours, paths = ([EM * stroke[part] + complex(x, y) for stroke in strokes] for part in (0, 1))
        self.patch(Patch([[contour] for contour in contours], _PALE))
        # Each starts a little outside its stroke, so that its round end comes in gently.
        paths = [np.r_[path[0] + _BRUSH / 2 * np.exp(1j * np.angle(path[0] - path[1])), path] for path in paths]
        lengths = np.array([np.abs(np.diff(path)).sum() for path in paths])
        ends = np.cumsum(lengths * _SECONDS_A_CELL + _SECONDS_BETWEEN)
        whole = ends[-1] + _SECONDS_AT_END
        for contour, path, length, end in zip(contours, paths, lengths, ends, strict=True):
            hidden, points = _units(length + 0.01), " ".join(f"{_units(z.real)},{_units(z.imag)}" for z in path)
            brush = {"stroke-width": _units(_BRUSH), "stroke-linecap": "round", "stroke-linejoin": "round"}
            brush |= {"stroke-dasharray": f"{hidden} {_units(9)}"} | self._clip(contour)
            SubElement(
                SubElement(self.root, "polyline", brush, points=points, fill="none", stroke=run.colour),
                "animate",
                attributeName="stroke-dashoffset",
                values=f"{_units(length + 0.02)};{_units(length + 0.02)};0;0",
                keyTimes=f"0;{(end - length * _SECONDS_A_CELL) / whole:.4f};{end / whole:.4f};1",
                dur=f"{whole:.2f}s",
                repeatCount="indefinite",
            )


def _opacity(opacity: float) -> dict[str, str]:
    return {"fill-opacity": f"{opacity:.3g}"} if opacity < 1 else {}


def _units(cells: float) -> str:
    return str(round(cells * _UNITS))


def _paths(contours: Outline, scale: float = 1, shift: complex = 0) -> Iterator[str]:
    if not contours:
        return
    rings = Rings.of(contours)
    points, (before, after) = rings.points * scale + shift, rings.neighbours()
    controls = 2 * np.rint(points.view(float).reshape(-1, 2) * (_UNITS / 2)).astype(int)  # Even, so they halve.
    ends = (controls + controls[after]) // 2
    starts = ends[before]
    for own in Rings(np.hstack([starts, controls - starts, ends - starts]), rings.lengths).outline():
        numbers = (*own[0, :2].tolist(), *own[:, 2:].ravel().tolist())
        yield (("M%d %dq%d" + " %d" * (len(numbers) - 3) + "z") % numbers).replace(" -", "-")
