"""Reads each new glyph back, and has a doubtful one drawn again."""

from collections.abc import Sequence
from typing import Literal

from ccsdk.glyph.shapes import AnyShape
from ccsdk.reading.recognizer import Recognizer
from ccsdk.writing.sources import GlyphTask

Verdict = Literal["doubtful", "redrawn", "unchecked"] | None
"""None for a glyph that read back, or that nobody asked about."""

_ENOUGH = 0.1  # The least probability of a glyph that passes.


def proofread(
    judge: Recognizer, tasks: Sequence[GlyphTask], shapes: Sequence[AnyShape]
) -> list[tuple[AnyShape, Verdict]]:
    known = [index for index, task in enumerate(tasks) if judge.knows(task.letter.char)]
    chances = judge.chances([tasks[n].letter.char for n in known], [shapes[n].frame() for n in known])
    results: list[tuple[AnyShape, Verdict]] = [(shape, "unchecked") for shape in shapes]
    for n, (chance, best) in zip(known, chances, strict=True):
        results[n] = (shapes[n], None) if _passes(chance, best) else _redrawn(judge, tasks[n], shapes[n])
    return results


def _redrawn(judge: Recognizer, task: GlyphTask, first: AnyShape) -> tuple[AnyShape, Verdict]:
    for shape in task.source.redraw(task):
        if _passes(*judge.chances([task.letter.char], [shape.frame()])[0]):
            return shape, "redrawn"
    # Even the plainest fails, so the fault may be the recogniser's, and nothing shows that another drawing is better.
    return first, "doubtful"


def _passes(chance: float, best: float) -> bool:
    return chance >= max(best, _ENOUGH)
