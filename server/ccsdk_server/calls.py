"""One call, as the service sees it, whatever carried it."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Protocol

from ccsdk.errors import ServerError


@dataclass(eq=False)
class Call:
    is_wanted: Callable[[], bool]
    """False once the client has cancelled, gone, or passed its deadline."""
    method: str = ""
    streams: bool = False
    client: str = ""
    """The same for all the calls on one connection."""
    cancel: Callable[[], object] = lambda: None
    request_bytes: int = 0
    began: float = field(default_factory=perf_counter)
    waiting_since: float | None = None
    queue_seconds: float = 0
    inference_seconds: float = 0

    @contextmanager
    def waiting_for_client(self) -> Iterator[None]:
        """To send its request, or to take a response."""
        self.waiting_since = perf_counter()
        try:
            yield
        finally:
            self.waiting_since = None

    def seconds_waiting(self) -> float:
        since = self.waiting_since
        return perf_counter() - since if since else 0

    def seconds(self) -> dict[str, float]:
        return {"total": perf_counter() - self.began, "queue": self.queue_seconds, "inference": self.inference_seconds}


class Handler(Protocol):
    """The service, in this process or behind Ray Serve."""

    def handle(self, method: str, request: bytes, call: Call) -> Generator[bytes]:
        """Yields the encoded response, or each of a stream's. Raises `CcsdkError`."""


class OutOfRoomError(ServerError):
    """Other calls hold the memory that this one needs."""


def unwanted() -> ServerError:
    return ServerError("the call was cancelled, or passed its deadline", "CANCELLED")


def overloaded(limit: str, kind: type[ServerError] = ServerError) -> ServerError:
    return kind(f"the server is full ({limit}); try again after a pause", "RESOURCE_EXHAUSTED")
