"""Reads what is in a box on the page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ccsdk.backends.ranking import MOST_RANKED
from ccsdk.pictures import View
from ccsdk.reading.page.cutting import OTHERS, cut, redness
from ccsdk.reading.page.detection import Pyramid
from ccsdk.reading.page.options import PageOptions
from ccsdk.reading.recognizer import Recognizer, Scores, pooled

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
    def scored(cuts: Sequence[tuple[int, np.ndarray | None]]) -> Iterator[tuple[int, Scores]]:
        views = [(index, View(frame, 1, 1)) for index, frame in cuts if frame is not None]
        scores = reader.score([view for _, view in views], max(options.top_k, MOST_RANKED))
        return zip((index for index, _ in views), scores, strict=True)

    first = scored([(index, cut(pyramid, box, light_ink)) for index, (box, _, light_ink) in enumerate(batch)])
    readings = {index: [scores] for index, scores in first}
    unsure = [index for index, (scores,) in readings.items() if scores.confidence < _NO_NEED_TO_CUT_AGAIN]
    again = [(index, cut(pyramid, batch[index][0], batch[index][2], other)) for index in unsure for other in OTHERS]
    for index, scores in scored(again):
        readings[index].append(scores)

    reads: list[BoxReading | None] = [None] * len(batch)
    for index, its in readings.items():
        box, score, light_ink = batch[index]
        scores, fewest = (pooled(its), _FEWEST_IF_UNSURE) if index in unsure else (its[0], _FEWEST_CANDIDATES)
        groups, chances, forms = zip(*reader.ranked(scores, max(options.top_k, fewest)), strict=True)
        reads[index] = BoxReading(box, score, [*groups], [*chances], [*forms], redness(pyramid, box), light_ink)
    return reads
