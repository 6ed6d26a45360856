"""Opens a path, bytes, a file, a PIL image or an array, and decodes no more of it than is needed."""

import io
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ccsdk.errors import CcsdkError, PictureError
from ccsdk.pictures.paged import PdfPages, TiffPages
from ccsdk.pictures.pixels import eight_bit, from_array, opaque
from ccsdk.pictures.plain_files import plain_file
from ccsdk.support.limits import MAX_PICTURE_BYTES, MAX_PICTURE_PIXELS, check_picture_size

Picture = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | np.ndarray
Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the upright picture."""

WHOLE: Region = (0, 0, 1, 1)
UNNAMED_PICTURE = "the picture"
PAGED: dict[str, type[TiffPages | PdfPages]] = {"TIFF": TiffPages, "PDF": PdfPages}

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
    {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif", ".heic", ".heif", ".pdf"}
)

# A caller's image may be shared between threads, and Pillow's lazy loading is not safe for that.
_lazy_load = threading.Lock()


class Origin(NamedTuple):
    file: str | None = None
    """If it was given as a path."""
    page: int | None = None
    """From 1, in a file of several."""


def origin_of(picture: object) -> Origin:
    if isinstance(picture, LoadedPicture):
        return picture.origin
    return Origin(os.fspath(picture) if isinstance(picture, str | os.PathLike) else None)


class LoadedPicture:
    """An upright picture, from which regions are taken at the detail that they need."""

    def __init__(self, name: str, content: bytes | Image.Image, origin: Origin | None = None) -> None:
        self.name, self.origin = name, origin or Origin()
        self.content = content
        self._decoded: Image.Image | None = None
        self._opened: Image.Image | None = None
        self._plain = plain_file(content) if isinstance(content, bytes) else None
        with explained(name):
            if self._plain:
                width, height = self._plain.size
            else:
                self._opened = _open(content) if isinstance(content, bytes) else content
                width, height = self._opened.size
            check_picture_size(width, height)
        self.extent, self.area = max(width, height), width * height

    def forget_pixels(self) -> None:
        """They are decoded again if they are asked for."""
        self._opened = self._decoded = None

    def pixels(self, reduction: int, region: Region = WHOLE) -> np.ndarray:
        """A region at about 1/`reduction` of full size, as opaque H x W or H x W x 3 bytes."""
        image = self.image(reduction)
        width, height = image.size
        remaining = max(1, round(reduction * max(width, height) / self.extent))
        if remaining > 1 or region != WHOLE:
            left, top = int(region[0] * width), int(region[1] * height)
            box = left, top, max(left + 1, round(region[2] * width)), max(top + 1, round(region[3] * height))
            image = image.reduce(remaining, box)
        return opaque(np.asarray(image))

    def image(self, reduction: int = 1) -> Image.Image:
        """The whole picture, upright, as L, RGB or RGBA, and no more than `reduction` times smaller."""
        if self._decoded and max(self._decoded.size) * reduction >= self.extent:
            return self._decoded
        with explained(self.name):
            if self._plain:
                self._decoded = self._plain.decoded()
                return self._decoded
            if isinstance(self.content, bytes):
                image, self._opened = self._opened or _open(self.content), None
                # JPEG can skip most of its work when the result may be smaller.
                image.draft(None, (max(1, image.width // reduction), max(1, image.height // reduction)))
                image.load()
                turned = _is_turned(image)
            else:
                image = self.content
                with _lazy_load:
                    image.load()
                    turned = _is_turned(image)
            self._decoded = eight_bit(ImageOps.exif_transpose(image) if turned else image)
        return self._decoded


def load(picture: Picture | LoadedPicture, unnamed: str = UNNAMED_PICTURE) -> LoadedPicture:
    """Opens a picture and checks its size. Errors call it by its file name, or else `unnamed`."""
    return (
        picture
        if isinstance(picture, LoadedPicture)
        else LoadedPicture(*name_and_content(picture, unnamed), origin_of(picture))
    )


def name_and_content(picture: Picture | LoadedPicture, unnamed: str) -> tuple[str, bytes | Image.Image]:
    """What errors call a picture, and either its file's bytes or its image."""
    if isinstance(picture, LoadedPicture):
        return picture.name, picture.content
    if isinstance(picture, bytes | bytearray | memoryview):
        return unnamed, bytes(picture)
    name = name_of(picture, unnamed)
    if isinstance(picture, Image.Image):
        return name, picture
    with explained(name):
        if isinstance(picture, np.ndarray):
            return name, _checked_array(picture)
        if isinstance(picture, str | os.PathLike):
            with Path(picture).open("rb") as file:
                return name, _read(file)
        if hasattr(picture, "read"):
            return name, _read(picture)
        kind = type(picture).__name__
        raise PictureError(f"expected a path, bytes, an open file, a PIL image or a NumPy array, not {kind}")


def picture_bytes(name: str, picture: Picture) -> bytes:
    """As a file's bytes, which a server can be sent. They are not decoded yet."""
    name, content = name_and_content(picture, name)
    if isinstance(content, Image.Image):
        LoadedPicture(name, content).image().save(file := io.BytesIO(), "PNG", compress_level=1)
        return file.getvalue()
    if format_of(content) == "PDF":
        raise PictureError(f"{name}: it has to be a picture, not a PDF")
    LoadedPicture(name, content)
    return content


def pictures_in(folder: Path, note: Callable[[str], object] | None = None) -> list[Path]:
    """The pictures and PDFs in a folder and below it, by name, but for hidden ones such as macOS's `._a.png`.

    `note` is told of any other files.
    """
    shown = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    files = sorted(path for path in shown if not path.is_dir())
    if note and (others := [path.name for path in files if path.suffix.lower() not in _SUFFIXES]):
        named = ", ".join(map(repr, others[:3])) + (f" and {len(others) - 3:,} more" if len(others) > 3 else "")
        note(f"passed over {named} in {str(folder)!r}: not named as a picture or a PDF")
    return [path for path in files if path.suffix.lower() in _SUFFIXES]


def format_of(start: bytes) -> str | None:
    kind = next((kind for offset, signature, kind in _SIGNATURES if start.startswith(signature, offset)), None)
    return kind or ("PDF" if b"%PDF-" in start[:1024] else None)


def name_of(picture: object, unnamed: str = UNNAMED_PICTURE) -> str:
    if not isinstance(picture, str | os.PathLike):
        picture = getattr(picture, "filename", None) or getattr(picture, "name", None)
    return repr(os.fspath(picture)[:500]) if isinstance(picture, str | os.PathLike) else unnamed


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
    check_picture_size(array.shape[1], array.shape[0])
    return from_array(array)


def _open(data: bytes) -> Image.Image:
    _check_length(len(data))
    kind = format_of(data)
    if kind is None:
        raise PictureError("not a PNG, JPEG, WebP, GIF, TIFF, BMP, AVIF, HEIC or PDF file" if data else "it is empty")
    if kind in PAGED:
        with closing(PAGED[kind](io.BytesIO(data))) as pages:
            if len(pages) > 1:
                raise PictureError(f"it has {len(pages):,} pages, and this takes one; use read_pages or `ccsdk read`")
            return pages.image(0)
    if kind == "HEIC":
        from pi_heif import HeifImageFile

        return HeifImageFile(io.BytesIO(data))
    return Image.open(io.BytesIO(data), formats=[kind])


def _is_turned(image: Image.Image) -> bool:
    return image.getexif().get(ExifTags.Base.Orientation, 1) != 1


def _check_length(length: int) -> None:
    if length > MAX_PICTURE_BYTES:
        raise PictureError(f"too large: the limit is {MAX_PICTURE_BYTES >> 20} MiB")


@contextmanager
def explained(name: str) -> Iterator[None]:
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
