"""`export-onnx`: a checkpoint to a model folder."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ccsdk.backends import Network
from ccsdk.backends.contract import OUTPUT
from ccsdk.backends.cpu import CpuNetwork
from ccsdk.backends.torchscript import load_on_cpu
from ccsdk.graphs.quantization import quantize
from ccsdk.model_folder import GeneratorModel, Model, read_models
from ccsdk_export import FORMATS, onnx_graphs
from ccsdk_export.parity import ParityCheck, Report
from ccsdk_export.samples import Samples, run_torch, split, style_table
from ccsdk_export.staging import CHECKPOINT, Stage, staged
from ccsdk_export.torchscript import save_torchscript
from ccsdk_export.triton import write_repository
from ccsdk_training.checkpoint import load_network

_GOLDEN_GLYPHS, _GOLDEN_SEED = 1, 2


@dataclass(frozen=True)
class Options:
    formats: Collection[str] = FORMATS
    data: Path | None = None
    """Pictures to calibrate and check the recogniser on, in place of drawn glyphs."""
    calibration_glyphs: int = 192
    share_weights: bool = False
    """Whether the FP16 graph and the TorchScript file take their weights from the checkpoint beside them."""
    triton: bool = False


def export_models(source: Path, out: Path, options: Options, report: Report = print) -> None:
    models = read_models(source).values()
    with staged(out, models, report) as stage:
        for model in models:
            stage.models[model.kind] = export_model(model, stage, options, report)
    if options.triton:
        write_repository([read_models(out)[model.kind] for model in models], out / "triton", report)


def export_model(model: Model, stage: Stage, options: Options, report: Report) -> Model:
    network = load_network(model)
    model = stage.adopt(model, CHECKPOINT)
    samples = Samples(model, network, options.data)
    check = ParityCheck(model, samples, report)
    model = _with_golden_and_styles(model, samples)
    example = samples.drawn(2, _GOLDEN_SEED)

    fp32 = onnx_graphs.fp32_graph(network, example) if {"fp32", "int8"} & set(options.formats) else None
    for role in (role for role in FORMATS if role in options.formats):
        path = stage.folder / f"{model.kind}.{'torchscript.pt' if role == 'torchscript' else f'{role}.onnx'}"
        if role == "torchscript":
            save_torchscript(network, example, path, with_weights=not options.share_weights)
        elif role == "fp16":
            fp16 = onnx_graphs.fp16_graph(network, example)
            if options.share_weights:
                onnx_graphs.share_weights(fp16, model.path("weights"))
            path.write_bytes(fp16.SerializeToString())
        else:
            assert fp32 is not None
            if role == "fp32":
                path.write_bytes(fp32.SerializeToString())
            else:
                batches = [*split(samples.glyphs(options.calibration_glyphs, seed=0)), *samples.extremes(0).values()]
                quantize(fp32, batches, path)
        model = model.with_file(role, path)
        check(role, on_cpu(model, role))
    return model


def on_cpu(model: Model, role: str) -> Network:
    """One of a model's files, loaded by the SDK's own code."""
    return load_on_cpu(model) if role == "torchscript" else CpuNetwork(model.path(role), role, torch.get_num_threads())


def _with_golden_and_styles(model: Model, samples: Samples) -> Model:
    inputs = samples.drawn(_GOLDEN_GLYPHS, _GOLDEN_SEED)
    golden = model.folder / f"{model.kind}.golden.npz"
    arrays: dict[str, Any] = {**inputs, OUTPUT: run_torch(samples.network, inputs)}
    np.savez_compressed(golden, **arrays)
    model = model.with_file("golden", golden)
    if isinstance(model, GeneratorModel):
        styles = model.folder / f"{model.kind}.styles.npy"
        np.save(styles, style_table(samples.network))
        model = model.with_file("styles", styles)
    return model
