"""What every command shares: exit codes, one-line errors and progress bars."""

import io
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ccsdk.errors import CcsdkError
from ccsdk.proofreading import Report

if TYPE_CHECKING:
    from tqdm import tqdm

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141


def run_command(program: str, command: Callable[[], int | None]) -> int:
    """Runs a command, and gives its exit code. A user's mistake becomes one line, not a traceback."""
    try:
        with _exiting_on_signals():
            code = command() or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again as it exits.
        return PIPE_CLOSED
    except (CcsdkError, OSError) as error:
        print(f"{program}: error: {error}", file=sys.stderr)
        return FAILED
    return code


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """By default SIGTERM, or a closed terminal, ends Python at once, and unfinished files stay."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in numbers if in_main and signal.getsignal(number) == signal.SIG_DFL]  # As for nohup.
    for number in numbers:
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def use_utf8() -> None:
    """A pipe on Windows would otherwise refuse Han characters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(line: str) -> None:
    print(line, flush=True)


def json_line(record: dict[str, object], first: bool, last: bool) -> str:
    """A line of a JSON list that is printed as it is made."""
    return f"{'[' if first else ' '}{json.dumps(record, ensure_ascii=False)}{']' if last else ','}"


def show_report(report: Report) -> None:
    """The files on standard output, and what a user should know of their glyphs on standard error."""
    for path in report.files:
        print(printable(str(path)))
    if report.redrawn:
        print(f"ccsdk: {len(report.redrawn):,} redrawn closer to print: {_some(report.redrawn)}", file=sys.stderr)
    if report.unchecked:
        print(f"ccsdk: {len(report.unchecked):,} too rare to check: {_some(report.unchecked)}", file=sys.stderr)
    if report.ambiguous:
        print(f"ccsdk: {len(report.ambiguous):,} converted by a close choice: {report.ambiguous}", file=sys.stderr)
    if report.doubtful:
        print(f"ccsdk: {len(report.doubtful):,} doubtful, so look at them: {report.doubtful}", file=sys.stderr)


def _some(chars: str) -> str:
    return chars if len(chars) <= 20 else f"{chars[:20]}…"


def progress_bar(total: int, unit: str, items: Iterable[Any] | None = None) -> "tqdm[Any]":
    """Shown on a terminal, once the work has taken half a second."""
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", delay=0.5, disable=None, leave=False)


def printable(text: str) -> str:
    """A file's name with control characters escaped, so that it cannot drive the terminal."""
    return (
        text if text.isprintable() else "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in text)
    )
