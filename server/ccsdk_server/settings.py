"""What the operator chose, checked before anything starts."""

import re
import ssl
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ccsdk.errors import InputError
from ccsdk.remote.server_options import ServerOptions
from ccsdk.remote.wire import is_loopback
from ccsdk_server.tokens import read_tokens


@dataclass(frozen=True, kw_only=True)
class Settings(ServerOptions):
    model_dir: str | None
    backend: str
    style_files: Sequence[Path] = ()
    ray: str | None = None
    origins: Sequence[str] = ()
    studio: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.workers or 1) > 1 and not self.ray and sys.platform != "linux":
            raise InputError("only Linux spreads one port over several --workers; use --ray")
        self._check_tls()
        for origin in (origin for origin in self.origins if not re.fullmatch(r"\*|https?://[a-z0-9.:\[\]-]+", origin)):
            raise InputError(
                f"an origin is such as https://example.org, in lower case with no path, or *; not {origin!r:.80}"
            )
        if not (read_tokens(self.token_file) or self.client_ca or self.no_auth or is_loopback(self.host)):
            raise InputError(
                f"{self.host!r} can be reached from other machines; give --token-file or --client-ca, "
                "or --no-auth if anyone there may use the server"
            )

    @property
    def address(self) -> str:
        return f"[{self.host.strip('[]')}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def _check_tls(self) -> None:
        if bool(self.tls_cert) != bool(self.tls_key) or (self.client_ca and not self.tls_cert):
            raise InputError("--tls-cert and --tls-key go together, and --client-ca needs both")
        if self.tls_cert:
            # gRPC would report any fault in these as a failure to bind.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            try:
                context.load_cert_chain(self.tls_cert, self.tls_key, password="")
                if self.client_ca:
                    context.load_verify_locations(self.client_ca)
            except OSError as error:
                raise InputError(
                    f"the TLS files must be readable, unencrypted PEM that belong together: {error}"
                ) from error
