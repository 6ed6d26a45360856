"""A laid-out page, which pictures, SVG and PDF are all drawn from. Lengths are in cells; a point may be x + iy."""

import cmath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby
from typing import Any, Literal, NamedTuple

from PIL import Image

from ccsdk.glyph.letter import Letter
from ccsdk.glyph.tracing import Outline
from ccsdk.layout.text import lies_down, mirrored, vertical_forms, width

Role = Literal["text", "title", "signature", "label"]


class Bar(NamedTuple):
    """A straight line with square ends. A wide one is a rectangle."""

    x1: float
    y1: float
    x2: float
    y2: float
    width: float
    colour: str

    @classmethod
    def filling(cls, left: float, top: float, right: float, bottom: float, colour: str) -> Bar:
        return cls(left, (top + bottom) / 2, right, (top + bottom) / 2, bottom - top, colour)


def border(left: float, top: float, right: float, bottom: float, width: float, colour: str) -> list[Bar]:
    across = [Bar(left - width / 2, y, right + width / 2, y, width, colour) for y in (top, bottom)]
    return across + [Bar(x, top, x, bottom, width, colour) for x in (left, right)]


class Panel(NamedTuple):
    """A piece of paper, silk, stone or wood, of any shape."""

    corners: Sequence[complex]
    colour: str
    material: str = ""
    """With none, it is flat."""
    opacity: float = 1

    @classmethod
    def filling(cls, left: float, top: float, right: float, bottom: float, colour: str, material: str = "") -> Panel:
        corners = [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)]
        return cls(corners, colour, material)


class Stamp(NamedTuple):
    """Where the seal goes."""

    x: float
    y: float
    side: float
    angle: float = 0


class StrokeSteps(NamedTuple):
    """A character as it is after each stroke, in small squares that follow one another from `x`, `y`."""

    char: str
    x: float
    y: float
    side: float
    heading: complex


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
    role: Role = "text"
    scale: float = 1
    angle: float = 0
    """Turns the line and its glyphs clockwise, in radians."""
    leftwards: bool = False
    tones: Sequence[float] = ()
    """How opaque each one's ink is, if a brush wrote them."""
    wear: Sequence[float] = ()
    pitted: bool = False
    """These two are as in a `Letter`."""

    @property
    def heading(self) -> complex:
        return cmath.rect(1, self.angle) * (1j if self.vertical else -1 if self.leftwards else 1)

    def letters(self) -> list[Letter]:
        shown = vertical_forms(self.text) if self.vertical else mirrored(self.text) if self.leftwards else self.text
        lying = (self.vertical and lies_down(char) and not (self.upright and char.isalnum()) for char in shown)
        return [
            Letter(char, self.printed, self.scale, self.angle + turned * cmath.pi / 2, wear=wear, pitted=self.pitted)
            for char, turned, wear in zip(shown, lying, self.wear or [0] * len(shown), strict=True)
        ]

    def places(self) -> list[float]:
        """How far along the line each one's middle is. In a leftward row, Latin still reads rightwards."""
        places = [end - step / 2 for end, step in zip(accumulate(self.steps), self.steps, strict=True)]
        for is_latin, group in groupby(range(len(places) * self.leftwards), lambda n: width(self.text[n]) != 1):
            if is_latin and (word := [n for n in group if self.text[n] != " "]):
                both_ends = places[word[0]] + places[word[-1]] + (self.steps[word[-1]] - self.steps[word[0]]) / 2
                places[word[0] : word[-1] + 1] = [both_ends - place for place in places[word[0] : word[-1] + 1]]
        return places

    def middles(self) -> Iterator[tuple[float, float]]:
        heading = self.heading
        return ((self.x + heading.real * place, self.y + heading.imag * place) for place in self.places())


class Art(NamedTuple):
    """What is known only when the page is drawn."""

    seed: int = 0
    seal: Outline | None = None
    """In a square of side 1."""
    seal_colour: str = ""
    picture: Callable[[], Image.Image] | None = None


@dataclass(frozen=True)
class Page:
    """From the back: its paper, panels, bars, stroke steps, runs and stamps."""

    width: float
    height: float
    millimetres: float
    """The side of a cell."""
    paper: str
    runs: list[Run]
    bars: list[Bar] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    stamps: list[Stamp] = field(default_factory=list)
    stroke_steps: list[StrokeSteps] = field(default_factory=list)
    art: Art = field(default_factory=Art)

    def __len__(self) -> int:
        return sum(len(run.text) for run in self.runs)

    def letters(self) -> Iterator[Letter]:
        return (letter for run in self.runs for letter in run.letters())

    def pixels(self, size: int) -> tuple[int, int]:
        return max(1, round(self.width * size)), max(1, round(self.height * size))

    def padded(self, left: float, top: float, right: float, bottom: float) -> Page:
        def moved(parts: list[Any]) -> list[Any]:
            return [part._replace(x=part.x + left, y=part.y + top) for part in parts]

        return replace(
            self,
            width=left + self.width + right,
            height=top + self.height + bottom,
            runs=moved(self.runs),
            bars=[Bar(b.x1 + left, b.y1 + top, b.x2 + left, b.y2 + top, b.width, b.colour) for b in self.bars],
            panels=[p._replace(corners=[z + complex(left, top) for z in p.corners]) for p in self.panels],
            stamps=moved(self.stamps),
            stroke_steps=moved(self.stroke_steps),
        )

    def joined(self, other: Page) -> Page:
        """With what is on another page, in the same places."""
        parts = ("runs", "bars", "panels", "stamps", "stroke_steps")
        return replace(self, **{name: getattr(self, name) + getattr(other, name) for name in parts})
