"""What OpenCC and the national character sets say of a character's form."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

Script = Literal["traditional", "simplified"]
SIMPLIFIED, EITHER, TRADITIONAL = -1, 0, 1

# By codec, the first and last codes of its Han characters. Big5's are only its common ones.
CODED_SETS = {"gb2312": (0xB0A1, 0xF7FE), "big5": (0xA440, 0xC67E)}


@cache
def converter(configuration: str) -> Any:
    """OpenCC's, such as `t2s` for traditional to simplified."""
    from opencc import OpenCC

    return OpenCC(configuration)


def is_in(coded_set: str, char: str) -> bool:
    first, last = CODED_SETS[coded_set]
    return first <= int.from_bytes(char.encode(coded_set, "ignore")) <= last


@cache
def script_of(char: str) -> int:
    """`EITHER` for one that both use, such as 山, 里 or 乾."""
    if converter("t2s").convert(char) != char and not is_in("gb2312", char):
        return TRADITIONAL
    return SIMPLIFIED if converter("s2t").convert(char) != char and not is_in("big5", char) else EITHER


def leaning(text: Iterable[str]) -> int:
    """Above 0 if more of it is traditional than simplified."""
    return sum(map(script_of, text))
