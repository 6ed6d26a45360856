"""Objects to and from a child process, by turns.

They cross in a nameless file in memory, where a socket would need a wake-up for every 200 KB. Arrays go in one system
call, which does not hold the GIL. The socket says when, and its closing shows that the other side has ended.
"""

import ctypes
import io
import os
import pickle
import select
import socket
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

Reducer = Callable[[Any], Any]
"""As `pickle.Pickler.reducer_override`."""

_CLOSE_ON_EXEC = 1
_SMALL = 2**14  # Bytes.
_MOST_BUFFERS = 1000  # One system call takes 1,024.


class Channel:
    def __init__(self, line: int, memory: int) -> None:
        """It takes over both file descriptors."""
        self._line, self._memory = socket.socket(fileno=line), memory
        self._line.settimeout(None)  # The program may have set a default.
        self.close = weakref.finalize(self, _close, self._line, memory)
        self.close.atexit = False

    @classmethod
    def pair(cls) -> tuple[Channel, Channel]:
        memory, (near, far) = _memory_file(), socket.socketpair(type=socket.SOCK_SEQPACKET)
        return cls(near.detach(), memory), cls(far.detach(), os.dup(memory))

    @property
    def descriptors(self) -> tuple[int, int]:
        return self._line.fileno(), self._memory

    def send(self, message: object, reducer: Reducer | None = None) -> None:
        apart: list[memoryview] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if not (inside := buffer.raw().nbytes < _SMALL or len(apart) == _MOST_BUFFERS):
                apart.append(buffer.raw())
            return inside

        pickler = _Pickler(file := io.BytesIO(), 5, buffer_callback=stays_inside)
        if reducer:
            pickler.reducer_override = reducer  # type: ignore[method-assign]
        pickler.dump(message)
        parts = [file.getbuffer(), *apart]
        if os.pwritev(self._memory, parts, 0) < sum(sizes := [part.nbytes for part in parts]):
            raise OSError("the message is too large")
        self._line.send(pickle.dumps(sizes), socket.MSG_NOSIGNAL)

    def receive(self) -> Any:
        """Raises `EOFError` or `OSError` if the other side has ended."""
        parts = [np.empty(size, np.uint8).data for size in pickle.loads(self._line.recv(8 * _MOST_BUFFERS))]
        os.preadv(self._memory, parts, 0)
        return pickle.loads(parts[0], buffers=parts[1:])

    def wait(self, seconds: float) -> bool:
        (watch := select.poll()).register(self._line, select.POLLIN)
        return bool(watch.poll(1000 * seconds))

    def hang_up(self) -> None:
        """Safe from any thread. Whoever is waiting, on either side, gets an error."""
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_RDWR)


def _memory_file() -> int:
    # Portable builds of Python, such as uv's, lack `os.memfd_create`.
    if (descriptor := ctypes.CDLL(None, use_errno=True).memfd_create(b"ccsdk", _CLOSE_ON_EXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def _close(line: socket.socket, memory: int) -> None:
    line.close()
    os.close(memory)


class _Pickler(pickle.Pickler):
    """Unlike its base, it can be given attributes."""
