"""Puts finished files at their destination, all of them or none."""

import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from PIL import Image

from ccsdk.errors import InputError
from ccsdk.glyph.report import Report
from ccsdk.output import raster
from ccsdk.support.destinations import Destination, OpenFile, companion, mark
from ccsdk.support.files import Replacements, storage_errors

PAGE_FORMATS = (*raster.FORMATS, "svg", "pdf")
FONT_FORMATS = ("ttf", "woff2", "otf")

_MOST_IN_MEMORY = 8 * 2**20


class OutputFile(NamedTuple):
    """One finished file of a job. Whoever takes it closes `content`."""

    number: int
    total: int
    content: IO[bytes]
    report: Report


def spool(write: Callable[[IO[bytes]], object], file: IO[bytes] | None = None) -> IO[bytes]:
    """What `write` writes, in memory or, if it is large, in a temporary file. It goes on the end of any `file`."""
    file = file or SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
    with storage_errors("write to the temporary folder"):
        write(file)
        file.flush()
    return file


def proof_kind(extension: str) -> str:
    return f"proof sheet of a {extension}"


class Saving(Replacements):
    """The files take their names at `commit`. An open file gets the first, whole: a font has no proof sheet there."""

    def __init__(self, destination: object) -> None:
        if not isinstance(destination, Destination | OpenFile):
            raise InputError("the file to write must be a path, or an open file")
        super().__init__()
        self._destination = destination
        self._paths: list[Path] = []
        self._verdicts: dict[tuple[str, str], None] = {}

    def add(self, file: OutputFile) -> None:
        with file.content:
            file.content.seek(0)
            if isinstance(self._destination, Destination):
                self._paths = self._paths or _paths_of(self._destination, file.total)
                with self.writing(self._paths[file.number]) as scratch, scratch.open("wb") as target:
                    shutil.copyfileobj(file.content, target)
            elif not file.number:
                with storage_errors("write to the open file"):
                    shutil.copyfileobj(file.content, self._destination.file)
        self._verdicts |= dict.fromkeys(file.report.verdicts())

    def commit(self) -> None:
        super().commit()
        if isinstance(self._destination, Destination):
            self._destination.remove_older_pages(self._paths)

    def report(self) -> Report:
        return Report.of(self._verdicts, self._paths)


def _paths_of(destination: Destination, total: int) -> list[Path]:
    out, extension = destination.path, destination.extension
    if extension in FONT_FORMATS:
        return [out, companion(out.with_suffix(".proof.pdf"), proof_kind(extension))]
    return destination.pages(total)


def save_files(files: Iterable[OutputFile], destination: object) -> Report:
    with Saving(destination) as saving:
        for file in files:
            saving.add(file)
        saving.commit()
    return saving.report()


def picture_file(image: Image.Image, destination: Destination, number: int = 0, total: int = 1) -> OutputFile:
    encode = partial(raster.encode, image, destination.extension, comment=mark(destination.kind, total))
    return OutputFile(number, total, spool(encode), Report())


def save_beside(image: Image.Image, path: Path, kind: str) -> Path:
    """Saves a picture that the user did not name, at `path` or the next name that it may take."""
    destination = Destination(companion(path, kind), raster.FORMATS, kind)
    return save_files([picture_file(image, destination)], destination).files[0]
