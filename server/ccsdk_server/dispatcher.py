"""The rules for every call, whatever front it came through: tokens, admission, the time limit, statuses and metrics."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, nullcontext

from ccsdk.errors import CcsdkError, InputError, ModelError, ServerError, StorageError
from ccsdk_server import tokens
from ccsdk_server.admission import Admission
from ccsdk_server.calls import Call, OutOfRoomError
from ccsdk_server.settings import Settings
from ccsdk_server.telemetry import Metrics, log, log_fault

_SPARE_CALLS = 32  # For health checks and refusals, while the server is full.
_LONGEST_MESSAGE = 1000  # A status may travel in a header.
_STATUSES = {InputError: "INVALID_ARGUMENT", ModelError: "FAILED_PRECONDITION", StorageError: "RESOURCE_EXHAUSTED"}


class CallFailedError(Exception):
    """What a client may be told. `status` is a canonical one, and `kind` the name of the SDK's exception, if any."""

    def __init__(self, status: str, message: str, kind: str | None = None) -> None:
        super().__init__(message[:_LONGEST_MESSAGE])
        self.status, self.kind = status, kind


class Dispatcher:
    def __init__(self, settings: Settings, most_calls: int) -> None:
        self.admission = Admission(most_calls)
        self._metrics = None if settings.metrics_port is None else Metrics()
        self.most_threads = self.admission.most_with_reserve + _SPARE_CALLS
        self._tokens, self._logs_calls = tokens.read_tokens(settings.token_file), settings.log_calls

    @property
    def needs_token(self) -> bool:
        return bool(self._tokens)

    def authenticate(self, header: str) -> None:
        """For a front to call before it reads the request."""
        if self._tokens and not tokens.is_authorized(header, self._tokens):
            if self._metrics:
                self._metrics.count("any", "UNAUTHENTICATED")
            raise CallFailedError("UNAUTHENTICATED", tokens.NEEDED)

    def dispatch[Response](self, call: Call, answer: Callable[[], Generator[Response]]) -> Iterator[Response]:
        """`answer`'s responses, if the call is admitted. Raises only `CallFailedError`."""
        status, in_flight = "CANCELLED", self._metrics.in_flight.track_inprogress() if self._metrics else nullcontext()
        try:
            with self.admission.admitted(call), in_flight, closing(answer()) as parts:
                for part in parts:
                    with call.waiting_for_client():
                        yield part
            status = "OK"
        except Exception as error:
            if isinstance(error, OutOfRoomError):
                self.admission.cancel_stalled()
            failure = failure_for(error, call.method)
            status = failure.status
            raise failure from None
        finally:
            if self._metrics:
                self._metrics.count(call.method, status)
                if status == "OK":
                    self._metrics.time(call)
            if self._logs_calls:
                times = {f"{name}_ms": round(1000 * seconds, 2) for name, seconds in call.seconds().items()}
                log("call", method=call.method, status=status, bytes=call.request_bytes, **times)


def failure_for(error: Exception, method: str) -> CallFailedError:
    if isinstance(error, ServerError) and error.status != "INTERNAL":
        return CallFailedError(error.status, str(error), "ServerError")
    kind = type(error).__name__ if isinstance(error, CcsdkError) else None
    if status := next((status for base, status in _STATUSES.items() if isinstance(error, base)), None):
        return CallFailedError(status, str(error), kind)
    log_fault(method, error)
    return CallFailedError("INTERNAL", "the server failed; its log says where", kind)
