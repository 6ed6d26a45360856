"""PyTorch to TorchScript."""

import io
import warnings
import zipfile
from pathlib import Path

import torch
from torch import nn
from torch.jit._serialization import save
from torch.jit._trace import trace

from ccsdk.backends import Arrays
from ccsdk_training.checkpoint import in_fp16


def save_torchscript(network: nn.Module, example: Arrays, path: Path, with_weights: bool) -> None:
    """Saves in FP32 and unfrozen, so that the back end can choose the device and the precision."""
    traced_file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # torch.jit is deprecated, and works.
        inputs = {name: torch.tensor(array[:2]) for name, array in example.items()}
        # In FP32 a cast returns its argument, and the tracer would take the two for one value.
        traced = trace(in_fp16(network), example_kwarg_inputs=inputs, check_trace=False).float()
        if not with_weights:
            for name in network.state_dict():
                tensor = traced.state_dict(keep_vars=True)[name]
                tensor.data = tensor.new_empty(0)
        save(traced, traced_file)
    with zipfile.ZipFile(traced_file) as source, zipfile.ZipFile(path, "w") as target:
        for entry in source.infolist():
            if not entry.filename.endswith(".debug_pkl"):  # Stack traces, with this machine's paths.
                target.writestr(zipfile.ZipInfo(entry.filename), source.read(entry))
