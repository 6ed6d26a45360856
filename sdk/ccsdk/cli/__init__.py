"""The `ccsdk` command."""

import argparse
import warnings
from collections.abc import Sequence

import ccsdk
from ccsdk.cli import (
    bench,
    doctor,
    font,
    generate,
    learn,
    read,
    recognize,
    seal,
    serve,
    studio,
    styles,
    takes,
    template,
)
from ccsdk.support.terminal import run_command, use_utf8

_COMMANDS = (studio, generate, seal, takes, font, recognize, read, template, learn, styles, serve, doctor, bench)


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    warnings.filterwarnings("ignore", module="PIL")  # A picture that matters gets an error of ours.
    parser = argparse.ArgumentParser("ccsdk", description="Write and read Chinese calligraphy.")
    parser.add_argument("--version", action="version", version=f"ccsdk {ccsdk.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    return run_command(parser.prog, lambda: arguments.run(arguments))
