"""Where a glyph comes from: the protocol, and the sources that need no network."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from statistics import median
from typing import Any, NamedTuple, Protocol

import numpy as np

from ccsdk.errors import StyleError, TextError
from ccsdk.glyph import source_font
from ccsdk.glyph.letter import Letter
from ccsdk.glyph.pack import Pack, PackNotes
from ccsdk.glyph.shapes import PRINTED_WEIGHT, AnyShape, Shape, Traced, merged, printed
from ccsdk.glyph.stroke_order import strokes_of
from ccsdk.glyph.tracing import Outline
from ccsdk.models.folder import Style
from ccsdk.support.forms.scripts import converter
from ccsdk.writing.variation import Variation, turn_of, warped

_MOST_NAMED = 20


class GlyphTask(NamedTuple):
    letter: Letter
    style: LoadedStyle
    source: GlyphSource
    variation: Variation
    check: bool
    finish: Callable[[AnyShape], Any]
    """Inks or traces it, on the thread that drew it."""


class GlyphSource(Protocol):
    """One source may serve many styles, whose tasks then share its batches."""

    generates: bool = False
    """Whether it makes its glyphs up, and so has every Han character."""
    needs_checking: bool = True

    def has(self, char: str) -> bool: ...

    def makes_up(self, char: str) -> bool:
        return self.generates

    def draw(self, tasks: Sequence[GlyphTask]) -> Sequence[AnyShape]: ...

    def redraw(self, task: GlyphTask) -> Iterator[Shape]:
        """Plainer drawings, for a glyph that did not read back."""
        return iter(())

    def weight(self, style: LoadedStyle) -> float:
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
    pack: PackNotes | None = None

    @cached_property
    def weight(self) -> float:
        return self.sources[0].weight(self) or PRINTED_WEIGHT

    @cached_property
    def generated(self) -> LoadedStyle:
        """The style without its real glyphs."""
        if not (sources := [source for source in self.sources if source.generates]):
            raise StyleError(f"the style {self.about.name!r} has only real glyphs: none is ever generated")
        return LoadedStyle(self.about, sources, self.vector)

    def lacking(self, chars: Iterable[str]) -> str:
        """Those that it cannot write, once each."""
        if any(source.generates for source in self.sources):
            return ""
        drawn = {char: source_font.drawn_as(char) for char in chars}
        han = (char for char in drawn if source_font.is_han(drawn[char]))
        return "".join(char for char in han if not any(source.has(drawn[char]) for source in self.sources))

    def require(self, chars: Iterable[str]) -> None:
        if lacking := self.lacking(chars):
            listed = ", ".join(f"{char} (U+{ord(char):04X})" for char in lacking[:_MOST_NAMED])
            more = f" and {len(lacking) - _MOST_NAMED:,} more" if len(lacking) > _MOST_NAMED else ""
            converts = not self.lacking(map(converter("s2t").convert, lacking))
            remedy = "type the traditional form that you mean" if converts else "its forms are never invented"
            raise TextError(f"the style {self.about.name!r} has no {listed}{more}: {remedy}")

    def matched(self, shape: Shape) -> Shape:
        """A generated glyph, at the weight and size that the hand would give it."""
        return shape.matched(self.pack.weight, self.pack.law) if self.pack else shape.evened(self.weight)


class PrintSource(GlyphSource):
    """Punctuation and Latin, from the source font, near the style's weight."""

    needs_checking = False

    def has(self, char: str) -> bool:
        return not source_font.is_han(char)

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Shape]:
        return [
            printed(task.letter.char, PRINTED_WEIGHT if task.letter.printed else task.style.weight) for task in tasks
        ]


class StandardSource(GlyphSource):
    """The mainland's standard forms, as the stroke order shows them; or else the source font's."""

    needs_checking = False

    def has(self, char: str) -> bool:
        return source_font.is_han(char)

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Traced]:
        return [Traced(warped(_standard(task.letter.char), task.variation)) for task in tasks]


@lru_cache(maxsize=64)
def _standard(char: str) -> Outline:
    strokes = strokes_of(char)
    return (merged([stroke.contour] for stroke in strokes) if strokes else printed(char, 0.05)).outline()


class PackSource(GlyphSource):
    needs_checking = False  # They were read when they were packed.

    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def has(self, char: str) -> bool:
        return char in self._pack.chars

    def makes_up(self, char: str) -> bool:
        return char in self._pack.notes.joined

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Traced]:
        return [self._form(task.letter.char, task.variation) for task in tasks]

    def weight(self, style: LoadedStyle) -> float:
        return self._pack.notes.weight

    def _form(self, char: str, variation: Variation) -> Traced:
        forms = self._pack.forms(char)
        return Traced(warped(self._pack.outline(forms[turn_of(variation) % len(forms)]), variation))


class SampleSource(GlyphSource):
    """The samples that a hand was learnt from, as frames by character."""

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
