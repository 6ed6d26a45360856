"""A request for each call. Its fields are the call's arguments, and making one checks them."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import IO, Annotated, Any, cast

import numpy as np

from ccsdk.api.font_job import Charset, FontJob, checked_family, font_bytes, font_characters
from ccsdk.api.page_job import USUAL_SIZE, PageJob
from ccsdk.errors import InputError, TextError
from ccsdk.hands.catalog import DEFAULT_STYLE, STANDARD, StyleChoice
from ccsdk.layout.options import MOST_TAKES, PRESET_STYLES, Layout, LayoutOptions
from ccsdk.layout.text import cleaned, glyph_text
from ccsdk.output.saving import FONT_FORMATS, PAGE_FORMATS
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture, Picture
from ccsdk.reading.page.options import PageOptions
from ccsdk.reading.recognizer import ReadingOptions
from ccsdk.support.destinations import FileFormat, OpenFile, Out, as_format
from ccsdk.support.limits import MAX_SEED, MAX_SIZE, MIN_SIZE, checked_text
from ccsdk.support.options import Option, Validated, between

_STYLE = Option(f"a name from `ccsdk styles`, or a .ccstyle file (default: {DEFAULT_STYLE})", short="-s")
_SIZE = Option(
    f"pixels a character, {MIN_SIZE} to {MAX_SIZE} (default: {USUAL_SIZE}, or 300 dpi on paper)",
    between(MIN_SIZE, MAX_SIZE),
)
_SEED = Option("a number, for a repeatable variation (default: the standard forms)", between(0, MAX_SEED))


@dataclass(kw_only=True)
class DrawingOptions(Validated):
    check: Annotated[bool, Option("do not read the glyphs back")] = True
    real: Annotated[bool, Option("use none of the hand's real glyphs", switch="generated")] = True
    progress: Callable[[], object] | None = None

    @property
    def suited_style(self) -> str | None:
        """What it is written in if no style is given, where that is not the usual one."""
        return None


@dataclass
class _Text:
    text: Annotated[str, Option(check=lambda name, text: cleaned(checked_text(text)))]


@dataclass
class WritingOptions(DrawingOptions):
    style: Annotated[StyleChoice, _STYLE] = None
    size: Annotated[int | None, _SIZE] = None
    seed: Annotated[int | None, _SEED] = None


@dataclass
class GlyphsRequest(WritingOptions, _Text):
    text: Annotated[str, Option(check=lambda name, text: glyph_text(checked_text(text)))]
    size: Annotated[int, _SIZE] = USUAL_SIZE


@dataclass
class TakesRequest(DrawingOptions, _Text):
    style: Annotated[StyleChoice, _STYLE] = None
    count: Annotated[int, Option("how many (default: {default})", between(1, MOST_TAKES), "N")] = 8
    size: Annotated[int, _SIZE] = USUAL_SIZE

    def as_glyphs(self) -> GlyphsRequest:
        """A take is what a repeat of the character would be with the seed 0."""
        if len(self.text) != 1:
            raise TextError(f"takes are of one character, not {len(self.text):,}")
        options = {"check": self.check, "real": self.real, "progress": self.progress}
        return GlyphsRequest(self.text * self.count, self.style, self.size, 0, **options)  # type: ignore[arg-type]


@dataclass
class PagesRequest(LayoutOptions, WritingOptions, _Text):
    @cached_property
    def job(self) -> PageJob:
        """The text, laid out. Raises if it cannot be."""
        return PageJob(self.text, self.size, Layout.of(self), self.seed)

    @property
    def suited_style(self) -> str | None:
        is_standard = self.job.layout.region == "mainland" and self.real
        return STANDARD.about.name if is_standard else PRESET_STYLES.get(self.preset or "")


class GenerateRequest(PagesRequest):
    """For pages that have to be just one."""


@dataclass
class SealRequest(GenerateRequest):
    def __post_init__(self) -> None:
        self.preset = "seal"
        super().__post_init__()


@dataclass
class _TextAndOut(_Text):
    out: Out | IO[bytes] | FileFormat


@dataclass
class WriteRequest(PagesRequest, _TextAndOut):
    _: KW_ONLY
    format: str | None = None

    def __post_init__(self) -> None:
        self.out = as_format(self.out, PAGE_FORMATS, self.format, [self.paper_picture])
        super().__post_init__()

    @cached_property
    def job(self) -> PageJob:
        job = PageJob(self.text, self.size, Layout.of(self), self.seed, cast(FileFormat, self.out).extension)
        if isinstance(self.out, OpenFile) and job.extension != "pdf" and len(job.pages) > 1:
            raise InputError(f"the text takes {len(job.pages):,} pages, and only a PDF puts several in one open file")
        return job


@dataclass
class FontRequest(DrawingOptions):
    out: Out | IO[bytes] | FileFormat
    style: Annotated[StyleChoice, _STYLE] = None
    _: KW_ONLY
    chars: Annotated[str | None, Option("hold these characters", font_characters, "TEXT")] = None
    charset: Annotated[Charset | None, Option("hold a named set; big5 is its 5,401 common characters")] = None
    family: Annotated[
        str | None, Option("what programs call the font (default: from the style's name)", checked_family, "NAME")
    ] = None
    extend: Annotated[str | Out | bytes | None, Option("add to this font what it lacks", font_bytes, "FONT")] = None
    format: str | None = None

    def __post_init__(self) -> None:
        self.out = as_format(self.out, FONT_FORMATS, self.format, [self.extend])
        super().__post_init__()

    @cached_property
    def job(self) -> FontJob:
        extension, extend = cast(FileFormat, self.out).extension, cast(bytes | None, self.extend)
        return FontJob(self.chars, self.charset, self.family, extension, extend)


def is_many(picture: object) -> bool:
    one = isinstance(picture, str | bytes | bytearray | memoryview | np.ndarray) or hasattr(picture, "read")
    return isinstance(picture, Iterable) and not one


def _many(name: str, pictures: object) -> object:
    if not is_many(pictures):
        raise InputError("iter_recognize takes a list of pictures; for one, call recognize")
    return pictures


@dataclass
class _Many:
    pictures: Annotated[Iterable[Picture | LoadedPicture], Option(check=_many)]


@dataclass
class _One:
    picture: Picture | LoadedPicture


@dataclass
class RecognizeRequest(ReadingOptions, _One):
    picture: Any
    """One, or any number."""


@dataclass
class IterRecognizeRequest(ReadingOptions, _Many):
    pass


@dataclass
class ReadPageRequest(PageOptions, _One):
    pass


class ReadPagesRequest(ReadPageRequest):
    """For a file of any number of pages."""


@dataclass
class ToPrintRequest(Validated, _One):
    size: Annotated[int, _SIZE] = USUAL_SIZE


class StylesRequest:
    pass


def named_pictures(request: RecognizeRequest | IterRecognizeRequest) -> Iterable[tuple[Any, str]]:
    """Each picture, and what an error calls it if it has no file name."""
    given = request.picture if isinstance(request, RecognizeRequest) else request.pictures
    if not is_many(given):
        return [(given, UNNAMED_PICTURE)]
    return ((picture, f"picture {index}") for index, picture in enumerate(cast(Iterable[Any], given)))
