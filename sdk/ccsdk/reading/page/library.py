"""Texts that a page may be a copy of: the bundled classics, and the user's own."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ccsdk.errors import InputError
from ccsdk.support.limits import MAX_CHARACTERS
from ccsdk.support.planes import load_planes

CLASSICS = Path(__file__).with_name("classics.npz")

_NOT_HAN = re.compile("[^\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+")
_HASH_BITS, _HASH_FACTOR = 22, np.uint32(2654435761)
_MOST_HITS, _PIECE = 20_000, 2**15


class Text(NamedTuple):
    title: str
    author: str
    book: str


class Library:
    """All its texts end to end, with no punctuation, as code points."""

    def __init__(self, written: np.ndarray, ends: np.ndarray, texts: Sequence[Sequence[str]], folding: Folding) -> None:
        self.written, self._ends, self._texts = written, ends, texts
        self.folded = folding.codes(written)
        self._hashes = _hashed(self.folded)

    def text_at(self, place: int) -> tuple[Text, range]:
        number = int(self._ends.searchsorted(place, "right"))
        return Text(*self._texts[number]), range(int(self._ends[number - 1]) if number else 0, int(self._ends[number]))

    def hits(self, codes: np.ndarray) -> Iterator[tuple[int, int]]:
        """Where three characters in a row of `codes` are in the library: the place in each."""
        wanted = np.zeros(1 << _HASH_BITS, bool)
        wanted[_hashed(codes)] = True
        own: dict[tuple[int, ...], list[int]] = {}
        for place in range(len(codes) - 2):
            own.setdefault(tuple(codes[place : place + 3].tolist()), []).append(place)
        # `take` widens its indices, which for a piece at a time stay in the processor's cache.
        pieces = np.array_split(self._hashes, 1 + len(self._hashes) // _PIECE)
        places = np.flatnonzero(np.concatenate([wanted.take(piece) for piece in pieces]))[:_MOST_HITS]
        for place, found in zip(places.tolist(), self.folded[places[:, None] + np.arange(3)].tolist(), strict=True):
            yield from ((here, place) for here in own.get(tuple(found), ())[:4])


class Folding:
    """Written forms to the simplified ones that the recogniser groups them under."""

    def __init__(self, classes: str, groups: str) -> None:
        self._table = np.arange(0x40000, dtype=np.uint32)
        self._table[code_points(classes)] = code_points(groups)

    def codes(self, written: np.ndarray) -> np.ndarray:
        return self._table.take(written)


folding_for = cache(Folding)


@lru_cache(maxsize=2)
def classics(folding: Folding) -> Library:
    table = load_planes(CLASSICS)
    texts = json.loads(table["texts"].astype(np.uint8).tobytes())
    return Library(table["characters"].take(table["ranks"]), np.cumsum(table["lengths"]), texts, folding)


def own_library(texts: Mapping[str, str], folding: Folding) -> Library:
    bodies = list(map(han_only, texts.values()))
    return Library(code_points("".join(bodies)), np.cumsum([*map(len, bodies)]), [(t, "", "") for t in texts], folding)


def han_only(text: str) -> str:
    return _NOT_HAN.sub("", text)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def checked_expected(name: str, text: object) -> str:
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} must be text of up to {MAX_CHARACTERS:,} characters")
    if text.strip() and not han_only(text):
        raise InputError(f"{name} has no Han character: it is the text itself, and `library` takes a file")
    return han_only(text)


def checked_library(name: str, given: object) -> dict[str, str]:
    """Texts by title. A path is a text file, or a folder of them, each titled by its name."""
    if isinstance(given, str | os.PathLike):
        root = Path(given)
        paths = sorted(path for path in root.rglob("*.txt") if path.name[0] != ".") if root.is_dir() else [root]
        given = {
            (path.relative_to(root) if root.is_dir() else Path(path.name)).with_suffix("").as_posix(): _read(path)
            for path in paths
        }
        if not given:
            raise InputError(f"the folder {str(root)!r} has no .txt file")
    if not isinstance(given, Mapping) or not all(isinstance(part, str) for pair in given.items() for part in pair):
        raise InputError(f"{name} must be a file, a folder of .txt files, or a dict of texts by title")
    if sum(map(len, [*given, *given.values()])) > MAX_CHARACTERS:
        raise InputError(f"{name} may have {MAX_CHARACTERS:,} characters in all")
    return {title.encode(errors="replace").decode(): han_only(given[title]) for title in sorted(given)}


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8") as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read {str(path)!r}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise InputError(f"{str(path)!r} is not UTF-8; save it as that") from None


def _hashed(codes: np.ndarray) -> np.ndarray:
    codes = codes.astype(np.uint32, copy=False)
    return ((codes[:-2] * _HASH_FACTOR + codes[1:-1]) * _HASH_FACTOR + codes[2:]) * _HASH_FACTOR >> 32 - _HASH_BITS
