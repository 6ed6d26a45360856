"""Glyphs in labelled rows, as one picture."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np
from PIL import Image

from ccsdk.glyph import source_font
from ccsdk.glyph.shapes import printed
from ccsdk.layout.text import width
from ccsdk.output.raster import draw_glyph
from ccsdk.pictures import FRAME

_LABEL_CELL = 21


def sheet(rows: Mapping[str, Iterable[np.ndarray]]) -> Image.Image:
    """Each glyph is ink from 0 to 1, at any size."""
    labels = [_label(name) for name in rows]
    strips = [
        np.hstack([cv2.resize(glyph.astype(np.float32), (FRAME, FRAME)) for glyph in glyphs])
        for glyphs in rows.values()
    ]
    indent = max(label.shape[1] for label in labels)
    ink = np.zeros((FRAME * len(rows), indent + max(strip.shape[1] for strip in strips)), np.uint8)
    for band, label, strip in zip(np.split(ink, len(rows)), labels, strips, strict=True):
        band[:, : label.shape[1]] = label
        band[:, indent : indent + strip.shape[1]] = 255 * strip.clip(0, 1)
    return Image.fromarray(~ink)


def _label(text: str) -> np.ndarray:
    paper, x = Image.new("L", (3 * _LABEL_CELL * (len(text) + 1), FRAME)), 8.0
    for char in filter(source_font.has, text):
        step = _LABEL_CELL * width(char)
        draw_glyph(paper, printed(char).inked(_LABEL_CELL), x + step / 2, FRAME / 2, 255)
        x += step
    return np.asarray(paper)[:, : round(x) + 8]
