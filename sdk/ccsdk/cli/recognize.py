"""Read pictures of single characters.

A bad file is reported and the rest are still read; the exit code is then 1.

examples:
  ccsdk recognize wei.png --sheet candidates.png
  ccsdk recognize scans/ --form simplified --json > readings.json
"""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from ccsdk.api.looking_up import look_up
from ccsdk.cli.options import add_reading_options, input_files, open_engine, picture_paths
from ccsdk.cli.printing import json_line, named_fault
from ccsdk.errors import InputError, PictureError
from ccsdk.output import raster
from ccsdk.output.saving import picture_file, save_files
from ccsdk.pictures import Picture, load
from ccsdk.reading.recognizer import ReadingOptions, Recognition
from ccsdk.support.destinations import Destination
from ccsdk.support.options import given_options
from ccsdk.support.terminal import FAILED, printable, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser, ReadingOptions)
    parser.add_argument("--sheet", type=Path, metavar="FILE", help="also show each candidate in several scripts")


def run(arguments: argparse.Namespace) -> int:
    paths = picture_paths(arguments)
    pictures: Iterable[Picture] = (sys.stdin.buffer if str(path) == "-" else path for path in paths)
    engine, options = open_engine(arguments), given_options(arguments, ReadingOptions)
    if arguments.sheet:
        if len(paths) > 1:
            raise InputError("--sheet takes one picture")
        destination = Destination(
            arguments.sheet, raster.FORMATS, "look-up sheet", input_files(*paths), mistakable=True
        )
        pictures = [load(picture).content for picture in pictures]
        sheet = look_up(pictures[0], ReadingOptions(**options).top_k, engine)
        save_files([picture_file(sheet, destination)], destination)
    answers = engine.iter_recognize(pictures, **options)
    failed, table_started = False, False
    with progress_bar(len(paths), "pictures") as bar:
        say = bar.write if sys.stdout.isatty() else print
        for number, (path, answer) in enumerate(zip(paths, answers, strict=True), 1):
            if isinstance(answer, PictureError):
                failed, answer = True, named_fault(path, answer)
                bar.write(f"ccsdk: error: {answer}", file=sys.stderr)
            if arguments.json:
                say(json_line(_record(path, answer), number == 1, number == len(paths)))
            elif isinstance(answer, Recognition):
                width = max(6, 3 * len(answer.candidates) - 4)
                if not table_started:
                    say(f"char  confidence  {'others':<{width}}  file")
                    table_started = True
                say(_row(path, answer, width))
            bar.update()
    return FAILED if failed else 0


def _record(path: Path, answer: Recognition | PictureError) -> dict[str, object]:
    fields = {"error": str(answer)} if isinstance(answer, PictureError) else asdict(answer)
    return {"file": str(path), **fields}


def _row(path: Path, answer: Recognition, width: int) -> str:
    others = [candidate.char for candidate in answer.candidates[1:]]
    # A Han character takes two columns.
    return (
        f"{answer.char}    {answer.confidence:10.1%}  {' '.join(others):<{width - len(others)}}  {printable(str(path))}"
    )
