"""Building and loading engines, the same way in TensorRT 10, 11 and TensorRT-RTX."""

import fnmatch
import logging
import platform
import sys
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ccsdk.backends.fixed_batches import SIZES
from ccsdk.errors import BackendError
from ccsdk.models.folder import Model
from ccsdk.support.extras import install_hint

RTX = "tensorrt_rtx"


class TensorRt:
    """One of the two TensorRT packages: the given one, or else the first that is installed."""

    def __init__(self, package: str | None = None) -> None:
        package = package or self.installed()[0]
        self.is_rtx = package == RTX
        try:
            self.api: Any = import_module(package)
        except (ImportError, OSError) as error:
            hint = install_hint("it", package.replace("_", "-"))
            raise BackendError(f"{package} could not be imported ({error}): {hint}") from error
        if not self.is_rtx and not hasattr(self.api.HardwareCompatibilityLevel, "SAME_COMPUTE_CAPABILITY"):
            raise BackendError(f"TensorRT {self.api.__version__} is too old; install 10.13 or later")
        self._logger = _logger(self.api)

    @staticmethod
    def installed() -> list[str]:
        # TensorRT comes first: it runs on every card, and TensorRT-RTX refuses some.
        packages = [package for package in ("tensorrt", RTX) if find_spec(package)]
        if not packages:
            raise BackendError(f"{install_hint('TensorRT', 'tensorrt')}, or [tensorrt-rtx] for a GeForce or RTX card")
        return packages

    def engine_role(self, target: str) -> str:
        """What a manifest calls an engine: all that it depends on. TensorRT-RTX's run on any system."""
        if self.is_rtx:
            return f"rtx{self.api.__version__}-{target}.engine"
        return f"trt{self.api.__version__}-{sys.platform}-{platform.machine().lower()}-any-{target}.engine"

    def fitting_role(self, model: Model, target: str) -> str | None:
        """That of the model's own engine that runs here, if it has one."""
        role = self.engine_role(target)
        # A folder may name the system that TensorRT-RTX happened to build on.
        pattern = role.replace(target, f"*{target}") if self.is_rtx else role
        return next(iter(fnmatch.filter(model.files, pattern)), None)

    def targets(self) -> list[str]:
        """The architectures that TensorRT-RTX can build for without the card."""
        return [name.lower() for name in self.api.ComputeCapability.__members__ if name.startswith("SM")]

    def build(self, model: Model, target: str, graph: bytes | None = None) -> bytes:
        """An engine for batches from 1 to 256, from `graph` or else the model's FP16 one.

        Plain TensorRT targets the GPU at hand.
        """
        model.path("weights")  # The graph may take its weights from there.
        builder = self.api.Builder(self._logger)
        # Precision comes from the graph: TensorRT 11 has no FP16 flag, and the warp's grid has to stay in FP32.
        network = builder.create_network(1 << int(self.api.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
        parser = self.api.OnnxParser(network, self._logger)
        if not (parser.parse(graph) if graph else parser.parse_from_file(str(model.path("fp16")))):
            reasons = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
            raise BackendError(f"TensorRT could not parse the {model.kind}: {reasons}")

        profile = builder.create_optimization_profile()
        for tensor in map(network.get_input, range(network.num_inputs)):
            profile.set_shape(tensor.name, *((size, *tuple(tensor.shape)[1:]) for size in (1, 16, SIZES[-1])))
        config = builder.create_builder_config()
        config.add_optimization_profile(profile)
        config.clear_flag(self.api.BuilderFlag.TF32)  # It would round the warp's grid as coarsely as FP16.
        if self.is_rtx:
            self._aim(config, target)
        else:  # Or it would fit only this model of card, whatever its role says.
            config.hardware_compatibility_level = self.api.HardwareCompatibilityLevel.SAME_COMPUTE_CAPABILITY
        plan = builder.build_serialized_network(network, config)
        if plan is None:
            raise self.failure(f"build the {model.kind}'s engine")
        return bytes(plan)

    def deserialize(self, plan: bytes) -> Any:
        engine = self._runtime.deserialize_cuda_engine(plan)
        if engine is None:
            raise self.failure("load the engine")
        return engine

    def failure(self, action: str) -> BackendError:
        """TensorRT reports a failure by returning None or False, and gives the reason only to its logger."""
        reason, self._logger.last_error = self._logger.last_error, ""
        return BackendError(f"TensorRT could not {action}: {reason or 'it gave no reason'}")

    @cached_property
    def _runtime(self) -> Any:
        return self.api.Runtime(self._logger)

    def _aim(self, config: Any, target: str) -> None:
        if target not in self.targets():
            raise BackendError(
                f"TensorRT-RTX builds for {', '.join(self.targets())}, not {target!r}; for other cards, "
                + install_hint("ccsdk", "tensorrt")
            )
        config.num_compute_capabilities = 1
        if not config.set_compute_capability(getattr(self.api.ComputeCapability, target.upper()), 0):
            raise self.failure(f"target {target}")
        config.set_flag(self.api.BuilderFlag.REQUIRE_USER_ALLOCATION)  # Needed to record a CUDA graph.


@cache  # TensorRT keeps the first logger that it is given for the life of the process.
def _logger(api: Any) -> Any:
    class Logger(api.ILogger):
        last_error = ""

        def log(self, severity: Any, message: str) -> None:
            if severity in (api.ILogger.ERROR, api.ILogger.INTERNAL_ERROR):
                self.last_error = " ".join(message.split())
            elif severity == api.ILogger.WARNING:
                logging.getLogger("ccsdk").warning("TensorRT: %s", " ".join(message.split()))

    return Logger()
