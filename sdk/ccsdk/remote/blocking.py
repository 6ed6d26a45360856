"""The blocking client."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import grpc
from PIL import Image

from ccsdk import arguments
from ccsdk.destinations import Destination, Out
from ccsdk.engine import Progress, StyleName
from ccsdk.errors import PictureError, ServerError
from ccsdk.font_job import FontJob
from ccsdk.forms.conversion import Form
from ccsdk.model_folder import Style
from ccsdk.output.saving import FONT_FORMATS, PAGE_FORMATS, Product, save_products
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


class Client:
    """`Engine`'s methods, results and exceptions, over gRPC. One can be shared by any number of threads."""

    def __init__(self, settings: Settings) -> None:
        self._options, self._channel = call_options(settings), open_channel(settings, grpc)
        self._stub = CalligraphyStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def describe(self) -> pb.DescribeResponse:
        """The server's release, back end, models and limits."""
        return self._call(Exchange("Describe", pb.DescribeRequest()))

    @cached_property
    def backend(self) -> str:
        return self.describe().backend

    @cached_property
    def device(self) -> str:
        return self.describe().device

    def styles(self) -> list[Style]:
        return messages.styles(self._call(Exchange("ListStyles", pb.ListStylesRequest())))

    def generate(
        self,
        text: str,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        progress: Progress = None,
        **layout: Any,
    ) -> Image.Image:
        picture = messages.image(self._call(messages.picture_of(text, style, size, seed, check, layout)))
        _catch_up(progress, len(text))
        return warn_of_doubts(picture)

    def pages(
        self,
        text: str,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        progress: Progress = None,
        **layout: Any,
    ) -> Iterator[Image.Image]:
        products = self._products(messages.files_of(text, "png", style, size, seed, check, layout), progress, len(text))
        return map(warn_of_doubts, map(messages.page, products))

    def write(
        self,
        text: str,
        out: Out,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        progress: Progress = None,
        **layout: Any,
    ) -> Report:
        destination = Destination(out, PAGE_FORMATS)
        exchange = messages.files_of(text, destination.extension, style, size, seed, check, layout)
        return save_products(self._products(exchange, progress, len(text)), destination)

    def make_font(
        self,
        out: Out,
        style: StyleName = None,
        *,
        chars: str | None = None,
        charset: str | None = None,
        family: str | None = None,
        check: bool = True,
        progress: Progress = None,
    ) -> Report:
        destination = Destination(out, FONT_FORMATS)
        exchange = messages.font_of(destination.extension, style, chars, charset, family, check)
        count = len(FontJob(chars, charset, family, "ttf")) if progress else 0
        return save_products(self._products(exchange, progress, count), destination)

    def glyphs(
        self, text: str, style: StyleName = None, size: int = 256, seed: int | None = None, *, check: bool = True
    ) -> list[Image.Image]:
        pictures = self.iter_glyphs(text, style, size, seed, check=check)
        arguments.check_pixels(len(text) * int(size) ** 2)
        return list(pictures)

    def iter_glyphs(
        self, text: str, style: StyleName = None, size: int = 256, seed: int | None = None, *, check: bool = True
    ) -> Iterator[Image.Image]:
        """A broken stream goes on where it stopped. An unknown style raises at the first glyph."""
        glyphs = self._responses(messages.glyphs_of(text, style, size, seed, check))
        return (warn_of_doubts(messages.image(glyph)) for glyph in glyphs)

    def recognize(self, picture: Any, top_k: int = 5, form: Form = "written") -> Any:
        if arguments.is_many(picture):
            return list(map(arguments.or_raise, self.iter_recognize(picture, top_k, form)))
        return arguments.or_raise(next(self._read(messages.reading([picture], top_k, form, alone=True))))

    def iter_recognize(
        self, pictures: Iterable[Picture], top_k: int = 5, form: Form = "written"
    ) -> Iterator[Recognition | PictureError]:
        return self._read(messages.reading(pictures, top_k, form))

    def read_page(
        self,
        picture: Picture | LoadedPicture,
        direction: Direction | None = None,
        top_k: int = 5,
        form: Form = "written",
        context: bool = True,
    ) -> PageReading:
        return messages.page_reading(self._call(messages.page_question(picture, direction, top_k, form, context)))

    def read_pages(
        self,
        picture: Picture,
        direction: Direction | None = None,
        top_k: int = 5,
        form: Form = "written",
        context: bool = True,
    ) -> Iterator[PageReading]:
        question = arguments.page_question(direction, top_k, form, context)
        return (self.read_page(page, *question) for page in each_page(picture))

    def to_print(self, picture: Picture, size: int = 256) -> Image.Image:
        return messages.image(self._call(messages.printing(picture, size)))

    def _read(self, parts: Iterator[messages.Readings]) -> Iterator[Recognition | PictureError]:
        for part in parts:
            yield from part.answers(self._call(Exchange("Recognize", part.request)) if part.request.pictures else None)

    def _products(self, exchange: Exchange, progress: Progress, count: int) -> Iterator[Product]:
        assembler = messages.Assembler()
        for part in self._responses(exchange):
            yield from assembler.finished(part)
        _catch_up(progress, count)

    def _call(self, exchange: Exchange) -> Any:
        (response,) = self._responses(exchange)
        return response

    def _responses(self, exchange: Exchange) -> Iterator[Any]:
        while True:
            try:
                with sdk_errors():
                    answer = exchange.start(self._stub, self._options)
                    if not exchange.streams:
                        yield answer
                        return
                    try:
                        for response in answer:
                            exchange.received += 1
                            yield response
                        return
                    finally:
                        answer.cancel()
            except (ServerError, PictureError) as error:
                exchange.mend(error)


def _catch_up(progress: Progress, count: int) -> None:
    """Results come whole, so `progress` is called for all the characters at the end."""
    if progress:
        for _ in range(count):
            progress()
