"""Which way up a page is."""

from collections.abc import Sequence

import numpy as np

from ccsdk.pictures import View
from ccsdk.reading.page.boxes import BoxReading, Proposal
from ccsdk.reading.page.cutting import cut
from ccsdk.reading.page.detection import Pyramid
from ccsdk.reading.recognizer import Recognizer

Box = tuple[int, int, int, int]

MOST_TRIED = 12
_PLAINLY_UPRIGHT, _CLEAR_LEAD = 0.8, 0.2


def is_plainly_upright(reads: Sequence[BoxReading | None]) -> bool:
    """Judged by the readings of the page's likeliest boxes."""
    chances = [read.chances[0] for read in reads if read]
    return sum(chances) > _PLAINLY_UPRIGHT * len(chances)


def rotation_of(pyramid: Pyramid, reader: Recognizer, batch: Sequence[Sequence[Proposal]]) -> list[int]:
    """For each sample of a page's boxes, the degrees by which to turn the page anticlockwise."""

    def of(sample: Sequence[Proposal]) -> int:
        frames = [frame for box, _, light in sample if (frame := cut(pyramid, box, light)) is not None]

        def legibility(turns: int) -> float:
            scores = reader.score([View(np.ascontiguousarray(np.rot90(frame, turns)), 1, 1) for frame in frames])
            return sum(each.confidence for each in scores) / max(1, len(frames))

        if (upright := legibility(0)) > _PLAINLY_UPRIGHT:
            return 0
        best, turns = max((legibility(turns), turns) for turns in (1, 2, 3))
        return 90 * turns if best > max(upright + _CLEAR_LEAD, 0.45) else 0

    return list(map(of, batch))


def turned_box(box: Box, size: tuple[int, int], degrees: int) -> Box:
    """Where a box of a picture of that size is, once the picture is turned anticlockwise."""
    (left, top, right, bottom), (width, height) = box, size
    for _ in range(degrees // 90 % 4):
        left, top, right, bottom, width, height = top, width - right, bottom, width - left, height, width
    return left, top, right, bottom
