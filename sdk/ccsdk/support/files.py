"""Writing files so that a reader sees the old content or the new, and a killed process leaves nothing for good."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from ccsdk.errors import CcsdkError, StorageError

if sys.platform != "win32":
    import fcntl

_PREFIX, _SUFFIX, _OWNER = ".ccsdk-", ".part", ".owner"


@contextmanager
def storage_errors(action: str) -> Iterator[None]:
    """Says what a full disk, or a folder that is read-only, has stopped."""
    try:
        yield
    except CcsdkError:
        raise
    except OSError as error:
        raise StorageError(f"cannot {action}: {error.strerror or error}") from error


@contextmanager
def scratch_folder(parent: Path, name: str | None = None) -> Iterator[Path]:
    """A hidden folder for unfinished files. If this process is killed, the next one to write in `parent` removes it.

    Raises `FileExistsError` if another job holds that `name`.
    """
    _remove_abandoned(parent.absolute(), os.getpid())
    folder = parent / f"{_PREFIX}{name or os.urandom(8).hex()}{_SUFFIX}"
    folder.mkdir(mode=0o700)
    try:
        with (folder / _OWNER).open("wb", buffering=0) as owner:
            if sys.platform != "win32":
                with suppress(OSError):  # A file system with no locks; nobody else can take this one either.
                    fcntl.flock(owner, fcntl.LOCK_EX)
            owner.truncate(1)  # Says that the lock has been taken, and needs no free space.
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@lru_cache(maxsize=256)  # Once for each process, since a folder may hold any number of files.
def _remove_abandoned(parent: Path, process: int) -> None:
    for folder in parent.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError):
            if folder.is_symlink() or not (folder / _OWNER).stat().st_size:
                continue
            if sys.platform == "win32":
                (folder / _OWNER).unlink()  # Which fails while its owner has it open.
            else:
                with (folder / _OWNER).open("rb+") as owner:
                    fcntl.flock(owner, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)


class Replacements(ExitStack):
    """Files that are written to one side, and take their places together at `commit`."""

    def __init__(self) -> None:
        super().__init__()
        self._folders: dict[Path, Path] = {}
        self._scratch: dict[Path, Path] = {}

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Yields the scratch path to write in place of `path`."""
        with storage_errors(f"write {str(path)!r}"):
            path = path.resolve()  # Through a link, not over it.
            if path.parent not in self._folders:
                self._folders[path.parent] = self.enter_context(scratch_folder(path.parent))
            yield (scratch := self._folders[path.parent] / str(len(self._scratch)))
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if path.exists():
                scratch.chmod(path.stat().st_mode)
            self._scratch[path] = scratch

    def commit(self) -> None:
        for path, scratch in self._scratch.items():
            with storage_errors(f"write {str(path)!r}"):
                scratch.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` if the block ends well."""
    with Replacements() as replacements:
        with replacements.writing(path) as scratch:
            yield scratch
        replacements.commit()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
