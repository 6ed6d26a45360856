"""Responses as the SDK's results."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, cast

from PIL import Image

from ccsdk.errors import PictureError
from ccsdk.glyph.report import VERDICTS, Report
from ccsdk.models.folder import Style
from ccsdk.output.saving import OutputFile, spool
from ccsdk.pictures.loading import Origin
from ccsdk.reading.page.results import Block, Difference, Match, PageCharacter, Role
from ccsdk.reading.page_reading import PageReading
from ccsdk.reading.recognizer import Candidate, Recognition
from ccsdk.remote.fields import word_for
from ccsdk.remote.wire import ERRORS, MODES
from ccsdk.v1 import calligraphy_pb2 as pb


def images(message: pb.Image) -> Iterator[Image.Image]:
    picture = Image.frombytes(MODES[message.channels or 1], (message.width, message.height), message.data)
    yield report(message.report).noted_on(picture)


def styles(response: pb.ListStylesResponse) -> list[Style]:
    return [Style(style.name, style.script, style.source, style.licence) for style in response.styles]


def page_readings(origin: Origin, response: pb.ReadPageResponse) -> Iterator[PageReading]:
    def character(message: pb.PageCharacter) -> PageCharacter:
        (left, top, right, bottom), role = message.box, cast(Role, message.role)
        return PageCharacter(*_ranked(message.candidates), (left, top, right, bottom), role, message.settled)

    def match(message: pb.Match) -> Match:
        differences = [Difference(each.position, each.page, each.book) for each in message.differences]
        return Match(
            message.title, message.author, message.book, message.passage, message.start, message.stop, differences
        )

    direction = partial(word_for, response.DESCRIPTOR.fields_by_name["direction"])
    columns = [list(map(character, column.characters)) for column in response.columns]
    blocks = [Block(direction(block.direction), block.start, block.stop) for block in response.blocks]
    matches, size = list(map(match, response.matches)), (response.width, response.height)
    yield PageReading(direction(response.direction), columns, blocks, matches, size, response.rotation, *origin)


def recognitions(
    slots: list[str | PictureError], response: pb.RecognizeResponse
) -> Iterator[Recognition | PictureError]:
    """`slots` has, for each picture, its name; or why an empty one was sent in its place."""
    for slot, reading in zip(slots, response.readings, strict=True):
        if isinstance(slot, PictureError):
            yield slot
        elif reading.HasField("failure"):
            kind = ERRORS.get(reading.failure.error, PictureError)
            yield (kind if issubclass(kind, PictureError) else PictureError)(f"{slot}: {reading.failure.message}")
        else:
            yield Recognition(*_ranked(reading.candidates))


class FileAssembler:
    """Puts files together from their parts."""

    _content: IO[bytes] | None = None

    def files(self, part: pb.FilePart) -> Iterator[OutputFile]:
        self._content = content = spool(lambda file: file.write(part.data), self._content)
        if part.HasField("report"):
            self._content = None
            yield OutputFile(part.file, part.files, content, report(part.report))

    def images(self, part: pb.FilePart) -> Iterator[Image.Image]:
        for file in self.files(part):
            with file.content, Image.open(file.content, formats=["PNG"]) as opened:
                picture = opened.copy()
            picture.info.clear()
            yield file.report.noted_on(picture)


def report(message: pb.Report) -> Report:
    return Report(**{name: getattr(message, name) for name in VERDICTS})


def _ranked(messages: Iterable[pb.Candidate]) -> tuple[str, float, list[Candidate]]:
    candidates = [Candidate(candidate.character, candidate.confidence) for candidate in messages]
    return candidates[0].char, candidates[0].confidence, candidates
