"""Makes a fork wait until no other thread is in the middle of ccsdk's work.

A child gets its parent's locks without the threads that hold them: ours, the libraries', and those of modules that
were being imported. No list of them could be complete, so a fork comes between batches instead.
"""

import concurrent.futures.thread  # Its own hook takes a lock, and has to run after ours, so be registered before.
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

_PATIENCE = 30  # Seconds. A thread may be reading from a pipe that only the forking one can fill.

_changed = threading.Condition(threading.Lock())
_working: set[int] = set()
_forking: set[int] = set()


@contextmanager
def working(now: bool = True) -> Iterator[None]:
    """Whether this thread, during the block, may hold a lock."""
    before = _set_working(now)
    try:
        yield
    finally:
        _set_working(before)


def delays_fork[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def wrapper(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with working():
            return function(*arguments, **options)

    return wrapper


def stepwise[Result](items: Iterator[Result]) -> Iterator[Result]:
    """As `working`, for the making of each item."""
    while True:
        before = _set_working(True)  # `with` would cost as much again, and this is for each item.
        try:
            item = next(items)
        except StopIteration:
            return
        finally:
            _set_working(before)
        yield item


def result_of[Result](future: concurrent.futures.Future[Result]) -> Result:
    with working(False):
        return future.result()


def _set_working(now: bool) -> bool:
    thread = threading.get_ident()
    if (thread in _working) == now:
        return now
    with _changed:
        if now:
            while _forking:
                _changed.wait()
            _working.add(thread)
        else:
            _working.remove(thread)
            if _forking:
                _changed.notify_all()
    return not now


def _before() -> None:
    with _changed:
        _forking.add(threading.get_ident())
        _changed.wait_for(lambda: _working <= _forking, _PATIENCE)


def _in_parent() -> None:
    with _changed:
        _forking.discard(threading.get_ident())
        _changed.notify_all()


def _in_child() -> None:
    global _changed
    _changed = threading.Condition(threading.Lock())
    _working.intersection_update({threading.get_ident()})
    _forking.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
