"""Chooses among the traditional forms of one simplified character, such as 干, 乾 and 幹, by its neighbours.

`tools/make_form_table.py` fits the table: a weight for each form beside each context that tells in the classics, more
weights for modern words, and how much likelier each character is in modern text than in classical.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

STEPS_A_NAT = 8
MOST_FORMS = 4
EDGE = "。"
FIRST_HAN, LAST_HAN = 0x3400, 0x9FFF
MODERN = 1 << 39
"""Set in a key whose weights count only as far as the text is modern."""
USUAL_MODERNITY = 0.25
"""Of a text that shows nothing either way: most calligraphy is classical."""
TRUST_IN_OPENCC = 5
"""In nats, for text that is surely modern."""

# Where a feature's two characters lie, from the one in question. A 0 is that one, and so adds nothing.
_OFFSETS = ((0, 0), (-1, 0), (0, 1), (-2, -1), (1, 2), (-1, 1), (-2, 0), (0, 2))
_REACH, _SURENESS = 20, 0.15  # Characters; and far below 0.5, since they are not independent witnesses.
_LONGEST_VERSE = 8
_NOT_HAN = re.compile(f"[^{FIRST_HAN:c}-{LAST_HAN:c}]")


class Table(NamedTuple):
    forms: dict[str, str]
    """By simplified character."""
    keys: np.ndarray
    weights: np.ndarray
    lifts: np.ndarray

    def modernity(self, simplified: str) -> np.ndarray:
        """For each character, the chance that its line is modern. A short line goes more by the whole text."""
        codes = _codes(simplified)
        is_han, line = (codes >= FIRST_HAN) & (codes <= LAST_HAN), (codes == ord("\n")).cumsum()
        lifts = self.lifts[np.where(is_han, codes - FIRST_HAN, 0)] * is_han / STEPS_A_NAT
        odds = np.bincount(line, lifts)[line] + lifts.sum() * min(1, _REACH / max(1, int(is_han.sum())))
        return 0.5 + 0.5 * np.tanh(_SURENESS * odds + np.arctanh(2 * USUAL_MODERNITY - 1))

    def scores(self, features: np.ndarray) -> np.ndarray:
        """In nats, for each form at each place."""
        rows = self.keys.searchsorted(features).clip(0, len(self.keys) - 1)
        return (self.weights[rows] * (self.keys[rows] == features)[..., None]).sum(1) / STEPS_A_NAT


@cache
def table() -> Table:
    with np.load(Path(__file__).with_name("table.npz")) as file:
        forms = {entry[0]: entry[1:] for entry in str(file["forms"]).split()}
        return Table(forms, file["steps"].cumsum(), file["weights"].T, file["lifts"])


def features(simplified: str, by_opencc: str, places: np.ndarray, edge: str = EDGE) -> np.ndarray:
    """A row of keys for each place. The last two stand for where it is in its clause, and for OpenCC's choice."""
    plain = _NOT_HAN.sub(lambda other: "十" if other[0].isdigit() else EDGE, simplified)
    codes, places = _codes(f"{edge * 2}{plain}{edge * 2}"), places + 2
    pairs = [(codes[places + first], codes[places + second]) for first, second in _OFFSETS]
    edges = np.concatenate([[0], np.flatnonzero(codes == ord(EDGE)), [len(codes)]])
    after = edges.searchsorted(places)
    pairs.append(((places - edges[after - 1]).clip(0, _LONGEST_VERSE), (edges[after] - places).clip(0, _LONGEST_VERSE)))
    pairs.append((codes[places], _codes(by_opencc)[places - 2] & 0xFFFF))
    return np.stack([codes[places] << 40 | n << 32 | one << 16 | other for n, (one, other) in enumerate(pairs)], 1)


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.int64)
