"""From the letters of a job to its finished glyphs: which source and variation each gets, and what was found."""

import cmath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ccsdk.glyph.letter import Letter
from ccsdk.glyph.report import Report
from ccsdk.glyph.shapes import AnyShape, Traced
from ccsdk.glyph.wear import worn
from ccsdk.reading.recognizer import Recognizer
from ccsdk.writing.proofreading import Verdict, proofread
from ccsdk.writing.sources import GlyphTask, LoadedStyle, PrintSource
from ccsdk.writing.variation import Variation, variation_of

_PRINT = PrintSource()


class DrawnGlyph(NamedTuple):
    letter: Letter
    finished: Any
    verdict: Verdict
    generated: bool


def draw_batch(tasks: Sequence[GlyphTask], judge: Callable[[], Recognizer]) -> list[DrawnGlyph]:
    """The tasks of one source are drawn together."""
    together, drawn = defaultdict(list), {}
    for index, task in enumerate(tasks):
        together[task.source, task.check].append(index)
    for (source, check), indices in together.items():
        shapes = source.draw(own := [tasks[index] for index in indices])
        judged = proofread(judge(), own, shapes) if check else [(shape, None) for shape in shapes]
        for index, task, (shape, verdict) in zip(indices, own, judged, strict=True):
            finished = task.finish(_as_asked(shape, task.letter))
            drawn[index] = DrawnGlyph(task.letter, finished, verdict, source.makes_up(task.letter.char))
    return [drawn[index] for index in range(len(tasks))]


def _as_asked(shape: AnyShape, letter: Letter) -> AnyShape:
    if (letter.scale, letter.angle, letter.wear) == (1, 0, 0):
        return shape
    outline = shape.outline()
    outline = worn(outline, letter.wear, letter.pitted) if letter.wear and outline else outline
    return Traced([points * cmath.rect(letter.scale, letter.angle) for points in outline])


@dataclass
class Pen:
    """Draws one job. `schedule` takes its tasks and the side of their cells, and gives their glyphs in order."""

    style: LoadedStyle
    schedule: Callable[[Iterator[GlyphTask], int], Iterator[DrawnGlyph]]
    check: bool
    progress: Callable[[], object] | None
    seed: int | None = None
    vary: bool = False
    _seen: Counter[str] = field(default_factory=Counter)
    _findings: dict[tuple[str, str | None], None] = field(default_factory=dict)

    def draw[Finished](
        self, letters: Iterable[Letter], finish: Callable[[AnyShape], Finished], size: int = 1, in_font: bool = False
    ) -> Iterator[Finished]:
        """The style must have them all: see its `require`. Workers help only if `finish` can be pickled."""
        sources = [_PRINT, *(self.style.font_sources if in_font else ()), *self.style.sources]

        def task(letter: Letter) -> GlyphTask:
            source = next(source for source in sources if letter.printed or source.has(letter.char))
            check = self.check and source.needs_checking
            return GlyphTask(letter, self.style, source, self._variation(letter), check, finish)

        for letter, finished, verdict, generated in self.schedule(map(task, letters), size):
            self._findings |= dict.fromkeys([(letter.char, verdict), (letter.char, "generated" if generated else None)])
            if self.progress and not letter.take:
                self.progress()
            yield finished

    def in_style(self, style: LoadedStyle) -> Pen:
        """For other writing in the same job, whose findings join this one's."""
        return Pen(style, self.schedule, self.check, None, _findings=self._findings)

    def report(self) -> Report:
        """On the glyphs that have been taken since the last report."""
        findings, self._findings = self._findings, {}
        return Report.of(findings)

    def _variation(self, letter: Letter) -> Variation:
        """It depends only on the seed, the character, and how often that has come before."""
        if letter.take or letter.printed:
            return variation_of(letter.char, letter.take - 1, 0)
        before = self._seen[letter.char] if self.vary else 0
        self._seen[letter.char] += 1
        return variation_of(letter.char, before, self.seed)
