"""The asyncio client."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, Self

import grpc
from PIL import Image

from ccsdk import arguments
from ccsdk.destinations import Destination, Out
from ccsdk.engine import StyleName
from ccsdk.errors import PictureError, ServerError
from ccsdk.forms.conversion import Form
from ccsdk.model_folder import Style
from ccsdk.output.saving import FONT_FORMATS, PAGE_FORMATS, Product, Saving
from ccsdk.page_reading.results import Direction, PageReading
from ccsdk.pictures import Picture
from ccsdk.pictures.documents import each_page
from ccsdk.pictures.loading import LoadedPicture
from ccsdk.proofreading import Report, warn_of_doubts
from ccsdk.reading import Recognition
from ccsdk.remote import Settings, messages
from ccsdk.remote.channel import call_options, open_channel, sdk_errors
from ccsdk.remote.exchange import Exchange
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk.v1.calligraphy_pb2_grpc import CalligraphyStub


class AsyncClient:
    """`Client`'s methods, to be awaited. `pages` and the two `iter_` methods are for `async for`."""

    def __init__(self, settings: Settings) -> None:
        self._options, self._channel = call_options(settings), open_channel(settings, grpc.aio)
        self._stub = CalligraphyStub(self._channel)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close()

    async def describe(self) -> pb.DescribeResponse:
        return await self._call(Exchange("Describe", pb.DescribeRequest()))

    async def styles(self) -> list[Style]:
        return messages.styles(await self._call(Exchange("ListStyles", pb.ListStylesRequest())))

    async def generate(
        self,
        text: str,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        **layout: Any,
    ) -> Image.Image:
        return warn_of_doubts(
            messages.image(await self._call(messages.picture_of(text, style, size, seed, check, layout)))
        )

    def pages(
        self,
        text: str,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        **layout: Any,
    ) -> AsyncIterator[Image.Image]:
        products = self._products(messages.files_of(text, "png", style, size, seed, check, layout))
        return (warn_of_doubts(messages.page(product)) async for product in products)

    async def write(
        self,
        text: str,
        out: Out,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        **layout: Any,
    ) -> Report:
        to = Destination(out, PAGE_FORMATS)
        return await self._save(messages.files_of(text, to.extension, style, size, seed, check, layout), to)

    async def make_font(
        self,
        out: Out,
        style: StyleName = None,
        *,
        chars: str | None = None,
        charset: str | None = None,
        family: str | None = None,
        check: bool = True,
    ) -> Report:
        to = Destination(out, FONT_FORMATS)
        return await self._save(messages.font_of(to.extension, style, chars, charset, family, check), to)

    async def glyphs(
        self, text: str, style: StyleName = None, size: int = 256, seed: int | None = None, *, check: bool = True
    ) -> list[Image.Image]:
        pictures = self.iter_glyphs(text, style, size, seed, check=check)
        arguments.check_pixels(len(text) * int(size) ** 2)
        return [picture async for picture in pictures]

    def iter_glyphs(
        self, text: str, style: StyleName = None, size: int = 256, seed: int | None = None, *, check: bool = True
    ) -> AsyncIterator[Image.Image]:
        glyphs = self._responses(messages.glyphs_of(text, style, size, seed, check))
        return (warn_of_doubts(messages.image(glyph)) async for glyph in glyphs)

    async def recognize(self, picture: Any, top_k: int = 5, form: Form = "written") -> Any:
        many = arguments.is_many(picture)
        parts = messages.reading(picture if many else [picture], top_k, form, alone=not many)
        results = [arguments.or_raise(answer) async for answer in self._read(parts, at_hand=isinstance(picture, bytes))]
        return results if many else results[0]

    def iter_recognize(
        self, pictures: Iterable[Picture], top_k: int = 5, form: Form = "written"
    ) -> AsyncIterator[Recognition | PictureError]:
        return self._read(messages.reading(pictures, top_k, form), at_hand=False)

    async def read_page(
        self,
        picture: Picture | LoadedPicture,
        direction: Direction | None = None,
        top_k: int = 5,
        form: Form = "written",
        context: bool = True,
    ) -> PageReading:
        exchange = await asyncio.to_thread(messages.page_question, picture, direction, top_k, form, context)
        return messages.page_reading(await self._call(exchange))

    async def read_pages(
        self,
        picture: Picture,
        direction: Direction | None = None,
        top_k: int = 5,
        form: Form = "written",
        context: bool = True,
    ) -> AsyncIterator[PageReading]:
        pages = each_page(picture)
        while page := await asyncio.to_thread(next, pages, None):
            yield await self.read_page(page, direction, top_k, form, context)

    async def to_print(self, picture: Picture, size: int = 256) -> Image.Image:
        return messages.image(await self._call(await asyncio.to_thread(messages.printing, picture, size)))

    async def _read(
        self, parts: Iterator[messages.Readings], at_hand: bool
    ) -> AsyncIterator[Recognition | PictureError]:
        # Reading files and encoding pictures would hold up the event loop.
        while part := (next(parts, None) if at_hand else await asyncio.to_thread(next, parts, None)):
            response = await self._call(Exchange("Recognize", part.request)) if part.request.pictures else None
            for answer in part.answers(response):
                yield answer

    async def _save(self, exchange: Exchange, destination: Destination) -> Report:
        with Saving(destination) as saving:
            async for product in self._products(exchange):
                await asyncio.to_thread(saving.add, product)
            await asyncio.to_thread(saving.commit)
        return saving.report()

    async def _products(self, exchange: Exchange) -> AsyncIterator[Product]:
        assembler = messages.Assembler()
        async for part in self._responses(exchange):
            for product in assembler.finished(part):
                yield product

    async def _call(self, exchange: Exchange) -> Any:
        (response,) = [response async for response in self._responses(exchange)]
        return response

    async def _responses(self, exchange: Exchange) -> AsyncIterator[Any]:
        while True:
            answer = exchange.start(self._stub, self._options)
            try:
                with sdk_errors():
                    if not exchange.streams:
                        yield await answer
                        return
                    async for response in answer:
                        exchange.received += 1
                        yield response
                    return
            except (ServerError, PictureError) as error:
                exchange.mend(error)
            finally:
                answer.cancel()
