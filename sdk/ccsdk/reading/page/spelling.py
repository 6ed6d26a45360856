"""Which form each character of a page is given in. By itself, 黄 is easily taken for 黃."""

from collections.abc import Mapping, Sequence

import numpy as np

from ccsdk.support.forms.scripts import EITHER, SIMPLIFIED, TRADITIONAL, script_of

_MOST_ODDS = 12  # What a page that is all in one script counts for. A picture that is surer than that wins.


def agreeing(characters: Sequence[Mapping[str, float]]) -> str:
    """The written form of each, given each form's probability. Where that is open, the one that fits the page."""
    votes = np.array([[_share(forms, script) for script in (SIMPLIFIED, TRADITIONAL)] for forms in characters])
    others = votes.sum(0) - votes + 0.25
    fits = np.maximum(others / others.max(1, keepdims=True), 1 / _MOST_ODDS).tolist()
    return "".join(_likeliest(forms, *fit) for forms, fit in zip(characters, fits, strict=True))


def _share(forms: Mapping[str, float], script: int) -> float:
    return sum(chance for form, chance in forms.items() if script_of(form) == script) / (sum(forms.values()) or 1)


def _likeliest(forms: Mapping[str, float], simplified: float, traditional: float) -> str:
    fit = {SIMPLIFIED: simplified, EITHER: 1, TRADITIONAL: traditional}
    return max(forms, key=lambda form: forms[form] * fit[script_of(form)])
