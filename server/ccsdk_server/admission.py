"""How many calls a worker holds, and whose. A client that only holds its calls open cannot shut out the others."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from ccsdk.remote.wire import LIMITS
from ccsdk_server.calls import Call, overloaded

_STALLED = 2  # Seconds that a call has waited for its client.


class Admission:
    def __init__(self, most_calls: int) -> None:
        self._most_calls = most_calls
        self.most_with_reserve = most_calls + max(1, most_calls // 4)
        self._calls: set[Call] = set()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._calls)

    @contextmanager
    def admitted(self, call: Call) -> Iterator[None]:
        with self._lock:
            if len(self._calls) >= self._most_calls:
                self._make_room(call)
            self._calls.add(call)
        try:
            yield
        finally:
            with self._lock:
                self._calls.discard(call)

    def cancel_overdue(self) -> None:
        """For a front to call now and then."""
        with self._lock:
            self._cancel([call for call in self._calls if perf_counter() - call.began > LIMITS.call_seconds])

    def cancel_stalled(self) -> None:
        """For when they may hold memory that another call needs."""
        with self._lock:
            self._cancel(self._stalled())

    def _make_room(self, newcomer: Call) -> None:
        if stalled := self._stalled():
            self._cancel([max(stalled, key=Call.seconds_waiting)])
            return
        # A stream that nobody reads looks busy until the network's buffers are full, which can take minutes.
        streaming = [call.client for call in self._calls if call.streams or call.waiting_since]
        may_use_reserve = 2 * len(streaming) > self._most_calls and newcomer.client not in streaming
        if not (may_use_reserve and len(self._calls) < self.most_with_reserve):
            raise overloaded(f"it holds {self._most_calls} calls")

    def _stalled(self) -> list[Call]:
        return [call for call in self._calls if call.seconds_waiting() > _STALLED]

    def _cancel(self, calls: list[Call]) -> None:
        for call in calls:
            self._calls.remove(call)
            call.cancel()
