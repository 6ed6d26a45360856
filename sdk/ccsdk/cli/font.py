"""Make an installable font, with a proof sheet.

With none of --chars, --file and --charset, it holds GB2312.

examples:
  ccsdk font --style pen_kai -o hand.ttf
  ccsdk font --style lanting --file essay.txt --family 兰亭 -o essay.woff2
"""

import argparse
from pathlib import Path

from ccsdk.cli.options import add_engine_options, add_style_options, input_files, open_engine
from ccsdk.cli.running import progress_bar, show_report
from ccsdk.cli.text_input import add_file_options, read_text
from ccsdk.destinations import Destination, named_or_new
from ccsdk.font_job import CHARSETS, FontJob
from ccsdk.output.saving import FONT_FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--out", "--output", type=Path, metavar="FILE", help=".ttf or .woff2 (default: a new calligraphy.ttf)"
    )
    add_style_options(parser)
    parser.add_argument("--chars", metavar="TEXT", help="hold these characters")
    add_file_options(parser, "hold the characters of this text")
    parser.add_argument(
        "--charset", type=str.lower, choices=CHARSETS, help="hold a named set; big5 is its 5,401 common characters"
    )
    parser.add_argument("--family", metavar="NAME", help="what programs call the font (default: from the style's name)")
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> None:
    with named_or_new(arguments.out, "calligraphy.ttf") as out:
        extension, chars = Destination(out, FONT_FORMATS, inputs=input_files(arguments.file)).extension, arguments.chars
        if arguments.file:
            chars = (chars or "") + read_text(arguments.file, arguments.encoding)
        wanted = {"chars": chars, "charset": arguments.charset, "family": arguments.family}
        with progress_bar(len(FontJob(**wanted, extension=extension)), "glyphs") as bar:
            engine = open_engine(arguments)
            report = engine.make_font(out, arguments.style, check=arguments.check, progress=bar.update, **wanted)
    show_report(report)
