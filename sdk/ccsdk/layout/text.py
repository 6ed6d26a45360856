"""Text as people type and save it, made ready to set."""

import re
import unicodedata
from functools import cache

from ccsdk import source_font
from ccsdk.errors import TextError
from ccsdk.reading import converter
from ccsdk.shapes import EM

PAGE_BREAK = "\f"
VERTICAL_FORMS = dict(
    zip(
        "，、。：；！？〖〗…‥—（）｛｝〔〕【】《》〈〉「」『』［］“”‘’",
        "︐︑︒︓︔︕︖︗︘︙︰︱︵︶︷︸︹︺︻︼︽︾︿﹀﹁﹂﹃﹄﹇﹈﹃﹄﹁﹂",
        strict=True,
    )
)

# Byte-order marks, soft hyphens, zero-width and direction marks, variation selectors, and DOS's end of file.
_INVISIBLE = re.compile("[\ufeff\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\U000e0100-\U000e01ef\x1a]")
_LINE_BREAK = re.compile("\r\n?|[\v\x85\u2028\u2029]")
_LATIN = "A-Za-z0-9\u00c0-\u024f"
_TO_VERTICAL = re.compile(f"(?!(?<=[{_LATIN}])’[{_LATIN}])[{''.join(VERTICAL_FORMS)}]")
_NOT_IN_A_WORD = re.compile(f"(?!(?<=[{_LATIN}])['’.,:/-][{_LATIN}])[^\\w\\s]")
_CONVERSIONS = {"traditional": "s2t", "simplified": "t2s"}


def cleaned(text: str, convert: str | None = None) -> str:
    """Only what can be drawn, with \\n between lines and \\f between pages; or an error that names what cannot."""
    text = _LINE_BREAK.sub("\n", _INVISIBLE.sub("", text)).replace("\t", "\u3000\u3000")
    text = source_font.drawable(text, also="\n" + PAGE_BREAK)
    if convert:
        text = source_font.drawable(_converted(text, convert), also="\n" + PAGE_BREAK)
    if "\n" in text or PAGE_BREAK in text:
        parts = ("\n".join(map(str.rstrip, part.split("\n"))).strip("\n") for part in text.split(PAGE_BREAK))
        text = PAGE_BREAK.join(filter(None, parts))
    if not text:
        raise TextError("there is nothing to write: the text has no visible characters")
    return text


def without_punctuation(text: str, stand_in: str = "") -> str:
    """Marks inside a word or a number, as in don't and 3.14, stay."""
    return _NOT_IN_A_WORD.sub(lambda mark: stand_in if unicodedata.category(mark[0])[0] == "P" else mark[0], text)


def vertical_forms(text: str) -> str:
    """The same number of characters, as they are drawn in a column."""
    return _TO_VERTICAL.sub(lambda mark: VERTICAL_FORMS[mark[0]], text)


def lies_down(char: str) -> bool:
    """Whether it is turned on its side in a column."""
    return char in "～〜ー―" or width(char) != 1


@cache
def width(char: str) -> float:
    """In cells. Full-width punctuation takes exactly one, to keep to the grid."""
    ems = source_font.advance(char)
    return 1 if ems == 1 else EM * ems


def _converted(text: str, form: str) -> str:
    """A few rare characters convert to ones that the font lacks. Those stay as they are."""
    converted = converter(_CONVERSIONS[form]).convert(text)
    if len(converted) != len(text):
        return converted
    return "".join(new if source_font.is_han(new) else old for old, new in zip(text, converted, strict=True))
