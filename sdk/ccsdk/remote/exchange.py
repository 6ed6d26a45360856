"""One call as a client sees it, through however many attempts it takes. Both clients drive these."""

from typing import Any

from ccsdk.errors import PictureError, ServerError
from ccsdk.pictures.loading import UNNAMED_PICTURE
from ccsdk.remote.wire import LIMITS, SERVICE
from ccsdk.style_file import is_style_path, read_content

_RESUMABLE = ("UNAVAILABLE", "CANCELLED", "DEADLINE_EXCEEDED")
_LONG = ("Write", "MakeFont")


class Exchange:
    def __init__(self, method: str, request: Any, style: object = None, picture: str = UNNAMED_PICTURE) -> None:
        """`picture` is what errors call the request's picture. The server is not told."""
        self._method, self.request, self._style, self._picture = method, request, style, picture
        self.streams: bool = SERVICE.methods_by_name[method].server_streaming
        self.received = 0

    def start(self, stub: Any, options: dict[str, Any]) -> Any:
        if self._method in _LONG:  # Nothing comes until a whole file is made.
            options = options | {"timeout": max(options["timeout"], LIMITS.call_seconds)}
        return getattr(stub, self._method)(self.request, **options)

    def mend(self, error: ServerError | PictureError) -> None:
        """Readies the request for another attempt, or raises the error if that would not help."""
        if isinstance(error, PictureError):
            raise type(error)(str(error).replace(UNNAMED_PICTURE, self._picture, 1)) from None
        if error.status == "NOT_FOUND" and is_style_path(self._style):
            file = getattr(self.request, "writing", self.request).style_file
            if not file.content:
                file.content = read_content(self._style)
                return
        if self._method != "StreamGlyphs" or error.status not in _RESUMABLE or self.received == self.request.skip:
            raise error
        self.request.skip = self.received
