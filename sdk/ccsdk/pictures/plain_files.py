"""Knows a PNG or a JPEG that holds nothing but its pixels, which can go straight to Pillow's decoder.

For a small picture, `Image.open` and the search for an orientation take as long as the decoding.
"""

import struct
import zlib
from typing import NamedTuple

from PIL import Image

_PNG_START, _JPEG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\xff\xd8"
_PNG_MODES = {b"\x08\0\0\0\0": "L", b"\x08\x02\0\0\0": "RGB", b"\x08\x06\0\0\0": "RGBA"}  # 8 bits, not interlaced.
_IDLE_CHUNKS = frozenset({b"pHYs", b"sRGB", b"gAMA", b"cHRM", b"bKGD", b"tIME"})
_JPEG_MODES = {1: "L", 3: "RGB"}
_FRAMES, _SCAN = (0xFFC0, 0xFFC2), 0xFFDA
_IDLE_SEGMENTS = frozenset({0xFFE0, 0xFFDB, 0xFFC4, 0xFFDD, 0xFFFE})  # JFIF, two tables, restarts and a comment.
_LARGEST_JPEG = 255  # A larger one may be decoded at a smaller size, which saves more.
_MOST_BYTES = 2**17


class PlainFile(NamedTuple):
    mode: str
    size: tuple[int, int]
    stream: bytes
    decoder: tuple[str, ...]

    def decoded(self) -> Image.Image:
        return Image.frombytes(self.mode, self.size, self.stream, *self.decoder)


def plain_file(data: bytes) -> PlainFile | None:
    """None for any other file, or a broken one."""
    try:
        if len(data) > _MOST_BYTES:
            return None
        return _png(data) if data.startswith(_PNG_START) else _jpeg(data) if data.startswith(_JPEG_START) else None
    except struct.error:
        return None


def _png(data: bytes) -> PlainFile | None:
    width, height, layout, checksum = struct.unpack_from(">II5sI", data, len(_PNG_START))
    if layout not in _PNG_MODES or checksum != zlib.crc32(data[12:29]):
        return None
    position, parts, mode = 33, [], _PNG_MODES[layout]
    while True:
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind == b"IDAT":
            parts.append(data[position + 8 : position + 8 + length])
        elif kind not in _IDLE_CHUNKS:
            return PlainFile(mode, (width, height), b"".join(parts), ("zip", mode)) if kind == b"IEND" else None
        position += length + 12


def _jpeg(data: bytes) -> PlainFile | None:
    position, frames = len(_JPEG_START), []
    while True:
        marker, length = struct.unpack_from(">HH", data, position)
        if marker in _FRAMES:
            frames.append(struct.unpack_from(">BHHB", data, position + 4))
        elif marker not in _IDLE_SEGMENTS or length < 2:
            break
        position += length + 2
    if marker != _SCAN or len(frames) != 1:
        return None
    bits, height, width, channels = frames[0]
    if bits != 8 or channels not in _JPEG_MODES or max(width, height) > _LARGEST_JPEG:
        return None
    return PlainFile(mode := _JPEG_MODES[channels], (width, height), data, ("jpeg", mode, ""))
