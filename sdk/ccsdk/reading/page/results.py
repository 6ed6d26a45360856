"""What reading a page gives."""

from dataclasses import dataclass

from PIL import Image

from ccsdk.output.annotating import LabelledBox, annotated
from ccsdk.pictures import LoadedPicture, Picture, load
from ccsdk.pictures.documents import Document
from ccsdk.reading.page.options import Direction
from ccsdk.reading.recognizer import Recognition
from ccsdk.support.forking import delays_fork

DOUBTFUL = 0.5


@dataclass(frozen=True, slots=True)
class PageCharacter(Recognition):
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, in the pixels of the upright picture."""

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL


@dataclass(frozen=True)
class PageReading:
    direction: Direction
    columns: list[list[PageCharacter]]
    """In reading order. They are rows if `direction` says so."""

    @property
    def text(self) -> str:
        """A line for each column."""
        return "\n".join("".join(character.char for character in column) for column in self.columns)

    @delays_fork
    def annotate(self, picture: Picture | LoadedPicture, page: int | None = None) -> Image.Image:
        """The picture that was read, with each character boxed and labelled; the doubtful ones in red.

        `page`, from 1, is for a file of several.
        """
        if page is not None:
            with Document(picture) as document:
                picture = document.page(page - 1)
        boxes = [LabelledBox(c.box, c.char, c.doubtful) for column in self.columns for c in column]
        return annotated(load(picture).pixels(1), boxes, self.direction == "columns")
