"""Puts finished files where the user asked, all of them or none."""

import io
import os
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from PIL import Image

from ccsdk.errors import InputError
from ccsdk.files import replacing
from ccsdk.output import raster
from ccsdk.proofreading import Report

Out = str | os.PathLike[str]
PAGE_FORMATS = (*raster.FORMATS, "svg", "pdf")
FONT_FORMATS = ("ttf", "woff2")

_MOST_IN_MEMORY = 8 * 2**20


class Product(NamedTuple):
    """One finished file of a job. Whoever takes it closes `content`."""

    number: int
    total: int
    content: IO[bytes]
    report: Report


def spool(write: Callable[[IO[bytes]], object] | None = None) -> IO[bytes]:
    file = SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
    if write:
        write(file)
    return file


def free_name(stem: str, suffix: str) -> Path:
    """A file that the user did not name must not replace one of theirs, and nor must those that come with it."""
    names = (Path(f"{stem}-{number}{suffix}" if number > 1 else f"{stem}{suffix}") for number in count(1))
    return next(path for path in names if not (path.exists() or any(path.parent.glob(f"{path.stem}.*.*"))))


def check_destination(out: Out, formats: Collection[str] = raster.FORMATS) -> str:
    """Called before the work, so that none is wasted. Gives the format."""
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"the file to write must be a path, not {type(out).__name__}")
    path = Path(out)
    extension = path.suffix.lower()[1:]
    if extension not in formats:
        cause = f"its name must end in one of {', '.join(f'.{name}' for name in formats)}"
    elif path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else "its folder does not exist"
    else:
        return extension
    raise InputError(f"cannot write {str(path)!r}: {cause}")


class Saving(ExitStack):
    """The files take their names when the block ends well."""

    def __init__(self, out: Out) -> None:
        super().__init__()
        self._out = Path(out)
        self._paths: list[Path] = []
        self._verdicts: dict[tuple[str, str], None] = {}

    def add(self, product: Product) -> None:
        path = _path_of(self._out, product.number, product.total)
        try:
            with product.content, self.enter_context(replacing(path)).open("wb") as file:
                product.content.seek(0)
                shutil.copyfileobj(product.content, file)
        except OSError as error:
            raise InputError(f"cannot write {str(path)!r}: {error.strerror}") from error
        self._paths.append(path)
        self._verdicts |= dict.fromkeys(product.report.verdicts())

    def report(self) -> Report:
        return Report.of(self._verdicts, self._paths)


def save_products(products: Iterable[Product], out: Out) -> Report:
    with Saving(out) as saving:
        for product in products:
            saving.add(product)
    return saving.report()


def save(image: Image.Image, out: Out) -> None:
    content = io.BytesIO()
    raster.encode(image, check_destination(out), content)
    save_products([Product(0, 1, content, Report())], out)


def _path_of(out: Path, number: int, total: int) -> Path:
    if out.suffix.lower()[1:] in FONT_FORMATS:
        return out.with_suffix(".proof.pdf") if number else out
    return out.with_suffix(f".page{number + 1:0{len(str(total))}}{out.suffix}") if total > 1 else out
