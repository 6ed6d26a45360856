"""A laid-out page, which pictures, SVG and PDF are all drawn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from ccsdk.glyph.letter import Letter
from ccsdk.layout.text import lies_down, vertical_forms


class Bar(NamedTuple):
    """A straight line with square ends. A wide one is a rectangle."""

    x1: float
    y1: float
    x2: float
    y2: float
    width: float
    colour: str

    @classmethod
    def filling(cls, left: float, top: float, right: float, bottom: float, colour: str) -> "Bar":
        return cls(left, (top + bottom) / 2, right, (top + bottom) / 2, bottom - top, colour)


def border(left: float, top: float, right: float, bottom: float, width: float, colour: str) -> list[Bar]:
    across = [Bar(left - width / 2, y, right + width / 2, y, width, colour) for y in (top, bottom)]
    return across + [Bar(x, top, x, bottom, width, colour) for x in (left, right)]


class Run(NamedTuple):
    """Characters along a line, which starts at `x`, `y` and goes through their middles."""

    text: str
    steps: Sequence[float]
    """The length that each takes up. It is centred in that."""
    x: float
    y: float
    vertical: bool
    colour: str
    printed: bool = False
    upright: bool = False
    """Whether Latin stands up in a column, as it does when each letter has a square of a grid."""

    def letters(self) -> list[Letter]:
        if not self.vertical:
            return [Letter(char, printed=self.printed) for char in self.text]
        return [Letter(c, lies_down(c) and not (self.upright and c.isalnum())) for c in vertical_forms(self.text)]

    def middles(self) -> Iterator[tuple[float, float]]:
        for end, step in zip(accumulate(self.steps), self.steps, strict=True):
            yield (self.x, self.y + end - step / 2) if self.vertical else (self.x + end - step / 2, self.y)


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    millimetres: float
    """The side of a cell."""
    paper: str
    runs: list[Run]
    bars: list[Bar] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(len(run.text) for run in self.runs)

    def letters(self) -> Iterator[Letter]:
        return (letter for run in self.runs for letter in run.letters())

    def pixels(self, size: int) -> tuple[int, int]:
        return max(1, round(self.width * size)), max(1, round(self.height * size))

    def padded(self, left: float, top: float, right: float, bottom: float) -> "Page":
        return replace(
            self,
            width=left + self.width + right,
            height=top + self.height + bottom,
            runs=[run._replace(x=run.x + left, y=run.y + top) for run in self.runs],
            bars=[Bar(b.x1 + left, b.y1 + top, b.x2 + left, b.y2 + top, b.width, b.colour) for b in self.bars],
        )
