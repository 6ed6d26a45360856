"""The `ccsdk-train` command."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ccsdk.cli.running import run_command, say, use_utf8
from ccsdk.errors import InputError
from ccsdk.extras import require
from ccsdk_training.options import AUGMENTATIONS, PRESETS, Options

_NEEDS = ("torch", "safetensors", "accelerate", "tensorboard", "pyarrow", "fontTools", "skimage")
_DATA = """\
--data takes one or more of PATH[#STYLE,...][@SHARE], where PATH is:
  a folder of <character>.png, or of <character>/*.png
  the CCC layout: Training|Validation|Test/<character>[variant digit]/*.jpg
  a Parquet file with the columns image, label and, optionally, style
  a font: .ttf, .otf, .ttc, .woff or .woff2

Repeat a command to resume its run. For several GPUs: torchrun --nproc-per-node N -m ccsdk_training ...
"""


def _number(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:,} to {high:,}")
        return value

    parse.__name__ = kind.__name__  # argparse names it in its message.
    return parse


def parser() -> argparse.ArgumentParser:
    layout: dict[str, Any] = {"epilog": _DATA, "formatter_class": argparse.RawDescriptionHelpFormatter}
    top = argparse.ArgumentParser("ccsdk-train", description="Train and measure ccsdk's networks.", **layout)
    commands = top.add_subparsers(title="commands", metavar="COMMAND", dest="command", required=True)

    def command(name: str, summary: str, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, **layout)
        added.add_argument("--data", nargs="+", action="extend", required=True, metavar="PATH", help="see below")
        added.set_defaults(run=run)
        return added

    em6 = command("em6", "Train a recogniser. Options that are left out come from the preset.", _train)
    _add_training_options(em6, "em6")
    em6.add_argument("--side", "--size", type=int, choices=(64, 96, 128), help="the input's side, in pixels")
    em6.add_argument("--augment", choices=AUGMENTATIONS, help="how pictures are varied")
    em6.add_argument(
        "--balance", type=_number(int, 0, 10**6), metavar="N", help="draw each class as if it had at least N pictures"
    )
    em6.add_argument(
        "--validation", type=_number(float, 0, 0.9), metavar="SHARE", help="how much to hold out; the paper's is 0.2"
    )
    em6.add_argument(
        "--recombine",
        type=_number(float, 0, 0.8),
        metavar="SHARE",
        help="make this much of each batch from the components of the first source's characters",
    )
    em6.add_argument(
        "--coarse",
        type=_number(float, 0, 0.9),
        metavar="SHARE",
        help="compact only: a CPU spends this much of the budget, at the start, on smaller pictures",
    )

    rcgan = command("rcgan", "Train a generator. Options that are left out come from the preset.", _train)
    _add_training_options(rcgan, "rcgan")
    rcgan.add_argument(
        "--side", "--size", type=int, choices=(32, 64, 96, 128, 192, 256), help="paper only: the picture's side"
    )
    rcgan.add_argument("--width", type=_number(int, 4, 128), metavar="N", help="paper only: the first layer's channels")

    detector = command("detector", "Train the network that finds characters, on pages composed from the data.", _train)
    _add_training_options(detector, "detector")

    evaluate = command("evaluate", "Measure a checkpoint or a model folder, and draw what it does.", _evaluate)
    evaluate.add_argument("model", nargs="?", default="bundle", metavar="RUN", help="what to measure (default: bundle)")
    evaluate.add_argument(
        "--kind", choices=("recognizer", "generator"), help="which model, if it holds both (default: recognizer)"
    )
    evaluate.add_argument("--int8", action="store_true", help="measure the exported INT8 graph, not the checkpoint")
    evaluate.add_argument(
        "--out", type=Path, metavar="DIR", help="for the report and its pictures (default: ./evaluation)"
    )
    evaluate.add_argument(
        "--most", type=_number(int, 1, 10**9), metavar="N", help="use at most N pictures, or N for each style"
    )

    calibrate = command(
        "calibrate", "Fit a recogniser's confidence to pictures that it has not trained on.", _calibrate
    )
    calibrate.add_argument("model", type=Path, metavar="RUN", help="the folder whose manifest is changed")
    calibrate.add_argument(
        "--every", type=_number(int, 1, 10**6), default=1, metavar="N", help="use only every Nth picture"
    )
    return top


def _add_training_options(parser: argparse.ArgumentParser, command: str) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="RUN", help="the run's folder, which is also its checkpoint"
    )
    parser.add_argument("--preset", choices=PRESETS[command], default="compact", help="(default: compact)")
    parser.add_argument(
        "--from", dest="start_from", metavar="RUN", help="start from a checkpoint's weights, or from `bundle`"
    )
    parser.add_argument("--steps", type=_number(int, 1, 10**9), metavar="N", help="the budget, in steps")
    parser.add_argument(
        "--minutes", type=_number(float, 0.001, 10**6), metavar="M", help="the budget, in minutes of training"
    )
    parser.add_argument(
        "--batch-size", type=_number(int, 1, 8192), metavar="N", help="pictures a step, for each process"
    )
    parser.add_argument("--learning-rate", type=_number(float, 0, 10**6), metavar="RATE")
    parser.add_argument(
        "--radical-weight", type=_number(float, 0, 10**6), metavar="W", help="0 turns the radical loss off"
    )
    parser.add_argument(
        "--save-minutes", type=_number(float, 0, 10**6), metavar="M", help="how often to save (default: 2)"
    )
    parser.add_argument("--seed", type=_number(int, 0, 2**32), metavar="N")


def options_from(arguments: argparse.Namespace) -> Options:
    preset = PRESETS[arguments.command][arguments.preset]
    given = {item.name: value for item in fields(Options) if (value := getattr(arguments, item.name, None)) is not None}
    if "minutes" in given:
        given.setdefault("steps", None)
    options = replace(preset, **given)
    if options.command == "rcgan" and options.preset == "compact" and (options.side, options.width) != (preset.side, 0):
        raise InputError("--side and --width are for --preset paper; the compact writer has one size")
    if options.coarse and options.preset != "compact":
        raise InputError("--coarse is for --preset compact; the paper's networks take one size")
    if options.command != "rcgan" and not preset.radical_weight and options.radical_weight:
        raise InputError("of the networks that read, only the compact recogniser has a radical loss")
    if options.command == "em6" and options.batch_size < 2:
        raise InputError("batch norm needs a --batch-size of 2 or more")
    return options


def _train(arguments: argparse.Namespace) -> None:
    options = options_from(arguments)
    from ccsdk_training.loop import train

    train(options, arguments.out, say)


def _evaluate(arguments: argparse.Namespace) -> None:
    from ccsdk_training.evaluation.report import evaluate

    out = arguments.out or Path("evaluation")
    evaluate(arguments.model, arguments.data, out, arguments.kind, arguments.int8, arguments.most, say)


def _calibrate(arguments: argparse.Namespace) -> None:
    from ccsdk_training.evaluation.recognizer import calibrate

    calibrate(arguments.model, arguments.data, arguments.every, say)


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    command_line = parser()
    arguments = command_line.parse_args(argv)

    def command() -> None:
        require(command_line.prog, "train", _NEEDS)
        arguments.run(arguments)

    return run_command(command_line.prog, command)
