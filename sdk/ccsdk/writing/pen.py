"""From the letters of a job to its finished glyphs: which source and variation each gets, and what was found."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ccsdk.errors import TextError
from ccsdk.glyph.letter import Letter
from ccsdk.glyph.report import Report
from ccsdk.glyph.shapes import Shape
from ccsdk.reading.recognizer import Recognizer
from ccsdk.writing.proofreading import Verdict, proofread
from ccsdk.writing.sources import GlyphTask, LoadedStyle, PrintSource, Variation

Finished = TypeVar("Finished")
_PRINT = PrintSource()


class DrawnGlyph(NamedTuple):
    char: str
    finished: Any
    verdict: Verdict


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
            drawn[index] = DrawnGlyph(char, task.finish(shape.turned() if turned else shape), verdict)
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
    _verdicts: list[tuple[str, Verdict]] = field(default_factory=list)

    def draw(
        self, letters: Iterable[Letter], finish: Callable[[Shape], Finished], size: int = 1, in_font: bool = False
    ) -> Iterator[Finished]:
        sources = [_PRINT, *(self.style.font_sources if in_font else ()), *self.style.sources]

        def task(letter: Letter) -> GlyphTask:
            if not (source := next((source for source in sources if source.has(letter.char)), None)):
                raise TextError(f"the style {self.style.about.name!r} has no {letter.char} (U+{ord(letter.char):04X})")
            check = self.check and source is not _PRINT
            return GlyphTask(letter, self.style, source, self._variation(letter.char), check, finish)

        for char, finished, verdict in self.schedule(map(task, letters), size):
            if verdict:
                self._verdicts.append((char, verdict))
            if self.progress:
                self.progress()
            yield finished

    def report(self) -> Report:
        """On the glyphs that have been taken since the last report."""
        verdicts, self._verdicts = self._verdicts, []
        return Report.of(verdicts)

    def _variation(self, char: str) -> Variation:
        """It depends only on the seed, the character, and how often that has come before."""
        before = self._seen[char] if self.vary else 0
        self._seen[char] += 1
        if self.seed is None:
            return (ord(char), before, 0, 0, 1) if before else None
        return ord(char), before, self.seed
