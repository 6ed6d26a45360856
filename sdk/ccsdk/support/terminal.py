"""What every command shares: exit codes, one-line errors and progress bars."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ccsdk.errors import CcsdkError

if TYPE_CHECKING:
    from tqdm import tqdm

Say = Callable[[str], None]
FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141


def run_command(program: str, command: Callable[[], int | None]) -> int:
    """Runs a command, and gives its exit code. A user's mistake becomes one line, not a traceback."""
    try:
        # By default these end Python at once, and unfinished files stay. Under nohup, one is ignored.
        fatal = (n for n in signal.Signals if n.name in ("SIGTERM", "SIGHUP") and signal.getsignal(n) is signal.SIG_DFL)
        with on_signals(fatal, lambda number: sys.exit(128 + number)):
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
def on_signals(numbers: Iterable[int], handler: Callable[[int], object]) -> Iterator[None]:
    """For the first of each; a second does what it did before."""
    before = {n: signal.getsignal(n) for n in numbers if threading.current_thread() is threading.main_thread()}
    for number in before:
        signal.signal(number, lambda number, frame: (signal.signal(number, before[number]), handler(number)))
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


def use_utf8() -> None:
    """A pipe on Windows would otherwise refuse Han characters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(line: str) -> None:
    print(line, flush=True)


def progress_bar(total: int, unit: str, items: Iterable[Any] | None = None) -> tqdm[Any]:
    """Shown on a terminal, once the work has taken half a second."""
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", delay=0.5, disable=None, leave=False)


def printable(text: str) -> str:
    """A file's name with control characters escaped, so that it cannot drive the terminal."""
    return "".join(char if char.isprintable() or char == "\u3000" else repr(char)[1:-1] for char in text)
