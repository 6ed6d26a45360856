"""Every feature through Python, gRPC, HTTP and the command line, beside the time of its network calls alone.

usage: python benchmarks/interfaces.py [writing] [fonts] [real] [reading]

Needs the [train] and [server] extras, CCSDK_DATA, and an idle machine. Each run of a job gets new characters, or a new
seed, so that it finds no source glyph or seal that an earlier run left.
"""

import io
import os
import random
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from itertools import count, cycle, islice
from math import ceil
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import httpx
from PIL import Image

import ccsdk
from ccsdk.api.font_job import FontJob
from ccsdk.glyph.source_font import is_han
from common import network_seconds, rows, table, timed

sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from gallery import WORKS

from serving import Server

COMMON = [char for char in FontJob(None, "big5", None, "ttf").chars if is_han(char)]
CHARACTERS, SEEDS = cycle(random.Random(0).sample(COMMON, len(COMMON))), count(1)
SECONDS_OF_REPEATS = 0.4


class Job(NamedTuple):
    name: str
    call: Callable[[Any], object]
    """Takes an engine or a client."""
    post: Callable[[httpx.Client], httpx.Response] | None
    command: Callable[[], list[str]] | None


def text(length):
    return lambda: "".join(islice(CHARACTERS, length))


def punctuated(chars):
    return "，".join(chars[start : start + 7] for start in range(0, len(chars), 7))


def prose(length):
    return lambda: punctuated(text(length)())


def fresh(options):
    return {name: value() if callable(value) else value for name, value in options.items()}


def flags(options):
    named = ((f"--{name.replace('_', '-')}", str(value)) for name, value in fresh(options).items())
    return [word for pair in named for word in (["--generated"] if pair == ("--real", "False") else pair)]


def posted(call, files=(), **options):
    def post(http):
        uploads = [(field, Path(path).read_bytes()) for field, path in files]
        return http.post(f"/v1/{call}", **{"data" if files else "json": fresh(options)}, files=uploads)

    return post


def written(name, words, extension, **options):
    out = f"a.{extension}"
    return Job(
        name,
        lambda it: it.write(words(), out, **fresh(options)),
        posted("write", text=words, format=extension, **options),
        lambda: ["generate", words(), "-o", out, *flags(options)],
    )


def in_memory(name, words, **options):
    return written(name, words, "png", **options)._replace(call=lambda it: it.generate(words(), **options))


def cells(name, words, **options):
    return Job(name, lambda it: it.glyphs(words(), **options), posted("glyphs", text=words, **options), None)


def takes(name, char, **options):
    return Job(
        name, lambda it: it.takes(char(), **options), None, lambda: ["takes", char(), "-o", "a.png", *flags(options)]
    )


def font(name, extension="ttf", **options):
    out, sent = f"a.{extension}", dict(options)
    files = [("extend", sent.pop("extend"))] if "extend" in sent else []
    return Job(
        name,
        lambda it: it.make_font(out, **fresh(options)),
        posted("font", files, format=extension, **sent),
        lambda: ["font", "-o", out, *flags(options)],
    )


def recognized(name, files, path):
    pictures = files if len(files) > 1 else files[0]
    post = posted("recognize", [("picture", file) for file in files])
    return Job(name, lambda it: it.recognize(pictures), post, lambda: ["recognize", path])


def read(name, path):
    return Job(name, lambda it: it.read_page(path), posted("read", [("picture", path)]), lambda: ["read", path])


def archived(name, path, kind, out):
    post = None if path.endswith(".pdf") else posted("read", [("picture", path)], format=kind)  # It takes one page.
    return Job(name, lambda it: ccsdk.save_readings(it.read_pages(path), out), post, lambda: ["read", path, "-o", out])


def writing(engine):
    yield in_memory("1 character, as a picture in memory", text(1))
    yield written("1 character, as a PNG of 2,048 pixels", text(1), "png", size=2048)
    yield takes("8 takes of a character", text(1))
    yield cells("`glyphs`, 200 characters", text(200))
    yield cells("The same, generated to match a brush hand", text(200), style="running", real=False)
    yield written("A poem of 28 characters, PNG", prose(28), "png", wrap=8)
    yield written("The same, SVG", prose(28), "svg", wrap=8)
    for name, extension in (("The same as a scroll, with paper and a seal, PNG", "png"), ("The same, PDF", "pdf")):
        yield written(name, prose(28), extension, preset="scroll", style="kai", seal="墨池之印", seed=SEEDS.__next__)
    yield written("A practice sheet of 12, in Taiwan's forms, PDF", text(12), "pdf", preset="practice", region="taiwan")
    yield written("A letter of 1,000 characters, as a PDF of several pages", prose(1000), "pdf", preset="letter")
    yield written("The same, PNG at 300 dpi", prose(1000), "png", preset="letter")


def fonts(engine):
    engine.make_font("own.ttf", "kai", chars="天地玄黃宇宙洪荒日月盈昃辰宿列張寒來暑往秋收冬藏")
    yield font("A font of 10 characters", chars=text(10))
    yield font("A font of 1,000", chars=text(1000))
    yield font("The same, WOFF2", "woff2", chars=text(1000))
    yield font("Completing a font with 10 characters", chars=text(10), extend="own.ttf")
    yield font("The same with 500", chars=text(500), extend="own.ttf")


def real(engine):
    """Real glyphs, which need no network."""
    classic, seed = "天地黃宇宙洪荒日月盈辰宿列張寒來暑往秋收冬藏", SEEDS.__next__
    char = cycle(classic).__next__
    yield in_memory("1 real glyph, as a picture in memory", char, style="cursive")
    yield takes("8 takes of it", char, style="cursive")
    yield cells("`glyphs`, 1,000 real ones", lambda: (classic * 50)[:1000], style="cursive", seed=1)
    for name, extension, size in (("A seal, PNG", "png", 512), ("The same at 2,048 pixels", "png", 2048)):
        yield written(name, lambda: "墨池之印", extension, preset="seal", size=size, seed=seed)
    yield written("Stroke order, as an animated SVG", char, "svg", preset="strokes")
    for preset, (words, options) in WORKS.items():
        paper = "A4" if preset == "practice" else "A3"
        for extension in ("png", "svg", "pdf") if preset in ("scroll", "practice") else ("png",):
            name = f"The gallery's `{preset}` on {paper}, {extension.upper()}"
            yield written(name, words.__str__, extension, preset=preset, paper_size=paper, seed=seed, **options)


def reading(engine):
    Path("many").mkdir()
    for number, row in enumerate(rows("running-test")):
        Image.open(io.BytesIO(row.picture)).save(f"many/{number}.png")
    files, sample = sorted(Path("many").iterdir()), "".join(random.Random(500).sample(COMMON, 500))
    engine.write(sample[:21], "small.jpg", size=80, preset="scroll")
    engine.write(punctuated(sample), "large.jpg", "running", 150, direction="columns", wrap=24, paper="tan")
    first, *rest = engine.pages(sample[:320], "kai", 80, direction="columns", wrap=10, lines=8)
    first.save("book.pdf", save_all=True, append_images=rest, resolution=150)
    yield recognized("`recognize`, 1 file", files[:1], str(files[0]))
    yield recognized(f"`recognize`, {len(files):,} files", files, "many")
    yield read("`read_page`, 21 characters", "small.jpg")
    yield archived("The same, saved as ALTO", "small.jpg", "alto", "a.xml")
    yield archived("The same, saved as a searchable PDF", "small.jpg", "pdf", "read.pdf")
    with Image.open("large.jpg") as large:
        yield read(f"`read_page`, 500 in {large.width * large.height / 1e6:.0f} megapixels", "large.jpg")
    yield archived("A PDF of 4 pages and 320 characters, read to text", "book.pdf", "txt", "a.txt")
    yield archived("The same, to a searchable PDF", "book.pdf", "pdf", "read.pdf")


def milliseconds(call):
    """A quick job is run again, and its first run is left out."""
    first = timed(call)[1]
    repeats = min(50, ceil(SECONDS_OF_REPEATS / first)) if first < 2 else 0
    return 1000 * median([timed(call)[1] for _ in range(repeats)] or [first])


def shown(value):
    return "" if value is None else f"{value:,.{1 if value < 20 else 0}f}"


def measured(job, engine, client, http):
    def command():
        subprocess.run([sys.executable, "-m", "ccsdk", *job.command()], capture_output=True, check=True)

    bare, local = 1000 * network_seconds(lambda: job.call(engine)), milliseconds(lambda: job.call(engine))
    others = (
        milliseconds(lambda: job.call(client)),
        job.post and milliseconds(lambda: job.post(http).raise_for_status()),
        job.command and milliseconds(command),
    )
    beside = [shown(bare), f"{shown(local)} ({local / bare:.1f}x)"] if bare > 0.05 else ["none", shown(local)]
    return job.name, *beside, *map(shown, others)


def main(names):
    warnings.simplefilter("ignore", ccsdk.DoubtfulGlyphWarning)
    engine, parts = ccsdk.Engine(backend="cpu"), {part.__name__: part for part in (writing, fonts, real, reading)}
    with Server("--backend", "cpu", "--http-port", 0) as server, ccsdk.connect(server.address) as client:
        http = httpx.Client(base_url=f"http://127.0.0.1:{server.ready['http_port']}", timeout=300, trust_env=False)
        for style in engine.styles():  # A style's first glyph costs an extra call.
            for each in (engine, client):
                each.generate("永，", style.name)
        for name in names or parts:
            lines = [measured(job, engine, client, http) for job in parts[name](engine)]
            table((f"{name.title()}, in ms", "Its networks", "Python", "gRPC", "HTTP", "Command line"), *lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(sys.argv[1:])
