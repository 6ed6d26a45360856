"""The work round the networks, on one core, with their recorded outputs played back. Needs [train] and CCSDK_DATA.

usage: python benchmarks/overhead.py [pictures] [glyphs]

To compare with another version, put its packages first on PYTHONPATH.
"""

import random
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import process_time
from unittest.mock import patch

import cv2

import ccsdk
from ccsdk.backends.cpu import CpuNetwork
from ccsdk.backends.torchscript import ScriptNetwork
from common import rows, run_parts, table

warnings.simplefilter("ignore", ccsdk.DoubtfulGlyphWarning)

# With no GPU, torchscript takes and gives the same arrays as with one.
BACKENDS = {"As on a GPU": ("torchscript", ScriptNetwork, 64), "As on a CPU": ("cpu", CpuNetwork, None)}
ROUNDS = 8


def started(backend, batch):
    cv2.setNumThreads(1)  # Its idle threads spin, which would count as work.
    engine = ccsdk.Engine(backend=backend, threads=1)
    engine.models.load_all()
    engine.models.backend.batch = batch or engine.models.backend.batch
    return engine


def recorded(job, rounds, backend, network, batch):
    engine, outputs, run = started(backend, batch), [], network.run
    with patch.object(network, "run", lambda *call: outputs.append(run(*call)) or outputs[-1]):
        return outputs, [job(engine, items) for items in rounds]


def milliseconds(job, items, backend, network, batch):
    """For each item, in the best round. Another process records, so that each item is new to this one."""
    rounds, times = [items[turn::ROUNDS] for turn in range(ROUNDS)], []
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        outputs, answers = pool.submit(recorded, job, rounds, backend, network, batch).result()
    engine, playing = started(backend, batch), iter(outputs)
    with patch.object(network, "run", lambda *call: next(playing)):
        for some, expected in zip(rounds, answers, strict=True):
            began = process_time()
            answer = job(engine, some)
            times.append((process_time() - began) / len(some))
            assert answer == expected, "the playback is out of step"
    return 1000 * min(times)


def report(name, job, items):
    figures = (f"{milliseconds(job, items, *backend):.3f}" for backend in BACKENDS.values())
    table(("Work round the networks, ms", *BACKENDS), (name, *figures))


def read(engine, files):
    return engine.recognize(files)


def write(engine, chars):
    return engine.glyphs("".join(chars), "pen_kai")


def pictures():
    files = [row.picture for row in random.Random(0).sample(rows("cursive-test"), 128 * ROUNDS)]
    report("One 64 x 64 picture in a batch, from bytes", read, files)


def glyphs():
    chars = [bytes([0xB0 + n // 94, 0xA1 + n % 94]).decode("gb2312") for n in range(3755)]
    report("One generated glyph in a batch, read back", write, random.Random(0).sample(chars, 64 * ROUNDS))


if __name__ == "__main__":
    run_parts(sys.argv[1:], pictures, glyphs)
