"""Options that several commands take."""

import argparse
import sys
from pathlib import Path

from ccsdk.api.engine import Engine
from ccsdk.backends import BACKENDS
from ccsdk.pictures import pictures_in
from ccsdk.support.options import add_options


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model-dir", metavar="DIR", help="a folder made by export-onnx (default: the bundled models)")


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add_model_option(parser)
    parser.add_argument(
        "--backend", choices=("auto", *BACKENDS), default="auto", help="where to run (default: the fastest that works)"
    )


def add_out_option(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("-o", "--out", "--output", type=Path, metavar="FILE", help=about)


def add_reading_options(parser: argparse.ArgumentParser, request: type) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a picture, a PDF, a folder, or - for standard input"
    )
    add_options(parser, request)
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    add_engine_options(parser)


def picture_paths(arguments: argparse.Namespace) -> list[Path]:
    """A folder with no pictures stays in the list, to be reported like any bad file."""
    return [file for path in arguments.paths for file in (path.is_dir() and pictures_in(path, _note)) or [path]]


def input_files(*paths: Path | None) -> list[Path | int]:
    """With standard input's descriptor, since the shell may have opened any file as that."""
    return [0, *filter(None, paths)]


def _note(line: str) -> None:
    print(f"ccsdk: {line}", file=sys.stderr)


def open_engine(arguments: argparse.Namespace) -> Engine:
    return Engine(arguments.model_dir, arguments.backend)
