"""Shares a worker's networks fairly between its calls."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from ccsdk.api.scheduler import Work
from ccsdk.support.batching import in_batches
from ccsdk_server.batcher import Batcher
from ccsdk_server.calls import Call

HEAVY_PIXELS = 2**20


class CallScheduler(NamedTuple):
    """One call's place in the worker's queues. A large photo takes as long as hundreds of scans, so it queues apart."""

    light: Batcher
    heavy: Batcher
    call: Call

    def map(
        self, work: Work, items: Iterable[Any], batch: int, pixels: Callable[[Any], int] | None = None
    ) -> Iterator[Any]:
        for is_heavy, run in groupby(items, lambda item: bool(pixels and pixels(item) > HEAVY_PIXELS)):
            batcher, size = (self.heavy, 1) if is_heavy else (self.light, batch)
            yield from in_batches(partial(batcher.run, work, call=self.call), run, size, batcher.lanes)
