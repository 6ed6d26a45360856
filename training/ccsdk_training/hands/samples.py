"""Gathers a hand's samples from whatever the user has, and checks that each is the character it claims to be."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pypdfium2

from ccsdk import source_font
from ccsdk.backends import open_backend
from ccsdk.errors import InputError, PictureError
from ccsdk.hand_sheet import CHARACTERS
from ccsdk.limits import MAX_SAMPLES
from ccsdk.machine import usable_cores
from ccsdk.pictures import View, load, pictures_in, prepare
from ccsdk.reading import Reader
from ccsdk.style_file import SUFFIX, StyleFile, read_content
from ccsdk_training.data.labels import bundled_recognizer
from ccsdk_training.data.sources import FONT_SUFFIXES, examples
from ccsdk_training.hands.scanning import scan

Samples = dict[str, np.ndarray]
Note = Callable[[str], object]

_SURE, _NO_CHANCE = 0.6, 0.05
_SCAN_SIDE, _MOST_PAGES = 3000, 50
_NAMED = re.compile(r"(?:u\+?|uni)([0-9a-f]{4,5})|(.)(?:[ _-]*\(?\d{1,3}\)?)?", re.IGNORECASE)


def gather(inputs: Sequence[Path], note: Note) -> Samples:
    """The first sample of each character. A bad file is an error, unless it merely lies in a folder."""
    samples: Samples = {}
    for path in inputs:
        if not path.exists():
            raise InputError(f"{str(path)!r} does not exist")
        for file in [*pictures_in(path), *sorted(path.glob("[!.]*.[pP][dD][fF]"))] if path.is_dir() else [path]:
            if len(samples) >= MAX_SAMPLES:
                break
            try:
                for char, frame in _in_file(file, note):
                    samples.setdefault(char, frame)
                    if len(samples) == MAX_SAMPLES:
                        note(f"stopped at {MAX_SAMPLES:,} characters, which is all that a style holds")
                        break
            except PictureError as error:
                if not path.is_dir():
                    raise
                note(f"passed over {error}")
    return samples


def misreadings(samples: Samples) -> tuple[dict[str, str], str]:
    """What each sample that reads as another character reads as; and those of them that surely are another."""
    model = bundled_recognizer()
    reader = Reader(model, open_backend("cpu", usable_cores()).load(model))
    misread, wrong = {}, ""
    for char in filter(reader.knows, samples):
        chance, best = reader.chances([char], [samples[char]])[0]
        if chance < best:
            misread[char] = reader.answer(reader.score([View(samples[char], 1, 1)])[0], 1, "written").char
            in_print, best_in_print = reader.chances([char], [source_font.source(char).frame])[0]
            wrong += char if best > _SURE and chance < _NO_CHANCE and in_print >= best_in_print else ""
    return misread, wrong


def _in_file(file: Path, note: Note) -> Iterator[tuple[str, np.ndarray]]:
    suffix = file.suffix.lower()
    if suffix == SUFFIX:
        samples = StyleFile.parse(read_content(file), repr(str(file))).samples
        yield from ((char, frame) for char, frame in samples.items() if source_font.is_han(char))
    elif suffix in FONT_SUFFIXES:
        yield from _in_font(file)
    elif char := _named(file):
        yield char, prepare(file)
    else:
        for picture in _pdf_pages(file) if suffix == ".pdf" else [file]:
            for sheet, frames in scan(load(picture, repr(str(file)))).items():
                note(f"{str(file)!r}: {sheet.script} sheet {sheet.number + 1}, {len(frames)} boxes filled")
                yield from frames.items()


def _named(file: Path) -> str | None:
    """The character in a name such as `永.png`, `永 (2).png` or `uni6C38.png`."""
    match = _NAMED.fullmatch(unicodedata.normalize("NFC", file.stem).strip())
    char = match and (chr(int(match[1], 16)) if match[1] else match[2])
    return char if char and source_font.is_han(char) and file.suffix.lower() != ".pdf" else None


def _in_font(file: Path) -> Iterator[tuple[str, np.ndarray]]:
    """The template's characters first, in case there are more than a style holds."""
    preferred = set("".join(CHARACTERS.values()))
    for example in sorted(examples(file), key=lambda example: example.label not in preferred):
        if source_font.is_han(example.label):
            with suppress(PictureError):  # Many fonts map a character to a blank glyph.
                yield example.label, example.frame()


def _pdf_pages(file: Path) -> Iterator[np.ndarray]:
    try:
        with pypdfium2.PdfDocument(file) as document:
            if len(document) > _MOST_PAGES:
                raise PictureError(f"{str(file)!r}: it has more than {_MOST_PAGES} pages")
            for page in document:
                yield np.asarray(page.render(_SCAN_SIDE / max(page.get_size())).to_pil())
    except pypdfium2.PdfiumError as error:
        raise PictureError(f"{str(file)!r}: {error}") from error
