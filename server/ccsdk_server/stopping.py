"""Noticing that it is time to stop."""

import signal
from collections.abc import Callable
from time import sleep


def stop_signal() -> Callable[[float], bool]:
    """Gives a function that waits up to so many seconds, and says whether SIGTERM or Ctrl-C has come."""
    received: list[int] = []  # Not an Event: a handler that takes a lock can deadlock with the thread it interrupts.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: received.append(number))

    def should_stop(seconds: float) -> bool:
        for _ in range(round(seconds / 0.05)):
            if not received:
                sleep(0.05)
        return bool(received)

    return should_stop
