"""What `export-onnx` may be asked. Importing this loads no torch."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ccsdk.support.options import Option, Validated, between

FORMATS = ("fp32", "fp16", "int8", "torchscript")


@dataclass(frozen=True)
class ExportOptions(Validated):
    formats: Collection[str] = FORMATS
    data: Path | None = None
    calibration_glyphs: Annotated[int, Option("for INT8 (default: {default})", between(1, 10_000), "N")] = 192
    share_weights: Annotated[bool, Option("the FP16 and TorchScript files use the checkpoint's, not a copy")] = False
    triton: Annotated[bool, Option("also write a Triton model repository, as DIR/triton")] = False
