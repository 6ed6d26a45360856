"""When, and on which threads, a call's work is done. The server's own scheduler batches across calls."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from ccsdk.support.batching import in_batches

Work = Callable[[Sequence[Any]], list[Any]]
"""Gives a result for each item of a batch. Items whose work is equal may share a batch."""


class Scheduler(Protocol):
    def map(
        self, work: Work, items: Iterable[Any], batch: int, pixels: Callable[[Any], int] | None = None
    ) -> Iterator[Any]:
        """Each item's result, in order. `pixels` says how large an item is, so that large ones can queue apart."""


class ThreadScheduler(NamedTuple):
    """Each call has up to so many threads to itself."""

    threads: int

    def map(self, work: Work, items: Iterable[Any], batch: int, pixels: object = None) -> Iterator[Any]:
        return in_batches(work, items, batch, self.threads)
