"""The `ccsdk-train` command."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ccsdk.errors import InputError
from ccsdk.support.extras import require
from ccsdk.support.options import add_options, whole_number
from ccsdk.support.terminal import run_command, say, use_utf8
from ccsdk_training.options import OF_EVERY_RUN, OF_ONE_COMMAND, PRESETS, Options

_NEEDS = ("torch", "safetensors", "accelerate", "tensorboard", "pyarrow", "fontTools", "skimage")
_DATA = """\
--data takes one or more of PATH[#STYLE,...][@SHARE], where PATH is:
  a folder of <character>.png, or of <character>/*.png
  the CCC layout: Training|Validation|Test/<character>[variant digit]/*.jpg
  a Parquet file with the columns image, label and, optionally, style
  a font: .ttf, .otf, .ttc, .woff or .woff2

Repeat a command to resume its run. For several GPUs: torchrun --nproc-per-node N -m ccsdk_training ...
"""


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

    rcgan = command("rcgan", "Train a generator. Options that are left out come from the preset.", _train)
    _add_training_options(rcgan, "rcgan")
    rcgan.add_argument(
        "--side", "--size", type=int, choices=(32, 64, 96, 128, 192, 256), help="paper only: the picture's side"
    )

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
    evaluate.add_argument("--most", type=int, metavar="N", help="use at most N pictures, or N for each style")

    calibrate = command(
        "calibrate", "Fit a recogniser's confidence to pictures that it has not trained on.", _calibrate
    )
    calibrate.add_argument("model", type=Path, metavar="RUN", help="the folder whose manifest is changed")
    calibrate.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth picture")
    return top


def _add_training_options(parser: argparse.ArgumentParser, command: str) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="RUN", help="the run's folder, which is also its checkpoint"
    )
    parser.add_argument("--preset", choices=PRESETS[command], default="compact", help="(default: compact)")
    parser.add_argument(
        "--from", dest="start_from", metavar="RUN", help="start from a checkpoint's weights, or from `bundle`"
    )
    add_options(parser, Options, OF_EVERY_RUN + OF_ONE_COMMAND.get(command, ()))


def options_from(arguments: argparse.Namespace) -> Options:
    preset = PRESETS[arguments.command][arguments.preset]
    given = {item.name: value for item in fields(Options) if (value := getattr(arguments, item.name, None)) is not None}
    if "minutes" in given:
        given.setdefault("steps", None)
    options = replace(preset, **given)
    if options.command == "rcgan" and options.preset == "compact" and (options.side, options.width) != (preset.side, 0):
        raise InputError("--side and --width are for --preset paper; the compact writer has one size")
    if options.styles_only and not (options.preset == "compact" and options.start_from):
        raise InputError("--styles-only needs --preset compact, and a writer to start --from")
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
    most = None if arguments.most is None else whole_number("--most", arguments.most, 1, 10**9)
    evaluate(arguments.model, arguments.data, out, arguments.kind, arguments.int8, most, say)


def _calibrate(arguments: argparse.Namespace) -> None:
    from ccsdk_training.evaluation.recognizer import calibrate

    calibrate(arguments.model, arguments.data, whole_number("--every", arguments.every, 1, 10**6), say)


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    command_line = parser()
    arguments = command_line.parse_args(argv)

    def command() -> None:
        require(command_line.prog, "train", _NEEDS)
        arguments.run(arguments)

    return run_command(command_line.prog, command)
