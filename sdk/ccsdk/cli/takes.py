"""Show numbered alternatives for one character, to choose from with `ccsdk generate --takes`.

examples:
  ccsdk takes 之 --style lanting -o takes.png
  ccsdk generate 暮春之初 --style lanting --takes 之=3
"""

import argparse

from PIL import Image

from ccsdk.api.requests import TakesRequest
from ccsdk.cli.options import add_engine_options, add_out_option, open_engine
from ccsdk.cli.printing import show_report
from ccsdk.output import raster
from ccsdk.output.saving import picture_file, save_files
from ccsdk.support.destinations import Destination, named_or_new
from ccsdk.support.options import add_options, given_options

_A_ROW, _LABEL = 4, 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="CHARACTER")
    add_out_option(parser, "a picture (default: a new takes.png)")
    add_options(parser, TakesRequest)
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> None:
    with named_or_new(arguments.out, "takes.png") as out:
        destination, engine = Destination(out, raster.FORMATS), open_engine(arguments)
        takes = engine.takes(arguments.text, **given_options(arguments, TakesRequest))
        width, height = takes[0].width, takes[0].height + 2 * _LABEL
        sheet = Image.new("L", (min(len(takes), _A_ROW) * width, -(-len(takes) // _A_ROW) * height), 255)
        for number, take in enumerate(takes):
            left, top, label = (
                number % _A_ROW * width,
                number // _A_ROW * height,
                engine.generate(str(number + 1), size=_LABEL),
            )
            sheet.paste(take, (left, top))
            sheet.paste(label, (left + (width - label.width) // 2, top + take.height))
        show_report(save_files([picture_file(sheet, destination)], destination))
