"""A model folder's networks on a back end, and the batches of work that all calls share."""

import logging
import os
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

from ccsdk.backends import AUTOMATIC, Network, open_backend
from ccsdk.errors import BackendError, ModelError, PictureError
from ccsdk.hands.catalog import StyleCatalog
from ccsdk.models.folder import BUNDLE, Model, read_models
from ccsdk.reading.page.detection import Detector
from ccsdk.reading.recognizer import PictureTask, Recognition, Recognizer
from ccsdk.support.machine import usable_cores
from ccsdk.support.options import whole_number
from ccsdk.writing.generator import GlyphGenerator
from ccsdk.writing.pen import DrawnGlyph, draw_batch
from ccsdk.writing.sources import GlyphTask

_MOST_USEFUL_THREADS = 8
_READERS = {"recognizer": Recognizer, "detector": Detector}


class LoadedModels:
    def __init__(self, model_dir: str | os.PathLike[str] | None, backend: str, threads: int | None) -> None:
        self._bundled = read_models(BUNDLE)
        self.models = self._bundled | (read_models(model_dir) if model_dir is not None else {})
        self._loading = threading.RLock()
        if threads is None:
            threads = min(usable_cores(), _MOST_USEFUL_THREADS)
        threads = whole_number("threads", threads, 1, 1024)
        *hopeful, last = AUTOMATIC if backend == "auto" else [backend]
        for name in hopeful:
            try:
                self._start(name, threads, named=False)
                return
            except (BackendError, ModelError) as error:
                logging.getLogger("ccsdk").debug("Not using %s: %s", name, error)
        self._start(last, threads, named=backend != "auto")

    def runner(self, kind: str, bundled: bool = False) -> Any:
        """What runs the model of this kind. Its network is loaded when it is first needed."""
        model: Any = (self._bundled if bundled else self.models)[kind]
        with self._loading:
            if id(model) not in self._runners:
                network = partial(self._network, model)
                runner = _READERS[kind](model, network()) if kind in _READERS else GlyphGenerator(model, network)
                self._runners[id(model)] = runner
            return self._runners[id(model)]

    @property
    def networks(self) -> list[Network]:
        """Those that are loaded."""
        return list(self._networks.values())

    def load_all(self) -> None:
        for kind, model in self.models.items():
            self._network(model)
            self.runner(kind)

    def draw(self, tasks: Sequence[GlyphTask]) -> list[DrawnGlyph]:
        with self.backend.explained("failed"):
            # A user's own recogniser may know few characters, or only one script, so it is no judge.
            return draw_batch(tasks, partial(self.runner, "recognizer", bundled=True))

    def recognize(self, tasks: Sequence[PictureTask]) -> list[Recognition | PictureError]:
        with self.backend.explained("failed"):
            return self.runner("recognizer").read(tasks)

    def _network(self, model: Model) -> Network:
        with self._loading:
            if id(model) not in self._networks:
                self._networks[id(model)] = self.backend.load(model)
            return self._networks[id(model)]

    def _start(self, name: str, threads: int, named: bool) -> None:
        self.backend = open_backend(name, threads, named)
        self._runners: dict[int, Any] = {}
        self._networks: dict[int, Network] = {}
        self.styles = StyleCatalog(self.runner("generator"), self.backend)
        self.bundled_styles = StyleCatalog(self.runner("generator", bundled=True), self.backend)
        if name != "cpu":  # Only a run shows that a GPU works.
            self.load_all()
