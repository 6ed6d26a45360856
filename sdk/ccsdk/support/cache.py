"""The folder for files that can be made again: TensorRT engines, styles' INT8 graphs and decoded training pictures."""

import logging
import os
import re
from contextlib import suppress
from pathlib import Path

from ccsdk.support.files import write_atomically

MOST_BYTES = 2**30
"""Of engines and graphs. Training manages its own pictures."""
_ENTRY = re.compile(r"[a-z]+-[0-9a-f]{24}\.(?:.+\.)?(?:onnx|engine|kernels)")  # The user may keep other files there.


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CCSDK_CACHE") or user_cache_path("ccsdk"))


def read_cached(path: Path) -> bytes:
    """Raises `OSError` if it is not there."""
    with suppress(OSError):
        os.utime(path)
    return path.read_bytes()


def keep_in_cache(path: Path, content: bytes) -> None:
    """Caches a file if it can, at the cost of those used longest ago. A read-only home only makes a start slower."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        logging.getLogger("ccsdk").warning("Not cached: %s", error)
    with suppress(OSError):  # Another process may be doing the same.
        entries = {file: file.stat() for file in path.parent.iterdir() if _ENTRY.fullmatch(file.name)}
        room = MOST_BYTES
        for file in sorted(entries, key=lambda file: -entries[file].st_mtime_ns):
            if (room := room - entries[file].st_size) < 0:
                file.unlink()
