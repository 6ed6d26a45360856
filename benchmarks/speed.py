"""Speed beside the peers, in one run. Needs the [train] extra, CCSDK_DATA, and an idle machine.

usage: python benchmarks/speed.py [single] [start] [scale] [sizes] [gpu]
"""

import io
import os
import random
import runpy
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from PIL import Image
from rapidocr import RapidOCR

import ccsdk
from ccsdk.backends import open_backend
from ccsdk.glyph import source_font
from ccsdk.models.folder import BUNDLE, read_models
from ccsdk.pictures import prepare
from ccsdk_training.evaluation.ocr import OutsideReader
from ccsdk_training.networks import Translator
from ccsdk_training.networks.writer import KNOTS
from common import in_new_process, rows, run_parts, side_by_side, table

warnings.simplefilter("ignore", ccsdk.DoubtfulGlyphWarning)

HAN = random.Random(0).sample(source_font.han_characters(), 20_000)


def paper_generator(device="cpu"):
    """At the paper's size, in eager PyTorch. Random weights take as long as any."""
    network = Translator(256, 64).eval().requires_grad_(False).to(device)
    return lambda pictures: network.generator(network.encoder(pictures)[0]).tanh()


def reference_generator():
    """Another implementation of it, if CCSDK_PAPER_GENERATOR names a file that defines `PaperGenerator`."""
    if file := os.environ.get("CCSDK_PAPER_GENERATOR"):
        network = runpy.run_path(file)["PaperGenerator"]().eval().requires_grad_(False)
        return {"reference": (network, torch.rand(20, 1, 3, 256, 256))}
    return {}


def rapid_ocr():
    return partial(RapidOCR(params={"Global.log_level": "error"}), use_det=False, use_cls=False)


def encoded(image, kind):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def single():
    engine, pictures = ccsdk.Engine(backend="cpu"), [row.picture for row in rows("cursive-test")]
    ms = side_by_side(
        {
            "generate": (engine.generate, HAN[:1000]),
            **reference_generator(),
            "paper": (paper_generator(), torch.rand(20, 1, 1, 256, 256)),
            "recognize": (engine.recognize, pictures),
            "rapid": (rapid_ocr(), pictures[:400]),
            "bare": (OutsideReader().read, [prepare(picture) for picture in pictures[:400]]),
        }
    )
    table(
        ("Call", "ms", "Peer", "Its ms", "Ratio"),
        *(
            (f"`{ours}`", f"{ms[ours]:.2f}", name, f"{ms[peer]:.1f}", f"{ms[peer] / ms[ours]:.1f}x")
            for ours, peer, name in (
                ("generate", "reference", "The paper's generator, written plainly, in eager PyTorch"),
                ("generate", "paper", "The same in `ccsdk_training`, with its quicker norm layers"),
                ("recognize", "rapid", "RapidOCR, recogniser only"),
                ("recognize", "bare", "Its bare network on 48 x 96, with no decoding"),
            )
            if peer in ms
        ),
    )


def start():
    programs = {
        "Import numpy, Pillow and onnxruntime": "import numpy, PIL.Image, onnxruntime",
        "First glyph": "import ccsdk; ccsdk.generate('威')",
        "First glyph, a rare character": "import ccsdk; ccsdk.generate('齉')",
        "First glyph, and reading it": "import ccsdk; ccsdk.recognize(ccsdk.generate('威'))",
    }
    ms = side_by_side({name: (in_new_process, [code] * 15) for name, code in programs.items()})
    base = next(iter(ms.values()))
    table(
        ("A new process", "ms", "Ratio", "Peak MB"),
        *((n, f"{ms[n]:.0f}", f"{ms[n] / base:.1f}x", *in_new_process(code)) for n, code in programs.items()),
    )


def scale():
    """Each job has a process of its own, so that the peak is its own."""
    with tempfile.TemporaryDirectory() as folder:
        for number, row in enumerate(rows("cursive-test")):
            Path(folder, f"{number}.img").write_bytes(row.picture)
        prelude = (
            "import ccsdk, time, pathlib, random; from ccsdk.glyph.source_font import han_characters as han\n"
            f"files = random.Random(0).choices(sorted(pathlib.Path({folder!r}).iterdir()), k=10_000)\n"
            "text = ''.join(random.Random(0).sample(han(), 10_000)); engine = ccsdk.Engine(backend='cpu')\n"
            "job = lambda n: {}\njob(50); began = time.perf_counter(); job({}); print(time.perf_counter() - began)"
        )
        jobs = {
            "`iter_glyphs`": "sum(1 for _ in engine.iter_glyphs(text[-n:]))",
            "`glyphs` (64 KB a result)": "engine.glyphs(text[-n:])",
            "`recognize`, files": "engine.recognize(files[-n:])",
        }
        lines = []
        for name, job in jobs.items():
            runs = [(n, *in_new_process(prelude.replace("{}", job, 1).replace("{}", str(n)))) for n in (100, 10_000)]
            lines.append((name, *(f"{1000 * float(s) / n:.2f}" for n, s, _ in runs), *(peak for *_, peak in runs)))
    table(("Job", "ms each, 100", "ms each, 10,000", "Peak MB, 100", "Peak MB, 10,000"), *lines)


def sizes():
    engine, peer = ccsdk.Engine(backend="cpu"), rapid_ocr()
    ms = side_by_side(
        {str(n): (partial(engine.generate, size=n), HAN[5000 + 2 * n :][:100]) for n in (32, 256, 1024, 2048)}
    )
    table(("`generate`, size", *ms), ("ms", *(f"{value:.1f}" for value in ms.values())))

    def photo(char):
        page = Image.new("L", (4000, 3000), 255)
        page.paste(engine.generate(char, "running", 2000), (900, 500))
        lit = np.asarray(page) * np.linspace(0.6, 0.9, 4000, dtype=np.float32) + np.random.default_rng(0).normal(
            12, 3, (3000, 4000)
        )
        return Image.fromarray(lit.clip(0, 255).astype(np.uint8)).convert("RGB")

    inputs = {
        "256 x 256 PNG": [encoded(glyph, "PNG") for glyph in engine.glyphs("".join(HAN[:200]))],
        "1,024 x 1,024 PNG": [encoded(glyph, "PNG") for glyph in engine.glyphs("".join(HAN[:60]), size=1024)],
        "12-megapixel JPEG": [encoded(photo(char), "JPEG") for char in "永和九年歲"] * 4,
    }
    lines = []
    for name, files in inputs.items():
        ms = side_by_side({"ours": (engine.recognize, files), "peer": (peer, files)}, rounds=3)
        lines.append((name, f"{ms['ours']:.1f}", f"{ms['peer']:.1f}", f"{ms['peer'] / ms['ours']:.1f}x"))
    table(("`recognize`", "ms", "RapidOCR, ms", "Ratio"), *lines)


def gpu():
    if not torch.cuda.is_available():
        print("No GPU.\n")
        return

    def per_second(call, batch):
        for _ in range(5):
            call()
        began = perf_counter()
        for _ in range(30):
            call()
        return 30 * batch / (perf_counter() - began)

    paper, model = paper_generator("cuda"), read_models(BUNDLE)["generator"]
    theirs = [per_second(lambda n=n: paper(torch.zeros(n, 1, 256, 256).cuda()).cpu(), n) for n in (1, 4, 16, 64)]
    lines = [("The paper's, eager", f"{theirs[0]:,.0f}", f"{max(theirs):,.0f}")]
    for name in ("tensorrt", "cuda", "torchscript"):
        try:
            network = open_backend(name, 1).load(model)
        except ccsdk.BackendError as error:
            print(f"{name}: {error}")
            continue
        shapes = {"source": (1, 128, 128), "style": (128,), "jitter": (2, KNOTS, KNOTS)}
        batches = {n: {key: np.zeros((n, *shape), np.float32) for key, shape in shapes.items()} for n in (1, 64, 256)}
        batches = {n: inputs | {"source": inputs["source"].astype(np.uint8)} for n, inputs in batches.items()}
        ours = [per_second(partial(network.run, inputs), n) for n, inputs in batches.items()]
        lines.append(
            (name, f"{ours[0]:,.0f} ({ours[0] / theirs[0]:.0f}x)", f"{max(ours):,.0f} ({max(ours) / max(theirs):.0f}x)")
        )
    table((torch.cuda.get_device_name(), "Glyphs a second, batch 1", "At the best batch"), *lines)


if __name__ == "__main__":
    run_parts(sys.argv[1:], single, start, scale, sizes, gpu)
