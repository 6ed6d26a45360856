"""How fast an Engine writes and reads, and how far its results agree with the CPU's."""

import io
import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, islice
from math import ceil
from statistics import mean, median
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ccsdk.api.engine import Engine
from ccsdk.errors import DoubtfulGlyphWarning
from ccsdk.glyph.source_font import han_characters
from ccsdk.support.machine import usable_cores

PICTURE_SIDE = 64
_GLYPHS_COMPARED, _PICTURES = 32, 128
_LONG_JOB = 200_000
_WARM_AFTER = 20_000  # Results. By then a long job's worker processes have started.
_LONGEST_WARM_UP, _SHORT = 4, 1 / 8  # As shares of the time that a long job is timed for.
_MOST_THREADS = 16  # An Engine uses no more cores.

NetworkCalls = list[Callable[[], object]]


class Speed(NamedTuple):
    ms: float
    """For one item by itself: the median."""
    per_second: float


class Measured(NamedTuple):
    network: Speed
    end_to_end: Speed
    agreement: float


class Job(NamedTuple):
    items: Sequence[Any]
    run: Callable[[list[Any]], Iterable[object]]


class Workload:
    """GB2312's characters, and pictures of some, with what the CPU makes of them."""

    def __init__(self, cpu: Engine) -> None:
        self._chars = [char for char in han_characters() if char.encode("gb2312", "ignore")]
        random.Random(0).shuffle(self._chars)
        drawn = cpu.glyphs("".join(self._chars[:_PICTURES]), size=PICTURE_SIDE, check=False, real=False)
        self._pictures = list(map(_png, drawn))
        self._ink, self._readings = self._ink_of(cpu), self._readings_of(cpu)

    def measure(self, engine: Engine, seconds: float) -> dict[str, Measured]:
        """Each long job is timed for so many `seconds`."""
        jobs = {
            "glyphs": Job(self._chars, lambda chars: engine.iter_glyphs("".join(chars), real=False)),
            "pictures": Job(self._pictures, engine.iter_recognize),
        }
        pairs = zip(self._ink_of(engine), self._ink, strict=True)
        agreement = {
            "glyphs": mean(float((own & cpus).sum() / (own | cpus).sum()) for own, cpus in pairs),
            "pictures": float(np.equal(self._readings_of(engine), self._readings).mean()),
        }
        with warnings.catch_warnings(action="ignore", category=DoubtfulGlyphWarning):
            # All the short jobs come first: a long one may hand its work to other processes, where none is recorded.
            short = {name: _short_jobs(engine, job, _SHORT * seconds) for name, job in jobs.items()}
            return {
                name: Measured(network, Speed(ms, _steady_rate(jobs[name], seconds)), agreement[name])
                for name, (network, ms) in short.items()
            }

    def _ink_of(self, engine: Engine) -> list[np.ndarray]:
        glyphs = engine.glyphs("".join(self._chars[:_GLYPHS_COMPARED]), check=False, real=False)
        return [np.asarray(glyph) < 128 for glyph in glyphs]

    def _readings_of(self, engine: Engine) -> list[str]:
        return [result.char for result in engine.recognize(self._pictures)]


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _short_jobs(engine: Engine, job: Job, seconds: float) -> tuple[Speed, float]:
    """The speed of the job's network calls, run again by themselves; and its own milliseconds for one item."""
    items, backend = cycle(reversed(job.items)), engine.models.backend

    def recorded(size: int) -> tuple[list[float], list[NetworkCalls]]:
        list(job.run(list(islice(items, size))))
        times, calls, end = list[float](), [], perf_counter() + seconds
        while len(times) < 3 or perf_counter() < end:
            with _recording(engine) as made:
                times.append(_timed(partial(lambda taken: list(job.run(taken)), list(islice(items, size)))))
            calls.append(made)
        return times, calls

    times, singles = recorded(1)
    alone = [_timed(partial(_replay, calls)) for calls in singles]
    batches = recorded(backend.batch)[1]
    with ThreadPoolExecutor(threads := min(usable_cores(), _MOST_THREADS)) as pool:

        def replayed(count: int) -> float:
            return count / _timed(lambda: list(pool.map(_replay, islice(cycle(batches), count))))

        first = replayed(least := max(len(batches), 2 * threads))  # This also warms up each thread.
        rate = backend.batch * replayed(max(least, ceil(2 * seconds * first)))
    return Speed(1000 * median(alone), rate), 1000 * median(times)


def _steady_rate(job: Job, seconds: float) -> float:
    """Results a second, once a long job has warmed up."""
    long = list(islice(cycle(job.items), _LONG_JOB))
    results = (result for items in cycle([long]) for result in job.run(items))

    def rate_until(enough: Callable[[int, float], bool]) -> float:
        began = perf_counter()
        count = next(count for count, _ in enumerate(results, 1) if enough(count, perf_counter() - began))
        return count / (perf_counter() - began)

    rate_until(lambda count, taken: taken > seconds * (1 if count > _WARM_AFTER else _LONGEST_WARM_UP))
    return rate_until(lambda count, taken: taken > seconds)


@contextmanager
def _recording(engine: Engine) -> Iterator[NetworkCalls]:
    calls: NetworkCalls = []

    def record(run: Callable[..., object], *arguments: Any, **options: Any) -> object:
        calls.append(call := partial(run, *arguments, **options))
        return call()

    with ExitStack() as stack:
        for network in engine.models.networks:
            stack.callback(delattr, network, "run")
            vars(network)["run"] = partial(record, network.run)
        yield calls


def _replay(calls: NetworkCalls) -> None:
    for call in calls:
        call()


def _timed(call: Callable[[], object]) -> float:
    began = perf_counter()
    call()
    return perf_counter() - began
