"""A trigram model of classical Chinese, with back-off. Its characters are simplified, and it has no punctuation."""

from functools import cache
from pathlib import Path

import numpy as np

from ccsdk.support.planes import load_planes

TABLE = Path(__file__).with_name("ngrams.npz")
STEPS_A_NAT = 6


class Ngrams:
    """Each method takes arrays of characters' numbers. 0 is an unknown character, or the start."""

    def __init__(self, path: Path) -> None:
        table = load_planes(path)
        self._number_of = {chr(code): number for number, code in enumerate(table["characters"].tolist())}
        self._count = count = len(table["characters"])
        self._singles, self._single_backoffs = -table["singles"] / STEPS_A_NAT, -table["single_backoffs"] / STEPS_A_NAT
        # Stored as each context's number of followers, and those followers, each as a step from the last.
        self._pair_keys = _keys(table["pair_counts"], table["pair_steps"], count)
        self._triple_keys = _keys(table["triple_counts"], table["triple_steps"], count)
        self._pairs, self._pair_backoffs, self._triples = table["pairs"], table["pair_backoffs"], table["triples"]

    def numbers(self, chars: str | list[str]) -> np.ndarray:
        return np.array([self._number_of.get(char, 0) for char in chars], np.int64)

    def alone(self, chars: np.ndarray) -> np.ndarray:
        """The log of its probability, with no context."""
        return self._singles[chars]

    def after(self, first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
        """The log of the third's probability."""
        pair, has_pair = _found(self._pair_keys, second * self._count + third)
        chance = np.where(
            has_pair, self._pairs[pair] / -STEPS_A_NAT, self._single_backoffs[second] + self._singles[third]
        )
        context, has_context = _found(self._pair_keys, first * self._count + second)
        triple, has_triple = _found(self._triple_keys, context * self._count + third)
        backed_off = chance - has_context * (self._pair_backoffs[context] / STEPS_A_NAT)
        return np.where(has_context & has_triple, self._triples[triple] / -STEPS_A_NAT, backed_off)

    def lift(self, text: str) -> float:
        """How much likelier each character is made by those before it, on average, in nats."""
        numbers = self.numbers(f"\0\0{text}")
        return float((self.after(numbers[:-2], numbers[1:-1], numbers[2:]) - self.alone(numbers[2:])).mean())


@cache
def classical() -> Ngrams:
    return Ngrams(TABLE)


def _keys(counts: np.ndarray, steps: np.ndarray, base: int) -> np.ndarray:
    contexts, reached = np.repeat(np.arange(len(counts)), counts), np.cumsum(steps, dtype=np.int64)
    starts = np.cumsum(counts, dtype=np.int64) - counts
    return contexts * base + reached - np.r_[0, reached][starts][contexts]


def _found(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return places, keys[places] == wanted
