"""From the letters of a job to its finished glyphs: which source and variation each gets, and what was found."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ccsdk.glyph.letter import Letter
from ccsdk.glyph.report import Report
from ccsdk.glyph.shapes import AnyShape
from ccsdk.reading.recognizer import Recognizer
from ccsdk.writing.proofreading import Verdict, proofread
from ccsdk.writing.sources import GlyphTask, LoadedStyle, PrintSource
from ccsdk.writing.variation import Variation, variation_of

Finished = TypeVar("Finished")
_PRINT = PrintSource()


class DrawnGlyph(NamedTuple):
    char: str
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
            char, turned, _ = task.letter
            finished = task.finish(shape.turned() if turned else shape)
            drawn[index] = DrawnGlyph(char, finished, verdict, source.makes_up(char))
    return [drawn[index] for index in range(len(tasks))]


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

    def draw(
        self, letters: Iterable[Letter], finish: Callable[[AnyShape], Finished], size: int = 1, in_font: bool = False
    ) -> Iterator[Finished]:
        """The style must have them all: see its `require`."""
        sources = [_PRINT, *(self.style.font_sources if in_font else ()), *self.style.sources]

        def task(letter: Letter) -> GlyphTask:
            source = next(source for source in sources if source.has(letter.char))
            check = self.check and source.needs_checking
            return GlyphTask(letter, self.style, source, self._variation(letter.char), check, finish)

        for char, finished, verdict, generated in self.schedule(map(task, letters), size):
            self._findings |= dict.fromkeys([(char, verdict), (char, "generated" if generated else None)])
            if self.progress:
                self.progress()
            yield finished

    def report(self) -> Report:
        """On the glyphs that have been taken since the last report."""
        findings, self._findings = self._findings, {}
        return Report.of(findings)

    def _variation(self, char: str) -> Variation:
        """It depends only on the seed, the character, and how often that has come before."""
        before = self._seen[char] if self.vary else 0
        self._seen[char] += 1
        return variation_of(char, before, self.seed)
