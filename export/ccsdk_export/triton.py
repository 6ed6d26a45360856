"""A model repository for NVIDIA Triton: the bare networks, and the whole pipeline as a Python model."""

from collections.abc import Collection, Iterable
from pathlib import Path

import onnx

from ccsdk.backends.fixed_batches import SIZES
from ccsdk.models.folder import Model, write_manifest
from ccsdk.support.files import write_atomically
from ccsdk.support.terminal import Say

# INT8 is for CPUs only. The others take a GPU if Triton has one.
_PLACES = {"fp32": "KIND_AUTO", "fp16": "KIND_AUTO", "int8": "KIND_CPU"}

_PIPELINE = "ccsdk"
_PIPELINE_CONFIG = f"""\
name: "{_PIPELINE}"
backend: "python"
max_batch_size: {SIZES[-1]}
input {{ name: "text" data_type: TYPE_STRING dims: [1] optional: true }}
input {{ name: "picture" data_type: TYPE_STRING dims: [1] optional: true }}
input {{ name: "options" data_type: TYPE_STRING dims: [1] optional: true }}
output {{ name: "result" data_type: TYPE_STRING dims: [1] }}
output {{ name: "report" data_type: TYPE_STRING dims: [1] }}
dynamic_batching {{ }}
instance_group {{ count: 1 kind: KIND_MODEL }}
parameters {{ key: "backend" value {{ string_value: "auto" }} }}
"""
_PIPELINE_CODE = """\
from pathlib import Path

from ccsdk_server.triton_front import TritonFront


class TritonPythonModel(TritonFront):
    model_dir = Path(__file__).with_name("models")
"""


def write_networks(models: Iterable[Model], folder: Path, report: Say) -> None:
    """A Triton model for each ONNX graph, named as `generator_fp16` is."""
    for model in models:
        for role in (role for role in _PLACES if role in model.files):
            name, graph = f"{model.kind}_{role}", onnx.load(model.path(role))  # With its weights, if they were shared.
            (folder / name / "1").mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name / "1" / "model.onnx", graph.SerializeToString())
            write_atomically(folder / name / "config.pbtxt", _config(name, graph.graph, _PLACES[role]).encode())
            report(f"{model.kind:<10}  triton/{name}")


def write_pipeline(models: Collection[Model], folder: Path, report: Say) -> None:
    """It has a copy of the model folder, so that the repository can be moved by itself."""
    (copy := folder / _PIPELINE / "1" / "models").mkdir(parents=True, exist_ok=True)
    for model in models:
        for role, file in model.files.items():
            write_atomically(copy / file.name, model.path(role).read_bytes())
    write_manifest(copy, models)
    write_atomically(copy.with_name("model.py"), _PIPELINE_CODE.encode())
    write_atomically(folder / _PIPELINE / "config.pbtxt", _PIPELINE_CONFIG.encode())
    report(f"{'pipeline':<10}  triton/{_PIPELINE}")


def _config(name: str, graph: onnx.GraphProto, place: str) -> str:
    lines = [f'name: "{name}"', 'backend: "onnxruntime"', f"max_batch_size: {SIZES[-1]}"]
    for side, values in (("input", graph.input), ("output", graph.output)):
        for value in values:
            dims = [dim.dim_value for dim in value.type.tensor_type.shape.dim[1:]]  # Triton adds the batch itself.
            lines.append(f'{side} {{ name: "{value.name}" data_type: TYPE_FP32 dims: {dims} }}')
    return "\n".join([*lines, "dynamic_batching { }", f"instance_group {{ kind: {place} }}", ""])
