"""Which characters a font holds, and its making."""

import os
import string
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ccsdk.errors import InputError
from ccsdk.glyph import source_font
from ccsdk.glyph.letter import Letter
from ccsdk.glyph.report import Report
from ccsdk.glyph.shapes import printed
from ccsdk.glyph.tracing import Outline
from ccsdk.layout.text import VERTICAL_FORMS, cleaned
from ccsdk.output.saving import OutputFile, proof_kind, spool
from ccsdk.support.destinations import mark
from ccsdk.support.forms.scripts import CODED_SETS
from ccsdk.support.limits import MAX_FONT_BYTES, checked_text
from ccsdk.writing.pen import Pen

if TYPE_CHECKING:
    from ccsdk.output.user_font import UserFont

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
_MEASURED = 48
_LONGEST_FAMILY = 31  # Windows cuts a longer name short, and then cannot find the font.


class FontJob:
    """Making one raises for a font to extend that cannot be. Its own glyphs stay, and only those it lacks are made."""

    def __init__(
        self,
        chars: str | None,
        charset: Charset | None,
        family: str | None,
        extension: str,
        extend: bytes | None = None,
    ) -> None:
        wanted = {*_ALWAYS, *(chars or ""), *_named_set(charset or (None if chars else "gb2312"))}
        self._family, self.extension, self._extended = family, extension, _opened(extend, family, extension)
        if self._extended:
            wanted = {char for char in wanted if not self._extended.has(char)}
            self._extended.check_room(len(wanted))
        self.chars = "".join(sorted(wanted, key=lambda char: (not source_font.is_han(char), char)))
        self.required = wanted.intersection(chars or "")

    def __len__(self) -> int:
        return len(self.chars)

    def files(self, pen: Pen) -> Iterator[OutputFile]:
        from ccsdk.api.font_fitting import fitting
        from ccsdk.output.font_file import font_names, write_font
        from ccsdk.output.pdf import write_pdf
        from ccsdk.output.proof_sheet import proof_pages

        extended, missing = self._extended, pen.style.lacking(self.chars)
        family = extended.family if extended else self._family or _default_family(pen.style.about.name)
        chars = self.chars.translate(dict.fromkeys(map(ord, missing)))
        fitted, outlines = fitting(extended.measures(_MEASURED) if extended else {}, pen), dict[str, Outline]()
        for is_han, group in groupby(chars, lambda char: source_font.is_han(source_font.drawn_as(char))):
            letters = map(Letter, map(source_font.drawn_as, own := list(group)))
            drawn = pen.draw(letters, fitted if is_han else methodcaller("outline"), in_font=True)
            outlines |= zip(own, drawn, strict=True)
        report, names = replace(pen.report(), missing=missing), font_names(family, pen.style.about, pen.style.pack)
        write = extended.write if extended else write_font
        yield OutputFile(0, 2, spool(lambda file: write(file, outlines, names, self.extension)), report)
        pages = proof_pages(family, chars, report)
        shown = (letter for page in pages for letter in page.letters())
        drawn = (printed(letter.char).outline() if letter.printed else outlines[letter.char] for letter in shown)
        comment = mark(proof_kind(self.extension))
        yield OutputFile(1, 2, spool(partial(write_pdf, pages=pages, outlines=drawn, comment=comment)), Report())


def _opened(extend: bytes | None, family: str | None, extension: str) -> UserFont | None:
    if extend is None:
        if extension == "otf":
            raise InputError("a new font is .ttf or .woff2; .otf is for extending one")
        return None
    from ccsdk.output.user_font import UserFont

    font = UserFont(extend)
    if family:
        raise InputError("an extended font keeps its names, so it takes no family")
    if extension not in (font.extension, "woff2"):
        raise InputError(f"the font to extend keeps its kind of outlines, so write it as .{font.extension} or .woff2")
    return font


def font_bytes(name: str, font: object) -> bytes:
    """From a path, or as they are."""
    if isinstance(font, str | os.PathLike):
        try:
            with Path(font).open("rb") as file:
                font = file.read(MAX_FONT_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read {os.fspath(font)!r}: {error.strerror}") from error
    if not isinstance(font, bytes) or len(font) > MAX_FONT_BYTES:
        raise InputError(f"{name} must be the path or the bytes of a font of up to {MAX_FONT_BYTES >> 20} MiB")
    return font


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
