"""Which files a job may replace. It never destroys an input, a model, or a file that it was not asked to write.

A file that the user names as the output is theirs to lose. Any other is replaced or removed only if it bears the mark
that the same kind of job puts in its files.
"""

import glob
import io
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, cast

from ccsdk.errors import InputError
from ccsdk.support.files import scratch_folder, storage_errors
from ccsdk.support.limits import MAX_PAGES
from ccsdk.support.options import one_of

Out = str | os.PathLike[str]
WRITING = "writing"

_SEARCHED_BYTES = 2**16  # At each end of a file, which is where formats keep their comments.


def mark(kind: str, pages: int = 1) -> str:
    """The comment in a file of this kind."""
    return f"Made by ccsdk: {'a page of ' if pages > 1 else ''}{kind}."


def bears(path: Path, comment: str) -> bool:
    if not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_SEARCHED_BYTES)
        file.seek(max(0, path.stat().st_size - _SEARCHED_BYTES))
        return comment.encode() in head + file.read()
    return False


def companion(path: Path, kind: str | None = None) -> Path:
    """For a file that the user did not name: `path`, or the next name that is free or holds one of the same kind."""
    return next(name for name in _numbered(path) if not os.path.lexists(name) or (kind and bears(name, mark(kind))))


@contextmanager
def named_or_new(out: Path | None, default: str) -> Iterator[Path]:
    """`out`; or else a name that no file, and no job that is running, has taken for itself or its companions."""
    if out:
        yield out
        return
    for path in _numbered(Path(default)):
        if _is_taken(path):
            continue
        with ExitStack() as claim:
            with storage_errors(f"write {str(path)!r}"):
                try:
                    claim.enter_context(scratch_folder(path.parent, path.name))
                except FileExistsError:
                    continue
            if not _is_taken(path):  # Another job may have finished in between.
                yield path
                return


@dataclass
class FileFormat:
    """All that a job needs to know of where its files go. A server knows no more."""

    extension: str


@dataclass
class OpenFile(FileFormat):
    file: IO[bytes]


def as_format(
    out: Out | IO[bytes] | FileFormat, formats: tuple[str, ...], named: object = None, inputs: Iterable[object] = ()
) -> FileFormat:
    """`named` is the format, if the user gave one. Of `inputs`, the paths are never replaced."""
    extension = None if named is None else one_of("format", str(named).removeprefix("."), formats)
    if hasattr(out, "write"):
        if isinstance(out, io.TextIOBase) or not extension:
            raise InputError(f'an open file must be binary ("wb"), and needs a format: {", ".join(formats)}')
        return OpenFile(extension, cast(IO[bytes], out))
    if isinstance(out, FileFormat):
        out.extension = one_of("format", out.extension, formats)
        return out
    paths = [path for path in inputs if isinstance(path, str | os.PathLike)]
    return Destination(out, [extension] if extension else formats, inputs=paths)


class Destination(FileFormat):
    """Where a job's files go. Making one raises for a bad path, so that no work is wasted.

    Args:
        kind: What its files are marked as.
        inputs: The paths or descriptors of the files that the job reads.
        mistakable: Whether a slip on the command line could put one of the user's inputs in the place of `out`.
    """

    def __init__(
        self,
        out: Out,
        formats: Collection[str],
        kind: str = WRITING,
        inputs: Iterable[Out | int] = (),
        mistakable: bool = False,
    ) -> None:
        if not isinstance(out, str | os.PathLike):
            raise InputError(f"the file to write must be a path or an open file, not {type(out).__name__}")
        self.path, self.kind, self._inputs = Path(out), kind, set(map(_identity, inputs)) - {None}
        self.extension = self.path.suffix.lower()[1:]
        if self.extension not in formats:
            raise _refusal(self.path, f"its name must end in one of {', '.join(f'.{name}' for name in formats)}")
        if self.path.is_dir() or not self.path.parent.is_dir():
            raise _refusal(self.path, "it is a folder" if self.path.is_dir() else "its folder does not exist")
        self._check(self.path, mark(kind) if mistakable else None)

    def pages(self, total: int) -> list[Path]:
        """The path of each page. Raises if another file is in the way."""
        if total == 1:
            return [self.path]
        paths = [self._page(f"{number:0{len(str(total))}}") for number in range(1, total + 1)]
        for path in paths:
            self._check(path, mark(self.kind, total))
        return paths

    def remove_older_pages(self, written: Collection[Path]) -> None:
        """What an earlier job of another length wrote under this name would pass for a part of this one."""
        firsts = (self._page("1".zfill(width)) for width in range(1, len(str(MAX_PAGES)) + 1))
        if not any(map(os.path.lexists, firsts)):  # Spares a search of the folder for each single picture.
            return
        numbered = re.compile(rf"{re.escape(self.path.stem)}\.page\d+{re.escape(self.path.suffix)}")
        older = {path: mark(self.kind, 2) for path in self.path.parent.iterdir() if numbered.fullmatch(path.name)}
        older[self.path] = mark(self.kind)
        for path in older.keys() - written:
            if bears(path, older[path]) and _identity(path) not in self._inputs:
                path.unlink(missing_ok=True)

    def _page(self, number: str) -> Path:
        return self.path.with_suffix(f".page{number}{self.path.suffix}")

    def _check(self, path: Path, comment: str | None) -> None:
        if _identity(path) in self._inputs:
            raise _refusal(path, "it is also an input; choose another name")
        if comment and path.exists() and path.stat().st_size and not bears(path, comment):
            raise _refusal(path, f"it is there already, and is not ccsdk's {self.kind}; move it or choose another name")


def _numbered(path: Path) -> Iterator[Path]:
    return (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))


def _is_taken(path: Path) -> bool:
    return os.path.lexists(path) or any(path.parent.glob(f"{glob.escape(path.stem)}.*.*"))


def _identity(file: Out | int) -> tuple[int, int] | None:
    """The same for every name of a file."""
    with suppress(OSError, ValueError):
        status = os.stat(file)  # noqa: PTH116
        return status.st_dev, status.st_ino
    return None


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(f"cannot write {str(path)!r}: {cause}")
