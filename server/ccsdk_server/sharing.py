"""What a server's workers share: the cores, and the style files that clients have sent."""

import threading
from collections.abc import MutableSequence
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic

from ccsdk.support.machine import usable_cores

_BUSY_LINGERS = 0.05  # Seconds.
_MOST_FILES = 8


class CoreShare:
    """A worker that is busy alone has all the cores, so that a lone call is as quick as with one process."""

    def __init__(self, last_busy: MutableSequence[float], worker: int) -> None:
        """`last_busy` is in shared memory, with a time for each worker."""
        self._last_busy, self._worker, self._cores = last_busy, worker, usable_cores()

    def claim(self) -> int:
        """Notes that this worker is busy, and gives how many cores it should use."""
        self._last_busy[self._worker] = now = monotonic()
        busy = [time for time in self._last_busy[:] if now - time < _BUSY_LINGERS]
        return max(1, self._cores // max(1, len(busy)))


class StyleStore:
    """In the supervisor's memory, since a client's next connection may reach another worker."""

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def serve(self, worker: Connection) -> None:
        """Until the worker ends."""
        with worker, suppress(EOFError, OSError):
            while True:
                sha256, sent = worker.recv()
                with self._lock:
                    if content := self._files.pop(sha256, sent):
                        self._files = dict([*self._files.items(), (sha256, content)][-_MOST_FILES:])
                worker.send(b"" if sent else content)


class SentStyles:
    """A worker's end of the store."""

    def __init__(self, store: Connection) -> None:
        self._store, self._lock = store, threading.Lock()

    def exchange(self, sha256: str, content: bytes = b"") -> bytes:
        """Keeps the file; or with no content, gives it if it is held."""
        with self._lock, suppress(EOFError, OSError):  # The supervisor may have been killed.
            self._store.send((sha256, content))
            return self._store.recv()
        return b""
