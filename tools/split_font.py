"""Cuts LXGW WenKai Medium into the three files of `sdk/ccsdk/glyph/font`.

usage: python tools/split_font.py FONT
"""

import json
import sys
import unicodedata
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from ccsdk.glyph.source_font import FILES

OUT = Path(__file__).parents[1] / "sdk" / "ccsdk" / "glyph" / "font"
# Radicals, ideographs, compatibility ideographs, and the later planes, where this font keeps only ideographs.
HAN = ((0x2E80, 0x2FDF), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x10FFFF))


def part_of(char: str) -> str:
    if not any(low <= ord(char) <= high for low, high in HAN):
        return "other"
    in_common_big5 = b"\xa4\x40" <= char.encode("big5", "ignore") <= b"\xc6\x7e"
    return "han-common" if in_common_big5 or char.encode("gb2312", "ignore") else "han-rare"


def main(source: str) -> None:
    parts: dict[str, str] = {}
    for char in map(chr, sorted(TTFont(source).getBestCmap())):
        # Invisible characters and lone accents would come out as blanks, or on top of a neighbour.
        if unicodedata.category(char) not in ("Cf", "Mn", "Me", "Cc"):
            parts[part_of(char)] = parts.get(part_of(char), "") + char
    for name, chars in parts.items():
        font = TTFont(source, recalcTimestamp=False)
        cutter = subset.Subsetter(subset.Options(name_IDs=["*"], name_languages=["*"], layout_features=["vert"]))
        cutter.populate(text=chars)
        cutter.subset(font)
        font.flavor = "woff2" if FILES[name].endswith(".woff2") else None
        font.save(OUT / FILES[name])
    (OUT / "characters.json").write_text(json.dumps(parts, ensure_ascii=False, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
