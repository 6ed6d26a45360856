"""The pipeline's model, called as Triton's Python back end calls it. The stand-in follows that back end's README."""

import io
import json
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from google.protobuf import json_format, text_format
from PIL import Image

from ccsdk.models.folder import BUNDLE, read_models
from ccsdk_export.triton import write_pipeline
from helpers import needs

pytestmark = needs(find_spec("tritonclient"), "`pip install --no-deps tritonclient`")


class Tensor:
    def __init__(self, name, array):
        assert array.dtype == np.object_
        assert all(isinstance(value, bytes) for value in array.flat)
        self.name, self.as_numpy = lambda: name, lambda: array


class TritonError:
    UNKNOWN, INTERNAL, NOT_FOUND, INVALID_ARG, UNAVAILABLE, UNSUPPORTED = range(6)

    def __init__(self, message, code=INTERNAL):
        self.message, self.code = message.encode().decode(), code


class InferenceResponse:
    def __init__(self, output_tensors=(), error=None):
        self.outputs, self.error = {tensor.name(): tensor.as_numpy() for tensor in output_tensors}, error


@pytest.fixture(scope="module")
def infer(tmp_path_factory):
    written = tmp_path_factory.mktemp("triton")
    write_pipeline([read_models(BUNDLE)["recognizer"]], written, lambda line: None)
    folder = written.rename(written.with_name("moved")) / "ccsdk"
    schema = runpy.run_path(Path(find_spec("tritonclient").origin).parent / "grpc" / "model_config_pb2.py")
    config = text_format.Parse((folder / "config.pbtxt").read_text(), schema["ModelConfig"]())
    assert (config.name, config.backend) == ("ccsdk", "python")
    assert {tensor.data_type for tensor in (*config.input, *config.output)} == {schema["TYPE_STRING"]}
    config.parameters["backend"].string_value = "cpu"
    with pytest.MonkeyPatch.context() as patch:
        stand_in = SimpleNamespace(Tensor=Tensor, TritonError=TritonError, InferenceResponse=InferenceResponse)
        patch.setitem(sys.modules, "triton_python_backend_utils", stand_in)
        model = runpy.run_path(folder / "1" / "model.py")["TritonPythonModel"]()
    assert list(read_models(model.model_dir)) == ["recognizer"]
    model.initialize({"model_config": json_format.MessageToJson(config, preserving_proto_field_name=True)})

    def request(inputs):
        assert {tensor.name for tensor in config.input if not tensor.optional} <= inputs.keys()
        shapes = {tensor.name: (-1, *tensor.dims) for tensor in config.input}
        tensors = [Tensor(name, np.array(rows, np.object_).reshape(shapes[name])) for name, rows in inputs.items()]
        return SimpleNamespace(inputs=lambda: tensors)

    def execute(*requests):
        responses = model.execute(list(map(request, requests)))
        for inputs, response in zip(requests, responses, strict=True):
            if not response.error:
                rows = len(next(iter(inputs.values())))
                shapes = {name: array.shape for name, array in response.outputs.items()}
                assert shapes == {tensor.name: (rows, *tensor.dims) for tensor in config.output}
        return responses

    yield execute
    model.finalize()


def options(**given):
    return [json.dumps(given).encode()]


def test_text_in_and_files_out_which_it_reads(infer, engine):
    glyphs, row = infer(
        {"text": ["永".encode(), "威".encode()]}, {"text": ["白日依山".encode()], "options": options(size=96, seed=3)}
    )
    (page,) = row.outputs["result"][0]
    assert Image.open(io.BytesIO(page)).tobytes() == engine.generate("白日依山", size=96, seed=3).tobytes()
    assert json.loads(row.outputs["report"][0, 0])["generated"] == "白日依山"
    read, text = infer(
        {"picture": list(glyphs.outputs["result"][:, 0])},
        {"picture": [page], "options": options(call="read", format="txt")},
    )
    assert [json.loads(result)[0]["char"] for result in read.outputs["result"][:, 0]] == ["永", "威"]
    assert text.outputs["result"][0, 0].decode().strip() == "白日依山"


def test_a_bad_request_fails_alone_and_names_no_file(infer, tmp_path):
    good = {"text": ["永".encode()], "options": options(format="svg")}
    bad = {
        "row 1: picture 0: not a PNG": {"picture": [infer({"text": good["text"]})[0].outputs["result"][0, 0], b"x"]},
        "UTF-8": {"text": [b"\xff"]},
        "give text or a picture": {},
        "options is not JSON": good | {"options": [b"{"]},
        "unknown call": good | {"options": options(call="learn")},
        "unknown option": good | {"options": options(out=str(tmp_path / "a.png"))},
        "unknown style": good | {"options": options(style=str(tmp_path / "a.ccstyle"))},
    }
    first, *failed, last = infer(good, *bad.values(), good)
    assert all(b"<svg" in response.outputs["result"][0, 0] for response in (first, last))
    for cause, response in zip(bad, failed, strict=True):
        assert cause in response.error.message
        assert response.error.code == TritonError.INVALID_ARG
