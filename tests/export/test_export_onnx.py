import runpy
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from google.protobuf import text_format
from safetensors.torch import load_file

import ccsdk
from ccsdk.backends.graphs.channels_last import rewrite_pixel_shuffles
from ccsdk.models.folder import read_models, write_manifest
from ccsdk_export import onnx_graphs
from ccsdk_export.cli import export_onnx
from ccsdk_training.checkpoint import save_weights
from ccsdk_training.networks.layers import double
from helpers import bundle_copy, needs, overlap, python


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("exported")
    assert export_onnx(["--out", str(out), "--calibration-glyphs", "48", "--triton"]) == 0
    return out


@pytest.fixture
def checkpoint(tmp_path):
    return bundle_copy(tmp_path / "run", ["recognizer"], ["weights"])


@pytest.mark.parametrize("backend", ["cpu", "torchscript"])
def test_an_exported_folder_answers_through_the_sdk(exported, engine, backend):
    other = ccsdk.Engine(exported, backend)
    glyph = other.generate("威", "running")
    assert overlap(glyph, engine.generate("威", "running")) > 0.9
    assert other.recognize(glyph).char == "威"


@pytest.mark.parametrize("kind", ["generator", "recognizer"])
def test_graphs_stand_alone_with_a_dynamic_batch(exported, kind):
    model = read_models(exported)[kind]
    for role in ("fp32", "fp16", "int8"):
        graph = onnx.load_from_string(model.path(role).read_bytes())
        assert {opset.version for opset in graph.opset_import if not opset.domain} == {18}
        assert all(value.type.tensor_type.shape.dim[0].dim_param for value in (*graph.graph.input, *graph.graph.output))
        assert not any(tensor.external_data for tensor in graph.graph.initializer)
        assert sum(node.op_type == "QLinearConv" for node in graph.graph.node) >= 20 * (role == "int8")
    sizes = [model.path(role).stat().st_size for role in ("fp32", "fp16", "int8")]
    assert sizes[0] > 1.9 * sizes[1] > 2.8 * sizes[2]
    assert model.path("torchscript").stat().st_size > 0.9 * sizes[0]


@needs(find_spec("tritonclient"), "`pip install --no-deps tritonclient`")
def test_triton_configs_fit_tritons_schema_and_their_graphs(exported):
    schema = runpy.run_path(Path(find_spec("tritonclient").origin).parent / "grpc" / "model_config_pb2.py")
    assert read_models(exported / "triton/ccsdk/1/models").keys() == read_models(exported).keys()
    folders = sorted((exported / "triton").glob("*_*"))
    assert len(folders) == 9
    for folder in folders:
        config = text_format.Parse((folder / "config.pbtxt").read_text(), schema["ModelConfig"]())
        assert (config.name, config.max_batch_size) == (folder.name, 256)
        session = onnxruntime.InferenceSession(folder / "1" / "model.onnx", providers=["CPUExecutionProvider"])
        inputs = {tensor.name: np.zeros((2, *tensor.dims), np.float32) for tensor in config.input}
        (output,) = config.output
        assert session.run([output.name], inputs)[0].shape == (2, *output.dims)


def test_the_warps_grid_stays_in_fp32(exported):
    graph = onnx.shape_inference.infer_shapes(onnx.load(exported / "generator.fp16.onnx")).graph
    types = {value.name: value.type.tensor_type.elem_type for value in (*graph.input, *graph.value_info)}
    (warp,) = (node for node in graph.node if node.op_type == "GridSample")
    assert {types[name] for name in warp.input} == {onnx.TensorProto.FLOAT}
    assert {types[node.input[0]] for node in graph.node if node.op_type == "Conv"} == {onnx.TensorProto.FLOAT16}
    constants = {tensor.name for tensor in graph.initializer}
    products = [(types[node.input[0]], node.input[1] in constants) for node in graph.node if node.op_type == "MatMul"]
    assert products == [(onnx.TensorProto.FLOAT16, True)] * 2


def test_own_pictures_shared_weights_and_a_second_model(checkpoint, engine, tmp_path):
    out = bundle_copy(tmp_path / "out")
    for char in "永和九年歲在癸丑":
        engine.generate(char, "lanting").save(tmp_path / f"{char}.png")
    arguments = ["--out", str(out), "--data", str(tmp_path), "--formats", "fp16", "int8", "--share-weights"]
    assert export_onnx([str(checkpoint), *arguments]) == 0
    assert read_models(out).keys() == {"generator", "recognizer"}
    assert (out / "recognizer.fp16.onnx").stat().st_size < 100_000
    assert not (out / "recognizer.torchscript.pt").exists()
    assert ccsdk.Engine(out, "cpu").recognize(tmp_path / "永.png").char == "永"


def test_a_wrong_graph_fails_and_changes_nothing(checkpoint, tmp_path, monkeypatch, capsys):
    def slightly_wrong(network, example, export=onnx_graphs.fp32_graph):
        model = export(network, example)
        next(node for node in model.graph.node if node.op_type == "Relu").op_type = "LeakyRelu"
        return model

    out = bundle_copy(tmp_path / "out", ["recognizer"])
    before = contents(out)
    monkeypatch.setattr(onnx_graphs, "fp32_graph", slightly_wrong)
    assert export_onnx([str(checkpoint), "--out", str(out)]) == 1
    output = capsys.readouterr()
    assert all(case in output.out for case in ("glyphs", "blank", "solid", "noise"))
    assert "past the tolerance of 0.1%" in output.err
    assert contents(out) == before


def test_another_checkpoint_is_never_overwritten(checkpoint, tmp_path, capsys):
    def other_weights(manifest):
        manifest["recognizer"]["files"]["weights"]["sha256"] = "0"

    run = bundle_copy(tmp_path / "other", ["recognizer"], ["weights"], other_weights)
    assert export_onnx([str(checkpoint), "--out", str(run)]) == 1
    assert "would overwrite" in capsys.readouterr().err


def test_the_row_shuffle_changes_no_result():
    inputs = {"input": np.random.default_rng(0).random((3, 5, 6, 7), np.float32)}
    network = torch.nn.Sequential(double(5, 8), torch.nn.ReLU()).eval()
    model = rewrite_pixel_shuffles(onnx_graphs.fp32_graph(network, inputs))
    assert "DepthToSpace" not in {node.op_type for node in model.graph.node}
    result = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]
    np.testing.assert_allclose(result, network(torch.tensor(inputs["input"])).detach(), atol=1e-5)


@pytest.mark.parametrize("command", ["export_onnx", "export_trt"])
def test_a_missing_extra_is_named(command):
    result = python(f"from ccsdk_export.cli import {command} as main; sys.exit(main(['--out', 'x']))", ["torch"])
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert '".[export]"' in line


def test_a_trained_model_is_never_lost(checkpoint, tmp_path, capsys):
    model = read_models(checkpoint)["recognizer"]
    weights = {name: tensor.flip(0) for name, tensor in load_file(model.path("weights")).items()}
    trained = save_weights(replace(model, folder=tmp_path / "out"), weights)
    (golden := trained.folder / "golden.npz").touch()
    write_manifest(trained.folder, [trained.with_file("golden", golden)])
    before = contents(trained.folder)
    assert export_onnx(["--out", str(trained.folder)]) == 1
    assert "name the RUN" in capsys.readouterr().err
    assert contents(trained.folder) == before

    assert export_onnx([str(checkpoint), "--out", str(trained.folder), "--formats", "torchscript"]) == 0
    (kept,) = (trained.folder / "replaced").iterdir()
    assert str(kept) in capsys.readouterr().out
    assert read_models(kept)["recognizer"].path("weights").read_bytes() == before["recognizer.safetensors"]
