"""Write text as a picture, an SVG or a PDF.

examples:
  ccsdk generate 威 -o wei.png
  ccsdk generate 永和九年 --style lanting --size 512 --seed 7 -o row.png
  ccsdk generate 白日依山尽，黄河入海流。 --preset scroll --convert traditional -o scroll.svg
  ccsdk generate --file letter.txt --preset letter -o letter.pdf
"""

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from ccsdk.cli.options import add_engine_options, add_style_options, input_files, open_engine
from ccsdk.cli.running import progress_bar, show_report
from ccsdk.cli.text_input import add_file_options, read_text
from ccsdk.destinations import Destination, named_or_new
from ccsdk.errors import InputError
from ccsdk.layout.options import CHOICES, Layout
from ccsdk.limits import MAX_SIZE, MIN_SIZE
from ccsdk.output.saving import PAGE_FORMATS
from ccsdk.page_job import PageJob

_LAYOUT = (
    ("preset", str, None, "a finished look; other options change its defaults"),
    ("direction", str, None, "columns go from right to left"),
    ("wrap", int, "N", "characters in a line"),
    ("lines", int, "N", "lines on a page"),
    ("paper-size", str, "SIZE", "A3, A4, A5, B5, Letter, or millimetres such as 297x210"),
    ("character-size", float, "MM", "the side of a character's cell, on paper"),
    ("margin", float, "CELLS", "round the text"),
    ("spacing", float, "CELLS", "between characters"),
    ("line-spacing", float, "CELLS", "between lines"),
    ("align", str, None, "along each line"),
    ("ink", str, "COLOUR", "such as navy or '#c8231d'"),
    ("paper", str, "COLOUR", "a colour, or transparent"),
    ("guides", str, None, "rules or a grid: tian is 田 and mi is 米"),
    ("punctuation", str, None, "none leaves it out, as in classical work"),
    ("convert", str, None, "change the characters' forms first"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", help="what to write; with none, or -, it is read from standard input")
    add_file_options(parser, "read the text from here")
    parser.add_argument(
        "-o",
        "--out",
        "--output",
        type=Path,
        metavar="FILE",
        help="the extension picks the format (default: a new calligraphy.png)",
    )
    add_style_options(parser)
    parser.add_argument(
        "--size", type=int, help=f"pixels a character, {MIN_SIZE} to {MAX_SIZE} (default: 256, or 300 dpi on paper)"
    )
    parser.add_argument("--seed", type=int, help="a number, for a repeatable variation (default: the standard forms)")
    add_engine_options(parser)

    layout = parser.add_argument_group("layout")
    for name, kind, metavar, about in _LAYOUT:
        shown = metavar or "|".join(CHOICES[name])
        layout.add_argument(f"--{name}", type=kind, metavar=shown, help=about)
    layout.add_argument("--no-vary", dest="vary", action="store_false", default=None, help="draw repeats alike")


def run(arguments: argparse.Namespace) -> None:
    with named_or_new(arguments.out, "calligraphy.png") as out:
        destination, text = Destination(out, PAGE_FORMATS, inputs=input_files(arguments.file)), _text(arguments)
        layout = {field.name: getattr(arguments, field.name) for field in fields(Layout)}
        with progress_bar(len(PageJob(text, arguments.size, layout, destination.extension)), "characters") as bar:
            options = {"check": arguments.check, "progress": bar.update, **layout}
            report = open_engine(arguments).write(text, out, arguments.style, arguments.size, arguments.seed, **options)
    show_report(report)


def _text(arguments: argparse.Namespace) -> str:
    if arguments.text not in (None, "-"):
        if arguments.file:
            raise InputError("give the text or --file, not both")
        return arguments.text
    if not (arguments.text or arguments.file) and sys.stdin.isatty():
        raise InputError("give the text to write, or --file")
    return read_text(arguments.file or Path("-"), arguments.encoding)
