"""`export-onnx`: a checkpoint to a model folder."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from ccsdk.backends import OUTPUT, Network
from ccsdk.backends.cpu import CpuNetwork
from ccsdk.backends.graphs.quantization import quantize
from ccsdk.backends.torchscript import load_on_cpu
from ccsdk.models.folder import GeneratorModel, Model, read_models
from ccsdk.support.terminal import Say
from ccsdk_export import onnx_graphs
from ccsdk_export.example_inputs import ExampleInputs, style_table
from ccsdk_export.options import FORMATS, ExportOptions
from ccsdk_export.parity import ParityCheck
from ccsdk_export.staging import CHECKPOINT, Stage, staged
from ccsdk_export.torchscript import save_torchscript
from ccsdk_export.triton import write_networks, write_pipeline
from ccsdk_training.checkpoint import load_network
from ccsdk_training.evaluation.inference import run_torch, split

_GOLDEN_GLYPHS, _GOLDEN_SEED = 1, 2


def export_models(source: Path, out: Path, options: ExportOptions, report: Say = print) -> None:
    models = read_models(source).values()
    with staged(out, models, report) as stage:
        for model in models:
            stage.models[model.kind] = export_model(model, stage, options, report)
    if options.triton:
        exported = read_models(out)
        write_networks([exported[model.kind] for model in models], out / "triton", report)
        write_pipeline(exported.values(), out / "triton", report)


def export_model(model: Model, stage: Stage, options: ExportOptions, report: Say) -> Model:
    network = load_network(model)
    model = stage.adopt(model, CHECKPOINT)
    samples = ExampleInputs(model, network, options.data)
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


def _with_golden_and_styles(model: Model, samples: ExampleInputs) -> Model:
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
