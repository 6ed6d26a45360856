"""Reads each new glyph back, and redraws a doubtful one closer to print."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from PIL import Image

from ccsdk.errors import DoubtfulGlyphWarning
from ccsdk.reading import Reader
from ccsdk.shapes import PRINTED_WEIGHT, Shape, printed
from ccsdk.writing import Hand, Variation

Verdict = Literal["doubtful", "redrawn", "unchecked"] | None
"""None for a glyph that read back, or that nobody asked about."""
VERDICTS = ("doubtful", "redrawn", "unchecked", "ambiguous")

_SHARES = (0.35, 0.7)
_ENOUGH = 0.1  # The least probability of a glyph that passes.


@dataclass(frozen=True)
class Report:
    """What a user should know of a job's glyphs. Each string has a character once."""

    doubtful: str = ""
    """Did not read as themselves, however they were drawn. Look at these."""
    redrawn: str = ""
    """Read as themselves only once they had been drawn closer to print."""
    unchecked: str = ""
    """The recogniser does not know these."""
    files: list[Path] = field(default_factory=list)
    """What was written."""
    ambiguous: str = ""
    """The forms that `convert` chose where another was nearly as likely."""

    @classmethod
    def of(cls, verdicts: Iterable[tuple[str, str | None]], files: Iterable[Path] = ()) -> "Report":
        distinct = dict.fromkeys(verdicts)
        found = {name: "".join(char for char, its in distinct if its == name) for name in VERDICTS}
        return cls(files=list(files), **found)

    def verdicts(self) -> Iterator[tuple[str, str]]:
        return ((char, name) for name in VERDICTS for char in getattr(self, name))

    def noted_on(self, image: Image.Image) -> Image.Image:
        image.info.update({name: getattr(self, name) for name in VERDICTS if getattr(self, name)})
        return image


def warn_of_doubts(image: Image.Image) -> Image.Image:
    """For the calls that give back only pictures."""
    if doubtful := image.info.get("doubtful"):
        warnings.warn(f"these did not read back as themselves: {doubtful}", DoubtfulGlyphWarning, stacklevel=3)
    return image


class Proofreader:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def proofread(
        self, chars: Sequence[str], shapes: Sequence[Shape], hands: Sequence[Hand], variations: Sequence[Variation]
    ) -> list[tuple[Shape, Verdict]]:
        known = [index for index, char in enumerate(chars) if self._reader.knows(char)]
        chances = self._reader.chances([chars[n] for n in known], [shapes[n].frame() for n in known])
        results: list[tuple[Shape, Verdict]] = [(shape, "unchecked") for shape in shapes]
        for n, (chance, best) in zip(known, chances, strict=True):
            passes = _passes(chance, best)
            results[n] = (shapes[n], None) if passes else self._redrawn(chars[n], shapes[n], hands[n], variations[n])
        return results

    def verdict(self, char: str, shape: Shape) -> Verdict:
        """For a glyph that is not ours to redraw."""
        if not self._reader.knows(char):
            return "unchecked"
        return None if _passes(*self._reader.chances([char], [shape.frame()])[0]) else "doubtful"

    def _redrawn(self, char: str, first: Shape, hand: Hand, variation: Variation) -> tuple[Shape, Verdict]:
        for shape in _attempts(char, hand, variation):
            if self.verdict(char, shape) is None:
                return shape, "redrawn"
        # Even print fails, so the fault may be the recogniser's, and nothing shows that another drawing is better.
        return first, "doubtful"


def _passes(chance: float, best: float) -> bool:
    return chance >= max(best, _ENOUGH)


def _attempts(char: str, hand: Hand, variation: Variation) -> Iterator[Shape]:
    """Each keeps near the hand's weight, so that it does not stand out on a page."""
    for share in _SHARES:
        (shape,) = hand.writer.write(char, [hand.nearer_print(share)], [variation])
        yield shape.thickened(hand.weight / (hand.weight + share * (PRINTED_WEIGHT - hand.weight))).evened(hand.weight)
    yield printed(char, hand.weight)
