"""Each call is defined once, and every interface has it."""

import inspect
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path

import pytest

import ccsdk
from ccsdk.api import requests
from ccsdk.api.loaded_models import LoadedModels
from ccsdk.api.pipeline import Pipeline
from ccsdk.layout.options import Layout, LayoutOptions
from ccsdk.remote.asynchronous import AsyncClient
from ccsdk.remote.blocking import Client
from ccsdk.support.options import options_of
from ccsdk.v1 import calligraphy_pb2 as pb
from helpers import needs

PUBLIC = [name for name in dir(ccsdk.Engine) if not name.startswith("_")]
USES = """\
import ccsdk
ccsdk.generate("永", "kai", 64, direction="columns", preset="scroll", ink=(0, 0, 9)).size
ccsdk.generate("永", directon="columns")
ccsdk.Engine().write("永", "a.png", preset="scrol")
ccsdk.read_page("a.png", "upwards")
ccsdk.connect("a:1").recognize("a.png").char
ccsdk.connect("a:1").recognize([b"a"]).char
async def use() -> str:
    await ccsdk.connect_async("a:1").generate("永", wrap="5")
    return (await ccsdk.connect_async("a:1").read_page("a.png", top_k=2)).text
"""


@pytest.mark.parametrize("client", [Client, AsyncClient])
@pytest.mark.parametrize("name", PUBLIC)
def test_a_client_has_the_engines_signatures(client, name):
    local, remote = getattr(ccsdk.Engine, name), getattr(client, name)
    if callable(local):
        ours, theirs = inspect.signature(local), inspect.signature(remote)
        assert theirs.parameters == ours.parameters
        assert str(theirs.return_annotation).replace("AsyncIterator", "Iterator") == str(ours.return_annotation)
    else:
        assert not callable(remote)


@pytest.mark.parametrize(
    ("name", "positional"),
    [
        *((name, "text style size seed") for name in ("generate", "pages", "glyphs", "iter_glyphs")),
        ("write", "text out style size seed"),
        ("make_font", "out style"),
        ("recognize", "picture top_k form"),
        ("iter_recognize", "pictures top_k form"),
        ("read_page", "picture direction top_k form context expected library"),
        ("to_print", "picture size"),
    ],
)
def test_released_arguments_keep_their_places(engine, name, positional):
    parameters = inspect.signature(getattr(engine, name)).parameters.values()
    places = [parameter.name for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    assert places[: len(positional.split())] == positional.split()


@pytest.mark.parametrize(
    ("request_type", "messages"),
    [
        (requests.PagesRequest, [pb.GenerateRequest, pb.Layout]),
        (requests.GlyphsRequest, [pb.GenerateRequest]),
        (requests.FontRequest, [pb.FontRequest]),
        (requests.RecognizeRequest, [pb.RecognizeRequest]),
        (requests.ReadPageRequest, [pb.ReadPageRequest]),
        (requests.ToPrintRequest, [pb.ToPrintRequest]),
    ],
)
def test_every_option_reaches_the_server(request_type, messages):
    assert options_of(request_type).keys() - {"out"} <= {f.name for m in messages for f in m.DESCRIPTOR.fields}


def test_every_layout_option_has_a_settled_value():
    assert list(options_of(LayoutOptions)) == [field.name for field in fields(Layout)][: len(options_of(LayoutOptions))]


@needs(find_spec("mypy"), "the [lint] extra")
def test_a_type_checker_refuses_wrong_options(tmp_path):
    from mypy import api

    (file := tmp_path / "uses.py").write_text(USES, "utf-8")
    settings = ["--config-file", str(Path(__file__).parents[2] / "pyproject.toml"), "--follow-imports", "silent"]
    errors = [
        line.removeprefix(str(file)) for line in api.run([*settings, str(file)])[0].splitlines() if "error:" in line
    ]
    assert [int(error.split(":")[1]) for error in errors] == [3, 4, 5, 7, 9]


def test_all_work_goes_through_the_scheduler_that_is_passed_in(engine):
    class OneByOne:
        items = 0

        def map(self, work, items, batch, pixels=None):
            for item in items:
                self.items += 1
                yield from work([item])

    pipeline = Pipeline(LoadedModels(None, "cpu", 1), scheduler := OneByOne())
    glyphs = list(pipeline.run(requests.GlyphsRequest("永和九")))
    assert list(pipeline.run(requests.RecognizeRequest(glyphs))) == engine.recognize(engine.glyphs("永和九"))
    assert scheduler.items == 6
