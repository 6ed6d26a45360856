"""Cut a seal from one to six characters, and stamp it on transparency.

examples:
  ccsdk seal 王羲之印 -o seal.png
  ccsdk seal 长乐 --seal-cut red --seal-shape round -o seal.svg
"""

import argparse

from ccsdk.api.requests import WriteRequest
from ccsdk.cli.options import add_engine_options, add_out_option, open_engine
from ccsdk.cli.printing import save_with_progress
from ccsdk.support.destinations import named_or_new
from ccsdk.support.options import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", help="what it says")
    add_out_option(parser, "the extension picks the format (default: a new seal.png)")
    add_options(parser, WriteRequest, ("seal_cut", "seal_shape", "size", "character_size", "seed", "convert", "paper"))
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> None:
    with named_or_new(arguments.out, "seal.png") as out:
        request = WriteRequest(arguments.text, out, preset="seal", **given_options(arguments, WriteRequest))
        save_with_progress(open_engine(arguments), request, "characters")
