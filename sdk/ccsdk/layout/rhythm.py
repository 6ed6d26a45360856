"""In running and cursive script a character takes the height that it needs, and not a cell."""

from collections.abc import Sequence

from ccsdk.glyph.shapes import EM
from ccsdk.glyph.source_font import is_han
from ccsdk.glyph.tracing import Outline, bounds
from ccsdk.layout.page import Run

_LEAST_HEIGHT = 0.3  # Of a cell: 一 has more air than its ink shows.


def spaced(run: Run, usual: Sequence[Outline], chosen: Sequence[Outline]) -> list[Outline]:
    """The chosen glyphs, moved so that the gaps down the column are even. It stays as long as it was.

    Only the usual glyphs decide the places, so that to choose another take moves nothing else.
    """
    down = run.heading / 1j

    def span(outline: Outline) -> tuple[float, float]:
        middle, size = bounds([points / down for points in outline])
        return EM * middle.imag, EM * size.imag

    flows = [is_han(char) for char in run.text]
    heights = [
        max(span(glyph)[1], _LEAST_HEIGHT * run.scale) if own else 0 for glyph, own in zip(usual, flows, strict=True)
    ]
    gap = sum(step - height for step, height, own in zip(run.steps, heights, flows, strict=True) if own) / (
        sum(flows) or 1
    )
    steps = [height + gap if own else step for step, height, own in zip(run.steps, heights, flows, strict=True)]
    moved = []
    for glyph, own, step, old, new in zip(
        chosen, flows, steps, run.places(), run._replace(steps=steps).places(), strict=True
    ):
        middle, height = span(glyph) if own else (0, step)
        scale = min(1, (step - min(gap, 0)) / height) if own else 1
        moved.append([points * scale + run.heading * (new - old - middle * scale) / EM for points in glyph])
    return moved
