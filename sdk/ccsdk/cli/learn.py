"""Learn your own hand, as a style file.

examples:
  ccsdk learn sheet1.jpg sheet2.heic -o mine.ccstyle
  ccsdk learn characters/ -o mine.ccstyle
  ccsdk font --style mine.ccstyle -o mine.ttf
"""

import argparse
import sys
from pathlib import Path

from ccsdk.cli.options import add_out_option
from ccsdk.hands.learning import learn
from ccsdk.hands.results import USUAL_STEPS
from ccsdk.support.destinations import named_or_new
from ccsdk.support.machine import keep_freed_memory
from ccsdk.support.terminal import printable, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="photos or scans of filled `ccsdk template` sheets, a folder of <character>.png, a font, or a .ccstyle",
    )
    add_out_option(parser, "default: a new hand.ccstyle")
    parser.add_argument("--steps", type=int, metavar="N", help=f"how long to learn (default: {USUAL_STEPS})")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")


def run(arguments: argparse.Namespace) -> None:
    keep_freed_memory()
    with (
        named_or_new(arguments.out, "hand.ccstyle") as out,
        progress_bar(arguments.steps or USUAL_STEPS, "steps") as bar,
    ):
        learnt = learn(
            arguments.inputs,
            out,
            steps=arguments.steps,
            seed=arguments.seed,
            note=lambda line: bar.write(f"ccsdk: {printable(line)}", file=sys.stderr),
            progress=bar.update,
        )
    for path in (learnt.style, learnt.sheet):
        print(printable(str(path)))
