"""Runs each kind of request on loaded models, through whatever scheduler it is given."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from PIL import Image

from ccsdk.api import requests
from ccsdk.api.art import art_for
from ccsdk.api.loaded_models import LoadedModels
from ccsdk.api.scheduler import Scheduler
from ccsdk.errors import InputError, ModelError
from ccsdk.glyph.letter import Letter
from ccsdk.glyph.shapes import AnyShape
from ccsdk.output.raster import draw_glyph
from ccsdk.pictures import LoadedPicture, load, prepare
from ccsdk.pictures.documents import each_page
from ccsdk.pictures.large import within_memory
from ccsdk.reading.page_reading import PageReading
from ccsdk.reading.recognizer import PictureTask, ReadingOptions
from ccsdk.writing.pen import DrawnGlyph, Pen
from ccsdk.writing.sources import GlyphTask

_CANNOT_PRINT = "this model only writes; to_print needs one from `ccsdk-train rcgan --preset paper`"
_PIXELS_A_BATCH = 2**23  # Keeps large glyphs from piling up in memory.


@dataclass
class Pipeline:
    models: LoadedModels
    scheduler: Scheduler
    skip: int = 0
    """How many glyphs to leave out at the start, where a broken stream goes on."""

    def run(self, request: Any) -> Iterator[Any]:
        match request:
            case requests.GlyphsRequest():
                pen = self._pen(request, request.text, seed=request.seed, vary=request.seed is not None)
                return _cells(request, pen)
            case requests.PagesRequest(job=job):
                if isinstance(request, requests.GenerateRequest) and (count := len(job.pages)) > 1:
                    raise InputError(f"the text takes {count:,} pages, and generate gives one; call pages or write")
                pen = self._pen(request, job.chars(), seed=request.seed, vary=job.layout.vary)
                return self._pages(request, pen)
            case requests.FontRequest():
                return request.job.files(self._pen(request, request.job.required))
            case requests.RecognizeRequest() | requests.IterRecognizeRequest():
                options = ReadingOptions(request.top_k, request.form)  # The request also holds all the pictures.
                tasks = (PictureTask(*named, options) for named in requests.named_pictures(request))
                return self.scheduler.map(self.models.recognize, tasks, self.models.backend.batch, _area)
            case requests.ReadPagesRequest():
                return (self._read_page(page, request) for page in each_page(request.picture))
            case requests.ReadPageRequest():
                return iter([self._read_page(load(request.picture), request)])
            case requests.ToPrintRequest():
                if "printer" not in self.models.models:
                    raise ModelError(_CANNOT_PRINT)
                work, pixels = partial(self._to_print, request.size), request.size**2
                return self.scheduler.map(work, [load(request.picture)], 1, lambda picture: picture.area + pixels)
            case requests.StylesRequest():
                return iter(self.models.styles.offered)
        raise TypeError(f"{type(request).__name__} is not a request")

    def _pages(self, request: requests.PagesRequest, pen: Pen) -> Iterator[Any]:
        art = art_for(request.job.layout, request.seed or 0, self.models.bundled_styles, pen.in_style)
        yield from (request.job.files if isinstance(request, requests.WriteRequest) else request.job.images)(pen, art)

    def _pen(self, request: Any, chars: Iterable[str], **variation: Any) -> Pen:
        style = self.models.styles.load(request.style, request.suited_style)
        style = style if request.real else style.generated
        style.require(chars)
        return Pen(style, self._draw, request.check, request.progress, **variation)

    def _draw(self, tasks: Iterator[GlyphTask], size: int) -> Iterator[DrawnGlyph]:
        batch = max(1, min(self.models.backend.batch, _PIXELS_A_BATCH // size**2))
        return self.scheduler.map(self.models.draw, islice(tasks, self.skip, None), batch, lambda task: size**2)

    def _read_page(self, picture: LoadedPicture, request: requests.ReadPageRequest) -> PageReading:
        from ccsdk.reading.page.page_reader import read_page

        spread = partial(self.scheduler.map, batch=self.models.backend.batch)
        with self.models.backend.explained("failed"):
            runners = self.models.runner("detector"), self.models.runner("recognizer")
            found = within_memory(picture, partial(read_page, picture, request, *runners, spread))
        return PageReading(**vars(found) | picture.origin._asdict())

    def _to_print(self, size: int, pictures: Sequence[LoadedPicture]) -> list[Image.Image]:
        frames = [within_memory(picture, partial(prepare, picture)) for picture in pictures]
        with self.models.backend.explained("failed"):
            return [Image.fromarray(~self.models.runner("printer").translate(frame, size)).copy() for frame in frames]


def _area(task: PictureTask) -> int:
    return task.picture.area if isinstance(task.picture, LoadedPicture) else 0


def _cells(request: requests.GlyphsRequest, pen: Pen) -> Iterator[Image.Image]:
    drawn = pen.draw(map(Letter, request.text), partial(_cell, request.size), request.size)
    return (pen.report().noted_on(image) for image in drawn)


def _cell(size: int, shape: AnyShape) -> Image.Image:
    image = Image.new("L", (size, size), 255)
    draw_glyph(image, shape.inked(size), size / 2, size / 2)
    return image
