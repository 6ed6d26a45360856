"""One RPC as a client sees it, through however many attempts it takes. Both clients drive these."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ccsdk.errors import PictureError, ServerError
from ccsdk.hands.style_file import is_style_path, read_content
from ccsdk.pictures.loading import UNNAMED_PICTURE
from ccsdk.remote.wire import LIMITS, SERVICE

_RESUMABLE = ("UNAVAILABLE", "CANCELLED", "DEADLINE_EXCEEDED")
_LONG = ("Write", "MakeFont")


@dataclass
class Rpc:
    method: str
    message: Any
    decode: Callable[[Any], Iterable[Any]] = lambda response: [response]
    """The results that a response completes."""
    style: object = None
    picture: str = UNNAMED_PICTURE
    """What errors call the picture. The server is not told."""
    received: int = 0

    @property
    def streams(self) -> bool:
        return SERVICE.methods_by_name[self.method].server_streaming

    def start(self, stub: Any, options: dict[str, Any]) -> Any:
        if self.method in _LONG:  # Nothing comes until a whole file is made.
            options = options | {"timeout": max(options["timeout"], LIMITS.call_seconds)}
        return getattr(stub, self.method)(self.message, **options)

    def results(self, response: Any) -> Iterable[Any]:
        self.received += 1
        return self.decode(response)

    def prepare_retry(self, error: ServerError | PictureError) -> None:
        """Raises the error if another attempt would not help."""
        if isinstance(error, PictureError):
            raise type(error)(str(error).replace(UNNAMED_PICTURE, self.picture, 1)) from None
        if error.status == "NOT_FOUND" and is_style_path(self.style):
            file = getattr(self.message, "writing", self.message).style_file
            if not file.content:
                file.content = read_content(self.style)
                return
        if self.method != "StreamGlyphs" or error.status not in _RESUMABLE or self.received == self.message.skip:
            raise error
        self.message.skip = self.received
