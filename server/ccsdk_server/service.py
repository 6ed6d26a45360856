"""The service: encoded requests in, encoded responses out. It runs the same behind gRPC and in a Ray Serve replica."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

import ccsdk
from ccsdk.api import requests
from ccsdk.api.loaded_models import LoadedModels
from ccsdk.api.pipeline import Pipeline
from ccsdk.api.scheduler import ThreadScheduler
from ccsdk.backends import open_backend
from ccsdk.errors import InputError, PictureError, ServerError, StyleError
from ccsdk.hands.style_file import digest
from ccsdk.hands.style_loading import load_style
from ccsdk.pictures.loading import LoadedPicture
from ccsdk.remote.fields import options_in, word_for
from ccsdk.remote.wire import LIMITS, SERVICE
from ccsdk.support.destinations import FileFormat
from ccsdk.support.limits import MAX_STYLE_BYTES, check_pixels, checked_text
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk.writing.sources import LoadedStyle
from ccsdk_server import messages
from ccsdk_server.batcher import Batcher
from ccsdk_server.calls import Call, OutOfRoomError, overloaded
from ccsdk_server.scheduling import CallScheduler

_BYTES_A_PAGE_PIXEL = 3
_BYTES_AN_OUTLINE = 5000  # Traced, and compiled into a file.
_MOST_PIXELS_IN_HAND = 4 * LIMITS.output_pixels
_WARM_UP_TEXT = "永齉A國" * 8  # From each of the font's files, and long enough for every thread.


class Service:
    """It has a method for each RPC, of the same name."""

    def __init__(
        self,
        model_dir: str | None,
        backend: str,
        threads: int | None,
        style_files: Iterable[Path],
        free_cores: Callable[[], int] | None = None,
        exchange_style: Callable[[str, bytes], bytes] = lambda sha256, content: b"",
    ) -> None:
        """Returns once all that a first call would load is loaded. The last two are for a worker among others."""
        self._exchange_style = exchange_style
        self._models = models = LoadedModels(model_dir, backend, threads)
        for path in style_files:
            models.styles.offer(path)
        models.load_all()
        threads = models.backend.threads
        warm_up = Pipeline(models, ThreadScheduler(threads)).run
        glyphs = list(warm_up(requests.GlyphsRequest(_WARM_UP_TEXT)))
        list(warm_up(requests.IterRecognizeRequest(glyphs, form="traditional")))
        self._queues = Batcher(threads, models.backend.batch, free_cores), Batcher(max(1, threads // 2), 1, free_cores)
        self._pixels_in_hand, self._counting = 0, threading.Lock()

    def handle(self, method: str, request: bytes, call: Call) -> Generator[bytes]:
        kind = SERVICE.methods_by_name[method].input_type.name
        try:
            message = getattr(pb, kind).FromString(request)
        except DecodeError:
            raise InputError(f"the request is not a valid {kind} message") from None
        return (response.SerializeToString() for response in getattr(self, method)(message, call))

    def _run(self, request: object, call: Call, memory: int = 0, skip: int = 0) -> Iterator[Any]:
        with self._holding(memory):
            yield from Pipeline(self._models, CallScheduler(*self._queues, call), skip).run(request)

    def Generate(self, message: pb.GenerateRequest, call: Call) -> Iterator[pb.Image]:
        request = requests.GenerateRequest(**self._writing(message, call))
        check_pixels(request.job.pixels, LIMITS.output_pixels)
        return map(_encoder(message), self._run(request, call, request.job.pixels))

    def Write(self, message: pb.WriteRequest, call: Call) -> Iterator[pb.FilePart]:
        request = requests.WriteRequest(out=FileFormat(message.format), **self._writing(message.writing, call))
        check_pixels(request.job.pixels, LIMITS.output_pixels)
        memory = request.job.pixels or _BYTES_AN_OUTLINE * len(request.job.pages[0])
        return messages.file_parts(self._run(request, call, memory))

    def MakeFont(self, message: pb.FontRequest, call: Call) -> Iterator[pb.FilePart]:
        checked_text(message.chars or " ", LIMITS.characters)
        options: dict[str, Any] = options_in(message, requests.FontRequest) | {"style": self._style(message, call)}
        request = requests.FontRequest(FileFormat(message.format), **options)
        return messages.file_parts(self._run(request, call, _BYTES_AN_OUTLINE * len(request.job)))

    def StreamGlyphs(self, message: pb.StreamGlyphsRequest, call: Call) -> Iterator[pb.Image]:
        if message.writing.HasField("layout"):
            raise InputError("single glyphs have no layout; call Generate or Write")
        request = requests.GlyphsRequest(**self._writing(message.writing, call))
        return map(_encoder(message.writing), self._run(request, call, request.size**2, message.skip))

    def Recognize(self, message: pb.RecognizeRequest, call: Call) -> Iterator[pb.RecognizeResponse]:
        faults: dict[int, PictureError] = {}

        def opened() -> Iterator[LoadedPicture]:
            # One at a time, so that only the pictures being read are ever held decoded.
            for index, picture in enumerate(message.pictures):
                try:
                    yield messages.picture(picture)
                except PictureError as error:
                    faults[index] = error

        request = requests.IterRecognizeRequest(opened(), **options_in(message, requests.RecognizeRequest))
        if not 0 < (count := len(message.pictures)) <= LIMITS.pictures:
            raise InputError(f"a request must have from 1 to {LIMITS.pictures:,} pictures, not {count:,}")
        if (candidates := count * request.top_k) > LIMITS.candidates:
            raise InputError(f"pictures times top_k may be at most {LIMITS.candidates:,}, not {candidates:,}")
        readings = iter(list(map(messages.reading, self._run(request, call))))
        in_order = [messages.reading(faults[n]) if n in faults else next(readings) for n in range(count)]
        yield pb.RecognizeResponse(readings=in_order)

    def ReadPage(self, message: pb.ReadPageRequest, call: Call) -> Iterator[pb.ReadPageResponse]:
        picture = messages.picture(message.picture)
        request = requests.ReadPageRequest(picture, **options_in(message, requests.ReadPageRequest))
        return map(
            messages.page, self._run(request, call, min(_BYTES_A_PAGE_PIXEL * picture.area, _MOST_PIXELS_IN_HAND))
        )

    def ToPrint(self, message: pb.ToPrintRequest, call: Call) -> Iterator[pb.Image]:
        request = requests.ToPrintRequest(
            messages.picture(message.picture), **options_in(message, requests.ToPrintRequest)
        )
        return map(_encoder(message), self._run(request, call, request.size**2))

    def ListStyles(self, message: pb.ListStylesRequest, call: Call) -> Iterator[pb.ListStylesResponse]:
        yield pb.ListStylesResponse(styles=[pb.Style(**asdict(style)) for style in self._models.styles.offered])

    def Describe(self, message: pb.DescribeRequest, call: Call) -> Iterator[pb.DescribeResponse]:
        backend = self._models.backend
        models = [
            pb.Model(kind=model.kind, architecture=model.architecture, sha256=model.files["weights"].sha256)
            for model in self._models.models.values()
        ]
        yield pb.DescribeResponse(
            version=ccsdk.__version__, backend=backend.name, device=backend.device, models=models, limits=LIMITS
        )

    def _writing(self, message: pb.GenerateRequest, call: Call) -> dict[str, Any]:
        options = options_in(message, requests.PagesRequest) | options_in(message.layout, requests.PagesRequest)
        return options | {"text": checked_text(message.text, LIMITS.characters), "style": self._style(message, call)}

    def _style(self, message: pb.GenerateRequest | pb.FontRequest, call: Call) -> LoadedStyle | None:
        """Always loaded here, so that nothing in a request is taken for a path."""
        styles, sha256, content = self._models.styles, message.style_file.sha256, message.style_file.content
        if not message.HasField("style_file"):
            return styles.named(message.style) if message.HasField("style") else None
        if not content and (held := styles.held(sha256)):
            return held
        if not (content := content or self._exchange_style(sha256[:64], b"")):
            raise ServerError("the server does not hold this style file; send its content", "NOT_FOUND")
        if len(content) > MAX_STYLE_BYTES or digest(content) != sha256:
            raise StyleError("the style file is too large, or is not the one that its sha256 names")
        backend = self._models.backend
        if backend.loads_slowly:  # An engine would take longer to build than the client waits.
            backend = open_backend("cpu", backend.threads)

        def load() -> LoadedStyle:
            style = load_style(content, "the style file", backend, cached=False)
            self._exchange_style(sha256, content)
            return style

        return self._queues[1].run(lambda keys: [styles.hold(keys[0], load)], [sha256], call)[0]

    @contextmanager
    def _holding(self, pixels: int) -> Iterator[None]:
        """Bounds the memory of results in the making. Small ones always fit, so large ones cannot shut them out."""
        with self._counting:
            if pixels > 2**20 and self._pixels_in_hand + pixels > _MOST_PIXELS_IN_HAND:
                raise overloaded("too many large pictures are being made", OutOfRoomError)
            self._pixels_in_hand += pixels
        try:
            yield
        finally:
            with self._counting:
                self._pixels_in_hand -= pixels


def _encoder(message: pb.GenerateRequest | pb.ToPrintRequest) -> Callable[[Any], pb.Image]:
    word_for(message.DESCRIPTOR.fields_by_name["encoding"], message.encoding)  # Raises for an unknown one.
    return partial(messages.image_message, encoding=message.encoding)
