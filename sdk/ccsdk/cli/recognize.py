"""Read pictures of single characters.

A bad file is reported and the rest are still read; the exit code is then 1.

examples:
  ccsdk recognize wei.png
  ccsdk recognize scans/ --form simplified --json > readings.json
"""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path

from ccsdk.cli.options import add_reading_options, open_engine, picture_paths
from ccsdk.cli.printing import json_line, named_fault
from ccsdk.errors import PictureError
from ccsdk.reading.recognizer import ReadingOptions, Recognition
from ccsdk.support.options import given_options
from ccsdk.support.terminal import FAILED, printable, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser, ReadingOptions)


def run(arguments: argparse.Namespace) -> int:
    paths = picture_paths(arguments)
    pictures = (sys.stdin.buffer if str(path) == "-" else path for path in paths)
    answers = open_engine(arguments).iter_recognize(pictures, **given_options(arguments, ReadingOptions))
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
