"""Decodes each source once, into a file of frames that training maps into memory."""

import hashlib
import json
import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from filelock import FileLock

import ccsdk.pictures
from ccsdk.errors import BlankPictureError, PictureError
from ccsdk.glyph import source_font
from ccsdk.pictures import FRAME, pictures_in
from ccsdk.support.batching import in_batches
from ccsdk.support.cache import cache_folder
from ccsdk.support.files import replacing, write_atomically
from ccsdk.support.machine import usable_cores
from ccsdk.support.terminal import progress_bar
from ccsdk_training.data.clutter import clutter_frames
from ccsdk_training.data.labels import is_character
from ccsdk_training.data.sources import Example, examples

_RELEASE_AFTER = 4096  # Frames read.
_WORTH_PROCESSES = 5000


class FrameFile:
    """Frames on disk. Reading them leaves the process's memory flat, however many there are."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read = 0
        with path.open("rb") as file:
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else None
        self.array = np.frombuffer(self._map or b"", np.uint8).reshape(-1, FRAME, FRAME)

    def __len__(self) -> int:
        return len(self.array)

    def take(self, rows: np.ndarray) -> np.ndarray:
        frames = self.array[rows]
        self._read += len(rows)
        if self._read > _RELEASE_AFTER and self._map and hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)  # The system keeps the pages cached if it has room.
            self._read = 0
        return frames


def gather(files: Sequence[FrameFile], rows: np.ndarray, numbers: np.ndarray | int) -> np.ndarray:
    """The frame at each row of the file with each number."""
    numbers = np.broadcast_to(numbers, len(rows))
    frames = np.empty((len(rows), FRAME, FRAME), np.uint8)
    for number in np.unique(numbers):
        frames[numbers == number] = files[number].take(rows[numbers == number])
    return frames


@dataclass
class Index:
    """What each cached frame is, and what was left out."""

    labels: list[str] = field(default_factory=list)
    styles: list[str] = field(default_factory=list)
    variants: list[int] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=dict)
    """By cause, a description of each example."""


def decoded(source: Path) -> tuple[FrameFile, Index]:
    """A source's frames. They are decoded again when any of its files, or the way of preparing them, changes."""
    files = pictures_in(source) if source.is_dir() else [source]
    stamps = (f"{file} {stat.st_size} {stat.st_mtime_ns}" for file in files if file.exists() for stat in [file.stat()])
    path = _path(str(source), stamps)
    with FileLock(path.with_suffix(".lock")):
        if not (path.exists() and path.with_suffix(".json").exists()):
            index = Index()
            _write(path, _decode_all(source, index))
            write_atomically(path.with_suffix(".json"), json.dumps(asdict(index)).encode())
    return FrameFile(path), Index(**json.loads(path.with_suffix(".json").read_bytes()))


def printed_frames(chars: str) -> FrameFile:
    """These characters as the generator takes them."""
    return made(f"printed {chars}", len(chars), lambda: (source_font.source(char).frame for char in chars))


def clutter(count: int) -> FrameFile:
    return made(f"clutter {count}", count, lambda: clutter_frames(count, seed=0), ["with marks"])


def made(name: str, count: int, make: Callable[[], Iterable[np.ndarray]], stamps: Iterable[str] = ()) -> FrameFile:
    """Frames that are made once. Those of the same name with other stamps are deleted."""
    path = _path(name, stamps)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            _write(path, progress_bar(count, "frames", make()))
    return FrameFile(path)


@cache
def _preparation() -> str:
    code = sorted(Path(ccsdk.pictures.__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in code)).hexdigest()


def _path(name: str, stamps: Iterable[str]) -> Path:
    def digest(lines: Iterable[str]) -> str:
        return hashlib.sha256("\n".join(lines).encode(errors="surrogateescape")).hexdigest()[:16]

    folder = cache_folder() / "frames"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{digest([name])}-{digest([_preparation(), *stamps])}.frames"


def _write(path: Path, frames: Iterable[np.ndarray]) -> None:
    for outdated in path.parent.glob(f"{path.name.split('-')[0]}-*"):
        if outdated.name.split(".")[0] != path.stem:
            outdated.unlink()
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(frame.tobytes() for frame in frames)


def _decode_all(source: Path, index: Index) -> Iterator[np.ndarray]:
    total = sum(1 for _ in examples(source))
    workers = usable_cores() if total >= _WORTH_PROCESSES else 1
    with ExitStack() as stack:
        work = _decode
        if workers > 1:
            pool = stack.enter_context(ProcessPoolExecutor(workers, get_context("spawn"), cv2.setNumThreads, (0,)))

            def work(batch: Sequence[Example]) -> list[tuple[Example, np.ndarray | tuple[str, str]]]:
                return pool.submit(_decode, batch).result()

        for example, outcome in progress_bar(total, "pictures", in_batches(work, examples(source), 256, workers)):
            if isinstance(outcome, tuple):
                index.skipped.setdefault(outcome[0], []).append(outcome[1])
                continue
            index.labels.append(example.label)
            index.styles.append(example.style)
            index.variants.append(example.variant)
            index.parts.append(example.part)
            yield outcome


def _decode(batch: Sequence[Example]) -> list[tuple[Example, np.ndarray | tuple[str, str]]]:
    return [(example._replace(picture=b""), _frame_or_fault(example)) for example in batch]


def _frame_or_fault(example: Example) -> np.ndarray | tuple[str, str]:
    if not is_character(example.label):
        return "with unknown labels", repr(example.label)
    try:
        return example.frame()
    except PictureError as error:
        return "blank" if isinstance(error, BlankPictureError) else "unreadable", str(error)
