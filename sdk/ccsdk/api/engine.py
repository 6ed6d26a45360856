"""`Engine`: the calls, run in this process."""

import os
from collections.abc import Iterator
from typing import Any

from ccsdk.api.calls import Calls
from ccsdk.api.loaded_models import LoadedModels
from ccsdk.api.pipeline import Pipeline
from ccsdk.api.scheduler import Scheduler, ThreadScheduler
from ccsdk.api.worker_pool import can_have_workers
from ccsdk.api.worker_scheduler import WorkerScheduler
from ccsdk.support.forking import delays_fork, stepwise
from ccsdk.support.machine import usable_cores

_MOST_WORKERS = 16  # One process can feed no more.
_FEWEST_CORES_ON_CPU = 4  # With fewer, the networks leave the GIL free enough.


class Engine(Calls):
    """Writes and reads calligraphy. One Engine can be shared by any number of threads.

    Args:
        model_dir: A folder made by `export-onnx` or `export-trt`. A model that it lacks comes from the bundle.
        backend: `cpu`, `cuda`, `tensorrt` or `torchscript`, which run or raise; or `auto`, the fastest that works.
        threads: How many CPU cores to use. By default all that the process may use, up to 8, or 16 for a long job.
    """

    @delays_fork
    def __init__(
        self, model_dir: str | os.PathLike[str] | None = None, backend: str = "auto", threads: int | None = None
    ) -> None:
        self.models = LoadedModels(model_dir, backend, threads)
        self._pipeline = Pipeline(self.models, _scheduler(self.models, threads))

    @property
    def backend(self) -> str:
        """The name of the back end in use."""
        return self.models.backend.name

    @property
    def device(self) -> str:
        """What the networks run on, in words."""
        return self.models.backend.device

    def run(self, request: Any) -> Iterator[Any]:
        return stepwise(self._pipeline.run(request))


def _scheduler(models: LoadedModels, threads: int | None) -> Scheduler:
    cores = min(threads or _MOST_WORKERS, usable_cores())
    if cores < (_FEWEST_CORES_ON_CPU if models.backend.device == "CPU" else 2) or not can_have_workers():
        return ThreadScheduler(models.backend.threads)
    return WorkerScheduler(models, cores)
