"""A request for a font: which characters it holds, and its making."""

import string
import unicodedata
from collections.abc import Iterator
from functools import partial

from ccsdk import arguments, source_font
from ccsdk.destinations import mark
from ccsdk.errors import InputError
from ccsdk.forms.scripts import CODED_SETS
from ccsdk.layout.text import VERTICAL_FORMS, cleaned
from ccsdk.output.saving import Product, proof_kind, spool
from ccsdk.pen import Letter, Pen
from ccsdk.proofreading import Report
from ccsdk.shapes import outline_of, printed

CHARSETS = (*CODED_SETS, "all")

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
    """Making one raises for any bad argument."""

    def __init__(self, chars: str | None, charset: str | None, family: str | None, extension: str) -> None:
        if charset is None and chars is None:
            charset = "gb2312"
        wanted = {*_ALWAYS, *_named_set(charset)}
        if chars is not None:
            wanted |= set(cleaned(arguments.checked_text(chars))) - set("\n\f")
            # Cleaning swaps a compatibility ideograph for its usual form, and the font should answer to both.
            wanted |= {char for char in set(chars) if source_font.is_han(unicodedata.normalize("NFC", char))}
        self.chars = "".join(sorted(wanted, key=lambda char: (not source_font.is_han(char), char)))
        self._family, self._extension = None if family is None else _checked_family(family), extension

    def __len__(self) -> int:
        return len(self.chars)

    def products(self, pen: Pen) -> Iterator[Product]:
        from ccsdk.output.font_file import write_font
        from ccsdk.output.pdf import write_pdf
        from ccsdk.output.proof_sheet import proof_pages

        style = pen.hand.style
        family = self._family or _default_family(style.name)
        letters = (Letter(source_font.drawable(char), own=True) for char in self.chars)
        outlines = dict(zip(self.chars, pen.draw(letters, outline_of), strict=True))
        report = pen.report()
        font = spool(partial(write_font, outlines=outlines, family=family, style=style, extension=self._extension))
        yield Product(0, 2, font, report)
        pages = proof_pages(family, self.chars, report)
        shown = (letter for page in pages for letter in page.letters())
        drawn = (printed(char).outline() if is_label else outlines[char] for char, _, is_label, _ in shown)
        comment = mark(proof_kind(self._extension))
        yield Product(1, 2, spool(partial(write_pdf, pages=pages, outlines=drawn, comment=comment)), Report())


def _named_set(name: str | None) -> str:
    if name is None:
        return ""
    if not isinstance(name, str) or name.lower() not in CHARSETS:
        raise InputError(f"unknown charset {name!r:.80}; choose from {', '.join(CHARSETS)}")
    if name.lower() == "all":
        return source_font.han_characters()
    first, last = CODED_SETS[codec := name.lower()]
    decoded = (code.to_bytes(2).decode(codec, "ignore") for code in range(first, last + 1))
    return "".join(filter(source_font.is_han, decoded))


def _checked_family(family: object) -> str:
    name = " ".join(family.split()) if isinstance(family, str) else ""
    if not 0 < len(name) <= _LONGEST_FAMILY or not name.isprintable():
        raise InputError(f"family must be 1 to {_LONGEST_FAMILY} printable characters, not {family!r:.80}")
    return name


def _default_family(style: str) -> str:
    words = "".join(char if char.isprintable() and char != "_" else " " for char in style).title().split()
    return " ".join(["CC", *words])[:_LONGEST_FAMILY].strip()
