"""The gallery's pieces at 300 dpi beside their network calls, and what an HTTP call adds. Needs an idle machine.

usage: python benchmarks/works.py
"""

import io
import sys
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

import ccsdk
from common import network_seconds, side_by_side, table, timed

sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from gallery import WORKS

from serving import Server

FORMATS = ("png", "svg", "pdf")
engine, lines = ccsdk.Engine(backend="cpu"), []


def write(text, extension="png", **options):
    engine.write(text, io.BytesIO(), format=extension, **options)


for name, (text, options) in WORKS.items():
    job = partial(write, text, preset=name, paper_size="A4" if name == "practice" else "A3", **options)
    bare = network_seconds(job)
    lines.append((f"`{name}`", f"{bare:.2f}", *(f"{timed(job, extension, seed=1)[1]:.2f}" for extension in FORMATS)))
table(("Seconds", "Its networks", *map(str.upper, FORMATS)), *lines)

with Server("--backend", "cpu", "--http-port", 0) as server:
    connection = HTTPConnection("127.0.0.1", server.ready["http_port"])

    def get(char):
        connection.request("GET", f"/v1/write?style=cursive&text={quote(char)}")
        assert connection.getresponse().read().startswith(b"\x89PNG")

    chars = "天地玄黃宇宙洪荒日月盈辰宿列張寒來暑往秋收冬藏" * 10
    ms = side_by_side({"In process": (partial(write, style="cursive"), chars), "HTTP": (get, chars)})
table(("One real glyph as a PNG", *ms), ("ms", *(f"{value:.1f}" for value in ms.values())))
