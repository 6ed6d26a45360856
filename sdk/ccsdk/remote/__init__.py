"""Clients for `ccsdk serve`. gRPC is imported only when one is made."""

from typing import TYPE_CHECKING, Any

from ccsdk.remote.connection import Connection
from ccsdk.support.extras import require

if TYPE_CHECKING:
    from ccsdk.remote.asynchronous import AsyncClient
    from ccsdk.remote.blocking import Client


def connect(address: str, **settings: Any) -> Client:
    """A stand-in for a local `Engine`, that runs on the server at `host:port`. `Connection` lists the options."""
    require("connect", "client", ["grpc", "google.protobuf"])
    from ccsdk.remote.blocking import Client

    return Client(Connection(address, **settings))


def connect_async(address: str, **settings: Any) -> AsyncClient:
    """As `connect`, for asyncio. Call it in the event loop that will use it."""
    require("connect_async", "client", ["grpc", "google.protobuf"])
    from ccsdk.remote.asynchronous import AsyncClient

    return AsyncClient(Connection(address, **settings))
