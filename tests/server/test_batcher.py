import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import ccsdk
from ccsdk_server.batcher import Batcher
from ccsdk_server.calls import Call


class Busy:
    """A batcher with one lane, held until `release`, and a record of the batches that it ran."""

    def __init__(self, pool):
        self.batcher, self.batches, self._pool, self._gate = Batcher(lanes=1, batch=3), [], pool, threading.Event()
        started = threading.Event()
        pool.submit(self.batcher.run, lambda items: [started.set(), self._gate.wait()], [0], Call(lambda: True))
        started.wait()

    def double(self, items):
        self.batches.append(list(items))
        return [item * 2 for item in items]

    def negate(self, items):
        self.batches.append(list(items))
        return [-item for item in items]

    def queue(self, job):
        before = len(self.batcher._queue)
        future = self._pool.submit(job)
        while len(self.batcher._queue) == before:
            time.sleep(0.001)
        return future

    def ask(self, work, items, call=None):
        return self.queue(lambda: self.batcher.run(work, items, call or Call(lambda: True)))

    def release(self):
        self._gate.set()


@pytest.fixture
def busy():
    with ThreadPoolExecutor(9) as pool:
        held = Busy(pool)
        yield held
        held.release()


def test_an_idle_batcher_runs_the_job_on_the_callers_own_thread():
    assert Batcher(1, 8).run(lambda items: [threading.get_ident()], [0], Call(lambda: True)) == [threading.get_ident()]


def test_waiting_jobs_of_a_kind_run_together(busy):
    call = Call(lambda: True)
    jobs = [(busy.double, [1]), (busy.negate, [2]), (busy.double, [3, 4], call), (busy.double, [5])]
    futures = [busy.ask(*job) for job in jobs]
    busy.release()
    assert [future.result() for future in futures] == [[2], [-2], [6, 8], [10]]
    assert busy.batches == [[1, 3, 4], [2], [5]]
    assert min(call.queue_seconds, call.inference_seconds) > 0


def test_cancelled_work_is_dropped(busy):
    wanted = [True]
    first, dropped, last = (busy.ask(busy.double, [n], Call(lambda n=n: n != 2 or wanted[0])) for n in (1, 2, 3))
    wanted[0] = False
    busy.release()
    assert (first.result(), last.result(), dropped.exception().status) == ([2], [6], "CANCELLED")
    assert busy.batches == [[1, 3]]
    with pytest.raises(ccsdk.ServerError):
        busy.batcher.run(busy.double, [9], Call(lambda: False))


def test_a_fault_reaches_only_its_own_caller(busy):
    good, bad, also_good = (busy.ask(busy.negate, [item]) for item in (1, "x", 3))
    busy.release()
    assert (good.result(), type(bad.exception()), also_good.result()) == ([-1], TypeError, [-3])


def test_a_long_call_takes_turns_with_a_short_one(busy):
    long = busy.queue(lambda: [busy.batcher.run(busy.double, [n] * 3, Call(lambda: True)) for n in range(4)])
    short = busy.ask(busy.double, [9])
    busy.release()
    assert (len(long.result()), short.result()) == (4, [18])
    assert busy.batches.index([9]) == 1


def test_lanes_close_while_other_workers_have_the_cores():
    free, started, gate = [1], threading.Semaphore(0), threading.Event()
    batcher = Batcher(lanes=3, batch=1, free_cores=lambda: free[0])
    with ThreadPoolExecutor(3) as pool:
        ask = partial(pool.submit, batcher.run, lambda items: [(started.release(), gate.wait(30))], [0])
        ask(Call(lambda: True))
        ask(Call(lambda: True))
        assert [started.acquire(timeout=seconds) for seconds in (30, 0.1)] == [True, False]
        free[0] = 8
        ask(Call(lambda: True))
        assert [started.acquire(timeout=30) for _ in range(2)] == [True, True]
        gate.set()
