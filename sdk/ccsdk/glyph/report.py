"""What a user should know of a job's glyphs."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from ccsdk.errors import DoubtfulGlyphWarning

VERDICTS = ("doubtful", "redrawn", "unchecked", "ambiguous", "generated", "missing", "no_strokes")


@dataclass(frozen=True)
class Report:
    """Each string has a character once."""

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
    generated: str = ""
    """Made up, and not among the hand's real glyphs."""
    missing: str = ""
    """Of a font's `charset`, those that were left out because the style has no glyph for them."""
    no_strokes: str = ""
    """Of a practice sheet's, those whose stroke order is not known."""

    @classmethod
    def of(cls, verdicts: Iterable[tuple[str, str | None]], files: Iterable[Path] = ()) -> Report:
        found: dict[str, str] = {}
        for char, name in dict.fromkeys(verdicts):
            if name in VERDICTS:
                found[name] = found.get(name, "") + char
        return cls(files=list(files), **found)

    def verdicts(self) -> Iterator[tuple[str, str]]:
        return ((char, name) for name in VERDICTS for char in getattr(self, name))

    def noted_on(self, image: Image.Image) -> Image.Image:
        image.info.update({name: getattr(self, name) for name in VERDICTS if getattr(self, name)})
        return image


def warn_of_doubts(image: Image.Image) -> Image.Image:
    """For the calls that give back only pictures."""
    if doubtful := image.info.get("doubtful"):
        warnings.warn(f"these did not read back as themselves: {doubtful}", DoubtfulGlyphWarning, stacklevel=5)
    return image
