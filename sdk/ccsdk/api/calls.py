"""The public methods, which `Engine` and the blocking client share. Each takes its arguments from its request."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any, Concatenate, overload

from PIL import Image

from ccsdk.api import requests
from ccsdk.errors import InputError, PictureError
from ccsdk.glyph.report import Report, warn_of_doubts
from ccsdk.models.folder import Style
from ccsdk.output.saving import save_files
from ccsdk.pictures import Picture
from ccsdk.reading.page_reading import PageReading
from ccsdk.reading.recognizer import Recognition
from ccsdk.support.forking import delays_fork
from ccsdk.support.forms.conversion import Form
from ccsdk.support.limits import check_pixels


def from_request[**Arguments, Request, Owner, Result](
    kind: Callable[Arguments, Request],
) -> Callable[[Callable[[Owner, Request], Result]], Callable[Concatenate[Owner, Arguments], Result]]:
    """Gives a method that takes a request the request's own signature, for callers and type checkers alike."""
    parameters = inspect.signature(kind).parameters

    def request(arguments: Any, options: Any) -> Request:
        if unknown := options.keys() - parameters.keys():
            raise InputError(f"unknown option {min(unknown)!r:.80}; choose from {', '.join(parameters)}")
        return kind(*arguments, **options)

    def decorate(method: Any) -> Any:
        def call(self: Owner, /, *arguments: Any, **options: Any) -> Any:
            return method(self, request(arguments, options))

        async def awaited(self: Owner, /, *arguments: Any, **options: Any) -> Any:
            return await call(self, *arguments, **options)

        public: Any = wraps(method)(awaited if inspect.iscoroutinefunction(method) else delays_fork(call))
        own = inspect.signature(method)
        public.__signature__ = own.replace(parameters=[own.parameters["self"], *parameters.values()])
        return public

    return decorate


class Calls(ABC):
    @abstractmethod
    def run(self, request: Any) -> Iterator[Any]:
        """Any request's results, as they are made. What can be found wrong with it at once raises at once."""

    def styles(self) -> list[Style]:
        """The name, script, source and licence of each style."""
        return list(self.run(requests.StylesRequest()))

    @from_request(requests.GenerateRequest)
    def generate(self, request: requests.GenerateRequest) -> Image.Image:
        """Writes `text` as one picture: by default in a row, black on white. One character gives a square.

        Args:
            text: Han characters are written in the style; others are set in the source font.
            style: A name from `styles()`, or the path of a `.ccstyle` file. By default `pen_kai`, or the preset's own.
            size: The side of a character's cell, from 16 to 4,096. By default 256, or 300 dpi on a `paper_size`.
            seed: None gives the style's standard forms. A number gives a variation, the same one each time.
            check: Whether to read each glyph back, and redraw a doubtful one. The picture's `info` has the findings.
            real: Whether to use the hand's real glyphs, where the style has them. If not, all are generated.
            progress: Called once for each character as it is drawn.
            preset: This and the other layout options are in `docs/pages.md`.
        """
        (image,) = self.run(request)
        return warn_of_doubts(image)

    @from_request(requests.PagesRequest)
    def pages(self, request: requests.PagesRequest) -> Iterator[Image.Image]:
        """As `generate`, for any number of pages. Yields each as it is made. Bad arguments raise at once."""
        return map(warn_of_doubts, self.run(request))

    @from_request(requests.WriteRequest)
    def write(self, request: requests.WriteRequest) -> Report:
        """As `generate`, to a file whose extension picks the format: PDF, SVG, PNG or another picture.

        A PDF holds all the pages. In other formats, several go to `NAME.page1.png` and so on.
        `out` may be an open binary file, with a `format` such as `pdf`.
        """
        return save_files(self.run(request), request.out)

    @from_request(requests.FontRequest)
    def make_font(self, request: requests.FontRequest) -> Report:
        """Writes a `.ttf` or `.woff2` font, and its proof sheet beside it as `NAME.proof.pdf`.

        Args:
            chars: Text whose characters the font is to hold. It always has Latin, digits and punctuation too.
            charset: `gb2312`, `big5` (its 5,401 common characters) or `all`. With no `chars`, `gb2312`.
            family: The name that programs show. By default one made from the style's.
            extend: The path or the bytes of a font. The result is that font, with the characters that it lacks.
            format: For an `out` that is an open binary file, which gets no proof sheet.
        """
        return save_files(self.run(request), request.out)

    @from_request(requests.SealRequest)
    def seal(self, request: requests.SealRequest) -> Image.Image:
        """A seal of one to six characters, stamped on transparency. `write(..., preset="seal")` gives SVG or PDF.

        Args:
            seal_cut: `white` characters on red, or `red` ones.
            seal_shape: `square` or `round`.
            size: Its side. By default 512.
        """
        (image,) = self.run(request)
        return warn_of_doubts(image)

    @from_request(requests.GlyphsRequest)
    def glyphs(self, request: requests.GlyphsRequest) -> list[Image.Image]:
        """A `size` x `size` picture for each character. The arguments are those of `generate`."""
        check_pixels(len(request.text) * request.size**2)
        return list(map(warn_of_doubts, self.run(request)))

    @from_request(requests.GlyphsRequest)
    def iter_glyphs(self, request: requests.GlyphsRequest) -> Iterator[Image.Image]:
        """As `glyphs`, but yields each picture as it is made. Bad arguments raise at once."""
        return map(warn_of_doubts, self.run(request))

    @overload
    def recognize(self, /, picture: Picture, top_k: int = ..., form: Form = ...) -> Recognition: ...  # type: ignore[overload-overlap]
    @overload
    def recognize(self, /, picture: Iterable[Picture], top_k: int = ..., form: Form = ...) -> list[Recognition]: ...
    @from_request(requests.RecognizeRequest)
    def recognize(self, request: requests.RecognizeRequest) -> Recognition | list[Recognition]:
        """Reads a picture of one character. A list of pictures gives a list.

        Args:
            picture: A path, bytes, an open file, a PIL image or a NumPy array.
            top_k: How many candidates to give.
            form: `written` gives the form in the picture; `simplified` and `traditional` convert it.
        """
        results = list(map(or_raise, self.run(request)))
        return results if requests.is_many(request.picture) else results[0]

    @from_request(requests.IterRecognizeRequest)
    def iter_recognize(self, request: requests.IterRecognizeRequest) -> Iterator[Recognition | PictureError]:
        """Yields each picture's result in order. For a bad picture it yields the error, and goes on."""
        return self.run(request)

    @from_request(requests.ReadPageRequest)
    def read_page(self, request: requests.ReadPageRequest) -> PageReading:
        """Finds and reads all the characters in a picture, in reading order. With no writing, the result is empty.

        Args:
            direction: `columns` (from the right), `rows` or `rows-leftwards`. By default it is detected.
            context: Whether the language, and a known text that the page copies, may settle doubtful characters.
            expected: What the page should say, if you know.
            library: More texts that it may copy: a `.txt` file, a folder of them, or a dict of them by title.
        """
        (page,) = self.run(request)
        return page

    @from_request(requests.ReadPagesRequest)
    def read_pages(self, request: requests.ReadPagesRequest) -> Iterator[PageReading]:
        """As `read_page`, for each page of a PDF or a TIFF, in flat memory. Any other picture is one page."""
        return self.run(request)

    @from_request(requests.ToPrintRequest)
    def to_print(self, request: requests.ToPrintRequest) -> Image.Image:
        """Turns a picture of one character, in the model's hand, back into print: `size` x `size`, black on white.

        Only a model that was trained both ways can, as `ccsdk-train rcgan --preset paper` does.
        """
        (image,) = self.run(request)
        return image

    @from_request(requests.TakesRequest)
    def takes(self, request: requests.TakesRequest) -> list[Image.Image]:
        """Alternatives for one character. The layout option `takes` chooses one by its number, from 1."""
        return list(map(warn_of_doubts, self.run(request.as_glyphs())))


def or_raise(answer: Recognition | PictureError) -> Recognition:
    if isinstance(answer, PictureError):
        raise answer
    return answer
