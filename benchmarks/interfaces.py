"""Every feature through Python, gRPC, HTTP and the command line, beside the time of its network calls alone.

usage: python benchmarks/interfaces.py  # Needs the [train] and [server] extras, CCSDK_DATA, and an idle machine.
"""

import io
import os
import random
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from PIL import Image

import ccsdk
from ccsdk.api.font_job import FontJob
from ccsdk.glyph.source_font import is_han
from common import network_seconds, rows, table, timed

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from serving import Server

COMMON = [char for char in FontJob(None, "big5", None, "ttf").chars if is_han(char)]


def text(count):
    return "".join(random.Random(count).sample(COMMON, count))


def prose(count):
    return "，".join(text(count)[start : start + 7] for start in range(0, count, 7))


def posted(call, **options):
    return lambda http: http.post(f"/v1/{call}", json=options).raise_for_status()


def uploaded(call, paths):
    return lambda http: http.post(
        f"/v1/{call}", files=[("picture", Path(path).read_bytes()) for path in paths]
    ).raise_for_status()


def writing(name, words, out, **options):
    flags = [word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", str(value))]
    return (
        name,
        lambda it: it.write(words, out, **options),
        ["generate", words, "-o", out, *flags],
        posted("write", text=words, format=out[2:], **options),
    )


def font(name, chars, out):
    return (
        name,
        lambda it: it.make_font(out, chars=chars),
        ["font", "--chars", chars, "-o", out],
        posted("font", chars=chars, format=out[2:]),
    )


def jobs(engine):
    """For each: its name, the call, the command, and the HTTP call."""
    for style in engine.styles():  # A style's first glyph costs an extra call.
        engine.generate("永，", style.name)
    Path("many").mkdir()
    for number, row in enumerate(rows("running-test")):
        Image.open(io.BytesIO(row.picture)).save(f"many/{number}.png")
    engine.write(prose(21), "small.jpg", size=80, preset="scroll")
    engine.write(prose(500), "large.jpg", "running", 150, direction="columns", wrap=24, paper="tan")
    files = sorted(Path("many").iterdir())
    return [
        (
            "1 character, as a picture in memory",
            lambda it: it.generate("懷"),
            ["generate", "懷", "-o", "a.png"],
            posted("write", text="懷"),
        ),
        writing("1 character, as a PNG of 2,048 pixels", "懷", "a.png", size=2048),
        writing("A scroll of 28 characters, PNG", prose(28), "a.png", preset="scroll"),
        writing("The same, SVG", prose(28), "a.svg", preset="scroll"),
        writing("A practice sheet, PDF", text(12), "a.pdf", preset="practice"),
        writing("A letter of 1,000 characters, PDF", prose(1000), "a.pdf", preset="letter"),
        writing("The same, PNG at 300 dpi", prose(1000), "a.png", preset="letter"),
        font("A font of 10 characters", text(10), "a.ttf"),
        font("A font of 1,000", text(1000), "a.ttf"),
        font("The same, WOFF2", text(1000), "a.woff2"),
        (
            "`recognize`, 1 file",
            lambda it: it.recognize(files[0]),
            ["recognize", "many/0.png"],
            uploaded("recognize", files[:1]),
        ),
        (
            "`recognize`, 1,000 files",
            lambda it: it.recognize(files),
            ["recognize", "many"],
            uploaded("recognize", files),
        ),
        (
            "`read_page`, 21 characters",
            lambda it: it.read_page("small.jpg"),
            ["read", "small.jpg"],
            uploaded("read", ["small.jpg"]),
        ),
        (
            "`read_page`, 500 in 18 megapixels",
            lambda it: it.read_page("large.jpg"),
            ["read", "large.jpg"],
            uploaded("read", ["large.jpg"]),
        ),
    ]


def milliseconds(call, *arguments):
    first = timed(call, *arguments)[1]
    repeats = min(50, int(1 / first))
    return 1000 * median([timed(call, *arguments)[1] for _ in range(repeats)] or [first])


def shown(value):
    return f"{value:,.{1 if value < 20 else 0}f}"


def main():
    warnings.simplefilter("ignore", ccsdk.DoubtfulGlyphWarning)
    engine, lines = ccsdk.Engine(backend="cpu"), []
    run = partial(subprocess.run, capture_output=True, check=True)
    with Server("--backend", "cpu", "--http-port", 0) as server, ccsdk.connect(server.address) as client:
        http = httpx.Client(base_url=f"http://127.0.0.1:{server.ready['http_port']}", timeout=300, trust_env=False)
        for name, call, command, post in jobs(engine):
            bare = 1000 * network_seconds(partial(call, engine))
            local, remote = milliseconds(call, engine), milliseconds(call, client)
            cli = milliseconds(run, [sys.executable, "-m", "ccsdk", *command])
            lines.append((name, shown(bare), shown(local), shown(remote), shown(milliseconds(post, http)), shown(cli)))
    table(("Job, in ms", "Its networks", "Python", "gRPC", "HTTP", "Command line"), *lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
