"""A page as a picture."""

import io
from collections.abc import Iterator, Sequence
from itertools import product, zip_longest
from typing import IO, Any

import cv2
import numpy as np
from PIL import ExifTags, Image

from ccsdk.errors import InputError
from ccsdk.glyph.noise import noise, seeded
from ccsdk.glyph.shapes import Glyph, inked
from ccsdk.glyph.tracing import filled, polygon
from ccsdk.layout.options import TRANSPARENT
from ccsdk.layout.page import Bar, Page, Panel, Run
from ccsdk.output.materials import Patch, grain, has_grain, unit_of
from ccsdk.output.painting import BLEED, BLEED_OPACITY, Canvas, box_of, paint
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
    plain = colours <= {"#000000", "#ffffff"} and not (page.panels or page.stamps or page.stroke_steps or page.art.seal)
    return "L" if plain else "RGB"


def draw_page(page: Page, size: int, glyphs: Iterator[Glyph]) -> Image.Image:
    """Takes one glyph for each of the page's letters."""
    paint(page, canvas := _Picture(page, size, glyphs))
    return canvas.image


def draw_glyph(image: Image.Image, glyph: Glyph, x: float, y: float, colour: Any = 0) -> None:
    """In a cell whose middle is at `x`, `y`; moved in, or shrunk, if it would stick out of the picture."""
    glyph = glyph.within(*image.size)
    height, width = glyph.ink.shape
    left = min(max(0, round(x + glyph.x)), image.width - width)
    top = min(max(0, round(y + glyph.y)), image.height - height)
    image.paste(colour, (left, top), Image.fromarray(glyph.ink))


def as_jpeg(picture: Image.Image) -> bytes:
    picture.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


class _Picture(Canvas):
    def __init__(self, page: Page, size: int, glyphs: Iterator[Glyph]) -> None:
        self._page, self._size, self._glyphs = page, size, glyphs
        self._grains: dict[tuple[str, str], Image.Image] = {}
        self._random = seeded(page.art.seed) if any(run.tones for run in page.runs) else None
        # What is clear has the ink's colour, or scaling the picture would give strokes a fringe.
        clear = f"{page.runs[0].colour if page.runs else page.art.seal_colour or '#000000'}00"
        self.image = Image.new(mode_of(page), page.pixels(size), clear if page.paper == TRANSPARENT else page.paper)

    def panel(self, panel: Panel) -> None:
        if not has_grain(panel):
            super().panel(panel)
            return
        if (kind := (panel.colour, panel.material)) not in self._grains:
            self._grains[kind] = grain(panel, unit_of(self._page) * self._size, self._page.art.seed)
        self._cover(panel, self._grains[kind])

    def picture(self, panel: Panel, picture: Image.Image) -> None:
        left, top, right, bottom = self._box(panel)
        size = max(1, right - left), max(1, bottom - top)
        self._cover(panel, picture.resize(size, Image.Resampling.BILINEAR, reducing_gap=2))

    def patch(self, patch: Patch) -> None:
        outlines = list(filter(None, patch.outlines))
        for ink, x, y in inked(outlines, self._size, most_zoom=4) if outlines else ():
            self.image.paste(
                patch.colour, (int(x), int(y)), Image.fromarray(cv2.convertScaleAbs(ink, alpha=patch.opacity))
            )

    def bars(self, bars: Sequence[Bar]) -> None:
        for bar in bars:
            _draw_bar(self.image, bar, self._size)

    def run(self, run: Run) -> None:
        for (x, y), tone in zip_longest(run.middles(), run.tones):
            glyph = next(self._glyphs)
            glyph = self._soaked(glyph, tone, BLEED * run.scale * self._size) if tone else glyph
            draw_glyph(self.image, glyph, x * self._size, y * self._size, run.colour)

    def _soaked(self, glyph: Glyph, tone: float, bleed: float) -> Glyph:
        """With a soft edge, and ink that lies unevenly: the paler, the more so."""
        assert self._random
        reach = 1 + int(bleed)
        ink = np.pad(glyph.ink, reach)
        halo = cv2.blur(ink, (2 * int(0.7 * bleed) + 1,) * 2)
        levels = (tone + (1.02 - tone) * 0.45 * noise(self._random, 32, 5)).clip(0, 1)
        uneven = cv2.resize((255 * levels).astype(np.uint8), ink.shape[::-1])
        soft = cv2.addWeighted(ink, 1 - 2 * BLEED_OPACITY, halo, 2 * BLEED_OPACITY, 0)
        return Glyph(cv2.multiply(np.maximum(ink, soft), uneven, scale=1 / 255), glyph.x - reach, glyph.y - reach)

    def _box(self, panel: Panel) -> tuple[int, int, int, int]:
        left, top, width, height = (side * self._size for side in box_of(panel))
        return round(left), round(top), round(left + width), round(top + height)

    def _cover(self, panel: Panel, tile: Image.Image) -> None:
        left, top, right, bottom = self._box(panel)
        is_box = len({z.real for z in panel.corners}) == len({z.imag for z in panel.corners}) == 2
        edge = polygon(panel.corners) * self._size
        for x, y in product(range(left, right, tile.width), range(top, bottom, tile.height)):
            size = min(tile.width, right - x), min(tile.height, bottom - y)
            part = tile if size == tile.size else tile.crop((0, 0, *size))
            mask = None if is_box else Image.fromarray(filled([edge - complex(x, y)], *size, most_zoom=1))
            self.image.paste(part, (x, y), mask)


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
