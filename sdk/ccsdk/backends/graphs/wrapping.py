"""Puts nodes round a stored FP16 graph, so that less has to cross to a GPU and back: bytes go in, a ranking comes out.

Only operators that TensorRT has, and that ONNX Runtime keeps on the GPU, may be used: a CUDA graph needs that.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from ccsdk.backends.contract import OUTPUT, PICTURES
from ccsdk.backends.graphs.reweighting import with_weights
from ccsdk.backends.ranking import RANKING, Ranker
from ccsdk.models.folder import Model, RecognizerModel
from ccsdk.pictures.framing import BYTE_SCALE


def wrapped_graph(model: Model) -> bytes:
    """With its weights in it."""
    whole = with_weights(model.path("fp16"), load_file(model.path("weights")))
    _take_bytes(whole.graph)
    if isinstance(model, RecognizerModel):
        _rank(whole.graph, Ranker(model))
    return whole.SerializeToString()


def _take_bytes(graph: onnx.GraphProto) -> None:
    (picture,) = (value for value in graph.input if value.name in PICTURES)
    picture.type.tensor_type.elem_type = TensorProto.UINT8
    stored = list(graph.node)
    del graph.node[:]
    floats = _add(graph, "Mul", _add(graph, "Cast", picture.name, to=TensorProto.FLOAT), BYTE_SCALE)
    for node in stored:
        node.input[:] = [floats if name == picture.name else name for name in node.input]
    graph.node.extend(stored)


def _rank(graph: onnx.GraphProto, ranker: Ranker) -> None:
    forms = _add(graph, "Softmax", _add(graph, "Mul", OUTPUT, ranker.sharpness), axis=1)
    places = [
        _add(graph, "Mul", _add(graph, "Gather", forms, outputs, axis=1), is_form)
        for outputs, is_form in zip(ranker.outputs.T, ranker.is_form.T, strict=True)
    ]
    groups = places[0]
    for place in places[1:]:
        groups = _add(graph, "Add", groups, place)
    chances = _add(graph, "TopK", groups, np.array([ranker.in_graph], np.int64), axis=1)
    graph.node[-1].output.append(top := f"{chances}_groups")
    columns = [_add(graph, "Cast", top, to=TensorProto.FLOAT), chances]
    columns += [_add(graph, "GatherElements", place, top, axis=1) for place in places]
    _add(graph, "Concat", *(_add(graph, "Unsqueeze", column, np.array([2], np.int64)) for column in columns), axis=2)
    graph.node[-1].output[0] = RANKING
    batch = graph.input[0].type.tensor_type.shape.dim[0].dim_param
    shape = batch, ranker.in_graph, len(columns)
    graph.output.append(helper.make_tensor_value_info(RANKING, TensorProto.FLOAT, shape))


def _add(graph: onnx.GraphProto, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
    """Appends a node, whose inputs are names or constants, and gives its output's name."""
    name, names = f"wrapping_{len(graph.node)}", []
    for number, value in enumerate(inputs):
        names.append(value if isinstance(value, str) else f"{name}_{number}")
        if not isinstance(value, str):
            graph.initializer.append(numpy_helper.from_array(np.asarray(value), names[-1]))
    graph.node.append(helper.make_node(operator, names, [f"{name}_out"], name, **attributes))
    return f"{name}_out"
