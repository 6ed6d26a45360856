"""A picture as a PNG file.

Pillow's encoder tries every filter on every row, which takes longer than writing the glyphs. On flat colours, the
difference from the row above, packed by run lengths, is as small and ten times quicker.
"""

import struct
from typing import IO

import numpy as np
from PIL import Image
from zlib_ng import zlib_ng

_COLOUR_TYPES = {"L": 0, "RGB": 2, "RGBA": 6}
_FILTER_UP = 2
_PIXELS_A_BAND = 2**18
_INCHES_A_METRE = 1000 / 25.4


def write_png(image: Image.Image, file: IO[bytes], dpi: float | None, comment: str) -> None:
    """For the modes L, RGB and RGBA."""
    file.write(b"\x89PNG\r\n\x1a\n")
    _write_chunk(file, b"IHDR", struct.pack(">IIBB3x", *image.size, 8, _COLOUR_TYPES[image.mode]))
    if dpi:
        _write_chunk(file, b"pHYs", struct.pack(">IIB", *[round(dpi * _INCHES_A_METRE)] * 2, 1))
    if comment:
        _write_chunk(file, b"tEXt", b"Comment\0" + comment.encode())
    packer, height = zlib_ng.compressobj(1, strategy=zlib_ng.Z_RLE), max(1, _PIXELS_A_BAND // image.width)
    for top in range(0, image.height, height):
        # With the row above it. Above the first, Pillow and PNG both have zeros.
        band = np.asarray(image.crop((0, top - 1, image.width, min(top + height, image.height))))
        band = band.reshape(len(band), -1)
        rows = np.full((len(band) - 1, 1 + band.shape[1]), _FILTER_UP, np.uint8)
        np.subtract(band[1:], band[:-1], out=rows[:, 1:])
        if packed := packer.compress(rows.data):
            _write_chunk(file, b"IDAT", packed)
    _write_chunk(file, b"IDAT", packer.flush())
    _write_chunk(file, b"IEND", b"")


def _write_chunk(file: IO[bytes], kind: bytes, content: bytes) -> None:
    file.write(len(content).to_bytes(4) + kind + content + zlib_ng.crc32(kind + content).to_bytes(4))
