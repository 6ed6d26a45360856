"""`Engine`: the models, on a back end."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, cast, overload

from PIL import Image

from ccsdk import arguments, inking, limits
from ccsdk.backends import AUTOMATIC, Backend, open_backend
from ccsdk.batching import in_batches
from ccsdk.destinations import Destination, Out
from ccsdk.errors import BackendError, ModelError, PictureError, StyleError
from ccsdk.font_job import FontJob
from ccsdk.forking import delays_fork, stepwise
from ccsdk.forms.conversion import Form
from ccsdk.layout.options import PRESET_STYLES
from ccsdk.layout.text import glyph_text
from ccsdk.machine import usable_cores
from ccsdk.model_folder import BUNDLE, GeneratorModel, Style, read_models
from ccsdk.output.raster import draw_glyph
from ccsdk.output.saving import FONT_FORMATS, PAGE_FORMATS, save_products
from ccsdk.page_job import PageJob
from ccsdk.page_reading.detection import Detector
from ccsdk.page_reading.page_reader import read_page
from ccsdk.page_reading.results import Direction, PageReading
from ccsdk.pen import Letter, Made, Order, Pen, fill
from ccsdk.pictures import Picture, load, prepare
from ccsdk.pictures.documents import each_page
from ccsdk.pictures.large import within_memory
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture
from ccsdk.proofreading import Proofreader, Report, warn_of_doubts
from ccsdk.reading import Question, Reader, Recognition
from ccsdk.shapes import Shape
from ccsdk.style_file import is_style_path, read_content, version_of
from ccsdk.style_loading import HeldHands, load_hand
from ccsdk.writing import Hand, Writer

StyleName = str | os.PathLike[str] | None
Progress = Callable[[], object] | None

DEFAULT_STYLE = "pen_kai"
_MOST_USEFUL_THREADS = 8
_PIXELS_A_BATCH = 2**23  # Keeps large glyphs from piling up in memory.


class Engine:
    """Writes and reads calligraphy. One Engine can be shared by any number of threads.

    Args:
        model_dir: A folder made by `export-onnx` or `export-trt`. A model that it lacks comes from the bundle.
        backend: `cpu`, `cuda`, `tensorrt` or `torchscript`, which run or raise; or `auto`, the fastest that works.
        threads: How many CPU cores to use. By default all that the process may use, up to 8.
    """

    @delays_fork
    def __init__(
        self, model_dir: str | os.PathLike[str] | None = None, backend: str = "auto", threads: int | None = None
    ) -> None:
        bundled = read_models(BUNDLE)
        self._models = bundled | (read_models(model_dir) if model_dir is not None else {})
        self._bundled_recognizer = bundled["recognizer"]
        self._generator = cast(GeneratorModel, self._models["generator"])
        self._threads = (
            min(usable_cores(), _MOST_USEFUL_THREADS)
            if threads is None
            else limits.whole_number("threads", threads, 1, 1024)
        )
        self._loading = threading.Lock()
        if backend != "auto":
            self._start(backend, named=True)
            return
        for name in AUTOMATIC[:-1]:
            try:
                self._start(name, named=False)
                return
            except (BackendError, ModelError) as error:
                logging.getLogger("ccsdk").debug("Not using %s: %s", name, error)
        self._start(AUTOMATIC[-1], named=False)

    @property
    def backend(self) -> str:
        """The name of the back end in use."""
        return self._backend.name

    @property
    def device(self) -> str:
        """What the networks run on, in words."""
        return self._backend.device

    def styles(self) -> list[Style]:
        """The name, script, source and licence of each style."""
        return list(self._generator.styles)

    @delays_fork
    def generate(
        self,
        text: str,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        progress: Progress = None,
        **layout: Any,
    ) -> Image.Image:
        """Writes `text` as one picture: by default in a row, black on white. One character gives a square.

        Args:
            text: Han characters are written in the style; others are set in the source font.
            style: A name from `styles()`, or the path of a `.ccstyle` file. By default `pen_kai`, or the preset's own.
            size: The side of a character's cell, from 16 to 4,096. By default 256, or 300 dpi on a `paper_size`.
            seed: None gives the style's standard forms. A number gives a variation, the same one each time.
            check: Whether to read each glyph back, and redraw a doubtful one. The picture's `info` has the findings.
            progress: Called once for each character as it is drawn.
            layout: `preset`, `direction`, `wrap`, `ink`, `paper` and the other fields of `Layout`.
        """
        job = PageJob(text, size, layout)
        job.check_single()
        return warn_of_doubts(next(job.images(self._page_pen(job, style, seed, check, progress))))

    @delays_fork
    def pages(
        self,
        text: str,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        progress: Progress = None,
        **layout: Any,
    ) -> Iterator[Image.Image]:
        """As `generate`, for any number of pages. Yields each as it is made. Bad arguments raise at once."""
        job = PageJob(text, size, layout)
        return map(warn_of_doubts, stepwise(job.images(self._page_pen(job, style, seed, check, progress))))

    @delays_fork
    def write(
        self,
        text: str,
        out: Out,
        style: StyleName = None,
        size: int | None = None,
        seed: int | None = None,
        *,
        check: bool = True,
        progress: Progress = None,
        **layout: Any,
    ) -> Report:
        """As `generate`, to a file whose extension picks the format: PDF, SVG, PNG or another picture.

        A PDF holds all the pages. In other formats, several go to `NAME.page1.png` and so on.
        """
        destination = Destination(out, PAGE_FORMATS)
        job = PageJob(text, size, layout, destination.extension)
        return save_products(job.products(self._page_pen(job, style, seed, check, progress)), destination)

    @delays_fork
    def make_font(
        self,
        out: Out,
        style: StyleName = None,
        *,
        chars: str | None = None,
        charset: str | None = None,
        family: str | None = None,
        check: bool = True,
        progress: Progress = None,
    ) -> Report:
        """Writes a `.ttf` or `.woff2` font, and its proof sheet beside it as `NAME.proof.pdf`.

        Args:
            chars: Text whose characters the font is to hold. It always has Latin, digits and punctuation too.
            charset: `gb2312`, `big5` (its 5,401 common characters) or `all`. With no `chars`, `gb2312`.
            family: The name that programs show. By default one made from the style's.
        """
        destination = Destination(out, FONT_FORMATS)
        job = FontJob(chars, charset, family, destination.extension)
        return save_products(job.products(self._pen(style, check=check, progress=progress)), destination)

    def glyphs(
        self, text: str, style: StyleName = None, size: int = 256, seed: int | None = None, *, check: bool = True
    ) -> list[Image.Image]:
        """A `size` x `size` picture for each character. The arguments are those of `generate`."""
        pictures = self.iter_glyphs(text, style, size, seed, check=check)
        arguments.check_pixels(len(text) * int(size) ** 2)
        return list(pictures)

    @delays_fork
    def iter_glyphs(
        self, text: str, style: StyleName = None, size: int = 256, seed: int | None = None, *, check: bool = True
    ) -> Iterator[Image.Image]:
        """As `glyphs`, but yields each picture as it is made. Bad arguments raise at once."""
        text, size = glyph_text(arguments.checked_text(text)), arguments.checked_size(size)
        pen = self._pen(style, seed=seed, vary=seed is not None, check=check)
        cells = pen.draw(map(Letter, text), partial(_cell, size=size), size)
        return (self._delivered(pen.report().noted_on(cell)) for cell in stepwise(cells))

    @overload
    def recognize(self, picture: Picture, top_k: int = 5, form: Form = "written") -> Recognition: ...  # type: ignore[overload-overlap]
    @overload
    def recognize(self, picture: Iterable[Picture], top_k: int = 5, form: Form = "written") -> list[Recognition]: ...
    def recognize(self, picture: Any, top_k: int = 5, form: Form = "written") -> Recognition | list[Recognition]:
        """Reads a picture of one character. A list of pictures gives a list.

        Args:
            picture: A path, bytes, an open file, a PIL image or a NumPy array.
            top_k: How many candidates to give.
            form: `written` gives the form in the picture; `simplified` and `traditional` convert it.
        """
        if arguments.is_many(picture):
            return [arguments.or_raise(answer) for answer in self.iter_recognize(picture, top_k, form)]
        question = Question(picture, UNNAMED_PICTURE, *arguments.reading_options(top_k, form))
        return arguments.or_raise(next(self._answered([question])))

    def iter_recognize(
        self, pictures: Iterable[Picture], top_k: int = 5, form: Form = "written"
    ) -> Iterator[Recognition | PictureError]:
        """Yields each picture's result in order. For a bad picture it yields the error, and goes on."""
        arguments.check_many(pictures)
        options = arguments.reading_options(top_k, form)
        questions = (Question(picture, f"picture {index}", *options) for index, picture in enumerate(pictures))
        return self._answered(questions)

    @delays_fork
    def read_page(
        self,
        picture: Picture | LoadedPicture,
        direction: Direction | None = None,
        top_k: int = 5,
        form: Form = "written",
        context: bool = True,
    ) -> PageReading:
        """Finds and reads all the characters in a picture, in reading order. With no writing, the result is empty.

        Args:
            direction: `columns` (from the right), `rows` or `rows-leftwards`. By default it is detected.
            context: Whether common words may settle a doubtful character. A sure one is never changed.
        """
        question, loaded = arguments.page_question(direction, top_k, form, context), load(picture)
        with self._backend.explained("failed"):
            detector, reader = self._worker("detector"), self._worker("recognizer")
            return within_memory(loaded, lambda: read_page(loaded, question, detector, reader, self._spread))

    def read_pages(
        self,
        picture: Picture,
        direction: Direction | None = None,
        top_k: int = 5,
        form: Form = "written",
        context: bool = True,
    ) -> Iterator[PageReading]:
        """As `read_page`, for each page of a PDF or a TIFF, in flat memory. Any other picture is one page."""
        question = arguments.page_question(direction, top_k, form, context)
        return (self.read_page(page, *question) for page in stepwise(each_page(picture)))

    @delays_fork
    def to_print(self, picture: Picture | LoadedPicture, size: int = 256) -> Image.Image:
        """Turns a picture of one character, in the model's hand, back into print: `size` x `size`, black on white.

        Only a model that was trained both ways can, as `ccsdk-train rcgan --preset paper` does.
        """
        size = arguments.checked_size(size)
        printer = self._models.get("printer")
        if not isinstance(printer, GeneratorModel):
            raise ModelError("this model only writes; to_print needs one from `ccsdk-train rcgan --preset paper`")
        loaded = load(picture)
        frame = within_memory(loaded, lambda: prepare(loaded))
        with self._backend.explained("failed"):
            (logits,) = self._worker("printer").logits([frame], [printer.style_table[0]], [None])
        ink = inking.ink(inking.smooth(logits), size)
        if not ink.any():
            raise ModelError("the printer drew nothing for this picture")
        return Image.fromarray(~ink).copy()

    def _start(self, name: str, named: bool) -> None:
        self._backend: Backend = open_backend(name, self._threads, named)
        self._loaded: dict[str, Any] = {}
        self._hands: dict[str, Hand] = {}
        self._own_hands = HeldHands()
        # Only a run shows that a GPU works. The CPU does, so it loads each model when that is first needed.
        if name != "cpu":
            for kind in self._models:
                self._worker(kind)

    def _worker(self, kind: str) -> Any:
        """The `Reader`, `Writer` or `Detector` for a kind of model."""
        with self._loading:
            if kind not in self._loaded:
                model = self._bundled_recognizer if kind == "proofreader" else self._models[kind]
                make = {"recognizer": Reader, "detector": Detector}.get(model.kind, Writer)
                self._loaded[kind] = make(cast(Any, model), self._backend.load(model))
            return self._loaded[kind]

    def _write(self, batch: Sequence[Order]) -> list[Made]:
        with self._backend.explained("failed"):
            return fill(batch, self._proofreader)

    def _proofreader(self) -> Proofreader:
        """Always the bundled recogniser: a user's own may know few characters, or only one script."""
        own = self._models["recognizer"] is self._bundled_recognizer
        return Proofreader(self._worker("recognizer" if own else "proofreader"))

    def _read(self, batch: Sequence[Question]) -> list[Recognition | PictureError]:
        with self._backend.explained("failed"):
            return self._worker("recognizer").read(batch)

    def _written(self, orders: Iterator[Order], size: int) -> Iterator[Made]:
        """The server overrides this and the next two, to batch across its clients."""
        return in_batches(self._write, orders, self._glyphs_a_batch(size), self._threads)

    def _answered(self, questions: Iterable[Question]) -> Iterator[Recognition | PictureError]:
        return in_batches(self._read, questions, self._backend.batch, self._threads)

    def _spread(self, work: Callable[[Sequence[Any]], list[Any]], items: Iterable[Any]) -> Iterator[Any]:
        return in_batches(work, items, self._backend.batch, self._threads)

    def _glyphs_a_batch(self, size: int) -> int:
        return max(1, min(self._backend.batch, _PIXELS_A_BATCH // size**2))

    def _delivered(self, image: Image.Image) -> Image.Image:
        """The server overrides this: a warning there would put a user's text in its log."""
        return warn_of_doubts(image)

    def _pen(self, style: StyleName, *, seed: int | None = None, check: bool = True, **options: Any) -> Pen:
        seed, check = arguments.checked_seed(seed), limits.flag("check", check)
        return Pen(self._hand(style), self._written, seed=seed, check=check, **options)

    def _page_pen(self, job: PageJob, style: StyleName, seed: int | None, check: bool, progress: Progress) -> Pen:
        suited = PRESET_STYLES.get(job.layout.preset or "")
        if style is None and any(known.name == suited for known in self._generator.styles):
            style = suited
        return self._pen(style, seed=seed, vary=job.layout.vary, check=check, progress=progress)

    def _hand(self, style: StyleName) -> Hand:
        if is_style_path(style):
            return self._own_hands.get(
                version_of(style), lambda: load_hand(read_content(style), repr(os.fspath(style)), self._backend)
            )
        return self._named_hand(style)

    def _named_hand(self, style: object) -> Hand:
        known = {its.name: its for its in self.styles()}
        if style is None:
            style = DEFAULT_STYLE if DEFAULT_STYLE in known else next(iter(known))
        if not isinstance(style, str) or style not in known:
            raise StyleError(f"unknown style {style!r:.80}; choose from {', '.join(known)}")
        if style not in self._hands:
            vector = self._generator.style_table[self._generator.row_of(style)]
            self._hands[style] = Hand(known[style], self._worker("generator"), vector)
        return self._hands[style]


def _cell(shape: Shape, size: int) -> Image.Image:
    image = Image.new("L", (size, size), 255)
    draw_glyph(image, shape.inked(size), size / 2, size / 2)
    return image
