"""The formats that hold several pages, TIFF and PDF. One page is decoded at a time."""

import threading
from contextlib import closing
from math import sqrt
from typing import IO, Any

from PIL import Image
from PIL.TiffImagePlugin import TiffImageFile

from ccsdk.errors import PictureError
from ccsdk.support.limits import MAX_PAGES, MAX_PICTURE_PIXELS, check_picture_size

_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_PIXELS_A_POINT, _MOST_DRAWN_PIXELS = 200 / 72, 16_000_000
_PAGES_AN_OPENING = 8  # PDFium keeps all that it has parsed until the document is closed.

_pdfium = threading.RLock()  # It allows one call at a time in a process, even on different documents.


class TiffPages:
    def __init__(self, file: IO[bytes]) -> None:
        self._image = TiffImageFile(file)
        self._frames: list[int] = []
        for frame in range(2 * MAX_PAGES + 1):
            if not self._image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                self._frames.append(frame)
            try:
                self._image.seek(frame + 1)
            except EOFError:
                break
        self._frames = self._frames or [0]

    def __len__(self) -> int:
        return len(self._frames)

    def image(self, index: int) -> Image.Image:
        """Valid until the next is asked for."""
        self._image.seek(self._frames[index])
        check_picture_size(*self._image.size)
        return self._image

    def close(self) -> None:
        """The file is its caller's."""


class PdfPages:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._document, self._drawn = file, None, 0
        with _pdfium:
            self._count = len(self._opened())

    def __len__(self) -> int:
        return self._count

    def image(self, index: int) -> Image.Image:
        with _pdfium:
            with closing(self._opened()[index]) as page:
                scale = _scale(page)
                check_picture_size(*(round(side * scale) for side in page.get_size()))
                # A little less, since it rounds up, and a scan is to keep its own pixels.
                with closing(page.render(scale * (1 - 1e-6))) as bitmap:
                    image = bitmap.to_pil().copy()
            self._drawn += 1
            if self._drawn % _PAGES_AN_OPENING == 0:
                self.close()
        return image

    def close(self) -> None:
        with _pdfium:
            if self._document is not None:
                self._document.close()
            self._document = None

    def _opened(self) -> Any:
        import pypdfium2

        if self._document is None:
            try:
                self._document = pypdfium2.PdfDocument(self._file)
            except pypdfium2.PdfiumError as error:
                if "password" in str(error):
                    raise PictureError("it needs a password; save a copy that has none") from None
                raise
        return self._document


def _scale(page: Any) -> float:
    """Pixels to a point: a scan's own; otherwise 200 dpi, or that of a finer picture on the page."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    width, height = page.get_size()
    area, scans = width * height, []
    for picture in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
        matrix, (across, down) = picture.get_matrix(), picture.get_px_size()
        covered = abs(matrix.a * matrix.d - matrix.b * matrix.c)
        if covered > 0.05 * area:
            scans.append((sqrt(across * down / covered), covered))
    usual = min(_PIXELS_A_POINT, sqrt(_MOST_DRAWN_PIXELS / area))
    is_scan = len(scans) == 1 and scans[0][1] > 0.9 * area and not page.get_textpage().count_chars()
    scale = scans[0][0] if is_scan else max([usual, *(own for own, _ in scans)])
    return min(scale, sqrt(0.99 * MAX_PICTURE_PIXELS / area))
