"""Rewrites sub-pixel steps for ONNX Runtime's INT8 kernels, which keep channels last. No result changes.

`DepthToSpace` wants channels first, and moves single bytes. With the filters of the convolution before it reordered,
the same shuffle is a move of whole rows, between transposes that cancel those round the convolutions.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

_FEWEST_FILTERS = 16  # Fewer make a head, which stays in FP32.


def rewrite_pixel_shuffles(model: onnx.ModelProto) -> onnx.ModelProto:
    model = onnx.shape_inference.infer_shapes(model)  # A copy.
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    producers = {name: node for node in graph.node for name in node.output}
    shapes = {value.name: [dim.dim_value for dim in value.type.tensor_type.shape.dim] for value in graph.value_info}
    uses = [name for node in graph.node for name in node.input]

    for index, shuffle in reversed(list(enumerate(graph.node))):
        conv = producers.get(shuffle.input[0]) if shuffle.op_type == "DepthToSpace" else None
        if conv is None or conv.op_type != "Conv" or not constants.keys() >= set(conv.input[1:]):
            continue
        settings = {item.name: helper.get_attribute_value(item) for item in (*conv.attribute, *shuffle.attribute)}
        plain = (settings["blocksize"], settings.get("mode"), settings.get("group", 1)) == (2, b"CRD", 1)
        unshared = all(uses.count(name) == 1 for name in (*conv.input[1:], *conv.output))
        _, filters, height, width = shapes[conv.output[0]]
        if plain and unshared and filters >= _FEWEST_FILTERS:
            order = np.arange(filters).reshape(-1, 4).T.ravel()
            for name in conv.input[1:]:
                constants[name].CopyFrom(numpy_helper.from_array(numpy_helper.to_array(constants[name])[order], name))
            steps = _row_shuffle(graph, shuffle, filters, height, width)
            del graph.node[index]
            for step in reversed(steps):
                graph.node.insert(index, step)
    return onnx.shape_inference.infer_shapes(model)


def _row_shuffle(
    graph: onnx.GraphProto, shuffle: onnx.NodeProto, filters: int, height: int, width: int
) -> list[onnx.NodeProto]:
    steps = (
        ("Transpose", [0, 2, 3, 1]),
        ("Reshape", [-1, width, 2, filters // 2]),
        ("Transpose", [0, 2, 1, 3]),
        ("Reshape", [-1, 2 * height, 2 * width, filters // 4]),
        ("Transpose", [0, 3, 1, 2]),
    )
    nodes, value = [], shuffle.input[0]
    for number, (op, numbers) in enumerate(steps, 1):
        name = f"{shuffle.name}_step{number}"
        output = shuffle.output[0] if number == len(steps) else f"{name}_out"
        if op == "Transpose":
            nodes.append(helper.make_node(op, [value], [output], name, perm=numbers))
        else:
            graph.initializer.append(numpy_helper.from_array(np.array(numbers, np.int64), f"{name}_shape"))
            nodes.append(helper.make_node(op, [value, f"{name}_shape"], [output], name))
        value = output
    return nodes
