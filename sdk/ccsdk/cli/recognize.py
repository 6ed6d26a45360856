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

from ccsdk.cli.options import add_engine_options, add_reading_options, open_engine, picture_paths
from ccsdk.cli.running import FAILED, json_line, printable, progress_bar
from ccsdk.errors import PictureError
from ccsdk.reading import Recognition


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser)
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> int:
    paths = picture_paths(arguments)
    pictures = (sys.stdin.buffer if str(path) == "-" else path for path in paths)
    answers = open_engine(arguments).iter_recognize(pictures, arguments.top_k, arguments.form)
    failed, table_started = False, False
    with progress_bar(len(paths), "pictures") as bar:
        say = bar.write if sys.stdout.isatty() else print
        for number, (path, answer) in enumerate(zip(paths, answers, strict=True), 1):
            if isinstance(answer, PictureError):
                failed = True
                answer = PictureError(f"{str(path)!r}: the folder holds no pictures") if path.is_dir() else answer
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
