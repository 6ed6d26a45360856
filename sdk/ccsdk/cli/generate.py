"""Write text as a picture, an SVG or a PDF.

examples:
  ccsdk generate 威 -o wei.png
  ccsdk generate 永和九年 --style lanting --size 512 --seed 7 -o row.png
  ccsdk generate 白日依山尽，黄河入海流。 --preset scroll --convert traditional -o scroll.svg
  ccsdk generate 厚德载物 --preset plaque --signature 墨池书 --date today --seal 墨池 -o plaque.png
  ccsdk generate --file letter.txt --preset letter -o letter.pdf
"""

import argparse
import sys
from pathlib import Path

from ccsdk.api.requests import WriteRequest, WritingOptions
from ccsdk.cli.options import add_engine_options, add_out_option, input_files, open_engine
from ccsdk.cli.printing import save_with_progress
from ccsdk.cli.text_input import add_file_options, read_text
from ccsdk.errors import InputError
from ccsdk.layout.options import LayoutOptions
from ccsdk.output.saving import PAGE_FORMATS
from ccsdk.support.destinations import Destination, named_or_new
from ccsdk.support.options import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", help="what to write; with none, or -, it is read from standard input")
    add_file_options(parser, "read the text from here")
    add_out_option(parser, "the extension picks the format (default: a new calligraphy.png)")
    add_options(parser, WritingOptions)
    add_engine_options(parser)
    add_options(parser.add_argument_group("layout"), LayoutOptions)


def run(arguments: argparse.Namespace) -> None:
    with named_or_new(arguments.out, "calligraphy.png") as out:
        destination = Destination(out, PAGE_FORMATS, inputs=input_files(arguments.file, arguments.paper_picture))
        request = WriteRequest(_text(arguments), destination, **given_options(arguments, WriteRequest))
        save_with_progress(open_engine(arguments), request, "characters")


def _text(arguments: argparse.Namespace) -> str:
    if arguments.text not in (None, "-"):
        if arguments.file:
            raise InputError("give the text or --file, not both")
        return arguments.text
    if not (arguments.text or arguments.file) and sys.stdin.isatty():
        raise InputError("give the text to write, or --file")
    return read_text(arguments.file or Path("-"), arguments.encoding)
