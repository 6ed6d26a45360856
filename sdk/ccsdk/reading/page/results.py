"""What is found on a page."""

from dataclasses import dataclass, field
from typing import Literal

from ccsdk.reading.page.options import Direction
from ccsdk.reading.recognizer import Recognition

DOUBTFUL = 0.5
Role = Literal["text", "title", "signature", "note"]


@dataclass(frozen=True, slots=True)
class PageCharacter(Recognition):
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, in the picture's own pixels, once its EXIF orientation is applied."""
    role: Role = "text"
    settled: bool = False
    """Whether a matched text decided it, where the picture left it open."""
    corrected: bool = False

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL


@dataclass(frozen=True)
class Block:
    """A part of the page that is set apart from the rest: `columns[start:stop]`."""

    direction: Direction
    start: int
    stop: int


@dataclass(frozen=True)
class Difference:
    position: int
    """Among the page's characters, from 0."""
    page: str
    book: str
    """Either is empty where it has nothing."""


@dataclass(frozen=True)
class Match:
    """A known text, of which the page's characters from `start` to before `stop` are a copy."""

    title: str
    author: str
    book: str
    passage: str
    """As the book has it, with no punctuation."""
    start: int
    stop: int
    differences: list[Difference]


@dataclass(frozen=True)
class Transcript:
    direction: Direction
    """Of its largest block."""
    columns: list[list[PageCharacter]]
    """In reading order. They are rows if their block's direction says so."""
    blocks: list[Block] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    size: tuple[int, int] = (0, 0)
    """The picture's width and height."""
    rotation: int = 0
    """The degrees by which the picture was turned anticlockwise, to be read."""
    file: str | None = field(default=None, compare=False)
    page: int | None = field(default=None, compare=False)
    """Where it was read from, if that was a path; and from 1, if the file has several."""

    @property
    def text(self) -> str:
        """A line for each column."""
        return "\n".join("".join(character.char for character in column) for column in self.columns)

    @property
    def characters(self) -> list[PageCharacter]:
        return [character for column in self.columns for character in column]
