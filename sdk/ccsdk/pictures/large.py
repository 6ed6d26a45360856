"""Large pictures are decoded and read on a few threads of their own, however many callers there are.

A limit on the callers would not do: each thread has its own malloc arena, and keeps what it once took.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from ccsdk import forking
from ccsdk.machine import return_freed_memory, usable_cores
from ccsdk.pictures.loading import LoadedPicture

Result = TypeVar("Result")
LARGE, _HUGE = 2_000_000, 16_000_000  # Pixels.


def within_memory(picture: LoadedPicture, work: Callable[[], Result]) -> Result:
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

    return forking.result_of(_threads(os.getpid())[picture.area > _HUGE].submit(run))


@cache
def _threads(process: int) -> tuple[ThreadPoolExecutor, ThreadPoolExecutor]:
    """For large pictures and for huge ones. A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(max(2, usable_cores()), "ccsdk-large"), ThreadPoolExecutor(2, "ccsdk-huge")
