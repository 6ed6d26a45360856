"""Options that several commands take."""

import argparse

from ccsdk.backends import BACKENDS
from ccsdk.engine import DEFAULT_STYLE, Engine


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model-dir", metavar="DIR", help="a folder made by export-onnx (default: the bundled models)")


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add_model_option(parser)
    parser.add_argument(
        "--backend", choices=("auto", *BACKENDS), default="auto", help="where to run (default: the fastest that works)"
    )


def add_style_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-s", "--style", help=f"a name from `ccsdk styles`, or a .ccstyle file (default: {DEFAULT_STYLE})"
    )
    parser.add_argument("--no-check", dest="check", action="store_false", help="do not read the glyphs back")


def open_engine(arguments: argparse.Namespace) -> Engine:
    return Engine(arguments.model_dir, arguments.backend)
