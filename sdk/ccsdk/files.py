"""Where files go, and writing them so that a reader sees the old content or the new, never a part."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def cache_folder() -> Path:
    """For files that can be made again: TensorRT engines, styles' INT8 graphs and decoded training pictures."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("CCSDK_CACHE") or user_cache_path("ccsdk"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` if the block ends well."""
    path = path.resolve()  # Through a link, not over it.
    scratch = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            scratch.chmod(path.stat().st_mode)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def keep_in_cache(path: Path, content: bytes) -> None:
    """Caches a file if it can: a read-only home only makes the next start slower."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        logging.getLogger("ccsdk").warning("Could not cache %r: %s", str(path), error.strerror)
