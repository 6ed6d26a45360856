"""What a route is, what it is given, and what it gives."""

import base64
import binascii
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from ccsdk.errors import InputError
from ccsdk_server.calls import Call, Handler

MEDIA_TYPES = {
    **{extension: f"image/{extension}" for extension in ("png", "jpeg", "webp", "tiff", "bmp", "gif")},
    **{extension: f"font/{extension}" for extension in ("ttf", "otf", "woff2")},
    **{extension: f"application/{extension}" for extension in ("json", "pdf", "zip", "xml")},
    "jpg": "image/jpeg",
    "tif": "image/tiff",
    "svg": "image/svg+xml",
    "txt": "text/plain; charset=utf-8",
    "ndjson": "application/x-ndjson",
}
_CHUNK = 2**20


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass
class Inputs:
    handler: Handler
    call: Call
    options: dict[str, Any] = field(default_factory=dict)
    """From the query, and from a form's fields or a JSON body."""
    files: dict[str, list[Upload]] = field(default_factory=dict)
    """From a form. A plain body is the file `picture`."""

    def file(self, name: str) -> bytes | None:
        """In JSON, a file is in base64."""
        if uploads := self.files.pop(name, None):
            if len(uploads) > 1:
                raise InputError(f"this call takes one {name}, not {len(uploads):,}")
            return uploads[0].content
        try:
            return (
                None if (encoded := self.options.pop(name, None)) is None else base64.b64decode(encoded, validate=True)
            )
        except binascii.Error, ValueError, TypeError:
            raise InputError(f"{name} must be a file of a form, or base64 in JSON") from None


class Reply(NamedTuple):
    extension: str
    chunks: Iterable[bytes]
    length: int | None = None
    headers: Mapping[str, str] = {}

    @classmethod
    def of_file(cls, extension: str, file: IO[bytes], headers: Mapping[str, str] | None = None) -> Reply:
        def chunks() -> Iterator[bytes]:
            with file:
                file.seek(0)
                yield from iter(lambda: file.read(_CHUNK), b"")

        return cls(extension, chunks(), file.seek(0, io.SEEK_END), headers or {})

    @classmethod
    def of_json(cls, value: object) -> Reply:
        content = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
        return cls("json", [content], len(content))


class Route(NamedTuple):
    path: str
    methods: tuple[str, ...]
    answer: Callable[[Inputs], Reply]
    name: str
    """In metrics and logs. That of the RPC, where there is one."""
