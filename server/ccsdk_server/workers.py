"""Several server processes on one port, and the one that looks after them."""

import multiprocessing
import os
import subprocess
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from time import monotonic

from ccsdk.errors import CcsdkError
from ccsdk.support.machine import usable_cores
from ccsdk_server.fronts import serve
from ccsdk_server.service import Service
from ccsdk_server.settings import Settings
from ccsdk_server.stopping import stop_signal
from ccsdk_server.telemetry import log

_READY = "ready"
_SECONDS_BETWEEN_STARTS = 2


class _Worker:
    def __init__(self, settings: Settings, gpu: str | None) -> None:
        context = multiprocessing.get_context("spawn")  # gRPC and CUDA do not survive a fork.
        self.gpu, self.started = gpu, monotonic()
        self.news, theirs = context.Pipe(duplex=False)
        self.process = context.Process(target=_work, args=(settings, gpu, theirs))
        self.process.start()
        theirs.close()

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

    should_stop, gpus = stop_signal(), gpu_names(settings.backend)
    workers = [_Worker(settings, gpus[n % len(gpus)] if gpus else None) for n in range(settings.workers)]
    try:
        for worker in workers:
            worker.wait_until_ready()
        on_ready()
        while not should_stop(0.1):
            for number, worker in enumerate(workers):
                if not worker.process.is_alive() and monotonic() - worker.started > _SECONDS_BETWEEN_STARTS:
                    log("worker_lost", worker=worker.process.pid, exit_code=worker.process.exitcode)
                    multiprocess.mark_process_dead(worker.process.pid)
                    workers[number] = _Worker(settings, worker.gpu)
    finally:
        for worker in workers:
            worker.process.terminate()
        deadline = monotonic() + settings.grace + 3
        for worker in workers:
            worker.process.join(max(0, deadline - monotonic()))
            worker.process.kill()


def gpu_names(backend: str) -> list[str]:
    """What to put in each worker's CUDA_VISIBLE_DEVICES. Asking CUDA itself would start it in this process."""
    if backend == "cpu":
        return []
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()
    try:
        return subprocess.check_output(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], text=True).split()
    except (OSError, subprocess.CalledProcessError):
        return []


def _work(settings: Settings, gpu: str | None, news: Connection) -> None:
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
        threads = max(1, usable_cores() // settings.workers)
        service = Service(settings.model_dir, settings.backend, threads, settings.style_files)
        serve(service, settings, settings.max_calls, True, on_ready, should_stop)
    except CcsdkError as error:
        news.send(str(error))
