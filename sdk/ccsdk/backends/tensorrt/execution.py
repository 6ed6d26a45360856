"""Running an engine: one execution context and one CUDA graph for each batch size."""

from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from ccsdk.backends.contract import OUTPUT, Arrays
from ccsdk.backends.fixed_batches import Slot
from ccsdk.backends.ranking import RANKING
from ccsdk.backends.tensorrt import cudart
from ccsdk.backends.tensorrt.library import TensorRt
from ccsdk.support.cache import keep_in_cache, read_cached


class Scratch:
    """Contexts never run at the same time, so one area serves every engine in the process. It goes with the last."""

    _shared: ClassVar[WeakValueDictionary[None, Scratch]] = WeakValueDictionary()
    size = 0
    memory: cudart.DeviceMemory | None = None

    @classmethod
    def of_at_least(cls, size: int) -> Scratch:
        scratch = cls._shared.setdefault(None, cls())
        scratch.size = max(scratch.size, size)
        return scratch

    def allocated(self) -> cudart.DeviceMemory:
        if self.memory is None or self.memory.size < self.size:
            self.memory = None  # The old one goes first.
            self.memory = cudart.DeviceMemory(self.size)
        return self.memory


class LoadedEngine:
    """An engine on the GPU, and what its contexts share."""

    def __init__(self, library: TensorRt, engine: Any, kernel_file: Path) -> None:
        self.library, self._engine, self._kernel_file = library, engine, kernel_file
        # A model folder's own engine is of the stored graph: it takes floats, and gives only logits.
        names = [engine.get_tensor_name(index) for index in range(engine.num_io_tensors)]
        self.outputs = [name for name in names if name in (OUTPUT, RANKING)]
        self.dtypes = {name: library.api.nptype(engine.get_tensor_dtype(name)) for name in names}
        self.stream = cudart.Stream()
        self.scratch = Scratch.of_at_least(engine.device_memory_size_v2)
        self._user_managed = library.api.ExecutionContextAllocationStrategy.USER_MANAGED
        if library.is_rtx:
            self._config = engine.create_runtime_config()
            self._config.set_execution_context_allocation_strategy(self._user_managed)
            # By default, tuned kernels are swapped in later, which a recorded graph would never see.
            eager = library.api.DynamicShapesKernelSpecializationStrategy.EAGER
            self._config.dynamic_shapes_kernel_specialization_strategy = eager
            self._kernels = self._config.create_runtime_cache()
            with suppress(OSError):
                self._kernels.deserialize(read_cached(kernel_file))
            self._config.set_runtime_cache(self._kernels)

    def __del__(self) -> None:
        # Each has to outlive the one before it, and Python would free them in the order of their making.
        for name in ("_config", "_kernels", "_engine"):
            vars(self).pop(name, None)

    def new_context(self) -> Any:
        context = self._engine.create_execution_context(self._config if self.library.is_rtx else self._user_managed)
        if context is None:
            raise self.library.failure("make an execution context")
        context.set_device_memory(self.scratch.allocated().address, self.scratch.size)
        return context

    def keep_kernels(self) -> None:
        """TensorRT-RTX compiles kernels as it meets each shape; the next process need not."""
        if self.library.is_rtx and (kernels := self._kernels.serialize()) is not None:
            keep_in_cache(self._kernel_file, bytes(kernels))


class EngineSlot(Slot):
    def __init__(self, engine: LoadedEngine, shapes: dict[str, tuple[int, ...]]) -> None:
        self._engine, self._stream, self._context = engine, engine.stream, engine.new_context()
        self._scratch_size = engine.scratch.size
        for name, shape in shapes.items():
            if not self._context.set_input_shape(name, shape):
                raise engine.library.failure(f"take {name} of shape {shape}")
        self._inputs = {name: cudart.Tensor(shape, engine.dtypes[name]) for name, shape in shapes.items()}
        self._outputs = {name: cudart.Tensor(tuple(self._context.get_tensor_shape(name))) for name in engine.outputs}
        self.ranks = RANKING in self._outputs
        self.inputs: Arrays = {name: tensor.host for name, tensor in self._inputs.items()}
        for name, tensor in (self._inputs | self._outputs).items():
            if not self._context.set_tensor_address(name, tensor.device.address):
                raise engine.library.failure(f"bind {name}")

        self._enqueue()  # The first run after a change of shape does work that cannot be recorded.
        self._stream.wait()
        engine.keep_kernels()
        recordable = not engine.library.is_rtx or self._context.is_stream_capturable(int(self._stream.handle))
        self._replay = self._stream.record(self._enqueue) if recordable else None

    def __del__(self) -> None:
        # The graph, and then the context, go before the buffers and the runtime config that they use.
        for name in ("_replay", "_context"):
            vars(self).pop(name, None)

    def is_stale(self) -> bool:
        return self._scratch_size != self._engine.scratch.size

    def launch(self, output: str) -> np.ndarray:
        (self._replay or self._enqueue)()
        self._outputs[output].download(self._stream)
        self._stream.wait()
        return self._outputs[output].host

    def _enqueue(self) -> None:
        for tensor in self._inputs.values():
            tensor.upload(self._stream)
        if not self._context.execute_async_v3(int(self._stream.handle)):
            raise self._engine.library.failure("run the engine")
