"""FP32 ONNX to calibrated INT8, for ONNX Runtime on a CPU."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from ccsdk.backends import Arrays
from ccsdk.backends.graphs.channels_last import rewrite_pixel_shuffles

_FEWEST_FILTERS, _LARGE = 8, 4096


class _Batches(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[Arrays]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> Arrays | None:
        return next(self._batches, None)


def quantize(model: onnx.ModelProto, batches: Iterable[Arrays], path: Path) -> None:
    model = rewrite_pixel_shuffles(model)
    nodes = _feature_nodes(model.graph)
    # It advises preprocessing, which is done, through the root logger, which that would also configure.
    disabled, handler = logging.root.manager.disable, logging.NullHandler()
    logging.root.addHandler(handler)
    logging.disable(max(disabled, logging.WARNING))
    try:
        quantization.quantize_static(
            model,
            path,
            _Batches(batches),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=sorted({node.op_type for node in nodes}),
            nodes_to_quantize=[node.name for node in nodes],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # With full 8-bit weights, x86 processors that lack VNNI overflow and give wrong answers.
            reduce_range=True,
        )
    finally:
        logging.disable(disabled)
        logging.root.removeHandler(handler)
    onnx.save(_halved(onnx.load(path)), path)


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """Stores the larger FP32 weights in FP16, where that loses nothing. The runtime widens them once, as it loads."""
    for tensor in model.graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size > _LARGE and (values == values.astype(np.float16)).all():
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}_fp16"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    return model


def _feature_nodes(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The wide layers, and the cheap steps between them. Heads, the warp and the style's own layers stay FP32."""
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    from_picture = {graph.input[0].name}
    quantized: set[str] = set()
    nodes = []
    for node in graph.node:
        if from_picture.isdisjoint(node.input):
            continue
        from_picture.update(node.output)
        if node.op_type in ("Conv", "Gemm"):
            chosen = node.input[1] in shapes and shapes[node.input[1]][0] >= _FEWEST_FILTERS
        else:
            chosen = node.op_type in ("Add", "Mul", "Relu", "MaxPool", "Reshape", "Transpose")
            chosen = chosen and not quantized.isdisjoint(node.input)
        if chosen:
            nodes.append(node)
            quantized.update(node.output)
    return nodes
