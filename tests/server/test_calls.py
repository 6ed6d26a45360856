"""A client stands in for a local Engine."""

import asyncio
import hashlib
import io
import json
import random
import re
import shutil
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import grpc
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from PIL import Image

import ccsdk
from ccsdk.api.requests import GenerateRequest
from ccsdk.backends.torchscript import TorchScriptBackend
from ccsdk.remote import messages, rpc
from ccsdk.remote.wire import LIMITS
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk.v1.calligraphy_pb2_grpc import CalligraphyStub
from ccsdk_server.calls import Call
from ccsdk_server.service import Service
from disguises import DISGUISES, encoded
from helpers import needs, python
from malformed import malformed_requests, outcome
from serving import Server

ROOT = Path(__file__).parents[2]


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as opened:
        yield opened


def test_writing(client, engine):
    for arguments in (("威",), ("永和，九年 Ab", "lanting", 48, 0), ("之" * 9, "running", 1100, 2**64 - 1)):
        assert client.generate(*arguments) == engine.generate(*arguments)
        assert client.glyphs(*arguments) == engine.glyphs(*arguments)
    assert client.styles() == engine.styles()
    assert (client.backend, client.device) == (engine.backend, engine.device)
    assert {model.kind for model in client.describe().models} == {"generator", "recognizer", "detector"}


def test_a_page_with_a_known_text(client, engine, tmp_path):
    own = "我家門前有小河後面有山坡山坡上面野花多"
    engine.generate(own, size=48, direction="columns", wrap=7).rotate(90, expand=True).save(path := tmp_path / "a.png")
    remote, local = (caller.read_page(path, library={"兒歌": own.replace("河", "江")}) for caller in (client, engine))
    assert remote == local
    assert (remote.file, remote.rotation, remote.matches[0].differences[0].book) == (str(path), 270, "江")
    assert ccsdk.look_up(engine.generate("永"), 2, client) == ccsdk.look_up(engine.generate("永"), 2, engine)


def test_finished_works(client, engine):
    paper = Image.new("RGB", (40, 30), "tan")
    options = {"title": "题", "signature": "墨池", "date": "2027-02-06", "seal": "墨池", "takes": {"和": 2}, "size": 48}
    for layout in ({"preset": "扇面", "paper_picture": paper}, {"preset": "practice", "pinyin": {"和": "he4"}}):
        assert client.generate("永和", **options, **layout) == engine.generate("永和", **options, **layout)
    assert client.seal("墨池", seal_shape="round") == engine.seal("墨池", seal_shape="round")
    assert client.takes("之", "兰亭", 3) == engine.takes("之", "lanting", 3)
    engine.make_font(own := io.BytesIO(), chars="永和", format="ttf")
    remote, local = io.BytesIO(), io.BytesIO()
    for caller, file in ((client, remote), (engine, local)):
        assert caller.make_font(file, extend=own.getvalue(), chars="永九", format="ttf").generated == "九"
    assert remote.getvalue() == local.getvalue()


def test_pages_and_files(client, engine, tmp_path):
    text = "床前明月光，疑是地上霜。Li <Bai> & 齉"
    for layout in ({"preset": "scroll"}, {"wrap": 5, "ink": (9, 9, 99), "paper": "transparent", "vary": False}):
        assert client.generate(text, size=32, **layout) == engine.generate(text, size=32, **layout)
    assert client.generate(text).info == engine.generate(text).info
    assert client.generate("月齉", "cursive").info == {"unchecked": "齉", "generated": "齉"}
    assert client.generate("月", "cursive", real=False) == engine.generate("月", "cursive", real=False)
    with pytest.raises(ccsdk.TextError, match="'seal' has no 齉"):
        client.glyphs("月齉", "seal")
    assert client.generate("里", convert="traditional").info["ambiguous"]
    paged = {"size": 32, "wrap": 4, "lines": 2, "seed": 1}
    assert list(client.pages(text, **paged)) == list(engine.pages(text, **paged))
    for name in ("pdf", "svg", "bmp"):
        options = paged | {"size": 512}  # A page of more than one part.
        remote, local = (it.write(text, tmp_path / f"{n}.{name}", **options) for n, it in enumerate((client, engine)))
        assert [file.read_bytes() for file in remote.files] == [file.read_bytes() for file in local.files]
        assert remote.unchecked == local.unchecked == "齉"


def test_a_font(client, engine, server, tmp_path):
    async def awaited():
        async with ccsdk.connect_async(server.address) as other:
            (page,) = [page async for page in other.pages("永和", size=32)]
            assert page == engine.generate("永和", size=32)
            return await other.make_font(tmp_path / "c.woff2", "kai", chars="永和\n", family="我的")

    reports = [
        it.make_font(tmp_path / f"{n}.ttf", "kai", chars="永和\n", family="我的")
        for n, it in enumerate((client, engine))
    ]
    fonts = [TTFont(report.files[0]) for report in (*reports, asyncio.run(awaited()))]
    assert len({(font["glyf"]["uni6C38"].compile(None), font["name"].getBestFamilyName()) for font in fonts}) == 1
    assert reports[0].files[1].read_bytes() == reports[1].files[1].read_bytes()


def test_a_clients_own_style_is_sent_once(client, engine, server, style_file, monkeypatch):
    reads = []
    monkeypatch.setattr(rpc, "read_content", lambda path: reads.append(path) or path.read_bytes())
    assert client.glyphs("永和", style_file) == engine.glyphs("永和", style_file)
    assert client.generate("山陰", style_file, wrap=1) == engine.generate("山陰", style_file, wrap=1)
    assert len(reads) == 1
    with grpc.insecure_channel(server.address) as channel:
        request = pb.GenerateRequest(text="永", style=str(style_file)).SerializeToString()
        assert "unknown style" in outcome(channel, "Generate", request)[1]


def test_a_sent_style_does_not_wait_for_an_engine_to_be_built(engine, style_file, monkeypatch):
    service, content = Service(None, "torchscript", 2, []), style_file.read_bytes()
    monkeypatch.setattr(TorchScriptBackend, "loads_slowly", True)
    monkeypatch.setattr(TorchScriptBackend, "open", lambda *given: pytest.fail("it was loaded on the slow back end"))
    file = pb.StyleFile(sha256=hashlib.sha256(content).hexdigest(), content=content)
    request = pb.GenerateRequest(text="山", style_file=file, encoding=pb.ENCODING_RAW, check=False)
    (image,) = service.Generate(request, Call(lambda: True))
    assert image.data == engine.generate("山", style_file, check=False).tobytes()


def test_an_operators_style_is_offered_by_name(engine, style_file):
    with Server("--backend", "cpu", "--style", style_file) as server, ccsdk.connect(server.address) as client:
        assert client.styles()[-1].name == "mine"
        assert client.generate("山陰", "mine") == engine.generate("山陰", style_file)


def test_reading(client, engine, tmp_path):
    glyph, source = engine.generate("國"), np.random.default_rng(0)
    glyph.save(tmp_path / "a.png")
    kinds = ("HEIC", "float array", "EXIF, quarter turn", "corner and speck, photo", "white on transparency")
    pictures = [glyph, tmp_path / "a.png", *(DISGUISES[kind](glyph, source) for kind in kinds)]
    pictures += [Image.open(io.BytesIO(pictures[4])), Image.open(io.BytesIO(pictures[6])), *[glyph] * 70]
    assert client.recognize(pictures, 3, "simplified") == engine.recognize(pictures, 3, "simplified")
    assert client.recognize(glyph) == engine.recognize(glyph)
    assert client.recognize([]) == []


def test_a_page(client, engine, server):
    async def awaited():
        async with ccsdk.connect_async(server.address) as other:
            return await other.read_page(page, "rows", 2, "simplified", context=False)

    page = engine.generate("春眠不覺曉處處聞啼鳥", size=64, direction="columns", wrap=5, paper="tan")
    assert client.read_page(page) == engine.read_page(page) != engine.read_page(page, "rows")
    assert asyncio.run(awaited()) == engine.read_page(page, "rows", 2, "simplified", context=False)
    assert client.read_page(Image.new("L", (300, 300), 255)).columns == []


def test_a_file_of_several_pages(client, engine, channel, tmp_path):
    book = engine.write("春眠不覺\f處處聞啼", tmp_path / "a.pdf", "kai").files[0]
    assert list(client.read_pages(book)) == list(engine.read_pages(book))
    with pytest.raises(ccsdk.PictureError, match=r"a\.pdf': it has 2 pages"):
        client.read_page(book)
    request = pb.ReadPageRequest(picture=pb.Picture(file=book.read_bytes()))
    assert "takes no PDF" in outcome(channel, "ReadPage", request.SerializeToString())[1]


def test_a_damaged_page_is_called_by_its_name(client, tmp_path):
    (tmp_path / "torn.png").write_bytes(encoded(Image.effect_noise((99, 99), 50), "PNG")[:500])
    with pytest.raises(ccsdk.PictureError, match=r"torn\.png': truncated"):
        client.read_page(tmp_path / "torn.png")


def test_a_ten_megabyte_photo(client, engine):
    page = np.asarray(engine.generate("永", "running", 3500).convert("RGB")) * np.float32(0.7)
    grainy = page + 40 * np.random.default_rng(0).random(page.shape, np.float32)
    photo = encoded(Image.fromarray(grainy.astype(np.uint8)), "JPEG", quality=99)
    assert len(photo) > 10**7
    assert [result.char for result in client.recognize([photo] * 4)] == ["永"] * 4


@pytest.mark.parametrize(
    "mistake",
    [
        lambda it: it.generate("😀"),
        lambda it: it.generate("\ud800"),
        lambda it: it.generate("永", "/etc/passwd"),
        lambda it: it.glyphs("永", "nope"),
        lambda it: it.generate("永和九", preset="couplet"),
        lambda it: it.generate("永和", wrap=1, lines=1),
        lambda it: it.pages("永", ink="mud"),
        lambda it: it.write("永", "a.doc"),
        lambda it: it.read_page(b"junk"),
        lambda it: it.read_page(b"junk", "up"),
        lambda it: it.make_font("a.ttf", charset="jis"),
        lambda it: it.generate("永", size=0),
        lambda it: it.generate("永", seed=-1),
        lambda it: it.recognize("missing.png"),
        lambda it: it.recognize(b"GIF89a"),
        lambda it: it.recognize([np.eye(30), Image.new("L", (50, 50))]),
        lambda it: it.recognize(np.eye(30), top_k=0),
        lambda it: it.to_print(np.eye(30)),
    ],
)
def test_mistakes_raise_the_same_errors(client, engine, mistake):
    with pytest.raises(ccsdk.CcsdkError) as local:
        mistake(engine)
    with pytest.raises(ccsdk.CcsdkError) as remote:
        mistake(client)
    assert (remote.type, str(remote.value)) == (local.type, str(local.value))


def test_the_servers_own_limits(client, channel):
    with pytest.raises(ccsdk.InputError, match="67,108,864"):
        client.generate("永" * 5, size=4096)
    with pytest.raises(ccsdk.TextError, match="25,000"):
        client.glyphs("永" * 25_001, size=16)
    with pytest.raises(ccsdk.PictureError, match="32 MiB"):
        client.recognize(bytes(LIMITS.request_bytes))
    assert outcome(channel, "Recognize", bytes(LIMITS.request_bytes + 1))[0] == "RESOURCE_EXHAUSTED"
    assert client.generate("永" * 4, size=4096).size == (16384, 4096)


def test_many_callers_get_their_own_answers_whatever_the_others_send(client, engine):
    pictures = [encoded(glyph) for glyph in engine.glyphs("永和九年歲在癸丑暮春之初", size=64)]
    jobs = [[picture[:80] if n % 3 == 0 else picture] for n, picture in enumerate(pictures * 5)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda job: repr(next(client.iter_recognize(job))), jobs))
    assert answers == [repr(next(engine.iter_recognize(job))) for job in jobs]


def test_the_asyncio_client(server, engine):
    async def use():
        async with ccsdk.connect_async(server.address) as client:
            row, glyphs, styles = await asyncio.gather(client.generate("永和"), client.glyphs("永和"), client.styles())
            assert (row, glyphs, styles) == (engine.generate("永和"), engine.glyphs("永和"), engine.styles())
            assert (await client.backend, await client.device) == (engine.backend, engine.device)
            assert [type(answer) async for answer in client.iter_recognize(["missing.png"])] == [ccsdk.PictureError]
            assert await client.recognize(glyphs) == engine.recognize(glyphs)
            assert (await client.recognize(encoded(glyphs[0]))).char == "永"
            with pytest.raises(ccsdk.StyleError):
                await client.glyphs("永", "nope")

    asyncio.run(use())


def test_a_stream_goes_on_as_it_would_have_in_png(channel, engine):
    request = pb.StreamGlyphsRequest(writing=pb.GenerateRequest(text="之之之", seed=4), skip=2)
    (glyph,) = CalligraphyStub(channel).StreamGlyphs(request)
    assert Image.open(io.BytesIO(glyph.data)).tobytes() == engine.glyphs("之之之", seed=4)[2].tobytes()


def test_health_and_reflection(channel):
    for service in ("", "ccsdk.v1.Calligraphy"):
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
        assert answer.status == answer.SERVING
    found = ProtoReflectionDescriptorDatabase(channel).FindFileContainingSymbol("ccsdk.v1.Calligraphy")
    assert found.name == "ccsdk/v1/calligraphy.proto"


def test_malformed_requests_get_a_status_and_a_cause(channel, engine):
    requests = islice(malformed_requests(random.Random(0), encoded(engine.generate("永", size=48))), 600)
    outcomes = [outcome(channel, *request) for request in requests]
    assert {status for status, _ in outcomes} <= {"OK", "INVALID_ARGUMENT", "FAILED_PRECONDITION", "NOT_FOUND"}
    assert all(cause for status, cause in outcomes if status != "OK")
    assert len({cause[:15] for _, cause in outcomes}) > 10


def test_metrics_and_logs_say_what_happened_but_not_to_what(server, client):
    client.generate("秘密")
    with pytest.raises(ccsdk.StyleError):
        client.generate("秘密", "secret")
    while (
        server.wait_for("call").get("bytes")
        != messages.rpcs_for(GenerateRequest("秘密", "secret"))[0].message.ByteSize()
    ):
        pass
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{server.ready['metrics_port']}/metrics") as response:
        metrics = response.read().decode()
    for name in ("queue", "inference"):
        assert float(re.search(rf'ccsdk_{name}_seconds_sum{{method="Generate"}} (\S+)', metrics)[1]) > 0
    assert 'ccsdk_calls_total{method="Generate",status="INVALID_ARGUMENT"}' in metrics
    logged = str([json.loads(line) for line in server.log])
    assert not any(word in logged + metrics for word in ("秘", "secret"))


@needs(shutil.which("cmake") and shutil.which("grpc_cpp_plugin"), "cmake and gRPC for C++")
def test_the_cpp_client(server, tmp_path):
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path], check=True)
    subprocess.run(["cmake", "--build", tmp_path, "--parallel", "2"], check=True)
    good, bad = (
        subprocess.run(
            [tmp_path / "write_and_read", server.address, text], capture_output=True, encoding="utf-8", check=False
        )
        for text in ("永和 九年", "😀")
    )
    assert good.stdout == "永和?九年\n"
    assert (bad.returncode, "U+1F600" in bad.stderr) == (1, True)


@pytest.mark.parametrize(
    ("code", "extra"),
    [("import ccsdk; ccsdk.connect('localhost:1')", "client"), ("import ccsdk.cli as c; c.main(['serve'])", "server")],
)
def test_a_missing_extra_is_named(code, extra):
    assert f'".[{extra}]"' in python(code, without=["grpc"]).stderr.splitlines()[-1]
