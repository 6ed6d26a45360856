"""Pages as a PDF whose writing is real text.

Each page embeds a font of its own glyphs, since no two of them are alike. That font and the page's other large parts
are made only as the file is written, so one page is in memory at a time.

A column is a row turned clockwise, whose glyphs are turned back. Readers copy that better than vertical text.
"""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import IO, Any

import numpy as np
import pydyf
from zlib_ng import zlib_ng

from ccsdk.errors import InputError
from ccsdk.glyph.shapes import EM
from ccsdk.glyph.tracing import Outline
from ccsdk.layout.flow import check_page_count
from ccsdk.layout.options import PICTURE
from ccsdk.layout.page import Page, Run
from ccsdk.output import truetype
from ccsdk.output.painting import paint
from ccsdk.output.pdf_content import POINTS_A_MM, Content
from ccsdk.output.raster import as_jpeg
from ccsdk.output.tiling import Tile, tile_count, tiles
from ccsdk.output.truetype import ASCENT, DESCENT, NOTDEF, UNITS
from ccsdk.support import limits

_MAPPINGS_A_BLOCK = 100
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class _Deferred(pydyf.Object):
    def __init__(self, make: Callable[[], pydyf.Object]) -> None:
        super().__init__()
        self._make = make

    @property
    def data(self) -> bytes:
        return self._make().data


def check_pages(pages: Sequence[Page], tile: tuple[float, float] | None) -> None:
    for page in pages:
        longest = max(page.width, page.height) * page.millimetres
        if (longest > limits.MAX_PAPER_MM + 1 and not tile) or len(page) > limits.MAX_PAGE_CHARACTERS:
            raise InputError(
                f"a PDF's page may be {limits.MAX_PAPER_MM:,} mm long and hold {limits.MAX_PAGE_CHARACTERS:,} "
                f"characters, and this is {longest:,.0f} mm with {len(page):,}; set paper_size, or wrap and lines"
            )
    if tile:
        check_page_count(sum(tile_count(page, tile) for page in pages))


def write_pdf(
    file: IO[bytes],
    pages: Sequence[Page],
    outlines: Iterator[Outline],
    comment: str = "ccsdk",
    tile: tuple[float, float] | None = None,
) -> None:
    """Takes one outline for each letter of each page. `tile` is the size of any sheets to spread them over."""
    pdf = pydyf.PDF()
    pdf.info["Producer"], pdf.catalog["Lang"] = pydyf.String(comment), pydyf.String("zh")
    for number, page in enumerate(pages):
        fonts, drawing = _fonts(pdf, page, f"/Calligraphy{number}", outlines), _Drawing(page)
        size = [side * page.millimetres for side in (page.width, page.height)]
        count = sum(panel.material == PICTURE for panel in page.panels)
        pictures = {f"P{n}": _added(pdf, _Deferred(partial(drawing.picture, n))) for n in range(count)}
        resources = {
            "Font": fonts,
            "XObject": pydyf.Dictionary(pictures),
            "ExtGState": _added(pdf, _Deferred(drawing.states)),
        }
        if not tile:
            _add_page(pdf, size, resources, _Deferred(drawing.stream))
            continue
        form = {"Type": "/XObject", "Subtype": "/Form", "BBox": _box(size), "Resources": pydyf.Dictionary(resources)}
        whole = pydyf.Dictionary({"W": _added(pdf, _Deferred(partial(drawing.stream, **form)))})
        for part in tiles(page, number + 1, tile):
            _add_page(pdf, part.sheet, {"XObject": whole}, _Deferred(partial(_tile, part, size[1])))
    pdf.write(file)


class _Drawing:
    """A page's content, from when it is first needed until its stream, which comes last, has been written."""

    def __init__(self, page: Page) -> None:
        self._page = page

    @cached_property
    def _content(self) -> Content:
        paint(self._page, content := Content(self._page))
        return content

    def picture(self, number: int) -> pydyf.Stream:
        picture = self._content.pictures[number]
        about = {"Type": "/XObject", "Subtype": "/Image", "Width": picture.width, "Height": picture.height}
        pixels = {
            "ColorSpace": "/DeviceGray" if picture.mode == "L" else "/DeviceRGB",
            "BitsPerComponent": 8,
            "Filter": "/DCTDecode",
        }
        return pydyf.Stream([as_jpeg(picture)], about | pixels)

    def states(self) -> pydyf.Dictionary:
        return pydyf.Dictionary({name: pydyf.Dictionary(state) for name, state in self._content.states().items()})

    def stream(self, **entries: object) -> pydyf.Stream:
        steps = self._content.steps
        del self._content
        return _stream("\n".join(steps).encode(), **entries)


def _tile(tile: Tile, page_height: float) -> pydyf.Stream:
    paint(marks := tile.marks(), content := Content(marks))
    content.patch(tile.lettering())
    top = tile.sheet[1] - tile.margin
    window = (tile.margin, top - tile.height, tile.width, tile.height)
    shift = (tile.margin - tile.left, top + tile.top - page_height)
    clip, move = (" ".join(f"{mm * POINTS_A_MM:.3f}" for mm in numbers) for numbers in (window, shift))
    return _stream("\n".join([f"q {clip} re W n 1 0 0 1 {move} cm /W Do Q", *content.steps]).encode())


def _add_page(pdf: pydyf.PDF, size: Sequence[float], resources: dict[str, Any], content: pydyf.Object) -> None:
    entries = {"Type": "/Page", "Parent": pdf.pages.reference, "MediaBox": _box(size)}
    pdf.add_page(
        pydyf.Dictionary(entries | {"Resources": pydyf.Dictionary(resources), "Contents": _added(pdf, content)})
    )


def _box(millimetres: Sequence[float]) -> pydyf.Array:
    return pydyf.Array([0, 0, *(round(side * POINTS_A_MM, 3) for side in millimetres)])


def _added(pdf: pydyf.PDF, part: pydyf.Object) -> bytes:
    pdf.add_object(part)
    return part.reference


def _fonts(pdf: pydyf.PDF, page: Page, name: str, outlines: Iterator[Outline]) -> pydyf.Dictionary:
    descriptor = {
        "Type": "/FontDescriptor",
        "FontName": name,
        "Flags": 4,
        "FontBBox": pydyf.Array([0, DESCENT, UNITS, ASCENT]),
        "ItalicAngle": 0,
        "Ascent": ASCENT,
        "Descent": DESCENT,
        "CapHeight": 700,
        "StemV": 60,
        "FontFile2": _added(pdf, _Deferred(partial(_font_file, page, outlines))),
    }
    glyphs = _added(pdf, _Deferred(partial(_glyph_set, page, name, _added(pdf, pydyf.Dictionary(descriptor)))))
    font = {"Type": "/Font", "Subtype": "/Type0", "BaseFont": name, "DescendantFonts": pydyf.Array([glyphs])}
    font["ToUnicode"] = _added(pdf, _Deferred(partial(_characters, page)))
    return pydyf.Dictionary({"F": _added(pdf, pydyf.Dictionary(font | {"Encoding": "/Identity-H"}))})


def _advances(page: Page) -> list[int]:
    """Each includes the spacing, or readers would see spaces between the characters, and searches would fail."""
    return [round(step / run.scale * UNITS) for run in page.runs for step in run.steps]


def _glyph_set(page: Page, name: str, descriptor: bytes) -> pydyf.Dictionary:
    system = {"Registry": pydyf.String("Adobe"), "Ordering": pydyf.String("Identity"), "Supplement": 0}
    return pydyf.Dictionary(
        {
            "Type": "/Font",
            "Subtype": "/CIDFontType2",
            "BaseFont": name,
            "CIDToGIDMap": "/Identity",
            "CIDSystemInfo": pydyf.Dictionary(system),
            "FontDescriptor": descriptor,
            "W": pydyf.Array([1, pydyf.Array([UNITS // 4, *_advances(page)])]),
        }
    )


def _font_file(page: Page, outlines: Iterator[Outline]) -> pydyf.Stream:
    advances = {f"g{number}": advance for number, advance in enumerate(_advances(page))}
    placed = (outline for run in page.runs for outline in _along(run, outlines))
    glyphs = dict(zip(advances, truetype.compiled(placed, advances.values()), strict=True))
    # The space is never shown. It has an outline since PDFium passes over a string that has none.
    blanks = {NOTDEF: truetype.BLANK, "space": next(truetype.compiled([[np.array([0, 0.1, 0.1j])]], [UNITS // 4]))}
    builder, file = truetype.start_font(blanks | glyphs, dict.fromkeys(blanks, UNITS // 4) | advances), io.BytesIO()
    builder.setupCharacterMap({})
    builder.setupPost(keepGlyphNames=False)
    builder.updateHead(created=0, modified=0)  # So that the same seed gives the same file.
    builder.font.recalcTimestamp = False
    builder.font.save(file, reorderTables=None)
    return _stream(file.getvalue(), Length1=file.tell())


def _along(run: Run, outlines: Iterator[Outline]) -> Iterator[Outline]:
    """As the font holds them: a text matrix turns and scales them, and their advances place them."""
    turn = EM / run.heading / run.scale
    for place, advanced in zip(run.places(), run._replace(leftwards=False).places(), strict=True):
        yield [turn * points + (place - advanced) / run.scale for points in next(outlines)]


def _characters(page: Page) -> pydyf.Stream:
    text = " " + "".join(run.text for run in page.runs)
    pairs = (f"<{number:04x}> <{char.encode('utf-16-be').hex()}>\n" for number, char in enumerate(text, 1))
    blocks = iter(lambda: list(islice(pairs, _MAPPINGS_A_BLOCK)), [])
    return _stream(_CMAP.format("\n".join(f"{len(b)} beginbfchar\n{''.join(b)}endbfchar" for b in blocks)).encode())


def _stream(content: bytes, **entries: object) -> pydyf.Stream:
    return pydyf.Stream([zlib_ng.compress(content, 3)], {"Filter": "/FlateDecode", **entries})
