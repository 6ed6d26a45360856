"""The plain options of `ccsdk serve`, which the command needs before the server is imported."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ccsdk.support.options import Option, Validated, between, number

_PORT, _SECONDS = between(0, 65_535), between(0, 3600, number)
MOST_DEFAULT_WORKERS = 8  # Each has its own copy of the models.
_WORKERS = f"processes or replicas (default: one a core, up to {MOST_DEFAULT_WORKERS}; on a GPU or with --ray, 1)"


@dataclass(frozen=True, kw_only=True)
class ServerOptions(Validated):
    port: Annotated[int, Option("0 picks a free one (default: {default})", _PORT)] = 50051
    http_port: Annotated[int | None, Option("also serve HTTP here (default: none)", _PORT, "PORT")] = None
    host: Annotated[str, Option("the address to listen on (default: {default})")] = "127.0.0.1"
    tls_cert: Annotated[Path | None, Option("the server's certificate chain", metavar="PEM")] = None
    tls_key: Annotated[Path | None, Option("its private key", metavar="PEM")] = None
    client_ca: Annotated[Path | None, Option("mutual TLS: admit only those that this CA signed", metavar="PEM")] = None
    token_file: Annotated[Path | None, Option("bearer tokens, one a line; CCSDK_TOKEN adds one", metavar="FILE")] = None
    no_auth: Annotated[bool, Option("let anyone who can reach --host use the server")] = False
    workers: Annotated[int | None, Option(_WORKERS, between(1, 1024), "N")] = None
    max_calls: Annotated[int, Option("that a worker holds at once (default: {default})", between(1, 10_000), "N")] = 64
    grace: Annotated[float, Option("for calls to finish on stopping (default: {default})", _SECONDS, "SECONDS")] = 20
    metrics_port: Annotated[int | None, Option("serve Prometheus metrics here (default: none)", _PORT, "PORT")] = None
    metrics_host: Annotated[str, Option("they need no token (default: {default})", metavar="HOST")] = "127.0.0.1"
    log_calls: Annotated[bool, Option("log a line for each call")] = False
