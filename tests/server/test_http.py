import base64
import hashlib
import io
import json
import os
import signal
import socket
import ssl
import zipfile
from concurrent.futures import ThreadPoolExecutor
from time import sleep
from urllib.parse import unquote

import httpx
import pytest
import trustme
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import ccsdk
from serving import Server

POEM = "白日依山盡，黃河入海流。欲窮千里目，更上一層樓。"
FRIEND = "https://friend.example"


def client_of(server, scheme="http", **options):
    return httpx.Client(
        base_url=f"{scheme}://127.0.0.1:{server.ready['http_port']}", timeout=120, trust_env=False, **options
    )


@pytest.fixture(scope="module")
def server():
    with Server(
        "--backend", "cpu", "--http-port", 0, "--allow-origin", FRIEND, "--metrics-port", 0, "--log-calls"
    ) as running:
        yield running


@pytest.fixture(scope="module")
def http(server):
    with client_of(server) as client:
        yield client


def png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def half_sent(server, length=1000):
    connection = socket.create_connection(("127.0.0.1", server.ready["http_port"]), 20)
    connection.sendall(
        f"POST /v1/recognize HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\nPNG".encode()
    )
    return connection


def test_a_get_gives_the_file_itself(http, engine):
    response = http.get("/v1/write", params={"text": "月齉", "style": "草书", "size": 64, "seed": 3, "vary": "false"})
    assert response.headers["content-type"] == "image/png"
    assert Image.open(io.BytesIO(response.content)).tobytes() == engine.generate("月齉", "cursive", 64, 3).tobytes()
    assert json.loads(unquote(response.headers["ccsdk-report"])) == {"unchecked": "齉", "generated": "齉"}


def test_json_and_forms_take_every_option(http, engine):
    paper = png(Image.new("RGB", (40, 30), "tan"))
    options = {
        "text": POEM,
        "preset": "fan",
        "title": "<b>",
        "seal": "墨池",
        "brush": False,
        "line_spacing": 0.1,
        "format": "svg",
    }
    engine.write(out=(file := io.BytesIO()), paper_picture=paper, **options)
    as_json = http.post("/v1/write", json=options | {"paper_picture": base64.b64encode(paper).decode()})
    as_form = http.post("/v1/write", data=options, files={"paper_picture": paper})
    assert as_json.content == as_form.content == file.getvalue()
    assert "default-src 'none'" in as_json.headers["content-security-policy"]


def test_pages_glyphs_and_fonts(http, style_file):
    paged = {"text": "永和九", "wrap": 1, "lines": 1, "size": 32}
    pages = zipfile.ZipFile(io.BytesIO(http.post("/v1/write", json=paged).content))
    assert pages.read("00002.png") == http.post("/v1/write", json=paged | {"page": 2}).content
    assert len(zipfile.ZipFile(io.BytesIO(http.get("/v1/glyphs?text=永和").content)).namelist()) == 2
    font = http.post("/v1/font", data={"chars": "永", "format": "woff2"}, files={"style_file": style_file.read_bytes()})
    assert ord("永") in TTFont(io.BytesIO(font.content)).getBestCmap()
    assert http.post("/v1/font", json={"chars": "永", "proof": True}).content.startswith(b"%PDF")


def test_a_sent_style_has_its_name_on_every_connection(server, http, style_file):
    sent = http.post("/v1/write", data={"text": "山"}, files={"style_file": (content := style_file.read_bytes())})
    for _ in range(8):
        with client_of(server) as other:
            named = other.get("/v1/write", params={"text": "山", "style_sha256": hashlib.sha256(content).hexdigest()})
        assert (named.status_code, named.content) == (200, sent.content)
    assert http.get("/v1/write", params={"text": "山", "style_sha256": "0" * 64}).status_code == 404


def test_reading(http, engine):
    glyph, page = png(engine.generate("龍")), png(engine.generate(POEM, preset="scroll", size=64))
    for kind in ("image/png", "application/x-www-form-urlencoded"):  # The second is what curl says.
        response = http.post("/v1/recognize?top_k=2&form=simplified", content=glyph, headers={"content-type": kind})
        assert [(each["char"], len(each["candidates"])) for each in response.json()] == [("龙", 2)]
    good, bad = http.post("/v1/recognize", files=[("picture", glyph), ("picture", b"junk")]).json()
    assert (good["char"], list(bad)) == ("龍", ["error"])
    assert http.post("/v1/read", content=page).json()[0]["text"] == engine.read_page(page).text
    assert http.post("/v1/read?format=pdf", content=page).content.startswith(b"%PDF")
    assert [style["name"] for style in http.get("/v1/styles").json()] == [style.name for style in engine.styles()]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "error", "cause"),
    [
        ("GET", "/v1/write?text=😀", None, 400, "TextError", "U+1F600"),
        ("GET", "/v1/write?text=永&style=../a.ccstyle", None, 400, "StyleError", "unknown style"),
        ("GET", "/v1/write?text=永&colour=red", None, 400, "InputError", "unknown option 'colour'"),
        ("GET", "/v1/write?text=永&size=-1", None, 400, "InputError", "out of range"),
        ("GET", "/v1/write?text=永&paper_picture=a.png", None, 400, "InputError", "base64"),
        ("GET", f"/v1/write?text=永&style_sha256={'0' * 64}", None, 404, "ServerError", "send its content"),
        ("POST", "/v1/read", b"%PDF-1.7", 400, "PictureError", "no PDF"),
        ("POST", "/v1/recognize", b"", 400, "InputError", "send a picture"),
        ("POST", "/v1/to-print", png(Image.new("L", (9, 9))), 409, "ModelError", "only writes"),
        ("GET", "/", None, 404, "NOT_FOUND", "openapi"),
        ("POST", "/studio/page", b"", 404, "NOT_FOUND", "openapi"),
    ],
)
def test_errors_carry_the_sdks_message(http, method, path, body, status, error, cause):
    response = http.request(method, path, content=body)
    assert (response.status_code, response.json()["error"]) == (status, error)
    assert cause in response.json()["message"]


@settings(max_examples=150)
@given(st.data())
def test_no_described_call_fails_the_server(http, data):
    paths = {path: ways["post"] for path, ways in http.get("/openapi.json").json()["paths"].items() if "post" in ways}
    path = data.draw(st.sampled_from(sorted(paths)))
    names = list(paths[path]["requestBody"]["content"]["application/json"]["schema"]["properties"])
    values = st.none() | st.booleans() | st.integers(-2, 70) | st.floats() | st.text(max_size=3) | st.lists(st.none())
    options = data.draw(st.dictionaries(st.sampled_from(names), values, max_size=3))
    body = json.dumps(
        {"text": "永"} | options if "text" in names else options | {"chars": "永"} if "chars" in names else options
    )
    assert http.post(path, content=body, headers={"content-type": "application/json"}).status_code in (200, 400, 404)


def test_an_oversized_body_is_refused_before_it_is_read(server, http):
    with half_sent(server, 2**25 + 1) as connection:
        assert connection.recv(20).startswith(b"HTTP/1.1 413")
    try:
        assert http.post("/v1/recognize", content=(bytes(2**20) for _ in range(33))).status_code == 413
    except httpx.TransportError:  # It may hang up before the last of it has gone.
        assert http.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1", "origin": "http://[::1]:1", "sec-fetch-site": "same-origin"}, 200),
        ({"origin": FRIEND, "sec-fetch-site": "cross-site"}, 200),
        ({"referer": f"{FRIEND}/page", "sec-fetch-site": "cross-site"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://localhost:2", "sec-fetch-site": "same-site"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}, 403),
    ],
)
def test_other_sites_need_to_be_allowed(http, headers, status):
    response = http.get("/v1/styles", headers=headers)
    assert response.status_code == status
    assert (response.headers.get("access-control-allow-origin") == FRIEND) == (FRIEND in str(headers))


def test_metrics_count_it_and_logs_hold_no_text(server, http):
    http.get("/v1/write?text=secret")
    metrics = httpx.get(f"http://127.0.0.1:{server.ready['metrics_port']}/metrics", trust_env=False).text
    assert 'ccsdk_calls_total{method="Write",status="OK"}' in metrics
    assert "secret" not in "".join(server.log)


def test_tokens_and_tls_are_the_same_as_for_grpc(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "pem")
    authority.configure_trust(context)
    options = ["--http-port", 0, "--tls-cert", pem, "--tls-key", pem]
    with (
        Server(*options, env=os.environ | {"CCSDK_TOKEN": "own"}) as server,
        client_of(server, "https", verify=context) as http,
    ):
        statuses = [http.get("/v1/styles", headers={"authorization": f"Bearer {t}"}).status_code for t in ("own", "ow")]
        assert [*statuses, http.get("/v1/styles").status_code, http.get("/healthz").status_code] == [200, 401, 401, 200]


def test_a_full_server_refuses_drops_abandoned_work_and_recovers():
    with (
        Server("--http-port", 0, "--workers", 1, "--max-calls", 2, "--log-calls") as server,
        client_of(server) as http,
        ThreadPoolExecutor() as pool,
    ):
        long = {"text": "永" * 25_000, "size": 16, "wrap": 200}
        calls = [pool.submit(http.post, "/v1/write", json=long, timeout=4) for _ in range(2)]
        while (response := http.get("/v1/styles")).status_code == 200 and not any(call.done() for call in calls):
            sleep(0.3)
        assert (response.status_code, response.headers["retry-after"]) == (429, "1")
        while server.wait_for("call")["status"] != "CANCELLED":
            continue
        assert any(isinstance(call.exception(), httpx.ReadTimeout) for call in calls)
        with half_sent(server), half_sent(server), ccsdk.connect(server.address) as client:
            sleep(2.5)  # Those who only hold a call open give way.
            assert http.get("/v1/styles").status_code == 200
            assert client.styles()


@pytest.mark.parametrize("workers", [1, 2])
def test_stopping_finishes_the_calls_in_flight(workers):
    with (
        Server("--http-port", 0, "--workers", workers) as server,
        client_of(server) as http,
        ThreadPoolExecutor() as pool,
    ):
        call = pool.submit(http.post, "/v1/write", json={"text": "永和九年" * 250, "size": 16, "wrap": 50})
        sleep(1)
        server.process.send_signal(signal.SIGTERM)
        assert call.result().status_code == 200
        assert server.process.wait(30) == 0
