"""An engine's worker processes. They start in the background, and no job waits for that."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

from ccsdk.api.worker import Worker, rehearse
from ccsdk.support.forking import working

_log = logging.getLogger("ccsdk")
_pools: WeakSet[WorkerPool] = WeakSet()


def can_have_workers() -> bool:
    """Not in a frozen or embedding program, which would be run again; nor in one of the user's own workers."""
    is_python = Path(sys.executable or "").name.startswith("python")
    is_worker = "multiprocessing" in sys.modules and sys.modules["multiprocessing"].parent_process()
    return sys.platform == "linux" and is_python and not is_worker


class WorkerPool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._reset()
        _pools.add(self)

    def _reset(self) -> None:
        self.workers: set[Worker] = set()
        self._ready: set[Worker] = set()
        self.idle: list[Worker] = []
        self._turn, self._changed = threading.Lock(), threading.Condition()
        self._room, self._stopped = threading.Semaphore(self._size), threading.Event()

    def start(self, rehearsal: Callable[[], Any]) -> None:
        """Starts those that are missing. Each is offered once it has rehearsed, and so has loaded what it needs."""
        while self._room.acquire(blocking=False):
            arguments = [partial(rehearse, rehearsal)], self._stopped
            threading.Thread(target=self._look_after, args=arguments, name="ccsdk-worker", daemon=True).start()

    def call[Result](self, function: Callable[[], Result]) -> Result | None:
        """None if no worker took it, or one failed in any way: the caller then does the work, and meets any error."""
        with self._turn, self._changed:  # Without turns, a job would take back each worker that it freed.
            # When all are busy, so are the cores, and work done here would only keep the GIL from the networks.
            self._changed.wait_for(lambda: self.idle or len(self._ready) < self._size)
            if not self.idle:
                return None
            worker = self.idle.pop()
        return self._call(worker, function)

    def stop(self) -> None:
        self._stopped.set()
        self._stopped = threading.Event()
        for worker in list(self.workers):
            worker.channel.hang_up()

    def _call[Result](self, worker: Worker, function: Callable[[], Result]) -> Result | None:
        try:
            result = worker.call(function)
        except Exception as error:
            _log.debug("A worker gave up its batch: %r", error)
            worker.channel.hang_up()
            with self._changed:
                self._ready.discard(worker)
                self._changed.notify()
            return None
        with self._changed:
            if worker in self.workers:
                self._ready.add(worker)
                self.idle.append(worker)
                self._changed.notify()
        return result

    def _look_after(self, rehearsal: list[Callable[[], Any]], stopped: threading.Event) -> None:
        try:
            with working():
                self.workers.add(worker := Worker())
            if stopped.is_set():
                worker.channel.hang_up()
            self._call(worker, rehearsal.pop())  # Held any longer, it would keep the engine's networks loaded.
            if complaint := worker.process.communicate()[1]:
                _log.debug("A worker said: %s", complaint.decode(errors="replace"))
            with self._changed:
                self.workers.remove(worker)
                self._ready.discard(worker)
                self.idle = [other for other in self.idle if other is not worker]
                self._changed.notify()
        except OSError as error:
            _log.debug("A worker could not start: %s", error)
        finally:
            self._room.release()


def _leave_to_parent() -> None:
    for pool in _pools:
        for worker in pool.workers:
            worker.channel.close()
        pool._reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
