"""Converts text, a character for a character. OpenCC's phrases are modern, so a table settles its doubtful choices."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from ccsdk.support.forms.scripts import SIMPLIFIED, Script, converter, leaning, script_of
from ccsdk.support.forms.table import MODERN, TRUST_IN_OPENCC, USUAL_MODERNITY, features, table

Form = Literal["written", "simplified", "traditional"]

_CLAUSE = re.compile(r"\w+")
_CLOSE = 1  # Nats.


class Converted(NamedTuple):
    text: str
    ambiguous: str = ""
    """The forms that were chosen where another was nearly as likely, once each."""


def converted(text: str, script: Script) -> Converted:
    if script == "simplified" or not text:
        return Converted(converter("t2s").convert(text))
    by_opencc, forms = converter("s2t").convert(text), table().forms
    chars, open_places = list(by_opencc), []
    for place, is_traditional in _places(text):
        char = text[place]
        if is_traditional and (script_of(char) != SIMPLIFIED or char in forms.get(char, "")):
            chars[place] = char
        elif char in forms:
            open_places.append(place)
    ambiguous: dict[str, None] = {}
    simplified, places = converter("t2s").convert(text), np.array(open_places, int)
    keys, modern = features(simplified, by_opencc, places), table().modernity(simplified)[places]
    rows = table().scores(keys) + modern[:, None] / USUAL_MODERNITY * table().scores(keys | MODERN)
    for place, row, trust in zip(open_places, rows.tolist(), (TRUST_IN_OPENCC * modern).tolist(), strict=True):
        scored = zip(row, forms[text[place]], strict=False)
        (best, chars[place]), *others = sorted(
            ((score + trust * (form == by_opencc[place]), form) for score, form in scored), reverse=True
        )
        if others and best - others[0][0] < _CLOSE:
            ambiguous[chars[place]] = None
    return Converted("".join(chars), "".join(ambiguous))


def spelt(written: str, groups: str, form: Form) -> str:
    """What was read, in the form that was asked for. `groups` has the recogniser's simplified form of each."""
    if form == "written":
        return written
    # OpenCC does not know every variant, nor Japanese forms such as 竜.
    text = "".join(char if _simplified(char) != char else group for char, group in zip(written, groups, strict=True))
    # One character has no neighbours for the table to go by.
    result = converter("s2t").convert(text) if len(text) == 1 and form == "traditional" else converted(text, form).text
    if form == "traditional":
        return "".join(old if _simplified(old) != old else new for old, new in zip(text, result, strict=True))
    # A phrase can keep a form that would change by itself, as 乾隆 does.
    return "".join(g if new == _simplified(old) else new for old, new, g in zip(text, result, groups, strict=True))


spelt_alone = cache(spelt)


@cache
def _simplified(char: str) -> str:
    return converter("t2s").convert(char)


def _places(text: str) -> Iterator[tuple[int, bool]]:
    """With whether each is in a clause that is traditional already, whose 里 or 云 is then meant."""
    whole = leaning(text)
    for clause in _CLAUSE.finditer(text):
        is_traditional = (leaning(clause[0]) or whole) > 0
        yield from ((place, is_traditional) for place in range(*clause.span()))
