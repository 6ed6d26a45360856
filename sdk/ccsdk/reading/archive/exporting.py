"""Saves readings in the format that a file's name asks for."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

from PIL import Image

from ccsdk.errors import InputError
from ccsdk.glyph.report import Report
from ccsdk.glyph.source_font import is_han
from ccsdk.output.saving import OutputFile, save_files, spool
from ccsdk.pictures import Picture
from ccsdk.pictures.documents import Document
from ccsdk.reading.archive.records import KIND, record_of
from ccsdk.reading.page.results import Transcript
from ccsdk.support.destinations import Destination, FileFormat, OpenFile, Out, as_format, mark
from ccsdk.support.files import storage_errors, write_atomically
from ccsdk.support.forking import delays_fork
from ccsdk.support.options import one_of

EXTENSIONS = ("txt", "json", "pdf", "xml")
FORMATS = ("txt", "json", "pdf", "alto", "page")


class _Pictures(ExitStack):
    """Each page's picture. A book stays open from one of its pages to the next."""

    def __init__(self, pages: Sequence[Transcript], given: Picture | None) -> None:
        super().__init__()
        self._pages, self._given = pages, given
        self._open: tuple[str | None, Document] | None = None

    def __call__(self, index: int) -> Image.Image:
        page = self._pages[index]
        source = page.file if self._given is None else self._given
        if source is None:
            raise InputError("this needs the picture, and the reading was not made from a path: give it as `picture`")
        if not self._open or self._open[0] != page.file:
            self.close()
            self._open = page.file, self.enter_context(Document(source))
        pixels = self._open[1].page((page.page or 1) - 1).pixels(1)
        if pixels.shape[1::-1] != page.size:
            raise InputError(f"{self._open[1].name} is not the picture that was read: its size differs")
        return Image.fromarray(pixels)


@delays_fork
def save_readings(
    pages: Iterable[Transcript],
    out: Out | IO[bytes] | Destination,
    picture: Picture | None = None,
    format: str | None = None,
) -> Report:
    """Writes any number of pages as one file, whose name ends in .txt, .json, .pdf, .xml (ALTO) or .page.xml (PAGE).

    PAGE holds one page, so several go to numbered files.

    Args:
        picture: For a PDF, what was read, if that was not a path or has moved.
        format: For an open binary file: `txt`, `json`, `pdf`, `alto` or `page`.
    """
    pages = list(pages)
    destination, kind = _destination(out, format, [picture, *(page.file for page in pages)])
    if not pages:
        raise InputError("there is no page to save")
    if kind == "page" and len(pages) > 1 and isinstance(destination, OpenFile):
        raise InputError("PAGE holds one page; for several in one file, use ALTO")
    if kind not in ("txt", "json") and not all(page.size[0] for page in pages):
        raise InputError("this reading, from an earlier release, lacks the picture's size; read the picture again")
    with _Pictures(pages, picture) as pictures:
        return save_files(_files(pages, kind, pictures), destination)


@delays_fork
def save_samples(pages: Iterable[Transcript], folder: Out, picture: Picture | None = None) -> list[Path]:
    """Writes each corrected character as `FOLDER/永/NAME.png`, which `ccsdk-train --data FOLDER` takes.

    A file is named for its pixels. So to save twice adds nothing, and to correct a character again moves it.
    """
    pages, paths = [page for page in pages if any(character.corrected for character in page.characters)], []
    with _Pictures(pages, picture) as pictures:
        for index, page in enumerate(pages):
            image = pictures(index)
            for character in (c for c in page.characters if c.corrected and is_han(c.char)):
                crop = image.crop(character.box).rotate(page.rotation, expand=True)
                name = f"{hashlib.sha256(crop.tobytes()).hexdigest()[:16]}.png"
                crop.save(file := io.BytesIO(), "PNG")
                paths.append(path := Path(folder, character.char, name))
                with storage_errors(f"write {str(path)!r}"):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_atomically(path, file.getvalue())
                    for older in set(Path(folder).glob(f"?/{name}")) - {path}:
                        older.unlink()
    return paths


def _destination(out: Out | IO[bytes] | Destination, named: str | None, inputs: list[object]) -> tuple[FileFormat, str]:
    kind = named and one_of("format", named, FORMATS)
    if hasattr(out, "write"):
        return as_format(out, FORMATS, kind), kind or ""
    paths = [path for path in inputs if isinstance(path, str | Path)]
    destination = out if isinstance(out, Destination) else Destination(out, EXTENSIONS, KIND, paths)
    if destination.extension == "xml" and kind in (None, "alto", "page"):
        return destination, kind or ("page" if destination.path.stem.lower().endswith(".page") else "alto")
    if kind not in (None, destination.extension):
        raise InputError(f"{str(destination.path)!r} is not named for the format {kind}")
    return destination, destination.extension


def _files(pages: list[Transcript], kind: str, pictures: _Pictures) -> Iterator[OutputFile]:
    from ccsdk.reading.archive.searchable_pdf import write_searchable
    from ccsdk.reading.archive.xml_formats import write_alto, write_page_xml

    writers: dict[str, list[Callable[[IO[bytes]], object]]] = {
        "txt": [lambda file: file.write("\f".join(f"{page.text}\n" for page in pages).encode())],
        "json": [partial(_write_json, pages=pages)],
        "pdf": [partial(write_searchable, pages=pages, pictures=pictures, comment=mark(KIND))],
        "alto": [partial(write_alto, pages=pages, comment=mark(KIND))],
        "page": [partial(write_page_xml, page=page, comment=mark(KIND, len(pages))) for page in pages],
    }
    return (OutputFile(n, len(writers[kind]), spool(write), Report()) for n, write in enumerate(writers[kind]))


def _write_json(file: IO[bytes], pages: list[Transcript]) -> None:
    for number, page in enumerate(pages):
        text = json.dumps(record_of(page), ensure_ascii=False, indent=1)
        file.write(f"{',' if number else '['}{text}\n".encode(errors="backslashreplace"))
    file.write(b"]\n")
