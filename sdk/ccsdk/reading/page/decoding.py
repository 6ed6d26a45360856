"""Chooses each box's character, and which boxes are junk, by what classical Chinese makes likely."""

from collections.abc import Sequence
from math import log

import numpy as np

from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.ngrams import classical

_BEAM = 24
_LEAST_SHARE = 1e-3  # Of the likeliest candidate's probability.
_SURE, _SURE_BOX = 0.9, 0.62
_WEIGHT, _PRIOR_IN_READING = 0.8, 0.15
_OFTEN_MISSED, _PLAINLY, _FOR_SLIGHT = "一二三之人", 0.8, 4.5  # Their few strokes give the detector little to go by.
_EVEN_WORTH, _WORTH_WEIGHT, _USUAL_COST = 0.33, 7.0, 2.2


def decoded(reads: Sequence[BoxReading], spare: Sequence[bool]) -> list[list[float] | None]:
    """For each box, its candidates' probabilities given its neighbours; or None to drop it. Each list keeps its sum.

    A `spare` box is one that the picture alone would have left out.
    """
    model = classical()
    options = [_options(read) for read in reads]
    firsts, seconds, scores, trail = np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1), []
    for read, is_spare, (chars, seen) in zip(reads, spare, options, strict=True):
        totals = (
            scores[:, None]
            + seen
            + _WEIGHT * model.after(firsts[:, None], seconds[:, None], chars)
            + _keeping(read, is_spare)
        )
        totals = np.column_stack([totals, scores - (np.inf if read.worth > _SURE_BOX and not is_spare else 0)])
        order = np.argsort(-totals, None)[:_BEAM]
        paths, picks = np.divmod(order[totals.ravel()[order] > totals.max() - 8], len(chars) + 1)
        skipped = picks == len(chars)
        firsts = np.where(skipped, firsts[paths], seconds[paths])
        seconds = np.where(skipped, seconds[paths], np.r_[chars, 0][picks])
        # Paths that end alike have the same future.
        kept = np.sort(np.unique(firsts << 20 | seconds, return_index=True)[1])
        firsts, seconds, scores = firsts[kept], seconds[kept], totals[paths, picks][kept]
        trail.append((paths[kept], picks[kept]))
    path, chosen = 0, {}
    for index in reversed(range(len(reads))):
        path, pick = (int(part[path]) for part in trail[index])
        if pick < len(options[index][0]):
            chosen[index] = pick
    text = np.array([0, 0, *(options[index][0][pick] for index, pick in sorted(chosen.items())), 0, 0])
    chances: list[list[float] | None] = [None] * len(reads)
    for place, index in enumerate(sorted(chosen)):
        chances[index] = _among_neighbours(reads[index], *options[index], text[place : place + 5])
    return chances


def _options(read: BoxReading) -> tuple[np.ndarray, np.ndarray]:
    """Its plausible candidates, and what the picture says for each. A sure reading has no rival."""
    model, chances = classical(), np.array(read.chances)
    count = 1 if chances[0] >= _SURE else int((chances >= _LEAST_SHARE * chances[0]).sum())
    chars = model.numbers(read.groups[:count])
    # The recogniser already favours common characters a little, which would otherwise count twice.
    return chars, np.log(chances[:count] / chances[0]) - _PRIOR_IN_READING * model.alone(chars)


def _keeping(read: BoxReading, is_spare: bool) -> float:
    """The log odds that it is a character at all."""
    is_slight = read.groups[0] in _OFTEN_MISSED and read.chances[0] > _PLAINLY
    odds = _WORTH_WEIGHT * log(max(read.worth, 1e-3) / _EVEN_WORTH) + _USUAL_COST
    return odds + (_FOR_SLIGHT if is_slight else -2 * is_spare)


def _among_neighbours(read: BoxReading, chars: np.ndarray, seen: np.ndarray, around: np.ndarray) -> list[float]:
    if len(chars) == 1:
        return read.chances
    rows = np.tile(around, (len(chars), 1))
    rows[:, 2] = chars
    scores = seen + _WEIGHT * classical().after(rows[:, :3], rows[:, 1:4], rows[:, 2:]).sum(1)
    odds = np.exp(scores - scores.max())
    return (odds * sum(read.chances[: len(chars)]) / odds.sum()).tolist() + read.chances[len(chars) :]
