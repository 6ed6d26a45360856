"""Runs a long job in batches, on several threads, in order, and in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import batched, chain, islice

from ccsdk.support import forking


def in_batches[Item, Result](
    work: Callable[[Sequence[Item]], list[Result]], items: Iterable[Item], size: int, threads: int
) -> Iterator[Result]:
    """Yields `work`'s results item by item, never more than two batches for each thread ahead of the caller."""
    batches, work = map(list, batched(items, size, strict=False)), forking.delays_fork(work)
    opening = list(islice(batches, 2 if threads > 1 else 0))
    if len(opening) < 2:
        for batch in chain(opening, batches):
            with forking.working(False):  # A fork that is waiting goes first.
                results = work(batch)
            yield from results
        return

    pool = ThreadPoolExecutor(threads, "ccsdk")
    try:
        running: deque[Future[list[Result]]] = deque()
        for batch in chain(opening, batches):
            running.append(pool.submit(work, batch))
            # With fewer in hand, threads would stand idle behind one slow batch.
            while running and (len(running) >= 2 * threads or running[0].done()):
                yield from forking.result_of(running.popleft())
        while running:
            yield from forking.result_of(running.popleft())
    finally:
        with forking.working(False):
            pool.shutdown(cancel_futures=True)
