"""FP16 TensorRT engines, with pinned buffers and CUDA graphs. Works with TensorRT 10, 11 and TensorRT-RTX."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from ccsdk.backends import cache
from ccsdk.backends.contract import Backend, Golden, Network
from ccsdk.backends.fixed_batches import FixedBatchNetwork, MakeSlot
from ccsdk.backends.gpu_lock import on_gpu
from ccsdk.backends.tensorrt.library import TensorRt
from ccsdk.errors import BackendError
from ccsdk.models.folder import Model
from ccsdk.support.cache import keep_in_cache, read_cached
from ccsdk.support.extras import install_hint

_log = logging.getLogger("ccsdk")


class TensorRtBackend(Backend):
    name = "tensorrt"
    batch = 64
    loads_slowly = True

    def __init__(self, threads: int, named: bool) -> None:
        super().__init__(threads, named)
        extra = TensorRt.installed()[0].replace("_", "-")
        try:
            from ccsdk.backends.tensorrt import cudart
        except ImportError as error:
            raise BackendError(install_hint("the tensorrt back end", extra)) from error
        with self.explained("could not start"), on_gpu():
            self.device, self.target = cudart.describe_device()
            self.library = TensorRt()

    def open(self, model: Model, golden: Golden) -> Network:
        return FixedBatchNetwork(partial(self._load, model), golden)

    def _load(self, model: Model) -> MakeSlot:
        from ccsdk.backends.tensorrt.execution import EngineSlot, LoadedEngine

        cached = cache.path_for(model, self.library.engine_role(self.target))
        # An engine is code for the GPU, so `auto` runs only those that were built on this machine.
        if self.named and (role := self.library.fitting_role(model, self.target)):
            engine = self.library.deserialize(model.path(role).read_bytes())
        else:
            engine = self._cached_engine(model, cached)
        return partial(EngineSlot, LoadedEngine(self.library, engine, cache.kernels_for(cached, self.device)))

    def _cached_engine(self, model: Model, cached: Path) -> Any:
        try:
            return self.library.deserialize(read_cached(cached))
        except OSError, BackendError:
            _log.warning("Building a TensorRT engine for the %s. This happens once, and can take minutes.", model.kind)
        from ccsdk.backends.graphs.wrapping import wrapped_graph

        plan = self.library.build(model, self.target, wrapped_graph(model))
        keep_in_cache(cached, plan)
        return self.library.deserialize(plan)
