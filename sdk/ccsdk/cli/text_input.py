"""Text from an argument, a file or standard input."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from ccsdk.errors import InputError, TextError
from ccsdk.support.limits import MAX_CHARACTERS

_MOST_BYTES = 4 * MAX_CHARACTERS + 4


def add_file_options(parser: argparse.ArgumentParser, use: str) -> None:
    parser.add_argument("-f", "--file", type=Path, metavar="FILE", help=f"{use}; - is standard input")
    parser.add_argument("--encoding", default="utf-8", help="of that file, such as gb18030 or big5 (default: utf-8)")


def read_text(path: Path, encoding: str) -> str:
    name = "standard input" if str(path) == "-" else repr(str(path))
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise TextError(f"{name} is too long: the limit is {MAX_CHARACTERS:,} characters")
        text = content.decode(encoding)
        if "\0" in text:
            raise UnicodeError
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    except LookupError:
        raise InputError(f"unknown --encoding {encoding!r:.80}") from None
    except UnicodeError:
        raise TextError(
            f"{name} is not {encoding.upper()} text; save it as UTF-8, or name its encoding, "
            "such as --encoding gb18030, big5 or utf-16"
        ) from None
    if not text:
        raise TextError(f"{name} is empty")
    return text
