"""A request for each call. Its fields are the call's arguments, and making one checks them."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Annotated, Any, cast

import numpy as np

from ccsdk.api.font_job import Charset, FontJob, checked_family, font_characters
from ccsdk.api.page_job import USUAL_SIZE, PageJob
from ccsdk.errors import InputError
from ccsdk.hands.catalog import DEFAULT_STYLE, StyleChoice
from ccsdk.layout.options import PRESET_STYLES, Layout, LayoutOptions
from ccsdk.layout.text import cleaned, glyph_text
from ccsdk.output.saving import FONT_FORMATS, PAGE_FORMATS
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture, Picture
from ccsdk.reading.page.options import PageOptions
from ccsdk.reading.recognizer import ReadingOptions
from ccsdk.support.destinations import FileFormat, Out, as_format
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
        """What its preset is written in, if no style is given."""
        return PRESET_STYLES.get(getattr(self, "preset", None) or "")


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
class PagesRequest(LayoutOptions, WritingOptions, _Text):
    @cached_property
    def job(self) -> PageJob:
        """The text, laid out. Raises if it cannot be."""
        return PageJob(self.text, self.size, Layout.of(self))


class GenerateRequest(PagesRequest):
    """For pages that have to be just one."""


@dataclass
class _TextAndOut(_Text):
    out: Annotated[Out | FileFormat, Option(check=lambda name, out: as_format(out, PAGE_FORMATS))]


@dataclass
class WriteRequest(PagesRequest, _TextAndOut):
    @cached_property
    def job(self) -> PageJob:
        return PageJob(self.text, self.size, Layout.of(self), as_format(self.out, PAGE_FORMATS).extension)


@dataclass
class FontRequest(DrawingOptions):
    out: Annotated[Out | FileFormat, Option(check=lambda name, out: as_format(out, FONT_FORMATS))]
    style: Annotated[StyleChoice, _STYLE] = None
    _: KW_ONLY
    chars: Annotated[str | None, Option("hold these characters", font_characters, "TEXT")] = None
    charset: Annotated[Charset | None, Option("hold a named set; big5 is its 5,401 common characters")] = None
    family: Annotated[
        str | None, Option("what programs call the font (default: from the style's name)", checked_family, "NAME")
    ] = None

    @cached_property
    def job(self) -> FontJob:
        return FontJob(self.chars, self.charset, self.family, as_format(self.out, FONT_FORMATS).extension)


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
