"""The blocking client."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import grpc

from ccsdk.api.calls import Calls
from ccsdk.errors import PictureError, ServerError
from ccsdk.remote.channel import call_options, open_channel, sdk_errors
from ccsdk.remote.connection import Connection
from ccsdk.remote.messages import report_progress, rpcs_for
from ccsdk.remote.rpc import Rpc
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk.v1.calligraphy_pb2_grpc import CalligraphyStub


class Client(Calls):
    """`Engine`'s methods, results and exceptions, over gRPC. One can be shared by any number of threads.

    A broken stream of glyphs goes on where it stopped. An unknown style raises at the first result.
    """

    def __init__(self, connection: Connection) -> None:
        self._options, self._channel = call_options(connection), open_channel(connection, grpc)
        self._stub = CalligraphyStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def describe(self) -> pb.DescribeResponse:
        """The server's release, back end, models and limits."""
        (description,) = self._results(Rpc("Describe", pb.DescribeRequest()))
        return description

    @cached_property
    def backend(self) -> str:
        return self.describe().backend

    @cached_property
    def device(self) -> str:
        return self.describe().device

    def run(self, request: Any) -> Iterator[Any]:
        def results(rpcs: Iterable[Rpc]) -> Iterator[Any]:
            for rpc in rpcs:
                yield from self._results(rpc)
            report_progress(request)

        return results(rpcs_for(request))

    def _results(self, rpc: Rpc) -> Iterator[Any]:
        while True:
            try:
                with sdk_errors():
                    answer = rpc.start(self._stub, self._options)
                    try:
                        for response in answer if rpc.streams else [answer]:
                            yield from rpc.results(response)
                        return
                    finally:
                        if rpc.streams:
                            answer.cancel()
            except (ServerError, PictureError) as error:
                rpc.prepare_retry(error)
