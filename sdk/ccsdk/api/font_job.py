"""Which characters a font holds, and its making."""

import string
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from ccsdk.errors import InputError
from ccsdk.glyph import source_font
from ccsdk.glyph.letter import Letter
from ccsdk.glyph.report import Report
from ccsdk.glyph.shapes import printed
from ccsdk.layout.text import VERTICAL_FORMS, cleaned
from ccsdk.output.saving import OutputFile, proof_kind, spool
from ccsdk.support.destinations import mark
from ccsdk.support.forms.scripts import CODED_SETS
from ccsdk.support.limits import checked_text
from ccsdk.writing.pen import Pen

Charset = Literal["gb2312", "big5", "all"]

_ALWAYS = "".join(
    [
        " \u00a0\u3000" + string.ascii_letters + string.digits + string.punctuation,
        "£¥€§©®°±×÷·–‰℃々〇～．％＆＋－／＝＠＃＊￥０１２３４５６７８９",
        "āáǎàēéěèêīíǐìōóǒòūúǔùüǖǘǚǜ",
        *VERTICAL_FORMS,
        *VERTICAL_FORMS.values(),
    ]
)
_LONGEST_FAMILY = 31  # Windows cuts a longer name short, and then cannot find the font.


class FontJob:
    def __init__(self, chars: str | None, charset: Charset | None, family: str | None, extension: str) -> None:
        wanted = {*_ALWAYS, *(chars or ""), *_named_set(charset or (None if chars else "gb2312"))}
        self.chars = "".join(sorted(wanted, key=lambda char: (not source_font.is_han(char), char)))
        self.required = chars or ""
        self._family, self.extension = family, extension

    def __len__(self) -> int:
        return len(self.chars)

    def files(self, pen: Pen) -> Iterator[OutputFile]:
        from ccsdk.output.font_file import font_names, write_font
        from ccsdk.output.pdf import write_pdf
        from ccsdk.output.proof_sheet import proof_pages

        family = self._family or _default_family(pen.style.about.name)
        missing = pen.style.lacking(self.chars)
        chars = self.chars.translate(dict.fromkeys(map(ord, missing)))
        letters = (Letter(source_font.drawable(char)) for char in chars)
        outlines = dict(zip(chars, pen.draw(letters, lambda shape: shape.outline(), in_font=True), strict=True))
        report, names = replace(pen.report(), missing=missing), font_names(family, pen.style.about, pen.style.pack)
        yield OutputFile(
            0, 2, spool(partial(write_font, outlines=outlines, names=names, extension=self.extension)), report
        )
        pages = proof_pages(family, chars, report)
        shown = (letter for page in pages for letter in page.letters())
        drawn = (printed(char).outline() if is_label else outlines[char] for char, _, is_label in shown)
        comment = mark(proof_kind(self.extension))
        yield OutputFile(1, 2, spool(partial(write_pdf, pages=pages, outlines=drawn, comment=comment)), Report())


def font_characters(name: str, text: str) -> str:
    """Each character that a font needs for this text, once."""
    drawn = cleaned(checked_text(text)).replace("\n", "").replace("\f", "")
    # Cleaning swaps a compatibility ideograph for its usual form, and the font should answer to both.
    swapped = (char for char in set(text) if source_font.is_han(unicodedata.normalize("NFC", char)))
    return "".join(sorted({*drawn, *swapped}))


def _named_set(codec: Charset | None) -> str:
    if codec is None or codec == "all":
        return source_font.han_characters() if codec else ""
    first, last = CODED_SETS[codec]
    decoded = (code.to_bytes(2).decode(codec, "ignore") for code in range(first, last + 1))
    return "".join(filter(source_font.is_han, decoded))


def checked_family(option: str, family: object) -> str:
    name = " ".join(family.split()) if isinstance(family, str) else ""
    if not 0 < len(name) <= _LONGEST_FAMILY or not name.isprintable():
        raise InputError(f"family must be 1 to {_LONGEST_FAMILY} printable characters, not {family!r:.80}")
    return name


def _default_family(style: str) -> str:
    words = "".join(char if char.isprintable() and char != "_" else " " for char in style).title().split()
    return " ".join(["CC", *words])[:_LONGEST_FAMILY].strip()
