"""One lock for all that is done on the GPU, loading and freeing included.

While one thread records a CUDA graph, another's allocation, release or copy can spoil it. The lock also keeps each
execution context to one thread at a time, and costs little: the networks share the GPU anyway.
"""

import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_retired: deque[list[object]] = deque()


@contextmanager
def on_gpu() -> Iterator[None]:
    with _lock:
        try:
            yield
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # Or what was half made would be freed wherever this ends up.
            raise
        finally:
            _free_retired()


def retire(resources: list[object]) -> None:
    """Frees the list's items, last first: now, or when the lock is next let go.

    It never waits, since the garbage collector may call it in any thread, even in the middle of a recording.
    """
    _retired.append(resources)
    if _lock.acquire(blocking=False):
        try:
            _free_retired()
        finally:
            _lock.release()


def _free_retired() -> None:
    while _retired:
        resources = _retired.popleft()
        while resources:
            resources.pop()
