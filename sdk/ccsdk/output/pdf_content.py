"""What a PDF's page shows, as its operators."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice, zip_longest

import numpy as np
from PIL import Image

from ccsdk.glyph.tracing import Outline, Rings, polygon
from ccsdk.layout.options import TRANSPARENT
from ccsdk.layout.page import Bar, Page, Panel, Run
from ccsdk.output.materials import Patch
from ccsdk.output.painting import BLEED, BLEED_OPACITY, Canvas, box_of
from ccsdk.output.truetype import MIDDLE, UNITS

POINTS_A_MM = 72 / 25.4
_TO_HUNDREDTHS, _TO_POINTS = "0.01 0 0 0.01 0 0 cm", "100 0 0 100 0 0 cm"


class Content(Canvas):
    """It calls the font /F, a picture /P0 and so on, and an opacity of 93% /A93."""

    def __init__(self, page: Page) -> None:
        self._cell, self._height, self._first_code = page.millimetres * POINTS_A_MM, page.height, 2
        self.steps: list[str] = []
        self.pictures: list[Image.Image] = []
        self.opacities: set[int] = set()
        if page.paper not in (TRANSPARENT, "#ffffff"):
            self.panel(Panel.filling(0, 0, page.width, page.height, page.paper))

    def picture(self, panel: Panel, picture: Image.Image) -> None:
        left, top, width, height = box_of(panel)
        matrix = f"{width * self._cell:.3f} 0 0 {height * self._cell:.3f} {self._at(left, top + height)}"
        (clip,) = self._paths([polygon(panel.corners)])
        self.steps.append(f"q {_TO_HUNDREDTHS} {clip} W n {_TO_POINTS} {matrix} cm /P{len(self.pictures)} Do Q")
        self.pictures.append(picture)

    def patch(self, patch: Patch) -> None:
        paths = self._paths([contour for outline in patch.outlines for contour in outline])
        fills = "\n".join(f"{' '.join(islice(paths, len(outline)))} f" for outline in patch.outlines)
        self.steps.append(f"q {_TO_HUNDREDTHS} {self._opacity(patch.opacity)}{_rgb(patch.colour)} rg {fills} Q")

    def bars(self, bars: Sequence[Bar]) -> None:
        for (thickness, colour), alike in groupby(bars, lambda bar: bar[4:]):
            self.steps.append(f"{_rgb(colour)} RG {thickness * self._cell:.3f} w")
            self.steps += [f"{self._at(bar.x1, bar.y1)} m {self._at(bar.x2, bar.y2)} l S" for bar in alike]

    def run(self, run: Run) -> None:
        start, (cos, sin) = (
            complex(run.x, run.y) + 1j * run.heading * run.scale * MIDDLE / UNITS,
            (run.heading.real, run.heading.imag),
        )
        matrix = f"{cos:.5f} {-sin:.5f} {sin:.5f} {cos:.5f} {self._at(start.real, start.imag)}"
        # A leftward row is one string in one tone, or PDFium would copy it backwards.
        tones = [*run.tones[:1]] * len(run.text) if run.leftwards else run.tones
        codes = zip_longest(range(self._first_code, self._first_code + len(run.text)), tones)
        shown = " ".join(
            f"{self._opacity(tone or 1)}<{''.join(f'{code:04x}' for code, _ in alike)}> Tj"
            for tone, alike in groupby(codes, lambda each: each[1])
        )
        ink = "3 Tr " if run.colour == TRANSPARENT else f"{_rgb(run.colour)} rg "
        ink += f"{_rgb(run.colour)} RG {BLEED * run.scale * self._cell:.3f} w 1 j 2 Tr " if run.tones else ""
        # PDFium sorts strings that start at one height from left to right, unless another comes between them.
        space = "3 Tr <0001> Tj " if run.vertical or run.leftwards else ""
        self.steps.append(f"q BT {ink}/F {self._cell * run.scale:.4f} Tf {matrix} Tm {shown} {space}ET Q")
        self._first_code += len(run.text)

    def states(self) -> dict[str, dict[str, float]]:
        return {f"A{percent}": {"ca": percent / 100, "CA": BLEED_OPACITY} for percent in sorted(self.opacities)}

    def _opacity(self, opacity: float) -> str:
        if opacity == 1:
            return ""
        self.opacities.add(percent := round(100 * opacity))
        return f"/A{percent} gs "

    def _at(self, x: float, y: float) -> str:
        return f"{x * self._cell:.3f} {(self._height - y) * self._cell:.3f}"

    def _paths(self, contours: Outline) -> Iterator[str]:
        """In hundredths of a point, since whole numbers are quicker to write. PDF has only cubic curves."""
        if not contours:
            return
        rings = Rings.of(contours)
        points, (before, after) = (rings.points.conj() + 1j * self._height) * (100 * self._cell), rings.neighbours()
        ends = (points + points[after]) / 2
        curves = np.stack([(ends[before] + 2 * points) / 3, (ends + 2 * points) / 3, ends], 1)
        for own in Rings(np.rint(curves.view(float)).astype(int), rings.lengths).outline():
            numbers = own.ravel().tolist()
            yield ("%d %d m" + " %d %d %d %d %d %d c" * len(own) + " h") % (*numbers[-2:], *numbers)


def _rgb(colour: str) -> str:
    return " ".join(f"{level / 255:.3f}" for level in bytes.fromhex(colour[1:]))
