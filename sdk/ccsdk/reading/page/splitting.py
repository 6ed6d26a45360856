"""Where the brush runs on, one box can hold two characters. Each tall, unsure box is tried as two."""

from collections.abc import Callable, Iterable, Iterator
from math import sqrt

import numpy as np

from ccsdk.reading.page.boxes import BoxReading, Proposal
from ccsdk.reading.page.detection import Pyramid

_TALL, _UNSURE = 1.45, 0.45
_LEAST_CHANCE, _CLEAR_LEAD = 0.55, 0.15
_PIXELS = 32


def with_splits(
    reads: list[BoxReading], pyramid: Pyramid, read: Callable[[Iterable[Proposal]], Iterator[BoxReading | None]]
) -> list[BoxReading]:
    heights = [each.box[3] - each.box[1] for each in reads]
    tall = _TALL * np.median(heights)
    tried = [n for n, each in enumerate(reads) if heights[n] > tall and each.chances[0] < _UNSURE]
    halves, result = read(half for n in tried for half in _halves(reads[n], pyramid)), [[each] for each in reads]
    for n, upper, lower in zip(tried, halves, halves, strict=True):
        if upper and lower and min(chances := (upper.chances[0], lower.chances[0])) > _LEAST_CHANCE:
            result[n] = (
                [upper, lower] if sqrt(chances[0] * chances[1]) > reads[n].chances[0] + _CLEAR_LEAD else result[n]
            )
    return [each for parts in result for each in parts]


def _halves(read: BoxReading, pyramid: Pyramid) -> list[Proposal]:
    """Above and below the row near its middle that has the least ink."""
    left, top, right, bottom = read.box
    pixels, reduction = pyramid.level(_PIXELS / (bottom - top))
    x1, y1, x2, y2 = (read.box / reduction).astype(int)
    rows = pixels[y1 : y2 + 1, x1 : x2 + 1].reshape(-1, pixels[0, x1 : x2 + 1].size).mean(1) * (
        1 if read.light_ink else -1
    )
    along = np.linspace(0, 1, len(rows))
    cut = top + (bottom - top) * along[((rows - rows.min()) / (np.ptp(rows) or 1) + 8 * (along - 0.5) ** 2).argmin()]
    return [(np.array([left, a, right, b]), read.score, read.light_ink) for a, b in ((top, cut), (cut, bottom))]
