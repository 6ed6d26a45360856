"""A page as a picture."""

from collections.abc import Iterator
from typing import IO, Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageColor

from ccsdk.errors import InputError
from ccsdk.glyph.shapes import Glyph
from ccsdk.layout.options import TRANSPARENT
from ccsdk.layout.page import Bar, Page
from ccsdk.output.png import write_png

# The format, its longest side, and settings that keep edges clean.
FORMATS: dict[str, tuple[str, int, dict[str, Any]]] = {
    "png": ("PNG", 2**31 - 1, {}),
    **dict.fromkeys(("jpg", "jpeg"), ("JPEG", 65_500, {"quality": 95})),
    "webp": ("WEBP", 16_383, {"lossless": True}),
    **dict.fromkeys(("tif", "tiff"), ("TIFF", 2**31 - 1, {"compression": "tiff_lzw"})),
    "bmp": ("BMP", 2**31 - 1, {}),
    "gif": ("GIF", 65_535, {}),
}
_KEEP_TRANSPARENCY = ("PNG", "WEBP", "TIFF")
_FRACTION_BITS = 4


def mode_of(page: Page) -> str:
    if page.paper == TRANSPARENT:
        return "RGBA"
    colours = {page.paper, *(run.colour for run in page.runs), *(bar.colour for bar in page.bars)}
    return "L" if colours <= {"#000000", "#ffffff"} else "RGB"


def draw_page(page: Page, size: int, glyphs: Iterator[Glyph]) -> Image.Image:
    """Takes one glyph for each of the page's letters."""
    mode, (width, height) = mode_of(page), page.pixels(size)
    if page.paper == TRANSPARENT:
        # What is clear has the ink's colour, or scaling the picture would give strokes a fringe.
        image = Image.new(mode, (width, height), f"{page.runs[0].colour if page.runs else '#000000'}00")
    else:
        image = Image.new(mode, (width, height), page.paper)
    for bar in page.bars:
        _draw_bar(image, bar, size)
    for run in page.runs:
        colour = ImageColor.getcolor(run.colour, mode)
        for (x, y), glyph in zip(run.middles(), glyphs, strict=False):
            draw_glyph(image, glyph, x * size, y * size, colour)
    return image


def draw_glyph(image: Image.Image, glyph: Glyph, x: float, y: float, colour: Any = 0) -> None:
    """In a cell whose middle is at `x`, `y`; moved in, or shrunk, if it would stick out of the picture."""
    glyph = glyph.within(*image.size)
    height, width = glyph.ink.shape
    left = min(max(0, round(x + glyph.x)), image.width - width)
    top = min(max(0, round(y + glyph.y)), image.height - height)
    image.paste(colour, (left, top), Image.fromarray(glyph.ink))


def check_format(extension: str, pixels: tuple[int, int], mode: str) -> None:
    kind, longest, _ = FORMATS[extension]
    if max(pixels) > longest:
        raise InputError(f"{kind} holds at most {longest:,} pixels a side, and this has {max(pixels):,}; use .png")
    if mode == "RGBA" and kind not in _KEEP_TRANSPARENCY:
        raise InputError(f"{kind} cannot hold transparent paper; use .png")


def encode(image: Image.Image, extension: str, file: IO[bytes], dpi: float | None = None, comment: str = "") -> None:
    check_format(extension, image.size, image.mode)
    kind, _, settings = FORMATS[extension]
    if kind == "PNG":
        write_png(image, file, dpi, comment)
        return
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = comment
    places: dict[str, dict[str, Any]] = {"WEBP": {"exif": exif}, "TIFF": {"description": comment}}
    described = places.get(kind, {"comment": comment})
    image.save(file, kind, **settings, **described, **({"dpi": (dpi, dpi)} if dpi else {}))
    if kind == "BMP":  # It has no place for a comment, and readers stop at the last pixel.
        file.write(comment.encode())


def _draw_bar(image: Image.Image, bar: Bar, size: int) -> None:
    x1, y1, x2, y2, thickness = (value * size for value in bar[:5])
    left, top, right, bottom = (round(value) for value in (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)))
    if y1 == y2:
        top, bottom = _edges(y1, thickness)
    elif x1 == x2:
        left, right = _edges(x1, thickness)
    else:
        mask = np.zeros((bottom - top + 1, right - left + 1), np.uint8)
        ends = [(round((x - left - 0.5) * 16), round((y - top - 0.5) * 16)) for x, y in ((x1, y1), (x2, y2))]
        cv2.line(mask, ends[0], ends[1], 255, max(1, int(thickness)), cv2.LINE_AA, _FRACTION_BITS)
        image.paste(bar.colour, (left, top), Image.fromarray(mask))
        return
    image.paste(bar.colour, (left, top, right, bottom))


def _edges(middle: float, thickness: float) -> tuple[int, int]:
    """On whole pixels. Thin rules all get one width; the edges of panels meet."""
    start = round(middle - thickness / 2)
    return start, round(middle + thickness / 2) if thickness > 16 else start + max(1, round(thickness))
