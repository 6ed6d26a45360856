"""Make the sheet to print, fill in and photograph for `ccsdk learn`.

examples:
  ccsdk template -o sheet.pdf
  ccsdk template --script traditional --count 300 -o sheets.pdf
"""

import argparse

from ccsdk.cli.options import add_out_option
from ccsdk.cli.printing import show_report
from ccsdk.hands.template import A_SHEET, CHARACTERS, template
from ccsdk.support.destinations import named_or_new


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_out_option(parser, "default: a new template.pdf")
    parser.add_argument("--script", choices=CHARACTERS, default="simplified", help="default: %(default)s")
    parser.add_argument(
        "--count", type=int, default=A_SHEET, metavar="N", help="characters, up to 500, in sheets of 100 (default: 100)"
    )


def run(arguments: argparse.Namespace) -> None:
    with named_or_new(arguments.out, "template.pdf") as out:
        show_report(template(out, arguments.script, arguments.count))
