"""The bundled FP16 graph with other weights in it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ccsdk.backends.cpu import session_options


def with_weights(graph: Path, weights: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    """The graph's external tensors are the checkpoint's, by name. Raises `ValueError` if `weights` do not fit them."""
    model = onnx.load(graph, load_external_data=False)
    for tensor in model.graph.initializer:
        if tensor.data_location == TensorProto.EXTERNAL:
            values, dtype = weights.get(tensor.name), helper.tensor_dtype_to_np_dtype(tensor.data_type)
            if values is None or values.shape != tuple(tensor.dims) or values.dtype != dtype:
                raise ValueError(f"the tensor {tensor.name} is missing, or of another shape")
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    return model


def folded_fp32(model: onnx.ModelProto, scratch: Path) -> onnx.ModelProto:
    """In FP32, with its norm layers folded into their convolutions, as quantising needs. Changes `model`."""
    for tensor in model.graph.initializer:
        if tensor.data_type == TensorProto.FLOAT16:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float32), tensor.name))
    for attribute in (attribute for node in model.graph.node for attribute in node.attribute):
        if attribute.name == "to" and attribute.i == TensorProto.FLOAT16:
            attribute.i = TensorProto.FLOAT
    del model.graph.value_info[:]
    options = session_options(threads=1)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(scratch)
    onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return onnx.load(scratch)
