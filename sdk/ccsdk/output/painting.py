"""The order in which a page is painted. Each format is a `Canvas`."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from PIL import Image, ImageOps

from ccsdk.glyph.stroke_order import strokes_of
from ccsdk.glyph.tracing import bounds, polygon
from ccsdk.layout.options import PICTURE
from ccsdk.layout.page import Bar, Page, Panel, Run, StrokeSteps
from ccsdk.output.materials import Patch, marks, unit_of

BLEED, BLEED_OPACITY = 0.012, 0.16
"""The pale edge where ink has crept into the paper: its width in cells, astride the outline."""

_SEAL_OPACITY = 0.93
_DONE, _NEW = "#444444", "#d4372c"


class Canvas(Protocol):
    def panel(self, panel: Panel) -> None:
        self.patch(Patch([[polygon(panel.corners)]], panel.colour, panel.opacity))

    def picture(self, panel: Panel, picture: Image.Image) -> None:
        """It has the shape of the box round the panel."""

    def patch(self, patch: Patch) -> None: ...

    def bars(self, bars: Sequence[Bar]) -> None: ...

    def run(self, run: Run) -> None: ...


def paint(page: Page, canvas: Canvas) -> None:
    art = page.art
    for panel in page.panels:
        if panel.material == PICTURE and art.picture:
            canvas.picture(panel, _covering(art.picture(), panel))
            continue
        canvas.panel(panel)
        for patch in marks(panel, unit_of(page), art.seed):
            canvas.patch(patch)
    canvas.bars(page.bars)
    for steps in page.stroke_steps:
        for patch in _stroke_steps(steps):
            canvas.patch(patch)
    for run in page.runs:
        canvas.run(run)
    for x, y, side, angle in page.stamps:
        outline = [complex(x, y) + points * side * np.exp(1j * angle) for points in art.seal or ()]
        canvas.patch(Patch([outline], art.seal_colour, _SEAL_OPACITY))


def box_of(panel: Panel) -> tuple[float, float, float, float]:
    """Left, top, width and height."""
    middle, size = bounds([np.array(panel.corners)])
    return (middle - size / 2).real, (middle - size / 2).imag, size.real, size.imag


def _covering(picture: Image.Image, panel: Panel) -> Image.Image:
    """As much of its middle as has the panel's shape."""
    *_, width, height = box_of(panel)
    zoom = min(picture.width / width, picture.height / height)
    return ImageOps.fit(picture, (max(1, round(width * zoom)), max(1, round(height * zoom))), Image.Resampling.NEAREST)


def _stroke_steps(steps: StrokeSteps) -> Iterator[Patch]:
    """The newest stroke of each is red."""
    contours = [0.92 * steps.side * stroke.contour for stroke in strokes_of(steps.char)]
    middles = [complex(steps.x, steps.y) + (n + 0.5) * steps.side * steps.heading for n in range(len(contours))]
    yield Patch([[contour + middle] for n, middle in enumerate(middles) for contour in contours[:n]], _DONE)
    yield Patch([[contour + middle] for contour, middle in zip(contours, middles, strict=True)], _NEW)
