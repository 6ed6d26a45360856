"""`.ccstyle` files: a learnt hand, with the weights that write it and the samples that it was learnt from.

`docs/formats.md` describes the format.
"""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self, TypeGuard

import numpy as np
from PIL import Image

from ccsdk.errors import CcsdkError, StyleError
from ccsdk.models.folder import Style
from ccsdk.pictures.framing import FRAME
from ccsdk.support.limits import MAX_SAMPLES, MAX_STYLE_BYTES

FORMAT = 1
SUFFIX = ".ccstyle"
ARCHITECTURE = "compact-writer"

_ABOUT, _WEIGHTS, _GOLDEN = "style.json", "weights.safetensors", "golden.safetensors"
_MOST_UNPACKED = 2 * MAX_STYLE_BYTES
_GREYS = [level * 17 for level in reversed(range(16)) for _ in "rgb"]


class PackedSamples(Mapping[str, np.ndarray]):
    """Frames by character, decoded when they are asked for."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def __getitem__(self, char: str) -> np.ndarray:
        file = self._files[char]
        with _explained(f"the style's sample of {char}"), Image.open(io.BytesIO(file), formats=["PNG"]) as image:
            if image.size != (FRAME, FRAME):
                raise ValueError(f"it is not {FRAME} x {FRAME}")
            return ~np.asarray(image.convert("L"))

    def __contains__(self, char: object) -> bool:
        return char in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


@dataclass(frozen=True)
class StyleFile:
    style: Style
    weights: Mapping[str, np.ndarray]
    """The writer's checkpoint. Its style table has two rows: the hand, and a plain one to redraw towards."""
    golden: Mapping[str, np.ndarray]
    samples: Mapping[str, np.ndarray]

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        """`name` is what errors call it."""
        from safetensors.numpy import load

        with _entries(content, name) as (about, read):
            if (about["format"], about["architecture"]) != (FORMAT, ARCHITECTURE):
                raise StyleError(f"{name} has format {about['format']!r:.20}, for a newer writer: upgrade ccsdk")
            weights, golden = load(read(_WEIGHTS)), load(read(_GOLDEN))
            if not all(np.isfinite(tensor).all() for tensor in weights.values()):
                raise ValueError("its weights hold NaN")
            style = Style(
                **{key: str(value)[:200].encode(errors="replace").decode() for key, value in about["style"].items()}
            )
            samples = {char: read(_sample_name(char)) for char in dict.fromkeys(about["samples"])}
            return cls(style, weights, golden, PackedSamples(samples))

    def packed(self) -> bytes:
        from safetensors.numpy import save

        about = {"format": FORMAT, "architecture": ARCHITECTURE, "style": asdict(self.style)}
        entries = {
            _ABOUT: json.dumps(about | {"samples": "".join(self.samples)}, indent=1).encode(),
            _WEIGHTS: save(dict(self.weights)),
            _GOLDEN: save(dict(self.golden)),
            **{_sample_name(char): _encoded(frame) for char, frame in self.samples.items()},
        }
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in entries.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return file.getvalue()


@contextmanager
def _entries(content: bytes, name: str) -> Iterator[tuple[Any, Callable[[str], bytes]]]:
    """What the archive says of itself, and a function that reads any of its entries."""
    with _explained(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > _MOST_UNPACKED or len(entries) > 2 * MAX_SAMPLES:
            raise ValueError("it unpacks to more than a style can hold")
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise ValueError("it is not packed with Deflate")

        def read(entry: str) -> bytes:
            with archive.open(entry) as file:  # With no size, it would unpack past what the archive declared.
                return file.read(archive.getinfo(entry).file_size)

        yield json.loads(read(_ABOUT)), read


def is_style_path(style: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(style, os.PathLike) or (isinstance(style, str) and style.lower().endswith(SUFFIX))


def version_of(path: str | os.PathLike[str]) -> tuple[str, int, int, int]:
    """A key that changes when the file does, and is quick enough to get for every call."""
    with _explained(repr(os.fspath(path)[:500])):
        status = Path(path).stat()
    return os.fspath(path), status.st_ino, status.st_mtime_ns, status.st_size


def read_content(path: str | os.PathLike[str]) -> bytes:
    with _explained(repr(os.fspath(path)[:500])), Path(path).open("rb") as file:
        content = file.read(MAX_STYLE_BYTES + 1)
        if len(content) > MAX_STYLE_BYTES:
            raise ValueError(f"it is larger than {MAX_STYLE_BYTES // 10**6} MB")
        return content


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _sample_name(char: str) -> str:
    return f"samples/{ord(char):04X}.png"


def _encoded(frame: np.ndarray) -> bytes:
    """Sixteen greys place an edge to a sixteenth of a pixel, in half the bytes."""
    image, file = Image.fromarray(np.rint(frame / 17).astype(np.uint8)), io.BytesIO()
    image.putpalette(_GREYS)
    image.save(file, "PNG", bits=4, optimize=True)
    return file.getvalue()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except CcsdkError, MemoryError:
        raise
    except Exception as error:  # Three parsers, each with exceptions of its own.
        cause = getattr(error, "strerror", None) or f"not a style file, or damaged ({str(error)[:200]!a})"
        raise StyleError(f"{name}: {cause}") from error
