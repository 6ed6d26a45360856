"""Spreads a long job over worker processes, since threads share one GIL. The networks stay in this process."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PosixPath
from typing import Any

import numpy as np
from PIL import Image

from ccsdk.api.loaded_models import LoadedModels
from ccsdk.api.scheduler import Work
from ccsdk.api.worker_pool import WorkerPool, can_have_workers
from ccsdk.errors import PictureError
from ccsdk.pictures import load
from ccsdk.pictures.large import LARGE
from ccsdk.reading.recognizer import PictureTask, Recognizer
from ccsdk.support.batching import in_batches
from ccsdk.support.forking import working
from ccsdk.writing.pen import draw_batch
from ccsdk.writing.sources import GlyphTask

MANY_GLYPHS, MANY_PICTURES = 1000, 4000
"""Threads take about as long over these as workers take to start."""
FEW = 64
"""So many of a job's first items stay here even when workers are ready, for they are done sooner."""

_MOST_BYTES = 2**18  # A larger picture's time goes on its pixels, which threads share well.

Errand = Callable[[], list[Any]]
"""A batch's work, as a worker can be sent it. It gives None for each item that it leaves to this process."""


class WorkerScheduler:
    def __init__(self, models: LoadedModels, workers: int) -> None:
        self._models, self._workers = models, workers
        self.pool = WorkerPool(workers)
        weakref.finalize(self, self.pool.stop)

    def map(self, work: Work, items: Iterable[Any], batch: int, pixels: object = None) -> Iterator[Any]:
        threads = self._models.backend.threads
        if work == self._models.draw:
            return self._shared(_Job(self.pool, threads, work, self._drawing, MANY_GLYPHS), items, batch)
        if work == self._models.recognize:
            return self._shared(_Job(self.pool, threads, work, self._reading, MANY_PICTURES), items, batch)
        return in_batches(work, items, batch, threads)

    def _shared(self, job: Work, items: Iterable[Any], batch: int) -> Iterator[Any]:
        try:
            yield from in_batches(job, items, batch, self._workers)
        except KeyboardInterrupt:
            self.pool.stop()
            raise

    def _drawing(self, tasks: Sequence[GlyphTask]) -> Errand:
        judge = self._models.runner("recognizer", bundled=True) if any(task.check for task in tasks) else None
        return partial(_draw, judge, tasks)

    def _reading(self, tasks: Sequence[PictureTask]) -> Errand | None:
        sent = [tuple(task) if _travels(task.picture) else None for task in tasks]
        with suppress(FileNotFoundError):  # The working folder may be gone.
            return partial(_read, self._models.runner("recognizer"), Path.cwd(), sent) if any(sent) else None
        return None


class _Job:
    """Does each batch on a worker if it can, and otherwise here. Its counts need not be exact."""

    def __init__(
        self, pool: WorkerPool, threads: int, work: Work, errand: Callable[[Any], Errand | None], many: int
    ) -> None:
        self._pool, self._work, self._errand, self._many = pool, work, errand, many
        self._seen, self._unhelped, self._threads = 0, 0, threading.Semaphore(threads)

    def __call__(self, tasks: Sequence[Any]) -> list[Any]:
        self._seen += len(tasks)
        if self._seen <= FEW or not (errand := self._errand(tasks)):
            return self._here(tasks)
        if (results := self._pool.call(errand)) is None:
            self._unhelped += len(tasks)
            if self._unhelped >= self._many and can_have_workers():
                self._many *= 4  # Workers that cannot start are tried ever less often.
                self._pool.start(self._errand(tasks[:1]) or errand)
            return self._here(tasks)
        if left := [index for index, result in enumerate(results) if result is None]:
            for index, result in zip(left, self._here([tasks[index] for index in left]), strict=True):
                results[index] = result
        return results

    def _here(self, tasks: Sequence[Any]) -> list[Any]:
        """There is a thread for each worker, which is more than can usefully work at once."""
        with working(False), self._threads, working():
            return self._work(tasks)


def _travels(picture: Any) -> bool:
    """Whether a copy in another process is cheap, and reads the same."""
    kind = type(picture)
    if kind is bytes:
        return len(picture) <= _MOST_BYTES
    if kind is np.ndarray:
        return picture.nbytes <= _MOST_BYTES and not picture.dtype.hasobject
    if kind is Image.Image and picture.mode in ("1", "L", "RGB", "RGBA"):
        # A copy would lose an orientation that was set through `getexif`.
        return picture.width * picture.height <= _MOST_BYTES and not getattr(picture, "_exif", None)
    return kind is str or kind is PosixPath


def _draw(judge: Any, tasks: Sequence[GlyphTask]) -> list[Any]:
    return draw_batch(tasks, lambda: judge)


def _read(reader: Recognizer, folder: Path, sent: Sequence[Any]) -> list[Any]:
    os.chdir(folder)
    tasks = [task and _opened(*task) for task in sent]
    read = reader.read([task for task in tasks if task])
    answers = (None if type(answer) is PictureError else answer for answer in read)  # Pillow's settings may differ.
    return [task and next(answers) for task in tasks]


def _opened(picture: Any, name: str, options: Any) -> PictureTask | None:
    """The parent has the rest: it rations memory for large pictures, and a path like /dev/stdin is its own."""
    with suppress(PictureError, OSError):
        if isinstance(picture, str | Path) and not Path(picture).is_file():
            return None
        if (loaded := load(picture, name)).area <= LARGE:
            return PictureTask(loaded, name, options)
    return None
