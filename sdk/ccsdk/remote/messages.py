"""The SDK's arguments as requests, and responses as the SDK's results. Both clients use these."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any

from PIL import Image

from ccsdk import arguments, limits
from ccsdk.engine import StyleName
from ccsdk.errors import PictureError
from ccsdk.font_job import FontJob
from ccsdk.forms.conversion import Form
from ccsdk.layout.options import checked
from ccsdk.layout.text import cleaned, glyph_text
from ccsdk.model_folder import Style
from ccsdk.output.saving import Product, spool
from ccsdk.page_job import PageJob
from ccsdk.page_reading.results import Direction, PageCharacter, PageReading
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture, Picture, format_of, name_and_content
from ccsdk.proofreading import Report
from ccsdk.reading import Candidate, Recognition
from ccsdk.remote.exchange import Exchange
from ccsdk.remote.wire import DIRECTION_NAMES, DIRECTIONS, ERRORS, FORMS, LIMITS, MODES
from ccsdk.style_file import digest, is_style_path, read_content, version_of
from ccsdk.v1 import calligraphy_pb2 as pb

Options = dict[str, Any]

_PICTURES_A_CALL = 64
_LARGEST_PICTURE = LIMITS.request_bytes - 4096
_LARGEST_RAW = 8 * 2**20


def picture_of(
    text: str, style: StyleName, size: int | None, seed: int | None, check: bool, layout: Options
) -> Exchange:
    return Exchange("Generate", _writing(text, style, size, seed, check, layout), style)


def files_of(
    text: str, extension: str, style: StyleName, size: int | None, seed: int | None, check: bool, layout: Options
) -> Exchange:
    PageJob(text, size, layout, extension)  # So that a mistake raises at once, as it does in an Engine.
    return Exchange(
        "Write", pb.WriteRequest(writing=_writing(text, style, size, seed, check, layout), format=extension), style
    )


def glyphs_of(text: str, style: StyleName, size: int, seed: int | None, check: bool) -> Exchange:
    text, size = glyph_text(arguments.checked_text(text)), arguments.checked_size(size)
    return Exchange("StreamGlyphs", pb.StreamGlyphsRequest(writing=_writing(text, style, size, seed, check, {})), style)


def font_of(
    extension: str, style: StyleName, chars: str | None, charset: str | None, family: str | None, check: bool
) -> Exchange:
    FontJob(chars, charset, family, extension)
    distinct = chars and "".join(dict.fromkeys(cleaned(chars) + "".join(filter(str.isalpha, chars))))
    options: Options = {"chars": distinct, "charset": charset, "family": family, "check": limits.flag("check", check)}
    return Exchange("MakeFont", pb.FontRequest(format=extension, **_style(style), **options), style)


def printing(picture: Picture, size: int) -> Exchange:
    size, (name, message) = arguments.checked_size(size), _picture(picture, UNNAMED_PICTURE)
    return Exchange("ToPrint", pb.ToPrintRequest(size=size, picture=message, encoding=pb.ENCODING_RAW), picture=name)


def page_question(
    picture: Picture | LoadedPicture, direction: Direction | None, top_k: int, form: Form, context: bool
) -> Exchange:
    direction, top_k, form, context = arguments.page_question(direction, top_k, form, context)
    options: Options = {"direction": DIRECTIONS[direction], "top_k": top_k, "form": FORMS[form], "context": context}
    name, message = _picture(picture, UNNAMED_PICTURE)
    return Exchange("ReadPage", pb.ReadPageRequest(picture=message, **options), picture=name)


def page_reading(response: pb.ReadPageResponse) -> PageReading:
    def character(message: pb.PageCharacter) -> PageCharacter:
        left, top, right, bottom = message.box
        return PageCharacter(*_ranked(message.candidates), (left, top, right, bottom))

    columns = [list(map(character, column.characters)) for column in response.columns]
    return PageReading(DIRECTION_NAMES[response.direction], columns)


def image(message: pb.Image) -> Image.Image:
    picture = Image.frombytes(MODES[message.channels or 1], (message.width, message.height), message.data)
    return _report(message.report).noted_on(picture)


def page(product: Product) -> Image.Image:
    with product.content, Image.open(product.content, formats=["PNG"]) as file:
        picture = file.copy()
    picture.info.clear()
    return product.report.noted_on(picture)


class Assembler:
    """Puts files together from their parts."""

    def __init__(self) -> None:
        self._content: IO[bytes] | None = None

    def finished(self, part: pb.FilePart) -> list[Product]:
        """The file that this part ends, if it ends one."""
        self._content = content = spool(lambda file: file.write(part.data), self._content)
        if not part.HasField("report"):
            return []
        self._content = None
        return [Product(part.file, part.files, content, _report(part.report))]


def _writing(
    text: str, style: StyleName, size: int | None, seed: int | None, check: bool, layout: Options
) -> pb.GenerateRequest:
    if not arguments.checked_text(text, LIMITS.characters).isprintable():
        cleaned(text)  # Names a character that UTF-8 cannot carry.
    options = checked(layout)
    return pb.GenerateRequest(
        text=text,
        size=None if size is None else arguments.checked_size(size),
        seed=arguments.checked_seed(seed),
        encoding=pb.ENCODING_RAW,
        layout=pb.Layout(**options) if options else None,
        check=limits.flag("check", check),
        **_style(style),
    )


def _style(style: StyleName) -> dict[str, Any]:
    if is_style_path(style):
        return {"style_file": pb.StyleFile(sha256=_digest_of(version_of(style)))}
    return {} if style is None else {"style": str(style)[:200].encode(errors="replace").decode()}


@lru_cache(maxsize=64)
def _digest_of(version: tuple[str, int, int, int]) -> str:
    return digest(read_content(version[0]))


def _report(message: pb.Report) -> Report:
    return Report(message.doubtful, message.redrawn, message.unchecked, ambiguous=message.ambiguous)


def styles(response: pb.ListStylesResponse) -> list[Style]:
    return [Style(style.name, style.script, style.source, style.licence) for style in response.styles]


@dataclass
class Readings:
    """One request's worth of pictures."""

    request: pb.RecognizeRequest
    size: int = 0
    slots: list[str | PictureError] = field(default_factory=list)
    """For each picture, its name if it is in the request, or else why it is not."""

    def answers(self, response: pb.RecognizeResponse | None) -> list[Recognition | PictureError]:
        readings = iter(response.readings if response else ())
        return [slot if isinstance(slot, PictureError) else _answer(slot, next(readings)) for slot in self.slots]


def reading(pictures: Iterable[Picture], top_k: int, form: Form, alone: bool = False) -> Iterator[Readings]:
    """Any number of pictures, as requests within the server's limits. Bad options raise at once."""
    arguments.check_many(pictures)
    top_k, form = arguments.reading_options(top_k, form)
    most = min(_PICTURES_A_CALL, LIMITS.candidates // top_k)

    def empty() -> Readings:
        return Readings(pb.RecognizeRequest(top_k=top_k, form=FORMS[form]))

    def requests() -> Iterator[Readings]:
        current = empty()
        for index, picture in enumerate(pictures):
            try:
                name, message = _picture(picture, UNNAMED_PICTURE if alone else f"picture {index}")
            except PictureError as error:
                current.slots.append(error)
            else:
                if current.size + message.ByteSize() > _LARGEST_PICTURE and current.slots:
                    yield current
                    current = empty()
                current.request.pictures.append(message)
                current.slots.append(name)
                current.size += message.ByteSize()
            if len(current.slots) == most:
                yield current
                current = empty()
        if current.slots:
            yield current

    return requests()


def _picture(picture: Picture | LoadedPicture, unnamed: str) -> tuple[str, pb.Picture]:
    """A file is read here, and only its bytes are sent. A PDF's page is drawn here too."""
    name, content = name_and_content(picture, unnamed)
    if isinstance(content, Image.Image) or format_of(content) == "PDF":
        upright = LoadedPicture(name, content).image()
        (width, height), channels = upright.size, len(upright.getbands())
        if width * height * channels <= _LARGEST_RAW:
            return name, pb.Picture(
                pixels=pb.Pixels(width=width, height=height, channels=channels, data=upright.tobytes())
            )
        file = io.BytesIO()
        upright.save(file, "PNG", compress_level=1)
        content = file.getvalue()
    if len(content) > _LARGEST_PICTURE:
        raise PictureError(f"{name}: too large to send: the limit is {LIMITS.request_bytes >> 20} MiB")
    return name, pb.Picture(file=content)


def _answer(name: str, reading: pb.Reading) -> Recognition | PictureError:
    if reading.HasField("failure"):
        kind = ERRORS.get(reading.failure.error, PictureError)
        return (kind if issubclass(kind, PictureError) else PictureError)(f"{name}: {reading.failure.message}")
    return Recognition(*_ranked(reading.candidates))


def _ranked(messages: Iterable[pb.Candidate]) -> tuple[str, float, list[Candidate]]:
    candidates = [Candidate(candidate.character, candidate.confidence) for candidate in messages]
    return candidates[0].char, candidates[0].confidence, candidates
