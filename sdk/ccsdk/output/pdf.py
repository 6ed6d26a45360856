"""Pages as a PDF whose writing is real text.

Each page embeds a font of its own glyphs, since no two of them are alike. That font and the page's other large parts
are made only as the file is written, so one page is in memory at a time.

A column is a row turned clockwise, whose glyphs are turned back. Readers copy that better than vertical text.
"""

import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import IO

import numpy as np
import pydyf

from ccsdk.errors import InputError
from ccsdk.glyph.shapes import EM
from ccsdk.glyph.tracing import Outline
from ccsdk.layout.options import TRANSPARENT
from ccsdk.layout.page import Bar, Page
from ccsdk.output import truetype
from ccsdk.output.truetype import ASCENT, DESCENT, MIDDLE, NOTDEF, UNITS
from ccsdk.support import limits

_POINTS_A_MM = 72 / 25.4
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


def check_pages(pages: Sequence[Page]) -> None:
    for page in pages:
        longest = max(page.width, page.height) * page.millimetres
        if longest > limits.MAX_PAPER_MM + 1 or len(page) > limits.MAX_PAGE_CHARACTERS:
            raise InputError(
                f"a PDF's page may be {limits.MAX_PAPER_MM:,} mm long and hold {limits.MAX_PAGE_CHARACTERS:,} "
                f"characters, and this is {longest:,.0f} mm with {len(page):,}; set paper_size, or wrap and lines"
            )


def write_pdf(file: IO[bytes], pages: Sequence[Page], outlines: Iterator[Outline], comment: str = "ccsdk") -> None:
    """Takes one outline for each letter of each page."""
    pdf = pydyf.PDF()
    pdf.info["Producer"], pdf.catalog["Lang"] = pydyf.String(comment), pydyf.String("zh")
    for number, page in enumerate(pages):
        size = [round(side * page.millimetres * _POINTS_A_MM, 3) for side in (page.width, page.height)]
        entries = {"Type": "/Page", "Parent": pdf.pages.reference, "MediaBox": pydyf.Array([0, 0, *size])}
        entries["Resources"] = pydyf.Dictionary({"Font": _fonts(pdf, page, f"/Calligraphy{number}", outlines)})
        entries["Contents"] = _added(pdf, _Deferred(partial(_content, page)))
        pdf.add_page(pydyf.Dictionary(entries))
    pdf.write(file)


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
    return [round(step * UNITS) for run in page.runs for step in run.steps]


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
    turns = (-1j if run.vertical else 1 for run in page.runs for _ in run.text)
    glyphs = {
        name: truetype.compiled([EM * turn * points for points in next(outlines)], advance)
        for (name, advance), turn in zip(advances.items(), turns, strict=True)
    }
    # The space is never shown. It has an outline since PDFium passes over a string that has none.
    blanks = {NOTDEF: truetype.BLANK, "space": truetype.compiled([np.array([0, 0.1, 0.1j])], UNITS // 4)}
    builder, file = truetype.start_font(blanks | glyphs, dict.fromkeys(blanks, UNITS // 4) | advances), io.BytesIO()
    builder.setupCharacterMap({})
    builder.setupPost(keepGlyphNames=False)
    builder.updateHead(created=0, modified=0)  # So that the same seed gives the same file.
    builder.font.recalcTimestamp = False
    builder.save(file)
    return _stream(file.getvalue(), Length1=file.tell())


def _characters(page: Page) -> pydyf.Stream:
    text = " " + "".join(run.text for run in page.runs)
    pairs = (f"<{number:04x}> <{char.encode('utf-16-be').hex()}>\n" for number, char in enumerate(text, 1))
    blocks = iter(lambda: list(islice(pairs, _MAPPINGS_A_BLOCK)), [])
    return _stream(_CMAP.format("\n".join(f"{len(b)} beginbfchar\n{''.join(b)}endbfchar" for b in blocks)).encode())


def _content(page: Page) -> pydyf.Stream:
    cell = page.millimetres * _POINTS_A_MM
    paper = [] if page.paper in (TRANSPARENT, "#ffffff") else [Bar.filling(0, 0, page.width, page.height, page.paper)]

    def at(x: float, y: float) -> str:
        return f"{x * cell:.3f} {(page.height - y) * cell:.3f}"

    steps = [
        f"{_rgb(bar.colour)} RG {bar.width * cell:.3f} w {at(bar.x1, bar.y1)} m {at(bar.x2, bar.y2)} l S"
        for bar in paper + page.bars
    ]
    first = 2
    for run in page.runs:
        drop = MIDDLE / UNITS
        matrix = f"0 -1 1 0 {at(run.x - drop, run.y)}" if run.vertical else f"1 0 0 1 {at(run.x, run.y + drop)}"
        codes = "".join(f"{number:04x}" for number in range(first, first + len(run.text)))
        # PDFium sorts strings that start at one height from left to right, unless another comes between them.
        space = "3 Tr <0001> Tj 0 Tr " if run.vertical else ""
        steps.append(f"BT {_rgb(run.colour)} rg /F {cell:.4f} Tf {matrix} Tm <{codes}> Tj {space}ET")
        first += len(run.text)
    return _stream("\n".join(steps).encode())


def _rgb(colour: str) -> str:
    return " ".join(f"{level / 255:.3f}" for level in bytes.fromhex(colour[1:]))


def _stream(content: bytes, **entries: int) -> pydyf.Stream:
    return pydyf.Stream([zlib.compress(content, 3)], {"Filter": "/FlateDecode", **entries})
