"""PyTorch to ONNX, in FP32 and FP16."""

import json
import logging
import warnings
from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data
from torch import nn

from ccsdk.backends import OUTPUT, Arrays
from ccsdk_training.checkpoint import in_fp16

OPSET = 18  # TensorRT reads opset 20's linear GridSample as nearest, and says nothing.


def fp32_graph(network: nn.Module, example: Arrays) -> onnx.ModelProto:
    return _export(network, example, keep_weights=False)


def fp16_graph(network: nn.Module, example: Arrays) -> onnx.ModelProto:
    """Inputs and output stay FP32. Weights keep the checkpoint's names and bytes, so that they can be shared."""
    return _export(in_fp16(network), example, keep_weights=True)


def share_weights(graph: onnx.ModelProto, checkpoint: Path) -> None:
    """Points the graph's weights into the safetensors file beside it, in place of its own copies."""
    content = checkpoint.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    for tensor in graph.graph.initializer:
        begin, end = header.get(tensor.name, {}).get("data_offsets", (0, 0))
        if end and content[start + begin : start + end] == tensor.raw_data:
            set_external_data(tensor, checkpoint.name, start + begin, end - begin)
            tensor.ClearField("raw_data")


def _export(network: nn.Module, example: Arrays, keep_weights: bool) -> onnx.ModelProto:
    for chatty in ("torch.onnx", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    batch = torch.export.Dim("batch")
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            kwargs={name: torch.tensor(array[:2]) for name, array in example.items()},
            output_names=[OUTPUT],
            dynamic_shapes={name: {0: batch} for name in example},
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
            optimize=False,
        )
    assert program is not None
    if keep_weights:  # The optimiser folds nothing into an input.
        weights, checkpoint = program.model.graph.initializers, network.state_dict()
        program.model.graph.inputs.extend(value for name, value in weights.items() if name in checkpoint)
    program.optimize()
    model = program.model_proto
    graph = model.graph
    del graph.input[len(example) :]
    # These hold stack traces, and so the paths of the machine that ran the export.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    return model
