"""Tiny training sets, and runs on them."""

import numpy as np
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ccsdk.glyph import source_font
from ccsdk_training.cli import main, options_from, parser
from ccsdk_training.hardware import Hardware
from ccsdk_training.loop import make_recipe

CHARS = "永和山水人心"
SMALL_PAPER = ["rcgan", "--preset", "paper", "--side", "32", "--width", "8"]


def wobbly(char, random):
    glyph = Image.fromarray(~source_font.source(char).frame).rotate(random.uniform(-8, 8), fillcolor=255)
    return glyph.resize(tuple(random.integers(56, 72, 2)))


def draw_set(folder, names, count, seed=0):
    random = np.random.default_rng(seed)
    for name in names:
        (folder / name).mkdir(parents=True)
        for number in range(count):
            wobbly(name[0], random).save(folder / name / f"{number}.png")
    return folder


def train(*arguments):
    return main(list(map(str, arguments)))


def recipe(*arguments):
    return make_recipe(options_from(parser().parse_args([*map(str, arguments), "--out", "unused"])), Hardware())


def logged(run, name):
    events = EventAccumulator(str(run / "log"))
    events.Reload()
    return np.array([event.value for event in events.Scalars(name)])
