"""Keeps a replica's stream from running ahead of its client. Ray would store all of it, and has no setting for that."""

import asyncio
import os
from contextlib import suppress
from typing import Any

_WINDOW, _STEP = 2**19, 2**17  # The bytes that a replica may be ahead, and how often it is told where the client is.


class Pacer:
    """A Ray actor that both ends can reach. A deployment's handle cannot reach the replica that holds a stream."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}
        self._changed = asyncio.Condition()

    async def note(self, stream: str, taken: int | None) -> None:
        """None ends the stream."""
        async with self._changed:
            self._taken[stream] = taken or 0
            if taken is None:
                del self._taken[stream]
            self._changed.notify_all()

    async def wait(self, stream: str, needed: int) -> int:
        """How many bytes the client has taken. It gives up after a while, in case the replica has."""
        async with self._changed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait_for(lambda: self._taken.get(stream, 0) >= needed), 5)
        return self._taken.get(stream, 0)


class Pace:
    """One stream's. The front and the replica each have a copy. A short stream never calls the actor."""

    def __init__(self, pacer: Any) -> None:
        self._pacer, self._stream = pacer, os.urandom(8).hex()
        self._bytes = self._noted = 0

    async def sent(self, count: int) -> None:
        """In the replica: returns when it may make more."""
        self._bytes += count
        while self._noted < self._bytes - _WINDOW:
            self._noted = await self._pacer.wait.remote(self._stream, self._bytes - _WINDOW)

    def taken(self, count: int) -> None:
        """In the front."""
        self._bytes += count
        if self._bytes >= self._noted + _STEP:
            self._noted = self._bytes
            self._pacer.note.remote(self._stream, self._bytes)

    def end(self) -> None:
        if self._noted:
            self._pacer.note.remote(self._stream, None)
