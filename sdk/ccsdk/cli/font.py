"""Make an installable font, with a proof sheet.

With none of --chars, --file and --charset, it holds GB2312.

examples:
  ccsdk font --style pen_kai -o hand.ttf
  ccsdk font --style lanting --file essay.txt --family 兰亭 -o essay.woff2
  ccsdk font --extend mine.ttf --style mine.ccstyle
"""

import argparse
from pathlib import Path

from ccsdk.api.requests import FontRequest
from ccsdk.cli.options import add_engine_options, add_out_option, input_files, open_engine
from ccsdk.cli.printing import save_with_progress
from ccsdk.cli.text_input import add_file_options, read_text
from ccsdk.output.saving import FONT_FORMATS
from ccsdk.support.destinations import Destination, named_or_new
from ccsdk.support.options import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_out_option(parser, ".ttf or .woff2 (default: a new calligraphy.ttf, or NAME-extended.ttf)")
    add_options(parser, FontRequest)
    add_file_options(parser, "hold the characters of this text")
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> None:
    own = Path(arguments.extend or "")
    default = (
        f"{own.stem}-extended.{'otf' if own.suffix.lower() == '.otf' else 'ttf'}" if own.name else "calligraphy.ttf"
    )
    with named_or_new(arguments.out, default) as out:
        destination = Destination(out, FONT_FORMATS, inputs=input_files(arguments.file, arguments.extend))
        if arguments.file:
            arguments.chars = (arguments.chars or "") + read_text(arguments.file, arguments.encoding)
        request = FontRequest(destination, **given_options(arguments, FontRequest))
        save_with_progress(open_engine(arguments), request, "glyphs")
