"""How to reach a server."""

import os
from dataclasses import dataclass, field

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Connection:
    """The fields after `address` are the keyword arguments of `connect`."""

    address: str
    token: str | None = field(default=None, repr=False)
    """A bearer token."""
    tls: bool | None = None
    """By default, on if a certificate is given, or if a token would otherwise leave this machine in the clear."""
    ca: File | None = None
    """The PEM certificates to trust, in place of the public ones."""
    cert: File | None = None
    key: File | None = None
    """With `cert`, this client's own identity, for mutual TLS."""
    timeout: float = 60
    """Seconds for a call, with its retries; or for a stream, between glyphs."""
