"""Several server processes on one port, and the one that looks after them."""

import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from ccsdk.backends import AUTOMATIC, open_backend
from ccsdk.backends.cpu import CpuNetwork
from ccsdk.errors import BackendError, CcsdkError
from ccsdk.remote.server_options import MOST_DEFAULT_WORKERS
from ccsdk.support.hardware import gpus
from ccsdk.support.machine import usable_cores
from ccsdk_server.fronts import serve
from ccsdk_server.service import Service
from ccsdk_server.settings import Settings
from ccsdk_server.sharing import CoreShare, SentStyles, StyleStore
from ccsdk_server.stopping import stop_signal
from ccsdk_server.telemetry import log

_SPAWN = multiprocessing.get_context("spawn")  # gRPC and CUDA do not survive a fork.
_READY = "ready"
_SECONDS_BETWEEN_STARTS = 2


def with_workers(settings: Settings) -> Settings:
    """With their number settled. By default one process holds a GPU: it batches better, and loads the models once."""
    if settings.workers:
        return settings
    if settings.ray or sys.platform != "linux" or not _is_on_cpu(settings.backend):
        return replace(settings, workers=1)
    return replace(settings, workers=min(usable_cores(), MOST_DEFAULT_WORKERS), backend="cpu")


def _is_on_cpu(backend: str) -> bool:
    if backend == "auto":
        for name in AUTOMATIC:
            with suppress(BackendError):
                return open_backend(name, 1, named=False).name == "cpu"
    return backend == "cpu"


class _Worker:
    def __init__(self, settings: Settings, number: int, gpu: str | None, last_busy: Any, styles: StyleStore) -> None:
        self.started = monotonic()
        (self.news, their_news), (store, their_store) = _SPAWN.Pipe(duplex=False), _SPAWN.Pipe()
        with their_news, their_store:
            shared = CoreShare(last_busy, number), their_store
            self.process = _SPAWN.Process(target=_work, args=(settings, gpu, their_news, *shared))
            self.process.start()
        threading.Thread(target=styles.serve, args=(store,), daemon=True).start()

    def wait_until_ready(self) -> None:
        try:
            news = self.news.recv()
        except EOFError:
            news = "a worker died as it started"
        if news != _READY:
            raise CcsdkError(news)


def supervise(settings: Settings, on_ready: Callable[[], None]) -> None:
    """Starts the workers, replaces any that dies, and stops them all when it is told to."""
    from prometheus_client import multiprocess

    should_stop, devices, count = stop_signal(), gpu_names(settings.backend), settings.workers or 1
    last_busy, styles = _SPAWN.RawArray("d", count), StyleStore()

    def start(number: int) -> _Worker:
        return _Worker(settings, number, devices[number % len(devices)] if devices else None, last_busy, styles)

    workers = list(map(start, range(count)))
    try:
        for worker in workers:
            worker.wait_until_ready()
        on_ready()
        while not should_stop(0.1):
            for number, worker in enumerate(workers):
                if not worker.process.is_alive() and monotonic() - worker.started > _SECONDS_BETWEEN_STARTS:
                    log("worker_lost", worker=worker.process.pid, exit_code=worker.process.exitcode)
                    if settings.metrics_port is not None:
                        multiprocess.mark_process_dead(worker.process.pid)
                    workers[number] = start(number)
    finally:
        for worker in workers:
            worker.process.terminate()
        deadline = monotonic() + settings.grace + 3
        for worker in workers:
            worker.process.join(max(0, deadline - monotonic()))
            worker.process.kill()


def gpu_names(backend: str) -> list[str]:
    """What to put in each worker's CUDA_VISIBLE_DEVICES."""
    if backend == "cpu":
        return []
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()
    return gpus("uuid")


def _work(settings: Settings, gpu: str | None, news: Connection, cores: CoreShare, store: Connection) -> None:
    warnings.filterwarnings("ignore", module="PIL")
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    signalled, parent = stop_signal(), multiprocessing.parent_process()

    def on_ready() -> None:
        log("worker_ready")
        news.send(_READY)

    def should_stop(seconds: float) -> bool:
        return signalled(seconds) or parent is None or not parent.is_alive()

    try:
        service = Service(
            settings.model_dir, settings.backend, None, settings.style_files, cores.claim, SentStyles(store).exchange
        )
        CpuNetwork.free_cores = cores.claim
        serve(service, settings, settings.max_calls, True, on_ready, should_stop)
    except CcsdkError as error:
        news.send(str(error))
