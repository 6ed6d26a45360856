"""Each call: its options become its RPC's message, and the responses become a file or JSON."""

import io
import json
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from ccsdk.errors import InputError, PictureError
from ccsdk.glyph.report import VERDICTS, Report
from ccsdk.hands.style_file import digest
from ccsdk.output.saving import FONT_FORMATS, PAGE_FORMATS, spool
from ccsdk.pictures.loading import Origin
from ccsdk.reading.archive.exporting import FORMATS, save_readings
from ccsdk.reading.archive.records import record_of
from ccsdk.remote import responses
from ccsdk.remote.wire import SERVICE
from ccsdk.support.chinese_names import style_record
from ccsdk.support.options import one_of, whole_number
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk_server.http.fields import check_all_taken, option_fields, taken, typed
from ccsdk_server.http.route import Inputs, Reply, Route

_MOST_REPORTED = 100  # Characters of each finding, since a header has to be short.
_RPC_OF = {method.input_type.name: method for method in SERVICE.methods}
_STYLE = {"style_file": "file", "style_sha256": "string"}


class Operation(NamedTuple):
    route: Route
    messages: tuple[type[Message], ...]
    """Whose fields are its options."""
    more: dict[str, str]
    """Its other options, and their types."""
    gives: tuple[str, ...]

    def option_names(self) -> list[str]:
        names = (name for kind in self.messages for name in option_fields(kind.DESCRIPTOR))
        return list(dict.fromkeys([*names, *self.more]))


OPERATIONS: dict[str, Operation] = {}
Answer = Callable[[Inputs], Reply]


def _operation(
    path: str, rpc: str, methods: str, *messages: type[Message], gives: Iterable[str] = ("json",), **more: str
) -> Callable[[Answer], Answer]:
    def register(answer: Answer) -> Answer:
        OPERATIONS[rpc] = Operation(Route(path, tuple(methods.split()), answer, rpc), messages, more, tuple(gives))
        return answer

    return register


@_operation(
    "/v1/write",
    "Write",
    "GET POST",
    pb.GenerateRequest,
    pb.Layout,
    gives=(*PAGE_FORMATS, "zip"),
    format="string",
    page="integer",
    **_STYLE,
)
def write(inputs: Inputs) -> Reply:
    """Writes text as a picture, an SVG or a PDF. Several pictures come as a ZIP, unless `page` chooses one."""
    extension, page = (
        one_of("format", inputs.options.pop("format", "png"), PAGE_FORMATS),
        inputs.options.pop("page", None),
    )
    with closing(_files(inputs, pb.WriteRequest(writing=writing(inputs), format=extension))) as files:
        if (first := next(files)).total > 1 and page is None:
            return _zipped(((file.content, file.report) for part in ([first], files) for file in part), extension)
        number = whole_number("page", typed("page", "integer", 1 if page is None else page), 1, first.total)
        chosen = first if number == 1 else next(islice(files, number - 2, None))
    return Reply.of_file(extension, chosen.content, _findings(chosen.report) | {"ccsdk-pages": str(first.total)})


@_operation("/v1/font", "MakeFont", "POST", pb.FontRequest, gives=(*FONT_FORMATS, "pdf"), proof="boolean", **_STYLE)
def font(inputs: Inputs) -> Reply:
    """Makes or completes a font. With `proof`, gives its proof sheet instead."""
    inputs.options.setdefault("format", "ttf")
    message, proof = _with_style(taken(pb.FontRequest, inputs), inputs), inputs.options.pop("proof", False)
    with closing(_files(inputs, message)) as files:
        made = next(files)
        chosen, extension = (next(files), "pdf") if typed("proof", "boolean", proof) else (made, message.format.lower())
    return Reply.of_file(extension, chosen.content, _findings(made.report))


@_operation("/v1/glyphs", "StreamGlyphs", "GET POST", pb.GenerateRequest, gives=["zip"], **_STYLE)
def glyphs(inputs: Inputs) -> Reply:
    """Writes a square PNG for each character, in a ZIP."""
    message = pb.StreamGlyphsRequest(writing=_with_style(taken(pb.GenerateRequest, inputs), inputs))
    return _zipped(((io.BytesIO(image.data), responses.report(image.report)) for image in _run(inputs, message)), "png")


@_operation("/v1/recognize", "Recognize", "POST", pb.RecognizeRequest, picture="files")
def recognize(inputs: Inputs) -> Reply:
    """Reads pictures of single characters, and gives a list. Among several, a bad one has an `error` in its place."""
    message = taken(pb.RecognizeRequest, inputs)
    contents = [upload.content for upload in inputs.files.pop("picture", [])] or [_picture(inputs)]
    message.pictures.extend(pb.Picture(file=content) for content in contents)
    (response,) = _run(inputs, message)
    answers = list(responses.recognitions([f"picture {number}" for number in range(len(contents))], response))
    if len(answers) == 1 and isinstance(answers[0], PictureError):
        raise answers[0]
    return Reply.of_json([{"error": str(a)} if isinstance(a, PictureError) else asdict(a) for a in answers])


@_operation(
    "/v1/read",
    "ReadPage",
    "POST",
    pb.ReadPageRequest,
    gives=("json", "txt", "pdf", "xml"),
    picture="file",
    format="string",
)
def read(inputs: Inputs) -> Reply:
    """Reads a whole page. `format` is `json`, `txt`, `pdf`, `alto` or `page`."""
    message, kind = taken(pb.ReadPageRequest, inputs), one_of("format", inputs.options.pop("format", "json"), FORMATS)
    message.picture.file = picture = _picture(inputs)
    (response,) = _run(inputs, message)
    (page,) = responses.page_readings(Origin(), response)
    return Reply.of_json([record_of(page)]) if kind == "json" else exported([page], picture, kind)


@_operation("/v1/to-print", "ToPrint", "POST", pb.ToPrintRequest, gives=["png"], picture="file")
def to_print(inputs: Inputs) -> Reply:
    """Turns one character in the model's hand back into print, if the model was trained both ways."""
    message = taken(pb.ToPrintRequest, inputs)
    message.picture.file = _picture(inputs)
    (image,) = _run(inputs, message)
    return Reply("png", [image.data], len(image.data))


@_operation("/v1/styles", "ListStyles", "GET")
def styles(inputs: Inputs) -> Reply:
    """Lists the styles."""
    (response,) = _run(inputs, pb.ListStylesRequest())
    return Reply.of_json(list(map(style_record, responses.styles(response))))


@_operation("/v1/describe", "Describe", "GET")
def describe(inputs: Inputs) -> Reply:
    """Describes the server's release, back end, models and limits."""
    (response,) = _run(inputs, pb.DescribeRequest())
    return Reply.of_json(MessageToDict(response, preserving_proto_field_name=True))


def writing(inputs: Inputs) -> pb.GenerateRequest:
    message = _with_style(taken(pb.GenerateRequest, inputs), inputs)
    message.layout.CopyFrom(taken(pb.Layout, inputs))
    return message


def exported(pages: list[Any], picture: bytes | None, kind: str) -> Reply:
    file = spool(lambda file: save_readings(pages, file, picture, kind))
    return Reply.of_file(kind if kind in ("txt", "json", "pdf") else "xml", file)


def _with_style(message: Any, inputs: Inputs) -> Any:
    if content := inputs.file("style_file"):
        message.style_file.content, message.style_file.sha256 = content, digest(content)
    if (sha256 := inputs.options.pop("style_sha256", None)) is not None and not content:
        message.style_file.sha256 = ascii(sha256).strip("'")[:64]
    return message


def _picture(inputs: Inputs) -> bytes:
    if not (content := inputs.file("picture")):
        raise InputError("send a picture as the body, or as the file `picture` of a form")
    return content


def _run(inputs: Inputs, message: Message) -> Iterator[Any]:
    method = _RPC_OF[message.DESCRIPTOR.name]
    check_all_taken(inputs, OPERATIONS[method.name].option_names)
    with closing(inputs.handler.handle(method.name, message.SerializeToString(), inputs.call)) as parts:
        yield from map(getattr(pb, method.output_type.name).FromString, parts)


def _files(inputs: Inputs, message: Message) -> Any:
    assembler = responses.FileAssembler()
    with closing(_run(inputs, message)) as parts:  # type: ignore[type-var]
        for part in parts:
            yield from assembler.files(part)


def _zipped(files: Iterable[tuple[IO[bytes], Report]], extension: str) -> Reply:
    verdicts: dict[tuple[str, str], None] = {}

    def pack(file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            for number, (content, report) in enumerate(files, 1):
                with content, archive.open(f"{number:05}.{extension}", "w") as entry:
                    content.seek(0)
                    shutil.copyfileobj(content, entry)
                verdicts.update(dict.fromkeys(report.verdicts()))

    return Reply.of_file("zip", spool(pack), _findings(Report.of(verdicts)))


def _findings(report: Report) -> dict[str, str]:
    found = {name: chars[:_MOST_REPORTED] for name in VERDICTS if (chars := getattr(report, name))}
    return {"ccsdk-report": quote(json.dumps(found, ensure_ascii=False, separators=(",", ":")), safe="")}
