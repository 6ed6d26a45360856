"""The styles that an engine can write in: its model's by name, and style files by path."""

import os
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ccsdk.backends import Backend
from ccsdk.errors import StyleError
from ccsdk.glyph.pack import Pack
from ccsdk.hands.style_file import is_style_path, read_content, version_of
from ccsdk.hands.style_loading import load_style
from ccsdk.models.folder import Style, pack_role
from ccsdk.support.chinese_names import STYLE_NAMES, by_name
from ccsdk.writing.generator import GlyphGenerator
from ccsdk.writing.sources import GlyphSource, LoadedStyle, PackSource, StandardSource

StyleChoice = str | os.PathLike[str] | LoadedStyle | None
DEFAULT_STYLE = "pen_kai"

STANDARD = LoadedStyle(Style("standard", "regular", "Arphic's Kai", "Arphic-1999"), [StandardSource()], np.zeros(0))
"""The model on a practice sheet for the mainland. It is not offered for fonts, whose licence would differ."""

_IN_ENGLISH = by_name(STYLE_NAMES)
_MOST_HELD = 8


class StyleCatalog:
    def __init__(self, generator: GlyphGenerator, backend: Backend) -> None:
        self._model, self._generator, self._backend = generator.model, generator, backend
        self.offered = list(self._model.styles)
        self._named: dict[str, LoadedStyle] = {}
        self._held: dict[Hashable, LoadedStyle] = {}
        self._changing, self._loading = threading.Lock(), threading.Lock()

    def load(self, style: StyleChoice, suited: str | None = None) -> LoadedStyle:
        """With no style, the `suited` one if the model has that, or else its default."""
        if isinstance(style, LoadedStyle):
            return style
        if is_style_path(style):
            return self.held(key := version_of(style)) or self.hold(key, partial(self._from_file, style))
        if style is None and suited == STANDARD.about.name:
            return STANDARD
        if style is None:
            names = [known.name for known in self._model.styles]
            style = next(name for name in (suited, DEFAULT_STYLE, *names) if name in names)
        return self.named(style)

    def named(self, name: object) -> LoadedStyle:
        """It is never taken for a path."""
        offered = {known.name: known for known in self.offered}
        if not (about := isinstance(name, str) and (offered.get(name) or offered.get(_IN_ENGLISH.get(name, "")))):
            raise StyleError(f"unknown style {name!r:.80}; choose from {', '.join(s.name for s in self.offered)}")
        if about.name not in self._named:
            self._named[about.name] = self._of_model(about)
        return self._named[about.name]

    def offer(self, path: Path) -> None:
        """Adds a style file, under its own name."""
        if any(known.name == path.stem for known in self.offered):
            raise StyleError(f"{str(path)!r}: there is already a style named {path.stem!r}; rename the file")
        self._named[path.stem] = style = self._from_file(path)
        self.offered.append(replace(style.about, name=path.stem))

    def held(self, key: Hashable) -> LoadedStyle | None:
        """A style file, if it is among those that were used last."""
        with self._changing:
            if key in self._held:
                self._held[key] = self._held.pop(key)
            return self._held.get(key)

    def hold(self, key: Hashable, load: Callable[[], LoadedStyle]) -> LoadedStyle:
        """They load one at a time, and hold up none that is loaded."""
        with self._loading:
            style = self.held(key) or load()
            with self._changing:
                self._held = dict(list((self._held | {key: style}).items())[-_MOST_HELD:])
        return style

    def _from_file(self, path: str | os.PathLike[str]) -> LoadedStyle:
        return load_style(read_content(path), repr(os.fspath(path)), self._backend)

    def _of_model(self, about: Style) -> LoadedStyle:
        kinds, notes = self._model.sources_of(about.name), None
        sources: dict[str, GlyphSource] = {"generator": self._generator}
        if "pack" in kinds:
            pack = Pack(self._model.path(pack_role(about.name)))
            sources["pack"], notes = PackSource(pack), pack.notes
        vector = self._model.style_table[self._model.row_of(about.name)]
        return LoadedStyle(about, [sources[kind] for kind in kinds], vector, pack=notes)
