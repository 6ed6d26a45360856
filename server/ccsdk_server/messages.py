"""Pictures from messages, and the SDK's results as messages."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from PIL import Image

from ccsdk.errors import PictureError
from ccsdk.glyph.report import VERDICTS
from ccsdk.output import raster
from ccsdk.output.saving import OutputFile
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture, format_of
from ccsdk.reading.page.results import PageCharacter
from ccsdk.reading.page_reading import PageReading
from ccsdk.reading.recognizer import Recognition
from ccsdk.remote.fields import to_message
from ccsdk.remote.wire import MODES
from ccsdk.v1 import calligraphy_pb2 as pb

_INVALID_ARGUMENT = 3
_PART_BYTES = 2**20


def file_parts(files: Iterator[OutputFile]) -> Iterator[pb.FilePart]:
    for number, total, content, report in files:
        with content:
            content.seek(0)
            while len(data := content.read(_PART_BYTES)) == _PART_BYTES:
                yield pb.FilePart(file=number, files=total, data=data)
        yield pb.FilePart(file=number, files=total, data=data, report=_report(vars(report)))


def picture(message: pb.Picture) -> LoadedPicture:
    """Only bytes ever reach the loader, so nothing in a request can name a file here."""
    if message.WhichOneof("content") != "pixels":
        if format_of(content := message.file) == "PDF":  # Nothing bounds the time that one takes to draw.
            raise PictureError(f"{UNNAMED_PICTURE}: a server takes no PDF; send each of its pages as a picture")
        return LoadedPicture(UNNAMED_PICTURE, content)
    pixels = message.pixels
    width, height, channels, data = pixels.width, pixels.height, pixels.channels, pixels.data
    if channels not in MODES or not 0 < len(data) == width * height * channels:
        raise PictureError(
            f"{UNNAMED_PICTURE}: pixels need 1, 3 or 4 channels, and width x height x channels bytes of data"
        )
    return LoadedPicture(UNNAMED_PICTURE, Image.frombytes(MODES[channels], (width, height), data))


def image_message(image: Image.Image, encoding: int) -> pb.Image:
    message = pb.Image(width=image.width, height=image.height, channels=len(image.mode), report=_report(image.info))
    if encoding == pb.ENCODING_RAW:
        message.encoding, message.data = pb.ENCODING_RAW, image.tobytes()
    else:
        file = io.BytesIO()
        raster.encode(image, "png", file)
        message.encoding, message.data = pb.ENCODING_PNG, file.getvalue()
    return message


def reading(answer: Recognition | PictureError) -> pb.Reading:
    if isinstance(answer, PictureError):
        cause = str(answer).removeprefix(f"{UNNAMED_PICTURE}: ")[:500]
        return pb.Reading(failure=pb.Failure(code=_INVALID_ARGUMENT, error=type(answer).__name__, message=cause))
    return pb.Reading(candidates=_candidates(answer))


def page(result: PageReading) -> pb.ReadPageResponse:
    def character(c: PageCharacter) -> pb.PageCharacter:
        return pb.PageCharacter(candidates=_candidates(c), box=c.box, role=c.role, settled=c.settled)

    fields = {"text": result.text, "direction": result.direction, "rotation": result.rotation}
    return to_message(
        pb.ReadPageResponse,
        result,
        columns=[pb.Column(characters=map(character, line)) for line in result.columns],
        blocks=[to_message(pb.Block, block, **vars(block)) for block in result.blocks],
        matches=[pb.Match(**asdict(match)) for match in result.matches],
        **fields | dict(zip(("width", "height"), result.size, strict=True)),
    )


def _report(findings: Mapping[Any, Any]) -> pb.Report:
    """From a picture's `info`, or a report's `vars`."""
    return pb.Report(**{name: findings.get(name) for name in VERDICTS})


def _candidates(answer: Recognition) -> list[pb.Candidate]:
    return [pb.Candidate(character=c.char, confidence=c.confidence) for c in answer.candidates]
