"""Brings a style's glyphs to the size, place and weight of a font's own."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import methodcaller
from statistics import median

from ccsdk.glyph.letter import Letter
from ccsdk.glyph.shapes import AnyShape, Shape, merged
from ccsdk.glyph.tracing import Outline
from ccsdk.output.user_font import Measure
from ccsdk.writing.pen import Pen

_NEAR_ENOUGH = 0.0015  # Of the strokes' widths, in ems.


def fitting(own: Mapping[str, Measure], pen: Pen) -> Callable[[AnyShape], Outline]:
    """It compares the font's glyphs with the same characters in the style. With none, it changes nothing."""
    chars = [char for char in own if not pen.style.lacking(char)]
    if not chars:
        return methodcaller("outline")
    unreported = replace(pen, check=False, progress=None, _findings={})
    shapes, theirs = list(unreported.draw(map(Letter, chars), lambda shape: shape)), [own[char] for char in chars]

    def pairs(growth: float) -> list[tuple[Measure, Measure]]:
        return list(zip(theirs, (Measure.of(_grown(shape, growth)) for shape in shapes), strict=True))

    growth = 0.0
    for _ in range(3):  # Thicker strokes also make a glyph larger, and hide some of its outline.
        compared = pairs(growth)
        scale = median(wanted.extent / ours.extent for wanted, ours in compared)
        shifts = [wanted.middle - scale * ours.middle for wanted, ours in compared]
        lacking = median(wanted.weight / scale - ours.weight for wanted, ours in compared)
        if abs(lacking) < _NEAR_ENOUGH:
            break
        growth += lacking
    shift = complex(median(z.real for z in shifts), median(z.imag for z in shifts))
    return partial(_fitted, growth, scale, shift)


def _fitted(growth: float, scale: float, shift: complex, shape: AnyShape) -> Outline:
    return [points * scale + shift for points in _grown(shape, growth).outline()]


def _grown(shape: AnyShape, growth: float) -> AnyShape:
    if isinstance(shape, Shape):
        return shape.widened(growth) if growth else shape
    return merged([shape.contours]).widened(growth) if growth and shape.contours else shape
