"""An installable font: its names, notices, metrics and vertical forms."""

import hashlib
import re
from collections.abc import Mapping
from typing import IO

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib import newTable

from ccsdk.glyph import source_font
from ccsdk.glyph.pack import PackNotes
from ccsdk.glyph.tracing import Outline
from ccsdk.layout.text import VERTICAL_FORMS
from ccsdk.models.folder import Style
from ccsdk.output import truetype
from ccsdk.output.truetype import ASCENT, DESCENT, NOTDEF, UNITS

_LICENCE = (
    "This Font Software is licensed under the SIL Open Font License, Version 1.1. "
    "This license is available with a FAQ at: https://openfontlicense.org"
)
_LINE_ASCENT, _LINE_DESCENT = 1000, 280
# Latin 1, Simplified Chinese and Traditional Chinese. Word replaces a font that lacks them, however few its glyphs.
_CODE_PAGES = 1 << 0 | 1 << 18 | 1 << 20
_CJK_IDEOGRAPHS = 59
_REGULAR = 0x40


def write_font(file: IO[bytes], outlines: Mapping[str, Outline], names: dict[str, str], extension: str) -> None:
    glyph_names = {char: truetype.glyph_name(char) for char in outlines}
    advances = {NOTDEF: UNITS} | {glyph_names[char]: _advance(char) for char in outlines}
    glyphs = dict(zip(advances, truetype.compiled([_empty_box(), *outlines.values()], advances.values()), strict=True))
    builder = truetype.start_font(glyphs, advances, ascent=_LINE_ASCENT, descent=-_LINE_DESCENT)
    builder.setupCharacterMap({ord(char): name for char, name in glyph_names.items()})
    builder.setupNameTable(names, mac=False)
    builder.setupPost(underlinePosition=-180, underlineThickness=50)
    _set_windows_metrics(builder)
    _set_vertical(builder, glyphs, glyph_names)
    builder.font["gasp"] = newTable("gasp")
    builder.font["gasp"].gaspRange = {0xFFFF: 0b1010}  # Smoothed at every size: there are no hints.
    builder.font.flavor = "woff2" if extension == "woff2" else None
    if builder.font.flavor:
        from fontTools.ttLib.woff2 import WOFF2FlavorData

        # Transforming the outlines would unpack each of them in Python.
        builder.font.flavorData = WOFF2FlavorData(transformedTables=())
    builder.save(file)


def _advance(char: str) -> int:
    return round(UNITS * source_font.advance(source_font.drawable(char)))


def _empty_box() -> Outline:
    corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]).repeat(2)
    return [0.38 * corners, 0.34 * corners[::-1]]


def font_names(family: str, style: Style, pack: PackNotes | None) -> dict[str, str]:
    """Real glyphs bring their credit and their licence with them."""
    plain = re.sub("[^A-Za-z0-9]", "", family)
    if plain != family.replace(" ", ""):  # Two Chinese names must not come to the same PostScript name.
        plain = f"{plain or 'Hand'}{hashlib.sha256(family.encode()).hexdigest()[:8]}"
    origin = "from real glyphs and LXGW WenKai, in the style of" if pack else "from LXGW WenKai, in a style learnt from"
    return {
        "copyright": ". ".join([*source_font.notices().splitlines(), *([pack.credit] if pack else [])]),
        "familyName": family,
        "styleName": "Regular",
        "uniqueFontIdentifier": f"1.000;{plain}-Regular",
        "fullName": f"{family} Regular",
        "version": "Version 1.000",
        "psName": f"{plain}-Regular",
        "description": f"Written by ccsdk {origin}: {style.source} ({style.licence})",
        "licenseDescription": _LICENCE + (f". Its real glyphs derive from work under: {pack.licence}" if pack else ""),
        "licenseInfoURL": "https://openfontlicense.org",
    }


def _set_windows_metrics(builder: FontBuilder) -> None:
    head = builder.font["head"]
    builder.setupOS2(
        version=4,
        achVendID="NONE",
        fsType=0,
        fsSelection=_REGULAR,
        ulCodePageRange1=_CODE_PAGES,
        sTypoAscender=ASCENT,
        sTypoDescender=DESCENT,
        sTypoLineGap=_LINE_ASCENT + _LINE_DESCENT - UNITS,
        usWinAscent=max(_LINE_ASCENT, head.yMax),
        usWinDescent=max(_LINE_DESCENT, -head.yMin),
        sxHeight=470,
        sCapHeight=700,
        usBreakChar=ord(" "),
        usMaxContext=1,
        yStrikeoutPosition=truetype.MIDDLE,
        yStrikeoutSize=50,
        **{f"y{script}script{axis}Size": 650 for script in ("Sub", "Super") for axis in "XY"},
        ySubscriptYOffset=140,
        ySuperscriptYOffset=420,
    )
    table = builder.font["OS/2"]
    table.setUnicodeRanges(table.getUnicodeRanges() | {_CJK_IDEOGRAPHS})


def _set_vertical(builder: FontBuilder, glyphs: Mapping[str, truetype.Compiled], names: Mapping[str, str]) -> None:
    builder.setupVerticalMetrics({name: (UNITS, ASCENT - glyph.box[3]) for name, glyph in glyphs.items()})
    head = builder.font["head"]
    builder.setupVerticalHeader(
        ascent=UNITS // 2,
        descent=-UNITS // 2,
        advanceHeightMax=UNITS,
        minTopSideBearing=ASCENT - head.yMax,
        minBottomSideBearing=head.yMin - DESCENT,
        yMaxExtent=ASCENT - head.yMin,
        caretSlopeRun=1,
    )
    swaps = "".join(f"sub {names[char]} by {names[form]};" for char, form in VERTICAL_FORMS.items())
    scripts = "".join(f"languagesystem {script} dflt;" for script in ("DFLT", "hani", "latn"))
    builder.addOpenTypeFeatures(f"{scripts} feature vert {{ {swaps} }} vert;", tables=["GSUB"])
