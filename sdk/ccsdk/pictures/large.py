"""Large pictures are decoded and read on a few threads of their own, however many callers there are.

A limit on the callers would not do: each thread has its own malloc arena, and keeps what it once took.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from ccsdk.pictures.loading import LoadedPicture
from ccsdk.support import forking
from ccsdk.support.machine import return_freed_memory, usable_cores

LARGE, _HUGE = 2_000_000, 16_000_000  # Pixels.
_pools: dict[tuple[int, bool], ThreadPoolExecutor] = {}


def within_memory[Result](picture: LoadedPicture, work: Callable[[], Result]) -> Result:
    """Does work on a picture, when there is room for it."""
    if picture.area <= LARGE:
        return work()

    @forking.delays_fork
    def run() -> Result:
        try:
            return work()
        finally:
            picture.forget_pixels()
            if picture.area > _HUGE:
                return_freed_memory()

    # A forked process has none of its parent's threads.
    threads = 2 if picture.area > _HUGE else max(2, usable_cores())
    pool = _pools.setdefault((os.getpid(), picture.area > _HUGE), ThreadPoolExecutor(threads, "ccsdk-large"))
    return forking.result_of(pool.submit(run))
