"""The `export-onnx` and `export-trt` commands."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ccsdk.models.folder import BUNDLE
from ccsdk.models.parity import EXTREME_FACTOR, TOLERANCES
from ccsdk.support.extras import require
from ccsdk.support.options import add_options, given_options
from ccsdk.support.terminal import run_command, say
from ccsdk_export.options import FORMATS, ExportOptions

_NEEDS = ("torch", "safetensors", "onnx", "onnxscript", "pyarrow", "fontTools")
_CHECKS = (
    "Each file is compared with PyTorch on glyphs and on blank, solid and noisy pictures. Nothing is written if one "
    "differs by more than "
    + ", ".join(f"{100 * limit:g} percent in {name.upper()}" for name, limit in TOLERANCES.items())
)


def _parser(name: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        name, description=description, epilog=f"{_CHECKS}, or {EXTREME_FACTOR} times that on the last three."
    )
    parser.add_argument(
        "run",
        nargs="?",
        type=Path,
        default=BUNDLE,
        metavar="RUN",
        help="a checkpoint or model folder (default: the bundle)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the model folder to write")
    parser.add_argument(
        "--data",
        type=Path,
        metavar="PATH",
        help="a Parquet file or folder of pictures to calibrate and check the recogniser on",
    )
    return parser


def export_onnx(argv: Sequence[str] | None = None) -> int:
    parser = _parser("export-onnx", "Export a checkpoint to ONNX (FP32, FP16, calibrated INT8) and TorchScript.")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS, help="what to write (default: all)")
    add_options(parser, ExportOptions)
    arguments = parser.parse_args(argv)

    def command() -> None:
        require("export-onnx", "export", _NEEDS)
        from ccsdk_export.model_export import export_models

        options = ExportOptions(arguments.formats, arguments.data, **given_options(arguments, ExportOptions))
        export_models(arguments.run, arguments.out, options, say)
        say(f"Wrote {str(arguments.out)!r}")

    return run_command(parser.prog, command)


def export_trt(argv: Sequence[str] | None = None) -> int:
    parser = _parser("export-trt", "Build FP16 engines with TensorRT 10, 11 or TensorRT-RTX, for batches of 1 to 256.")
    parser.add_argument(
        "--target",
        type=str.lower,
        metavar="ARCH",
        help="such as sm89: with TensorRT-RTX, no GPU is needed (default: the GPU at hand)",
    )
    arguments = parser.parse_args(argv)

    def command() -> None:
        require("export-trt", "export", _NEEDS)
        from ccsdk_export.engine_export import export_engines

        export_engines(arguments.run, arguments.out, arguments.target, arguments.data, say)
        say(f"Wrote {str(arguments.out)!r}")

    return run_command(parser.prog, command)
