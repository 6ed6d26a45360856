"""Batches work across callers, and adds no wait when there is none to batch.

There is no worker thread and no timer. A caller that finds a lane free runs its own job at once. Those that find none
queue; when a lane frees, the first of them takes it, and runs the queued jobs of its kind with its own.
"""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from ccsdk.api.scheduler import Work
from ccsdk_server.calls import Call, unwanted


@dataclass(eq=False)
class _Job:
    work: Work
    items: Sequence[Any]
    call: Call
    queued_at: float = field(default_factory=perf_counter)
    asleep: Any = field(default_factory=threading.Lock)
    """Released to wake a queued job. An Event costs several times as much."""
    outcome: list[Any] | Exception | None = None
    """Still None on waking if the job has been handed a lane."""


class Batcher:
    def __init__(self, lanes: int, batch: int, free_cores: Callable[[], int] | None = None) -> None:
        """While `free_cores` gives fewer than `lanes`, only so many are open."""
        self.lanes, self._batch, self._running = lanes, batch, 0
        self._free_cores = free_cores or (lambda: lanes)
        self._queue: deque[_Job] = deque()
        self._lock = threading.Lock()

    def run(self, work: Work, items: Sequence[Any], call: Call) -> list[Any]:
        """`work(items)`, perhaps as part of a larger batch. A call that has more to do comes again, at the back."""
        if not call.is_wanted():
            raise unwanted()
        job = _Job(work, items, call)
        with self._lock:
            job.asleep.acquire()
            self._queue.append(job)
            self._fill_lanes()
        job.asleep.acquire()
        if job.outcome is None:
            self._lead(job)
        if isinstance(job.outcome, Exception):
            raise job.outcome
        assert job.outcome is not None
        return job.outcome

    def _lead(self, leader: _Job) -> None:
        jobs, room = [leader], self._batch - len(leader.items)
        with self._lock:
            for job in list(self._queue):
                if room <= 0:
                    break
                if job.work == leader.work and len(job.items) <= room and job.call.is_wanted():
                    self._queue.remove(job)
                    jobs.append(job)
                    room -= len(job.items)
        try:
            _run_together(jobs)
        finally:
            with self._lock:
                self._running -= 1
                self._fill_lanes()
            for job in jobs[1:]:
                job.asleep.release()

    def _fill_lanes(self) -> None:
        open_lanes = min(self.lanes, self._free_cores())
        while self._queue and self._running < open_lanes:
            job = self._queue.popleft()
            if job.call.is_wanted():
                self._running += 1
            else:
                job.outcome = unwanted()
            job.asleep.release()


def _run_together(jobs: list[_Job]) -> None:
    started = perf_counter()
    try:
        results = iter(jobs[0].work([item for job in jobs for item in job.items]))
        for job in jobs:
            job.outcome = [next(results) for _ in job.items]
    except Exception as error:
        if len(jobs) > 1:  # One caller's fault must not be another's.
            for job in jobs:
                _run_together([job])
            return
        jobs[0].outcome = error
    for job in jobs:
        job.call.queue_seconds += started - job.queued_at
        job.call.inference_seconds += perf_counter() - started
