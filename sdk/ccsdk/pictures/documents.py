"""A picture, a TIFF or a PDF as its pages."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO

from ccsdk.errors import InputError, PictureError
from ccsdk.pictures.loading import (
    PAGED,
    LoadedPicture,
    Picture,
    explained,
    format_of,
    name_and_content,
    name_of,
    origin_of,
)
from ccsdk.pictures.paged import PdfPages, TiffPages
from ccsdk.support.limits import MAX_PAGES


class Document(ExitStack):
    """A file of several pages stays on the disk, however large it is, until this is closed."""

    def __init__(self, picture: Picture | LoadedPicture) -> None:
        super().__init__()
        self._pages: TiffPages | PdfPages | None = None
        self.name, self._origin = name_of(picture), origin_of(picture)
        with ExitStack() as stack:
            if isinstance(picture, str | os.PathLike):
                with explained(self.name):
                    picture = stack.enter_context(Path(picture).open("rb"))
            if not (isinstance(picture, io.BufferedIOBase | io.RawIOBase) and picture.seekable()):
                content = name_and_content(picture, self.name)[1]
                picture = io.BytesIO(content) if isinstance(content, bytes) else content
            if isinstance(picture, io.IOBase):
                self._open_pages(picture, stack)  # type: ignore[arg-type]
            self._picture = picture
            self.push(stack.pop_all())

    def __len__(self) -> int:
        return len(self._pages) if self._pages else 1

    def page(self, index: int) -> LoadedPicture:
        """From 0. Errors name the page, if there are several."""
        if not 0 <= index < len(self):
            raise InputError(f"{self.name} has no page {index + 1}: it has {len(self):,}")
        if not self._pages or len(self) == 1:
            return LoadedPicture(*name_and_content(self._picture, self.name), self._origin)
        name = f"{self.name}, page {index + 1}"
        with explained(name):
            return LoadedPicture(name, self._pages.image(index).copy(), self._origin._replace(page=index + 1))

    def _open_pages(self, file: IO[bytes], stack: ExitStack) -> None:
        with explained(self.name):
            file.seek(0)
            if kind := PAGED.get(format_of(file.read(1024)) or ""):
                file.seek(0)
                self._pages = stack.enter_context(closing(kind(file)))
            if len(self) > MAX_PAGES:
                raise PictureError(f"too many pages: the limit is {MAX_PAGES:,}")


def each_page(picture: Picture | LoadedPicture) -> Iterator[LoadedPicture]:
    with Document(picture) as document:
        yield from map(document.page, range(len(document)))
