"""Opens a channel, with its credentials and its retries, and turns gRPC's errors into the SDK's."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc

from ccsdk.errors import InputError, ServerError
from ccsdk.remote.connection import Connection
from ccsdk.remote.wire import ERROR_KEY, ERRORS, LIMITS, SERVICE, is_loopback

# Every call is safe to repeat. A stopping server cancels the calls that it has not yet accepted.
_RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.1s",
    "maxBackoff": "2s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "CANCELLED"],
}
_OPTIONS = (
    (
        "grpc.service_config",
        json.dumps({"methodConfig": [{"name": [{"service": SERVICE.full_name}], "retryPolicy": _RETRIES}]}),
    ),
    ("grpc.per_rpc_retry_buffer_size", 2 * LIMITS.request_bytes),
    ("grpc.max_receive_message_length", LIMITS.response_bytes),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),  # A connection for each client, so that clients spread over workers.
)


def open_channel(connection: Connection, api: Any) -> Any:
    """`api` is `grpc` or `grpc.aio`."""
    local = is_loopback(connection.address.rpartition(":")[0])
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not local))]
    if bool(connection.cert) != bool(connection.key):
        raise InputError("cert and key go together")
    wanted = bool(connection.ca or connection.cert or (connection.token and not local))
    if not (wanted if connection.tls is None else connection.tls):
        return api.insecure_channel(connection.address, options)
    try:
        ca, key, cert = (
            Path(file).read_bytes() if file else None for file in (connection.ca, connection.key, connection.cert)
        )
    except OSError as error:
        raise InputError(f"{error.filename!r}: {error.strerror}") from error
    return api.secure_channel(connection.address, grpc.ssl_channel_credentials(ca, key, cert), options)


def call_options(connection: Connection) -> dict[str, Any]:
    token = (connection.token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError("a token must be printable ASCII")
    return {"timeout": connection.timeout, "metadata": (("authorization", f"Bearer {token}"),) if token else None}


@contextmanager
def sdk_errors() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        status, details = error.code().name, " ".join((error.details() or "").split())
        trailers: Any = error.trailing_metadata() or ()
        kind = next((ERRORS.get(value) for key, value in trailers if key == ERROR_KEY), None)
        raise (kind(details) if kind else ServerError(f"{status}: {details}", status)) from None
