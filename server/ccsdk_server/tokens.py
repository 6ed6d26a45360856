"""Bearer tokens: where they come from, and whether a call has one."""

import hmac
import os
from pathlib import Path

from ccsdk.errors import InputError

NEEDED = "this server needs `authorization: Bearer TOKEN`, with a token of its own"


def read_tokens(file: Path | None) -> list[str]:
    """A source of tokens that is given but empty is an error, never an open door."""
    sources = {"CCSDK_TOKEN": os.environ.get("CCSDK_TOKEN")}
    if file:
        sources[repr(str(file))] = file.read_text("utf-8-sig", errors="replace")
    tokens = []
    for name, text in sources.items():
        found = [line.strip() for line in (text or "").splitlines() if line.strip()]
        if text is not None and not (found and all(t.isascii() and t.isprintable() and " " not in t for t in found)):
            raise InputError(f"{name} must hold tokens, one a line, in ASCII with no spaces, saved as UTF-8")
        tokens += found
    return tokens


def is_authorized(header: str, tokens: list[str]) -> bool:
    scheme, _, token = header.partition(" ")
    return scheme.lower() == "bearer" and any(hmac.compare_digest(token.encode(), own.encode()) for own in tokens)
