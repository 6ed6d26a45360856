"""Running an engine: one execution context and one CUDA graph for each batch size."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ccsdk.backends.contract import OUTPUT, Arrays
from ccsdk.backends.tensorrt import cudart
from ccsdk.backends.tensorrt.library import TensorRt
from ccsdk.files import keep_in_cache


class LoadedEngine:
    """An engine on the GPU, and what its contexts share."""

    def __init__(self, library: TensorRt, engine: Any, kernel_file: Path) -> None:
        self.library, self._engine, self._kernel_file = library, engine, kernel_file
        self.stream = cudart.Stream()
        # Contexts never run at the same time, so one scratch area serves them all.
        self._scratch_size = engine.device_memory_size_v2
        self._scratch = cudart.DeviceMemory(self._scratch_size)
        self._user_managed = library.api.ExecutionContextAllocationStrategy.USER_MANAGED
        if library.is_rtx:
            self._config = engine.create_runtime_config()
            self._config.set_execution_context_allocation_strategy(self._user_managed)
            # By default, tuned kernels are swapped in later, which a recorded graph would never see.
            eager = library.api.DynamicShapesKernelSpecializationStrategy.EAGER
            self._config.dynamic_shapes_kernel_specialization_strategy = eager
            self._kernels = self._config.create_runtime_cache()
            with suppress(OSError):
                self._kernels.deserialize(kernel_file.read_bytes())
            self._config.set_runtime_cache(self._kernels)

    def new_context(self) -> Any:
        context = self._engine.create_execution_context(self._config if self.library.is_rtx else self._user_managed)
        if context is None:
            raise self.library.failure("make an execution context")
        context.set_device_memory(self._scratch.address, self._scratch_size)
        return context

    def keep_kernels(self) -> None:
        """TensorRT-RTX compiles kernels as it meets each shape; the next process need not."""
        if self.library.is_rtx and (kernels := self._kernels.serialize()) is not None:
            keep_in_cache(self._kernel_file, bytes(kernels))


class EngineSlot:
    def __init__(self, engine: LoadedEngine, shapes: dict[str, tuple[int, ...]]) -> None:
        self._engine, self._stream, self._context = engine, engine.stream, engine.new_context()
        for name, shape in shapes.items():
            if not self._context.set_input_shape(name, shape):
                raise engine.library.failure(f"take {name} of shape {shape}")
        self._inputs = {name: cudart.Tensor(shape) for name, shape in shapes.items()}
        self._output = cudart.Tensor(tuple(self._context.get_tensor_shape(OUTPUT)))
        self.inputs: Arrays = {name: tensor.host for name, tensor in self._inputs.items()}
        for name, tensor in {**self._inputs, OUTPUT: self._output}.items():
            if not self._context.set_tensor_address(name, tensor.device.address):
                raise engine.library.failure(f"bind {name}")

        self._enqueue()  # The first run after a change of shape does work that cannot be recorded.
        self._stream.wait()
        engine.keep_kernels()
        recordable = not engine.library.is_rtx or self._context.is_stream_capturable(int(self._stream.handle))
        self._replay = self._stream.record(self._enqueue) if recordable else None

    def launch(self) -> np.ndarray:
        (self._replay or self._enqueue)()
        self._stream.wait()
        return self._output.host

    def _enqueue(self) -> None:
        for tensor in self._inputs.values():
            tensor.upload(self._stream)
        if not self._context.execute_async_v3(int(self._stream.handle)):
            raise self._engine.library.failure("run the engine")
        self._output.download(self._stream)
