"""An `Engine` whose networks are shared fairly between calls."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Self

from PIL import Image

from ccsdk.backends import open_backend
from ccsdk.batching import in_batches
from ccsdk.engine import Engine, StyleName
from ccsdk.errors import PictureError, ServerError, StyleError
from ccsdk.font_job import FontJob
from ccsdk.limits import MAX_STYLE_BYTES
from ccsdk.model_folder import Model, Style
from ccsdk.page_job import PageJob
from ccsdk.pen import Made, Order, Pen
from ccsdk.pictures.loading import LoadedPicture
from ccsdk.reading import Question, Recognition
from ccsdk.style_file import digest, read_content
from ccsdk.style_loading import load_hand
from ccsdk.writing import Hand
from ccsdk_server.batcher import Batcher, Work
from ccsdk_server.calls import Call

_HEAVY_PIXELS = 2**20
_WARM_UP_TEXT = "永齉A國" * 8  # From each of the font's files, and long enough for every thread.


class ServedEngine(Engine):
    _call: Call | None = None
    _skip = 0
    _sent: Hand | None = None

    def __init__(
        self, model_dir: str | None, backend: str, threads: int | None, style_files: Iterable[Path] = ()
    ) -> None:
        """Returns once everything that a first call would load has been loaded."""
        super().__init__(model_dir, backend, threads)
        self._offered = super().styles()
        for path in style_files:
            if any(known.name == path.stem for known in self._offered):
                raise StyleError(f"{str(path)!r}: there is already a style named {path.stem!r}; rename the file")
            self._hands[path.stem] = hand = load_hand(read_content(path), repr(str(path)), self._backend)
            self._offered.append(replace(hand.style, name=path.stem))
        self.recognize(self.glyphs(_WARM_UP_TEXT)[:1] * len(_WARM_UP_TEXT), form="traditional")
        for kind in self._models:
            self._worker(kind)
        self._light = Batcher(self._threads, self._backend.batch)
        # Decoding a large photo takes as long as hundreds of scans, so those have lanes of their own.
        self._heavy = Batcher(max(1, self._threads // 2), 1)
        self._writing: Work = self._write  # Bound once, so that every call's copy names the same work.
        self._reading: Work = self._read

    @property
    def models(self) -> Iterable[Model]:
        return self._models.values()

    def for_call(self, call: Call, skip: int = 0) -> Self:
        """A view whose work is queued as this call's, and which leaves out the first `skip` glyphs."""
        view = copy.copy(self)
        view._call, view._skip = call, skip
        return view

    def styles(self) -> list[Style]:
        return list(self._offered)

    def use_sent_style(self, sha256: str, content: bytes) -> None:
        """For this view's call, in place of any style's name."""
        if not content:
            self._sent = self._own_hands.held(sha256)
            if self._sent is None:
                raise ServerError("the server does not hold this style file; send its content", "NOT_FOUND")
            return
        if len(content) > MAX_STYLE_BYTES or digest(content) != sha256:
            raise StyleError("the style file is too large, or is not the one that its sha256 names")
        # An engine would take longer to build than the client waits, and hold up the GPU meanwhile.
        backend = open_backend("cpu", self._threads) if self._backend.loads_slowly else self._backend
        load = partial(load_hand, content, "the style file", backend, cached=False)
        self._sent = next(self._queued(self._heavy, lambda _: [self._own_hands.get(sha256, load)], [None], 1))

    def queued_print(self, picture: LoadedPicture, size: int) -> Image.Image:
        return next(self._queued(self._heavy, lambda _: [self.to_print(picture, size)], [None], 1))

    def pen(self, job: PageJob | FontJob, style: str | None, seed: int | None, check: bool) -> Pen:
        return (
            self._page_pen(job, style, seed, check, None) if isinstance(job, PageJob) else self._pen(style, check=check)
        )

    def _hand(self, style: StyleName) -> Hand:
        """A name in a request is never taken for a path."""
        return self._sent or self._named_hand(style)

    def _delivered(self, image: Image.Image) -> Image.Image:
        return image

    def _written(self, orders: Iterator[Order], size: int) -> Iterator[Made]:
        if self._call is None:
            return super()._written(orders, size)
        batcher, batch = (self._heavy, 1) if size**2 > _HEAVY_PIXELS else (self._light, self._glyphs_a_batch(size))
        return self._queued(batcher, self._writing, islice(orders, self._skip, None), batch)

    def _answered(self, questions: Iterable[Question]) -> Iterator[Recognition | PictureError]:
        if self._call is None:
            yield from super()._answered(questions)
            return
        for heavy, run in groupby(questions, _is_heavy):
            batcher, batch = (self._heavy, 1) if heavy else (self._light, self._backend.batch)
            yield from self._queued(batcher, self._reading, run, batch)

    def _spread(self, work: Work, items: Iterable[Any]) -> Iterator[Any]:
        return self._queued(self._light, work, items, self._backend.batch)

    def _queued(self, batcher: Batcher, work: Work, items: Iterable[Any], batch: int) -> Iterator[Any]:
        assert self._call is not None
        return in_batches(partial(batcher.run, work, call=self._call), items, batch, batcher.lanes)


def _is_heavy(question: Question) -> bool:
    return isinstance(question.picture, LoadedPicture) and question.picture.area > _HEAVY_PIXELS
