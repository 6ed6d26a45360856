"""Reads what is in a box on the page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccsdk.pictures import View
from ccsdk.reading.page.cutting import OTHERS, cut, redness
from ccsdk.reading.page.detection import Pyramid
from ccsdk.reading.page.options import PageOptions
from ccsdk.reading.recognizer import Recognizer, Scores

Proposal = tuple[np.ndarray, float, bool]
"""A box, the detector's score for it, and whether its ink is light."""

_READING_WEIGHT = 0.27
_NO_NEED_TO_CUT_AGAIN = 0.85
_FEWEST_CANDIDATES, _FEWEST_IF_UNSURE = 8, 24


class BoxReading(NamedTuple):
    box: np.ndarray
    score: float
    groups: list[str]
    """The simplified form of each candidate, likeliest first."""
    chances: list[float]
    forms: list[dict[str, float]]
    """Of each candidate, the probability of each written form."""
    redness: float = 0
    light_ink: bool = False

    @property
    def worth(self) -> float:
        return self.score * self.chances[0] ** _READING_WEIGHT


def read_boxes(
    pyramid: Pyramid, reader: Recognizer, options: PageOptions, batch: Sequence[Proposal]
) -> list[BoxReading | None]:
    frames = [cut(pyramid, box, light_ink) for box, _, light_ink in batch]
    scored = iter(reader.score([View(frame, 1, 1) for frame in frames if frame is not None]))
    reads: list[BoxReading | None] = []
    for (box, score, light_ink), frame in zip(batch, frames, strict=True):
        if frame is None:
            reads.append(None)
            continue
        scores, count = next(scored), max(options.top_k, _FEWEST_CANDIDATES)
        if scores.confidence < _NO_NEED_TO_CUT_AGAIN:
            again = (cut(pyramid, box, light_ink, settings) for settings in OTHERS)
            count = max(count, _FEWEST_IF_UNSURE)
            scores = _pooled([scores, *reader.score([View(other, 1, 1) for other in again if other is not None])])
        ranked = reader.ranked(scores, count)
        chances, groups = [chance for chance, _ in ranked], [group for _, group in ranked]
        forms = [reader.forms(scores, group) for group in groups]
        reads.append(BoxReading(box, score, groups, chances, forms, redness(pyramid, box), light_ink))
    return reads


def _pooled(cuts: list[Scores]) -> Scores:
    weights = [scores.confidence for scores in cuts]
    forms, groups = (np.average([scores[part] for scores in cuts], 0, weights) for part in (0, 1))
    return Scores(forms, groups, groups.max())
