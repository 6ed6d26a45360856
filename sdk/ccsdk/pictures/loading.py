"""Opens a path, bytes, a file, a PIL image or an array, and decodes no more of it than is needed."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ccsdk.errors import CcsdkError, PictureError
from ccsdk.limits import MAX_PICTURE_BYTES, MAX_PICTURE_PIXELS
from ccsdk.pictures.pixels import eight_bit, from_array, opaque

Picture = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | np.ndarray
Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the upright picture."""

WHOLE: Region = (0, 0, 1, 1)
UNNAMED_PICTURE = "the picture"

# Only these decoders ever see a user's bytes: others in Pillow start outside programs, such as Ghostscript.
_SIGNATURES = (
    (0, b"\x89PNG", "PNG"),
    (0, b"\xff\xd8\xff", "JPEG"),
    (8, b"WEBP", "WEBP"),
    (0, b"GIF8", "GIF"),
    (0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), "TIFF"),
    (0, b"BM", "BMP"),
    (4, b"ftypavi", "AVIF"),
    (4, b"ftyp", "HEIC"),
)
_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif", ".heic", ".heif"}
)

# A caller's image may be shared between threads, and Pillow's lazy loading is not safe for that.
_lazy_load = threading.Lock()


class LoadedPicture:
    """An upright picture, from which regions are taken at the detail that they need."""

    def __init__(self, name: str, content: bytes | Image.Image) -> None:
        self.name = name
        self._content = content
        self._decoded: Image.Image | None = None
        with _explained(name):
            self._opened = _open(content) if isinstance(content, bytes) else content
            _check_size(*self._opened.size)
        self.extent, self.area = max(self._opened.size), self._opened.width * self._opened.height

    def pixels(self, reduction: int, region: Region = WHOLE) -> np.ndarray:
        """A region at about 1/`reduction` of full size, as opaque H x W or H x W x 3 bytes."""
        image = self.image(reduction)
        width, height = image.size
        left, top = int(region[0] * width), int(region[1] * height)
        box = left, top, max(left + 1, round(region[2] * width)), max(top + 1, round(region[3] * height))
        remaining = max(1, round(reduction * max(image.size) / self.extent))
        if remaining > 1 or region != WHOLE:
            image = image.reduce(remaining, box)
        return opaque(np.asarray(image))

    def image(self, reduction: int = 1) -> Image.Image:
        """The whole picture, upright, as L, RGB or RGBA, and no more than `reduction` times smaller."""
        if self._decoded and max(self._decoded.size) * reduction >= self.extent:
            return self._decoded
        with _explained(self.name):
            if isinstance(self._content, bytes):
                image = _open(self._content) if self._decoded else self._opened
                # JPEG can skip most of its work when the result may be smaller.
                image.draft(None, (max(1, image.width // reduction), max(1, image.height // reduction)))
                image.load()
                turned = _is_turned(image)
            else:
                image = self._content
                with _lazy_load:
                    image.load()
                    turned = _is_turned(image)
            self._decoded = eight_bit(ImageOps.exif_transpose(image) if turned else image)
        return self._decoded


def load(picture: "Picture | LoadedPicture", unnamed: str = UNNAMED_PICTURE) -> LoadedPicture:
    """Opens a picture and checks its size. Errors call it by its file name, or else `unnamed`."""
    return picture if isinstance(picture, LoadedPicture) else LoadedPicture(*name_and_content(picture, unnamed))


def name_and_content(picture: Picture, unnamed: str) -> tuple[str, bytes | Image.Image]:
    """What errors call a picture, and either its file's bytes or its image."""
    if isinstance(picture, bytes | bytearray | memoryview):
        return unnamed, bytes(picture)
    name = _name_of(picture) or unnamed
    if isinstance(picture, Image.Image):
        return name, picture
    with _explained(name):
        if isinstance(picture, np.ndarray):
            return name, _checked_array(picture)
        if isinstance(picture, str | os.PathLike):
            with Path(picture).open("rb") as file:
                return name, _read(file)
        if hasattr(picture, "read"):
            return name, _read(picture)
        kind = type(picture).__name__
        raise PictureError(f"expected a path, bytes, an open file, a PIL image or a NumPy array, not {kind}")


def pictures_in(folder: Path) -> list[Path]:
    """The picture files in a folder and below it, by name, but for hidden ones such as macOS's `._a.png`."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES and not path.is_dir())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))


def _name_of(picture: object) -> str | None:
    if not isinstance(picture, str | os.PathLike):
        picture = getattr(picture, "filename", None) or getattr(picture, "name", None)
    return repr(os.fspath(picture)[:500]) if isinstance(picture, str | os.PathLike) else None


def _read(file: IO[bytes]) -> bytes:
    if isinstance(file, io.TextIOBase):
        raise PictureError('the file is open as text; open it with "rb"')
    if getattr(file, "seekable", bool)():
        file.seek(0, os.SEEK_END)
        length = file.tell()
        _check_length(length)
        file.seek(0)  # As Pillow does, so that a buffer can be read straight after it was written.
        return file.read(length)
    return file.read(MAX_PICTURE_BYTES + 1)


def _checked_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[0] in (1, 3, 4) and array.shape[2] > 4:
        array = array.transpose(1, 2, 0)
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise PictureError(f"an array must be H x W, or H x W x 1 to 4 channels, not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    return from_array(array)


def _open(data: bytes) -> Image.Image:
    _check_length(len(data))
    kind = next((kind for offset, start, kind in _SIGNATURES if data.startswith(start, offset)), None)
    if kind is None:
        raise PictureError("not a PNG, JPEG, WebP, GIF, TIFF, BMP, AVIF or HEIC picture" if data else "it is empty")
    if kind == "HEIC":
        from pillow_heif import HeifImageFile

        return HeifImageFile(io.BytesIO(data))
    return Image.open(io.BytesIO(data), formats=[kind])


def _is_turned(image: Image.Image) -> bool:
    return image.getexif().get(ExifTags.Base.Orientation, 1) != 1


def _check_length(length: int) -> None:
    if length > MAX_PICTURE_BYTES:
        raise PictureError(f"too large: the limit is {MAX_PICTURE_BYTES >> 20} MiB")


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PICTURE_PIXELS:
        raise PictureError(f"too large: {width} x {height} pixels, and the limit is {MAX_PICTURE_PIXELS:,}")
    if not width * height:
        raise PictureError("it is empty")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turns whatever a decoder raises into one line that names the picture and the cause."""
    try:
        yield
    except CcsdkError as error:
        raise PictureError(f"{name}: {error}") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PictureError(f"{name}: too large: the limit is {MAX_PICTURE_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise PictureError(f"{name}: truncated or damaged (its header cannot be read)") from error
    except MemoryError:
        raise
    except Exception as error:  # Decoders raise anything from SyntaxError to struct.error.
        cause = getattr(error, "strerror", None) or f"truncated or damaged ({' '.join(str(error).split())})"
        raise PictureError(f"{name}: {cause}") from error
