"""The pinyin of a text's characters."""

import re
from collections.abc import Iterator

from ccsdk.errors import InputError
from ccsdk.glyph.source_font import is_han
from ccsdk.layout.choices import Choices, by_position
from ccsdk.support.forms.scripts import converter

_SYLLABLE = re.compile("[a-zāáǎàēéěèêīíǐìōóǒòūúǔùüǖǘǚǜńňǹḿ]{1,7}")


def readings(text: str, corrections: Choices) -> Iterator[str]:
    """For each Han character, the reading that its word calls for; or nothing, if none is known."""
    from pypinyin import pinyin

    def read(words: str, heteronym: bool = False) -> list[list[str]]:
        return pinyin(words, heteronym=heteronym, errors=lambda others: [""] * len(others))

    # pypinyin's words are simplified. But 髮 is not read as 發 is, though both become 发.
    corrected = by_position("pinyin", corrections, text, every=True)
    in_words = read(converter("t2s").convert(text))
    for position, (char, (reading,)) in enumerate(zip(text, in_words, strict=True)):
        if is_han(char):
            (own,) = read(char, heteronym=True)
            is_own = not reading or reading in own or converter("t2s").convert(char) == char or reading.isascii()
            yield corrected.get(position, (reading if is_own else "") or own[0])


def checked_syllable(name: str, value: object) -> str:
    """Either zhǎng or zhang3."""
    from pypinyin.contrib.tone_convert import to_tone

    typed = value.strip().lower() if isinstance(value, str) else ""
    syllable = to_tone(typed.rstrip("05")) if re.fullmatch("[a-zü]{1,6}[0-5]", typed) else typed.replace("v", "ü")
    if not _SYLLABLE.fullmatch(syllable):
        raise InputError(f"{name} must be a syllable, such as zhǎng or zhang3, not {value!r:.80}")
    return syllable
