"""Text as people type and save it, made ready to set."""

import re
import unicodedata
from functools import cache
from itertools import pairwise, zip_longest

from ccsdk.errors import TextError
from ccsdk.glyph import source_font
from ccsdk.glyph.shapes import EM
from ccsdk.support.forms.conversion import Converted, converted
from ccsdk.support.forms.scripts import Script

PAGE_BREAK = "\f"
VERTICAL_FORMS = dict(
    zip(
        "，、。：；！？〖〗…‥—（）｛｝〔〕【】《》〈〉「」『』［］“”‘’",
        "︐︑︒︓︔︕︖︗︘︙︰︱︵︶︷︸︹︺︻︼︽︾︿﹀﹁﹂﹃﹄﹇﹈﹃﹄﹁﹂",
        strict=True,
    )
)

_MIRRORED = str.maketrans("（）《》〈〉【】〔〕「」『』", "）（》《〉〈】【〕〔」「』『")

# Byte-order marks, soft hyphens, zero-width and direction marks, variation selectors, and DOS's end of file.
_INVISIBLE = re.compile("[\ufeff\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\U000e0100-\U000e01ef\x1a]")
_LINE_BREAK = re.compile("\r\n?|[\v\x85\u2028\u2029]")
_LATIN = "A-Za-z0-9\u00c0-\u024f"
_TO_VERTICAL = re.compile(f"(?!(?<=[{_LATIN}])’[{_LATIN}])[{''.join(VERTICAL_FORMS)}]")
_IN_A_WORD = f"{_LATIN}０-９Ａ-Ｚａ-ｚ%％‰‱°℃℉′″$＄£¥￥€+＋±−"
_MINUS = "\\-－﹣‐‑‒–"
_WORD_START, _WORD_END = re.compile(f"[{_IN_A_WORD}]|[{_MINUS}#.]\\d"), re.compile(f"[{_IN_A_WORD}]$")
# A minus or a number sign before a number, a decimal point with no 0 before it, and a unit after a number.
_SIGN = re.compile(rf"[{_MINUS}#＃](?=[$£¥￥€.]?\d)|(?<!\.)\.(?=\d)|(?<=[\d〇一二三四五六七八九十百千万萬 ])[%％‰‱′″]")


def cleaned(text: str) -> str:
    """Only what can be drawn, with \\n between lines and \\f between pages; or an error that names what cannot."""
    text = _LINE_BREAK.sub("\n", _INVISIBLE.sub("", text)).replace("\t", "\u3000\u3000")
    text = source_font.drawable(text, also="\n" + PAGE_BREAK)
    if "\n" in text or PAGE_BREAK in text:
        parts = ("\n".join(map(str.rstrip, part.split("\n"))).strip("\n") for part in text.split(PAGE_BREAK))
        text = PAGE_BREAK.join(filter(None, parts))
    return _not_empty(text)


def glyph_text(text: str) -> str:
    """As `cleaned`, where each character is to have a picture of its own."""
    return _not_empty(source_font.drawable(_INVISIBLE.sub("", text)))


def _not_empty(text: str) -> str:
    if not text:
        raise TextError("there is nothing to write: the text has no visible characters")
    return text


def in_script(text: str, script: Script | None) -> Converted:
    """A few rare characters convert to ones that the font lacks. Those stay as they are."""
    if not script:
        return Converted(text)
    result, ambiguous = converted(text, script)
    pairs = zip(text, result, strict=True)
    return Converted("".join(new if source_font.is_han(new) else old for old, new in pairs), ambiguous)


def without_punctuation(text: str, stand_in: str = "") -> str:
    """A number keeps its signs, as in -5 and 50%; and a mark stays if it is all that parts two words or numbers."""
    signs = {match.start() for match in _SIGN.finditer(text)}
    kinds = "".join(
        "w" if place in signs else "p" if unicodedata.category(char)[0] == "P" else "w" if _is_latin(char) else "h"
        for place, char in enumerate(text)
    )
    parts, start = [], 0
    for marks in re.finditer("p+", kinds):
        first, end = marks.span()
        is_between = first > 0 and kinds[first - 1] == kinds[end : end + 1] == "w"
        parting = "".join(mark for mark in text[first:end] if mark == "’" or not _encloses(mark)) or " "
        parts += [text[start:first], parting if is_between else stand_in]
        start = end
    return "".join(parts) + text[start:]


def closed_up(text: str) -> str:
    """Without its spaces and breaks, but for one space between two words or numbers."""
    parts = text.split()
    joints = (" " * bool(_WORD_END.search(one[-1]) and _WORD_START.match(other)) for one, other in pairwise(parts))
    return "".join(part + joint for part, joint in zip_longest(parts, joints, fillvalue=""))


def _is_latin(char: str) -> bool:
    """Or a digit, or a unit such as ° or $."""
    return bool(_WORD_START.match(char))


def _encloses(mark: str) -> bool:
    return unicodedata.category(mark) in ("Ps", "Pe", "Pi", "Pf")


def vertical_forms(text: str) -> str:
    """The same number of characters, as they are drawn in a column."""
    return _TO_VERTICAL.sub(lambda mark: VERTICAL_FORMS[mark[0]], text)


def mirrored(text: str) -> str:
    """As it is drawn in a leftward row, where brackets face the other way."""
    return text.translate(_MIRRORED)


def lies_down(char: str) -> bool:
    """Whether it is turned on its side in a column."""
    return char in "～〜ー―" or width(char) != 1


@cache
def width(char: str) -> float:
    """In cells. Full-width punctuation takes exactly one, to keep to the grid."""
    ems = source_font.advance(char)
    return 1 if ems == 1 else EM * ems
