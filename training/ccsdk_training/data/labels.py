"""What is known about characters: their variant groups and their radical spellings."""

import unicodedata
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from ccsdk.glyph import source_font
from ccsdk.models.folder import BUNDLE, RecognizerModel, read_models
from ccsdk.support.forms.scripts import converter

SPELLING_STEPS = 12
END, PADDING = 0, -100
"""`END` also starts a spelling."""


def is_character(label: str) -> bool:
    return len(label) == 1 and (source_font.is_han(label) or "IDEOGRAPH-" in unicodedata.name(label, ""))


@cache
def bundled_recognizer() -> RecognizerModel:
    return cast(RecognizerModel, read_models(BUNDLE)["recognizer"])


@cache
def _bundled_groups() -> dict[str, str]:
    return dict(zip(bundled_recognizer().classes, bundled_recognizer().groups, strict=True))


@cache
def fold(char: str) -> str:
    """The simplified character that this is a form of."""
    return _bundled_groups().get(char) or converter("t2s").convert(char)


@cache
def is_unseen(char: str) -> bool:
    """One character in twenty, with all its forms, is kept out of generator training, to measure generators on."""
    return zlib.crc32(fold(char).encode()) % 20 == 0


def common_unseen() -> str:
    """The unseen characters of GB2312's first level."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF if row < 0xD7 else 0xFA))
    return "".join(filter(is_unseen, (code.decode("gb2312") for code in codes)))


@cache
def spellings() -> dict[str, list[str]]:
    """Each character's structures and radicals, in prefix order."""
    lines = Path(__file__).with_name("radicals.tsv").read_text(encoding="utf-8").splitlines()
    return {char: spelling for char, *spelling in map(str.split, lines)}


@cache
def tokens() -> list[str]:
    return ["<end>", *sorted({token for spelling in spellings().values() for token in spelling})]


def spelling_table(chars: Iterable[str]) -> np.ndarray:
    """A row of token numbers for each character, ended, then padded or cut. All padding if it has no spelling."""
    number = {token: index for index, token in enumerate(tokens())}
    rows = ([*map(number.__getitem__, spellings()[char]), END] if char in spellings() else [] for char in chars)
    return np.array([(row + [PADDING] * SPELLING_STEPS)[:SPELLING_STEPS] for row in rows])
