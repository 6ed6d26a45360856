"""What common words say about neighbouring characters. All characters here are simplified."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import exp, expm1
from pathlib import Path

import numpy as np

STEPS_A_NAT = 4

_SURE = 0.7
_WORD_WEIGHT, _FREQUENCY_WEIGHT = 0.7, 0.3
_STRONGEST_LIFT, _COMMON = 4, 9.5  # In nats.
_LEAST_LIFT_OF_TEXT = 0.06


@cache
def _tables() -> tuple[dict[str, float], dict[str, float]]:
    """Each character's log count; and how much likelier each word is than chance would make it, as a log."""
    with np.load(Path(__file__).with_name("words.npz")) as file:
        characters = map(chr, file["characters"].tolist())
        words = np.ascontiguousarray(file["words"].T, np.uint32).view("U2").ravel().tolist()
        frequencies, lifts = (file[name] / STEPS_A_NAT for name in ("frequencies", "lifts"))
    return (
        dict(zip(characters, frequencies.clip(0, _COMMON).tolist(), strict=True)),
        dict(zip(words, lifts.clip(0, _STRONGEST_LIFT).tolist(), strict=True)),
    )


def frequency(char: str) -> float:
    """The log of its count. All common characters have the same."""
    return _tables()[0].get(char, 0)


def wordiness(lines: Sequence[str]) -> tuple[float, int]:
    """The summed lift of the neighbours that make words, and how many neighbours there are."""
    pairs = [first + second for line in lines for first, second in pairwise(line)]
    return sum(_tables()[1].get(pair, 0) for pair in pairs), len(pairs)


def reranked(candidates: Sequence[Sequence[tuple[str, float]]]) -> list[list[float]]:
    """Each candidate's probability, given its neighbours'. Each list is likeliest first, and keeps its sum.

    A sure reading stays as it is, and so does a page whose readings make few words, such as a list of characters.
    """
    chances = [[chance for _, chance in own] for own in candidates]
    lift, pairs = wordiness(["".join(own[0][0] for own in candidates)])
    if lift <= _LEAST_LIFT_OF_TEXT * pairs:
        return chances
    lifts = _tables()[1]
    for index, own in enumerate(candidates):
        if own[0][1] >= _SURE:
            continue
        before = candidates[index - 1] if index else ()
        after = candidates[index + 1] if index + 1 < len(candidates) else ()
        scores = np.array(chances[index])
        for place, (char, _) in enumerate(own):
            ending = sum(chance * expm1(lifts[other + char]) for other, chance in before if other + char in lifts)
            starting = sum(chance * expm1(lifts[char + other]) for other, chance in after if char + other in lifts)
            scores[place] *= ((1 + ending) * (1 + starting)) ** _WORD_WEIGHT * exp(_FREQUENCY_WEIGHT * frequency(char))
        chances[index] = (scores * sum(chances[index]) / (scores.sum() or 1)).tolist()
    return chances
