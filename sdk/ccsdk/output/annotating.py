"""Draws labelled boxes over a picture."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from ccsdk.glyph import source_font
from ccsdk.glyph.shapes import PRINTED_WEIGHT, printed
from ccsdk.output.raster import draw_glyph

_SURE, _DOUBTFUL = "#0a7d4b", "#e01b24"
_SMALLEST_LABEL = 14


class LabelledBox(NamedTuple):
    box: tuple[int, int, int, int]
    char: str
    doubtful: bool


def annotated(pixels: np.ndarray, characters: Sequence[LabelledBox], in_columns: bool) -> Image.Image:
    image = Image.fromarray(pixels).convert("RGB")
    usual = median([max(c.box[2] - c.box[0], c.box[3] - c.box[1]) for c in characters] or [0])
    draw, label, line = ImageDraw.Draw(image), max(_SMALLEST_LABEL, round(0.36 * usual)), max(1, round(usual / 60))
    for character in characters:
        draw.rectangle(character.box, None, _DOUBTFUL if character.doubtful else _SURE, line * (1 + character.doubtful))
    for character in characters:
        # Beside its box, on the side where there is a gap between lines.
        left, top, right, _ = character.box
        x, y = (right, top) if in_columns else (left, top - label)
        x, y = max(0, min(x, image.width - label)), max(0, y)
        draw.rectangle((x, y, x + label, y + label), _DOUBTFUL if character.doubtful else _SURE)
        glyph = printed(character.char if source_font.has(character.char) else "?", 1.2 * PRINTED_WEIGHT).inked(label)
        draw_glyph(image, glyph, x + label / 2, y + label / 2, ImageColor.getrgb("white"))
    return image
