"""The service: encoded requests in, encoded responses out. It runs the same behind gRPC and in a Ray Serve replica."""

import io
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from google.protobuf.message import DecodeError, Message
from PIL import Image

import ccsdk
from ccsdk import arguments
from ccsdk.errors import InputError, PictureError
from ccsdk.font_job import FontJob
from ccsdk.forms.conversion import Form
from ccsdk.output import raster
from ccsdk.output.saving import FONT_FORMATS, PAGE_FORMATS, Product
from ccsdk.page_job import PageJob
from ccsdk.pen import Pen
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture, format_of
from ccsdk.reading import Recognition
from ccsdk.remote.wire import DIRECTION_NAMES, DIRECTIONS, FORMS, LIMITS, MODES, SERVICE, report_message
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk_server.calls import Call, OutOfRoomError, overloaded
from ccsdk_server.served_engine import ServedEngine

_INVALID_ARGUMENT = 3
_PART_BYTES = 2**20
_BYTES_A_PAGE_PIXEL = 3
_BYTES_AN_OUTLINE = 5000  # Traced, and compiled into a file.
_FORM_NAMES: dict[int, Form] = {pb.FORM_UNSPECIFIED: "written", **{number: name for name, number in FORMS.items()}}
_MOST_PIXELS_IN_HAND = 4 * LIMITS.output_pixels


class Service:
    def __init__(self, engine: ServedEngine) -> None:
        self._engine = engine
        self._pixels_in_hand, self._counting = 0, threading.Lock()
        self._methods: dict[str, Callable[[Any, Call], Iterator[Message]]] = {
            "Generate": self._generate,
            "Write": self._write,
            "MakeFont": self._make_font,
            "StreamGlyphs": self._stream_glyphs,
            "Recognize": self._recognize,
            "ReadPage": self._read_page,
            "ToPrint": self._to_print,
            "ListStyles": self._list_styles,
            "Describe": self._describe,
        }

    def handle(self, method: str, request: bytes, call: Call) -> Generator[bytes, None, None]:
        kind = SERVICE.methods_by_name[method].input_type.name
        try:
            parsed = getattr(pb, kind).FromString(request)
        except DecodeError:
            raise InputError(f"the request is not a valid {kind} message") from None
        return (response.SerializeToString() for response in self._methods[method](parsed, call))

    def _generate(self, request: pb.GenerateRequest, call: Call) -> Iterator[pb.Image]:
        job = _page_job(request)
        job.check_single()
        with self._holding(job.pixels):
            yield _encoded(next(job.images(self._pen(job, request, call))), request.encoding)

    def _write(self, request: pb.WriteRequest, call: Call) -> Iterator[pb.FilePart]:
        job = _page_job(request.writing, _format(request.format, PAGE_FORMATS))
        with self._holding(job.pixels or _BYTES_AN_OUTLINE * len(job.pages[0])):
            yield from _parts(job.products(self._pen(job, request.writing, call)))

    def _make_font(self, request: pb.FontRequest, call: Call) -> Iterator[pb.FilePart]:
        chars, charset, family = (_given(request, name) for name in ("chars", "charset", "family"))
        chars = chars and arguments.checked_text(chars, LIMITS.characters)
        job = FontJob(chars, charset, family, _format(request.format, FONT_FORMATS))
        with self._holding(_BYTES_AN_OUTLINE * len(job)):
            yield from _parts(job.products(self._pen(job, request, call)))

    def _stream_glyphs(self, request: pb.StreamGlyphsRequest, call: Call) -> Iterator[pb.Image]:
        writing = request.writing
        if writing.HasField("layout"):
            raise InputError("single glyphs have no layout; call Generate or Write")
        text, size = arguments.checked_text(writing.text, LIMITS.characters), _size_and_encoding(writing)
        style, seed, check = _given(writing, "style"), _given(writing, "seed"), _given(writing, "check", True)
        with self._holding(size**2):
            for glyph in self._writer(writing, call, request.skip).iter_glyphs(text, style, size, seed, check=check):
                yield _encoded(glyph, writing.encoding)

    def _pen(
        self,
        job: PageJob | FontJob,
        request: pb.GenerateRequest | pb.FontRequest,
        call: Call,
    ) -> Pen:
        seed = _given(request, "seed") if isinstance(request, pb.GenerateRequest) else None
        return self._writer(request, call).pen(job, _given(request, "style"), seed, _given(request, "check", True))

    def _writer(self, request: pb.GenerateRequest | pb.FontRequest, call: Call, skip: int = 0) -> ServedEngine:
        engine = self._engine.for_call(call, skip)
        if request.HasField("style_file"):
            engine.use_sent_style(request.style_file.sha256, request.style_file.content)
        return engine

    def _recognize(self, request: pb.RecognizeRequest, call: Call) -> Iterator[pb.RecognizeResponse]:
        count, top_k = len(request.pictures), _given(request, "top_k", 5)
        if not 0 < count <= LIMITS.pictures:
            raise InputError(f"a request must have from 1 to {LIMITS.pictures:,} pictures, not {count:,}")
        if count * top_k > LIMITS.candidates:
            raise InputError(f"pictures times top_k may be at most {LIMITS.candidates:,}, not {count * top_k:,}")
        form = _named("form", _FORM_NAMES, request.form)
        faults: dict[int, PictureError] = {}

        def opened() -> Iterator[Any]:
            # One at a time, so that only the pictures being read are ever held decoded.
            for index, picture in enumerate(request.pictures):
                try:
                    yield _opened(picture)
                except PictureError as error:
                    faults[index] = error

        read = self._engine.for_call(call).iter_recognize(opened(), top_k, form)
        readings = iter([_reading(answer) for answer in read])
        yield pb.RecognizeResponse(
            readings=[_reading(faults[n]) if n in faults else next(readings) for n in range(count)]
        )

    def _read_page(self, request: pb.ReadPageRequest, call: Call) -> Iterator[pb.ReadPageResponse]:
        direction, form = (
            _named("direction", DIRECTION_NAMES, request.direction),
            _named("form", _FORM_NAMES, request.form),
        )
        picture, top_k, context = (
            _opened(request.picture),
            _given(request, "top_k", 5),
            _given(request, "context", True),
        )
        with self._holding(min(_BYTES_A_PAGE_PIXEL * picture.area, _MOST_PIXELS_IN_HAND)):
            page = self._engine.for_call(call).read_page(picture, direction, top_k, form, context)
        columns = [[pb.PageCharacter(candidates=_candidates(c), box=c.box) for c in column] for column in page.columns]
        yield pb.ReadPageResponse(
            text=page.text, direction=DIRECTIONS[page.direction], columns=[pb.Column(characters=c) for c in columns]
        )

    def _to_print(self, request: pb.ToPrintRequest, call: Call) -> Iterator[pb.Image]:
        size = _size_and_encoding(request)
        with self._holding(size**2):
            yield _encoded(self._engine.for_call(call).queued_print(_opened(request.picture), size), request.encoding)

    def _list_styles(self, request: pb.ListStylesRequest, call: Call) -> Iterator[pb.ListStylesResponse]:
        yield pb.ListStylesResponse(styles=[pb.Style(**asdict(style)) for style in self._engine.styles()])

    def _describe(self, request: pb.DescribeRequest, call: Call) -> Iterator[pb.DescribeResponse]:
        engine = self._engine
        models = [
            pb.Model(kind=model.kind, architecture=model.architecture, sha256=model.files["weights"].sha256)
            for model in engine.models
        ]
        yield pb.DescribeResponse(
            version=ccsdk.__version__, backend=engine.backend, device=engine.device, models=models, limits=LIMITS
        )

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


def _size_and_encoding(request: pb.GenerateRequest | pb.ToPrintRequest) -> int:
    if request.encoding not in pb.Encoding.values():
        raise InputError(f"unknown encoding {request.encoding}")
    return arguments.checked_size(_given(request, "size", arguments.USUAL_SIZE))


def _given(request: Any, name: str, default: Any = None) -> Any:
    return getattr(request, name) if request.HasField(name) else default


def _named(field: str, names: Mapping[int, Any], number: int) -> Any:
    if number not in names:
        raise InputError(f"unknown {field} {number}")
    return names[number]


def _page_job(request: pb.GenerateRequest, extension: str | None = None) -> PageJob:
    _size_and_encoding(request)
    text, layout = arguments.checked_text(request.text, LIMITS.characters), request.layout.ListFields()
    options = {field.name: value for field, value in layout}
    return PageJob(text, _given(request, "size"), options, extension, LIMITS.output_pixels)


def _format(name: str, formats: Sequence[str]) -> str:
    if name not in formats:
        raise InputError(f"unknown format {name!r:.80}; choose from {', '.join(formats)}")
    return name


def _parts(products: Iterator[Product]) -> Iterator[pb.FilePart]:
    for number, total, content, report in products:
        with content:
            content.seek(0)
            while len(data := content.read(_PART_BYTES)) == _PART_BYTES:
                yield pb.FilePart(file=number, files=total, data=data)
        yield pb.FilePart(file=number, files=total, data=data, report=report_message(vars(report)))


def _opened(picture: pb.Picture) -> LoadedPicture:
    """Only bytes ever reach the loader, so nothing in a request can name a file here."""
    if picture.WhichOneof("content") != "pixels":
        if format_of(content := picture.file) == "PDF":  # Nothing bounds the time that one takes to draw.
            raise PictureError(f"{UNNAMED_PICTURE}: a server takes no PDF; send each of its pages as a picture")
        return LoadedPicture(UNNAMED_PICTURE, content)
    width, height, channels, data = (
        picture.pixels.width,
        picture.pixels.height,
        picture.pixels.channels,
        picture.pixels.data,
    )
    if channels not in MODES or not 0 < len(data) == width * height * channels:
        raise PictureError(
            f"{UNNAMED_PICTURE}: pixels need 1, 3 or 4 channels, and width x height x channels bytes of data"
        )
    return LoadedPicture(UNNAMED_PICTURE, Image.frombytes(MODES[channels], (width, height), data))


def _encoded(image: Image.Image, encoding: int) -> pb.Image:
    message = pb.Image(
        width=image.width, height=image.height, channels=len(image.mode), report=report_message(image.info)
    )
    if encoding == pb.ENCODING_RAW:
        message.encoding, message.data = pb.ENCODING_RAW, image.tobytes()
    else:
        file = io.BytesIO()
        raster.encode(image, "png", file)
        message.encoding, message.data = pb.ENCODING_PNG, file.getvalue()
    return message


def _reading(answer: Recognition | PictureError) -> pb.Reading:
    if isinstance(answer, PictureError):
        cause = str(answer).removeprefix(f"{UNNAMED_PICTURE}: ")[:500]
        return pb.Reading(failure=pb.Failure(code=_INVALID_ARGUMENT, error=type(answer).__name__, message=cause))
    return pb.Reading(candidates=_candidates(answer))


def _candidates(answer: Recognition) -> list[pb.Candidate]:
    return [pb.Candidate(character=c.char, confidence=c.confidence) for c in answer.candidates]
