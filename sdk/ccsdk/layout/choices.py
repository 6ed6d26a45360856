"""Options that choose something for single characters: `月=2,月#3=5`, or `{"月": 2, "月#3": 5}`."""

import re
from collections import defaultdict
from collections.abc import Mapping

from ccsdk.errors import InputError
from ccsdk.support.forms.scripts import converter
from ccsdk.support.options import Check

Choices = str
"""In their one spelling, which is the first above."""

_KEY = re.compile(r"([^\s,=#])(?:#([1-9][0-9]{0,6}))?")
_MOST = 10_000


def choices(check_value: Check) -> Check:
    def check(name: str, given: object) -> Choices:
        if isinstance(given, str):
            parts = filter(None, re.split(r"[,，\s]+", re.sub(r"\s*[=＝]\s*", "=", given[: 20 * _MOST + 1])))
            given = dict(part.partition("=")[::2] for part in parts)
        if not isinstance(given, Mapping) or len(given) > _MOST:
            raise InputError(f"{name} must be text such as '月=…,月#2=…', or a dict of up to {_MOST:,} such entries")
        for key in (key for key in given if not (isinstance(key, str) and _KEY.fullmatch(key))):
            raise InputError(f"{name} names a character, as 月 or 月#2 for its second use; not {key!r:.80}")
        return ",".join(f"{key}={check_value(f'{name} for {key!r}', value)}" for key, value in given.items())

    return check


def by_position(name: str, chosen: Choices, text: str, every: bool = False) -> dict[int, str]:
    """A character with no number means its first use, or `every` one. 风 also finds 風, if the text has no 风."""
    places, found = defaultdict(list), dict[int, str]()
    for position, char in enumerate(text if chosen else ""):
        places[char].append(position)
    for entry in sorted(filter(None, chosen.split(",")), key=lambda entry: "#" in entry):
        key, _, value = entry.partition("=")
        char, _, number = key.partition("#")
        fold = converter("t2s").convert
        uses = places.get(char) or sorted(n for other in places if fold(other) == fold(char) for n in places[other])
        if len(uses) < int(number or 1):
            raise InputError(f"{name} names {key!r}, but the text has {len(uses):,} of that character")
        found |= dict.fromkeys(uses if every and not number else [uses[int(number or 1) - 1]], value)
    return found
