"""The asyncio client."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator
from typing import Any, Self, overload

import grpc
from PIL import Image

from ccsdk.api import requests
from ccsdk.api.calls import from_request, or_raise
from ccsdk.errors import PictureError, ServerError
from ccsdk.glyph.report import Report, warn_of_doubts
from ccsdk.models.folder import Style
from ccsdk.output.saving import Saving
from ccsdk.pictures import Picture
from ccsdk.reading.page_reading import PageReading
from ccsdk.reading.recognizer import Recognition
from ccsdk.remote.channel import call_options, open_channel, sdk_errors
from ccsdk.remote.connection import Connection
from ccsdk.remote.messages import report_progress, rpcs_for
from ccsdk.remote.rpc import Rpc
from ccsdk.support.forms.conversion import Form
from ccsdk.support.limits import check_pixels
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk.v1.calligraphy_pb2_grpc import CalligraphyStub


class AsyncClient:
    """`Client`'s methods and properties, to be awaited. Those that give an iterator are for `async for`."""

    def __init__(self, connection: Connection) -> None:
        self._options, self._channel = call_options(connection), open_channel(connection, grpc.aio)
        self._stub = CalligraphyStub(self._channel)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close()

    async def describe(self) -> pb.DescribeResponse:
        return (await _all(self._results(Rpc("Describe", pb.DescribeRequest()))))[0]

    @property
    async def backend(self) -> str:
        return (await self.describe()).backend

    @property
    async def device(self) -> str:
        return (await self.describe()).device

    async def styles(self) -> list[Style]:
        return await _all(self.run(requests.StylesRequest()))

    @from_request(requests.GenerateRequest)
    async def generate(self, request: requests.GenerateRequest) -> Image.Image:
        return (await _all(self._images(request)))[0]

    @from_request(requests.PagesRequest)
    def pages(self, request: requests.PagesRequest) -> AsyncIterator[Image.Image]:
        return self._images(request)

    @from_request(requests.WriteRequest)
    async def write(self, request: requests.WriteRequest) -> Report:
        return await self._save(request)

    @from_request(requests.FontRequest)
    async def make_font(self, request: requests.FontRequest) -> Report:
        return await self._save(request)

    @from_request(requests.SealRequest)
    async def seal(self, request: requests.SealRequest) -> Image.Image:
        return (await _all(self._images(request)))[0]

    @from_request(requests.TakesRequest)
    async def takes(self, request: requests.TakesRequest) -> list[Image.Image]:
        return await _all(self._images(request.as_glyphs()))

    @from_request(requests.GlyphsRequest)
    async def glyphs(self, request: requests.GlyphsRequest) -> list[Image.Image]:
        check_pixels(len(request.text) * request.size**2)
        return await _all(self._images(request))

    @from_request(requests.GlyphsRequest)
    def iter_glyphs(self, request: requests.GlyphsRequest) -> AsyncIterator[Image.Image]:
        return self._images(request)

    @overload
    async def recognize(self, /, picture: Picture, top_k: int = ..., form: Form = ...) -> Recognition: ...  # type: ignore[overload-overlap]
    @overload
    async def recognize(
        self, /, picture: Iterable[Picture], top_k: int = ..., form: Form = ...
    ) -> list[Recognition]: ...
    @from_request(requests.RecognizeRequest)
    async def recognize(self, request: requests.RecognizeRequest) -> Recognition | list[Recognition]:
        results = [or_raise(answer) async for answer in self.run(request)]
        return results if requests.is_many(request.picture) else results[0]

    @from_request(requests.IterRecognizeRequest)
    def iter_recognize(self, request: requests.IterRecognizeRequest) -> AsyncIterator[Recognition | PictureError]:
        return self.run(request)

    @from_request(requests.ReadPageRequest)
    async def read_page(self, request: requests.ReadPageRequest) -> PageReading:
        return (await _all(self.run(request)))[0]

    @from_request(requests.ReadPagesRequest)
    def read_pages(self, request: requests.ReadPagesRequest) -> AsyncIterator[PageReading]:
        return self.run(request)

    @from_request(requests.ToPrintRequest)
    async def to_print(self, request: requests.ToPrintRequest) -> Image.Image:
        return (await _all(self.run(request)))[0]

    def run(self, request: Any) -> AsyncIterator[Any]:
        # Reading files and encoding pictures would hold up the event loop.
        at_hand = isinstance(getattr(request, "picture", getattr(request, "pictures", b"")), bytes)

        async def results(rpcs: Iterator[Rpc]) -> AsyncIterator[Any]:
            while rpc := (next(rpcs, None) if at_hand else await asyncio.to_thread(next, rpcs, None)):
                async for result in self._results(rpc):
                    yield result
            report_progress(request)

        return results(iter(rpcs_for(request)))

    def _images(self, request: requests.WritingOptions) -> AsyncIterator[Image.Image]:
        return (warn_of_doubts(image) async for image in self.run(request))

    async def _save(self, request: requests.WriteRequest | requests.FontRequest) -> Report:
        with Saving(request.out) as saving:
            async for file in self.run(request):
                await asyncio.to_thread(saving.add, file)
            await asyncio.to_thread(saving.commit)
        return saving.report()

    async def _results(self, rpc: Rpc) -> AsyncIterator[Any]:
        while True:
            answer = rpc.start(self._stub, self._options)
            try:
                with sdk_errors():
                    async for response in answer if rpc.streams else _one(answer):
                        for result in rpc.results(response):
                            yield result
                    return
            except (ServerError, PictureError) as error:
                rpc.prepare_retry(error)
            finally:
                answer.cancel()


async def _one(answer: Awaitable[Any]) -> AsyncIterator[Any]:
    yield await answer


async def _all(results: AsyncIterator[Any]) -> list[Any]:
    return [result async for result in results]
