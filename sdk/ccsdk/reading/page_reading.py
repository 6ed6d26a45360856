"""What reading a page gives, and what can be done with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from PIL import Image

from ccsdk.errors import InputError
from ccsdk.glyph.report import Report
from ccsdk.output.annotating import LabelledBox, annotated
from ccsdk.pictures import LoadedPicture, Picture, load
from ccsdk.pictures.documents import Document
from ccsdk.reading.archive.correcting import corrected
from ccsdk.reading.archive.exporting import save_readings, save_samples
from ccsdk.reading.archive.records import read_records
from ccsdk.reading.page.results import Transcript
from ccsdk.support.destinations import Out
from ccsdk.support.forking import delays_fork


@dataclass(frozen=True)
class PageReading(Transcript):
    @classmethod
    def load(cls, path: Out) -> PageReading:
        """From the JSON of one page. `load_readings` takes that of any number."""
        if len(pages := load_readings(path)) != 1:
            raise InputError(f"{str(path)!r} has {len(pages):,} pages; use load_readings")
        return pages[0]

    def corrected(self, changes: Mapping[tuple[int, int], str]) -> Self:
        """A copy, in which each column and place, from 0, has that character; or several, or none."""
        return corrected(self, changes)

    def save(self, out: Out | IO[bytes], picture: Picture | None = None, format: str | None = None) -> Report:
        """As `save_readings`, for this page alone."""
        return save_readings([self], out, picture, format)

    def save_samples(self, folder: Out, picture: Picture | None = None) -> list[Path]:
        """Writes each corrected character as `FOLDER/永/NAME.png`, which `ccsdk-train --data FOLDER` takes."""
        return save_samples([self], folder, picture)

    @delays_fork
    def annotate(self, picture: Picture | LoadedPicture, page: int | None = None) -> Image.Image:
        """The picture that was read, with each character boxed and labelled; the doubtful ones in red.

        `page`, from 1, is for a file of several.
        """
        if page is not None:
            with Document(picture) as document:
                picture = document.page(page - 1)
        boxes = [LabelledBox(c.box, c.char, c.doubtful) for c in self.characters]
        return annotated(load(picture).pixels(1), boxes, (self.direction == "columns") != bool(self.rotation % 180))


def load_readings(path: Out) -> list[PageReading]:
    """From JSON that ccsdk saved. A `char` or a `text` that was changed by hand is taken as a correction."""
    return [PageReading(**vars(page)) for page in read_records(Path(path))]
