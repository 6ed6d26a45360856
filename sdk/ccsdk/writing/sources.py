"""Where a glyph comes from: the protocol, and the sources that need no network."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import median
from typing import Any, NamedTuple, Protocol

import numpy as np

from ccsdk.glyph import source_font
from ccsdk.glyph.letter import Letter
from ccsdk.glyph.shapes import PRINTED_WEIGHT, Shape, printed
from ccsdk.models.folder import Style

Variation = tuple[int, ...] | None
"""What seeds a glyph's variation, or None for the standard form."""


class GlyphTask(NamedTuple):
    letter: Letter
    style: "LoadedStyle"
    source: "GlyphSource"
    variation: Variation
    check: bool
    finish: Callable[[Shape], Any]
    """Inks or traces it, on the thread that drew it."""


class GlyphSource(Protocol):
    """One source may serve many styles, whose tasks then share its batches."""

    def has(self, char: str) -> bool: ...

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Shape]: ...

    def redraw(self, task: GlyphTask) -> Iterator[Shape]:
        """Plainer drawings, for a glyph that did not read back."""
        return iter(())

    def weight(self, style: "LoadedStyle") -> float:
        """The mean width of its strokes, in ems."""
        return PRINTED_WEIGHT


@dataclass(eq=False)
class LoadedStyle:
    """A style, ready to write in. A character comes from the first of its sources that has it."""

    about: Style
    sources: Sequence[GlyphSource]
    vector: np.ndarray
    font_sources: Sequence[GlyphSource] = ()
    """Those that come first in a font."""

    @cached_property
    def weight(self) -> float:
        return self.sources[0].weight(self) or PRINTED_WEIGHT


class PrintSource(GlyphSource):
    """Punctuation and Latin, from the source font, near the style's weight."""

    def has(self, char: str) -> bool:
        return not source_font.is_han(char)

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Shape]:
        return [printed(task.letter.char, task.style.weight) for task in tasks]


class SampleSource(GlyphSource):
    """Real glyphs, as frames by character."""

    def __init__(self, frames: Mapping[str, np.ndarray]) -> None:
        self._frames = frames

    def has(self, char: str) -> bool:
        return char in self._frames

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Shape]:
        return [self._shape(task.letter.char).evened(task.style.weight) for task in tasks]

    def weight(self, style: LoadedStyle) -> float:
        return median([self._shape(char).weight for char in islice(filter(source_font.is_han, self._frames), 9)] or [0])

    def _shape(self, char: str) -> Shape:
        return Shape.of_sample(self._frames[char], source_font.source(char))
