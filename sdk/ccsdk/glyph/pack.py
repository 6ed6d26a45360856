"""A pack: the real glyphs of one hand, as outlines. `docs/formats.md` describes the format."""

import io
import json
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from zlib_ng import zlib_ng

from ccsdk.errors import ModelError
from ccsdk.glyph.tracing import Outline, Rings

FORMAT = 1
_UNITS = 384  # To the em. Finer than the scans, which have about 170 pixels.
_BLOCK = 16  # Glyphs that are deflated together.


@dataclass(frozen=True)
class PackNotes:
    credit: str
    licence: str
    weight: float
    """The usual width of its strokes, in ems."""
    law: tuple[float, float]
    """The longer a glyph's outline, the finer its strokes: their width is `law[0] * length ** law[1]`."""
    joined: str = ""
    """The characters that the hand never wrote, and that are put together from parts of its glyphs."""


class PackedGlyph(NamedTuple):
    chars: str
    """Every character that it stands for."""
    outline: Outline


class Pack:
    def __init__(self, path: Path) -> None:
        try:
            with np.load(path, allow_pickle=False) as file:
                notes = json.loads(file["notes"].item())
                if notes.pop("format") != FORMAT:
                    raise ModelError(f"{str(path)!r} is a pack of a newer format: upgrade ccsdk")
                self.notes, self.chars = PackNotes(**notes), str(file["chars"].item())
                self._numbers, self._starts, self._blocks = file["glyphs"], file["starts"], file["blocks"]
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise ModelError(f"{str(path)!r} is not a pack of glyphs: {error!r:.200}") from error

    def forms(self, char: str) -> list[int]:
        """The number of each glyph of this character, the best first."""
        return self._numbers[bisect_left(self.chars, char) : bisect_right(self.chars, char)].tolist()

    def outline(self, number: int) -> Outline:
        block, place = divmod(number, _BLOCK)
        values = _inflated(self._blocks[self._starts[block] : self._starts[block + 1]].data)
        counts = values[:_BLOCK].tolist()
        first, steps = sum(counts[:place]), values[_BLOCK + sum(counts) :].reshape(-1, 2)
        before, lengths = values[_BLOCK : _BLOCK + first].sum(), values[_BLOCK + first :][: counts[place]]
        own = steps[before : before + lengths.sum()]
        return Rings((own.cumsum(0) / _UNITS).view(complex)[:, 0], lengths).outline()


def packed(glyphs: Sequence[PackedGlyph], notes: PackNotes) -> bytes:
    """A character's forms keep the order that they have here."""
    index = sorted((char, number) for number, glyph in enumerate(glyphs) for char in glyph.chars)
    blocks = [_block([glyph.outline for glyph in glyphs[n : n + _BLOCK]]) for n in range(0, len(glyphs), _BLOCK)]
    np.savez(
        file := io.BytesIO(),
        notes=json.dumps({"format": FORMAT, **asdict(notes)}),
        chars="".join(char for char, _ in index),
        glyphs=np.array([number for _, number in index], np.min_scalar_type(len(glyphs))),
        starts=np.cumsum([0, *map(len, blocks)], dtype=np.uint32),
        blocks=np.frombuffer(b"".join(blocks), np.uint8),
    )
    return file.getvalue()


def _block(outlines: Sequence[Outline]) -> bytes:
    contours = [*map(len, outlines), *[0] * (_BLOCK - len(outlines))]
    lengths = [len(points) for outline in outlines for points in outline]
    steps = [np.diff(np.rint(np.concatenate(outline) * _UNITS), prepend=0).view(float) for outline in outlines]
    values = np.concatenate([contours, lengths, *steps]).astype(np.int16)
    # With the sign in the lowest bit, nearly all high bytes are zero.
    planes = ((values << 1) ^ (values >> 15)).astype("<u2").view(np.uint8).reshape(-1, 2).T
    deflater = zlib.compressobj(9, strategy=zlib.Z_RLE)
    return deflater.compress(planes.tobytes()) + deflater.flush()


def _inflated(block: memoryview) -> np.ndarray:
    low, high = np.frombuffer(zlib_ng.decompress(block), np.uint8).reshape(2, -1).astype(np.int32)
    return ((high << 8 | low) >> 1) ^ -(low & 1)
