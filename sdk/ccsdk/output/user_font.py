"""A user's own font: what it has, how large and heavy its characters are, and glyphs added to it."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from itertools import count
from statistics import mode
from typing import IO, Any, NamedTuple

import cv2
import numpy as np
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from fontTools.ttLib.tables._g_l_y_f import Glyph
from PIL import ImageFont

from ccsdk.errors import CcsdkError, InputError
from ccsdk.glyph import source_font
from ccsdk.glyph.shapes import EM, AnyShape, Shape, stroke_width
from ccsdk.glyph.shapes import Glyph as Ink
from ccsdk.glyph.tracing import Outline
from ccsdk.output import truetype

_MOST_GLYPHS = 65_535
_PIXELS = 400  # To the em, for measuring.
_NOTICES = {"copyright": 0, "licenseDescription": 13, "licenseInfoURL": 14, "description": 10}
_WINDOWS, _ENGLISH = 3, 0x409
_CHINESE_CODE_PAGES = 1 << 18 | 1 << 20
_CACHES = ("DSIG", "LTSH", "hdmx")  # A signature and tables of sizes, which new glyphs would make untrue.


class Measure(NamedTuple):
    """Of a glyph, in ems from the middle of its cell, with y down."""

    middle: complex
    extent: float
    weight: float

    @classmethod
    def of(cls, shape: AnyShape) -> Measure:
        return cls.of_ink(shape.sketched(_PIXELS / EM) if isinstance(shape, Shape) else shape.inked(_PIXELS / EM))

    @classmethod
    def of_ink(cls, glyph: Ink) -> Measure:
        mask = glyph.ink > 127
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        middle = complex(glyph.x + left + width / 2, glyph.y + top + height / 2)
        return cls(middle / _PIXELS, max(width, height, 1) / _PIXELS, stroke_width(np.pad(mask, 1)) / _PIXELS)


class UserFont:
    def __init__(self, content: bytes) -> None:
        if content[:4] not in (b"\0\1\0\0", b"true", b"OTTO"):
            raise InputError("the font to extend must be one TTF or OTF, and not a collection or a web font")
        self._content = content
        with _explained():
            self._font = font = TTFont(io.BytesIO(content), recalcBBoxes=False, recalcTimestamp=False)
            if "fvar" in font or not ("glyf" in font or "CFF " in font):
                raise InputError("the font to extend must have plain outlines: not variable ones, or only bitmaps")
            if not (names := font.getBestCmap()):
                raise InputError("the font to extend has no Unicode character map")
            self.extension, self._em = "ttf" if "glyf" in font else "otf", font["head"].unitsPerEm
            self._names = {chr(code): name for code, name in names.items() if name != truetype.NOTDEF}
            self.family = font["name"].getBestFamilyName() or "Font"
            advances = [font["hmtx"][name][0] for char, name in self._names.items() if source_font.is_han(char)]
            self._advance = mode([advance for advance in advances if advance] or [self._em])

    def has(self, char: str) -> bool:
        return char in self._names

    def check_room(self, more: int) -> None:
        if (total := len(self._font.getGlyphOrder()) + more) > _MOST_GLYPHS:
            raise InputError(f"a font holds {_MOST_GLYPHS:,} glyphs, and this one would have {total:,}")

    def measures(self, most: int) -> dict[str, Measure]:
        """Of some of its Han characters, from all through it. FreeType draws them, since it bounds the work."""
        chars, found = sorted(filter(source_font.is_han, self._names)), {}
        with _explained():
            face = ImageFont.truetype(io.BytesIO(self._content), _PIXELS, layout_engine=ImageFont.Layout.BASIC)
            for char in chars[:: max(1, len(chars) // most)][:most]:
                ink = source_font.drawn(face, char) if max(map(abs, face.getbbox(char))) < 4 * _PIXELS else None
                if ink and ink.ink.max() > 127:
                    found[char] = Measure.of_ink(Ink(*ink))
        return found

    def write(self, file: IO[bytes], outlines: Mapping[str, Outline], names: dict[str, str], extension: str) -> None:
        """With these glyphs after its own."""
        with _explained():
            font, added = self._font, dict(zip(outlines, self._free_names(outlines), strict=False))
            # Each of these counts the glyphs as it is read.
            for table in {"cmap", "hmtx", "vmtx", "post", "glyf", "OS/2"} & set(font.keys()):
                font[table]
            self._add(outlines, added)
            font.setGlyphOrder(list(dict.fromkeys([*font.getGlyphOrder(), *added.values()])))
            self._map(added)
            self._add_notices(names)
            for table in set(_CACHES) & set(font.keys()):
                del font[table]
            font.flavor = "woff2" if extension == "woff2" else None
            font.save(whole := io.BytesIO())
        file.write(whole.getbuffer())

    def _free_names(self, chars: Iterable[str]) -> Iterator[str]:
        font, taken = self._font, set(self._font.getGlyphOrder())
        if "CFF " in font and hasattr(font["CFF "].cff.topDictIndex[0], "ROS"):  # Its glyphs go by number.
            return (name for number in count(1) if (name := f"cid{number:05}") not in taken)
        tried = ((truetype.glyph_name(char) + ".added" * more for more in count()) for char in chars)
        return (next(name for name in names if name not in taken) for names in tried)

    def _add(self, outlines: Mapping[str, Outline], names: Mapping[str, str]) -> None:
        widths = (source_font.advance(source_font.drawn_as(char)) for char in outlines)
        advances = [self._advance if ems == 1 else round(ems * self._em) for ems in widths]
        glyphs = truetype.compiled(outlines.values(), advances, self._em)
        for char, glyph, advance in zip(outlines, glyphs, advances, strict=True):
            self._add_glyph(names[char], outlines[char], glyph, advance)

    def _add_glyph(self, name: str, outline: Outline, glyph: truetype.Compiled, advance: int) -> None:
        font = self._font
        if "glyf" in font:
            font["glyf"].glyphs[name] = Glyph(glyph.data)
            font["maxp"].maxPoints = max(font["maxp"].maxPoints, glyph.points)
            font["maxp"].maxContours = max(font["maxp"].maxContours, glyph.contours)
        else:
            self._add_to_cff(name, [truetype.in_units(points, advance, self._em) for points in outline], advance)
        left, bottom, right, top = glyph.box
        head, header = font["head"], font["hhea"]
        font["hmtx"][name], header.advanceWidthMax = (advance, left), max(header.advanceWidthMax, advance)
        head.xMin, head.yMin = min(head.xMin, left), min(head.yMin, bottom)
        head.xMax, head.yMax = max(head.xMax, right), max(head.yMax, top)
        if "vmtx" in font:
            font["vmtx"][name] = self._em, self._top_of_cell() - top

    def _top_of_cell(self) -> int:
        font = self._font
        if "VORG" in font:
            return font["VORG"].defaultVertOriginY
        own = next((name for char, name in self._names.items() if source_font.is_han(char)), None)
        if own and "glyf" in font:
            return font["vmtx"][own][1] + getattr(font["glyf"][own], "yMax", 0)
        return round((0.5 + source_font.BASELINE) * self._em)

    def _add_to_cff(self, name: str, outline: Outline, advance: int) -> None:
        cff = self._font["CFF "].cff
        top: Any = cff.topDictIndex[0]
        strings, number = top.CharStrings, getattr(top, "FDSelect", [None])[-1]
        if number is not None:
            top.CIDCount = max(top.CIDCount, int(name[3:]) + 1)
            top.FDSelect.append(number)
        private = top.Private if number is None else top.FDArray[number].Private
        pen = T2CharStringPen(advance - private.nominalWidthX, None)
        for points in outline:  # PostScript's contours run the other way from TrueType's.
            pen.qCurveTo(*points[::-1].copy().view(float).reshape(-1, 2).tolist(), None)
            pen.closePath()
        strings.charStringsIndex.append(pen.getCharString(private, cff.GlobalSubrs))
        strings.charStrings[name] = len(strings.charStringsIndex) - 1
        top.charset.append(name)

    def _map(self, names: Mapping[str, str]) -> None:
        font, codes = self._font, {ord(char): name for char, name in names.items()}
        tables = font["cmap"].tables
        if max(codes, default=0) > 0xFFFF and not any(table.format == 12 for table in tables):
            wide = CmapSubtable.newSubtable(12)
            wide.platformID, wide.platEncID, wide.language, wide.cmap = _WINDOWS, 10, 0, copy(font.getBestCmap())
            tables.append(wide)
        for table in tables:
            if table.isUnicode() and table.format in (4, 12):
                table.cmap = table.cmap | {
                    code: name for code, name in codes.items() if code <= 0xFFFF or table.format == 12
                }
        if "OS/2" in font:
            table = font["OS/2"]
            table.setUnicodeRanges(table.getUnicodeRanges() | table.recalcUnicodeRanges(font))
            if table.version:
                table.ulCodePageRange1 |= _CHINESE_CODE_PAGES

    def _add_notices(self, notices: Mapping[str, str]) -> None:
        """Each goes in its usual record if that is free, and else in a new one."""
        table = self._font["name"]
        for kind, number in _NOTICES.items():
            text = notices[kind] if kind == "licenseInfoURL" else f"For the glyphs that ccsdk added: {notices[kind]}"
            if not table.getDebugName(number):
                table.setName(text, number, _WINDOWS, 1, _ENGLISH)
            elif not any(record.toUnicode("replace") == text for record in table.names):
                table.addName(text, platforms=[(_WINDOWS, 1, _ENGLISH)])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except CcsdkError, MemoryError:
        raise
    except Exception as error:  # fontTools raises anything from an AssertionError to a struct.error.
        raise InputError(f"the font to extend is damaged, or is not a font: {error!r:.200}") from error
