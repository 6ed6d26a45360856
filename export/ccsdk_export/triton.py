"""A model repository for NVIDIA Triton's ONNX Runtime back end."""

from collections.abc import Iterable
from pathlib import Path

import onnx

from ccsdk.backends.fixed_batches import SIZES
from ccsdk.models.folder import Model
from ccsdk.support.files import write_atomically
from ccsdk.support.terminal import Say

# INT8 is for CPUs only. The others take a GPU if Triton has one.
_PLACES = {"fp32": "KIND_AUTO", "fp16": "KIND_AUTO", "int8": "KIND_CPU"}


def write_repository(models: Iterable[Model], folder: Path, report: Say) -> None:
    """A Triton model for each ONNX graph, named as `generator_fp16` is."""
    for model in models:
        for role in (role for role in _PLACES if role in model.files):
            name, graph = f"{model.kind}_{role}", onnx.load(model.path(role))  # With its weights, if they were shared.
            (folder / name / "1").mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name / "1" / "model.onnx", graph.SerializeToString())
            write_atomically(folder / name / "config.pbtxt", _config(name, graph.graph, _PLACES[role]).encode())
            report(f"{model.kind:<10}  triton/{name}")


def _config(name: str, graph: onnx.GraphProto, place: str) -> str:
    lines = [f'name: "{name}"', 'backend: "onnxruntime"', f"max_batch_size: {SIZES[-1]}"]
    for side, values in (("input", graph.input), ("output", graph.output)):
        for value in values:
            dims = [dim.dim_value for dim in value.type.tensor_type.shape.dim[1:]]  # Triton adds the batch itself.
            lines.append(f'{side} {{ name: "{value.name}" data_type: TYPE_FP32 dims: {dims} }}')
    return "\n".join([*lines, "dynamic_batching { }", f"instance_group {{ kind: {place} }}", ""])
