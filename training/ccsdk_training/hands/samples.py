"""Gathers a hand's samples from whatever the user has, and checks that each is the character it claims to be."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from ccsdk.backends import open_backend
from ccsdk.errors import InputError, PictureError
from ccsdk.glyph import source_font
from ccsdk.hands.style_file import SUFFIX, StyleFile, read_content
from ccsdk.hands.template import CHARACTERS
from ccsdk.pictures import View, pictures_in, prepare
from ccsdk.pictures.documents import Document
from ccsdk.reading.recognizer import ReadingOptions, Recognizer
from ccsdk.support.limits import MAX_SAMPLES
from ccsdk.support.machine import usable_cores
from ccsdk_training.data.labels import bundled_recognizer
from ccsdk_training.data.sources import FONT_SUFFIXES, examples
from ccsdk_training.hands.scanning import scan

FramesByChar = dict[str, np.ndarray]
Note = Callable[[str], object]

_SURE, _NO_CHANCE = 0.6, 0.05
_MOST_NAMED = 40
_NAMED = re.compile(r"(?:u\+?|uni)([0-9a-f]{4,5})|(.)(?:[ _-]*\(?\d{1,3}\)?)?", re.IGNORECASE)


def gather(inputs: Sequence[Path], note: Note) -> FramesByChar:
    """The last sample of each character, the latest first. A bad file is an error, unless it lies in a folder."""
    samples: FramesByChar = {}
    for path in inputs:
        if not path.exists():
            raise InputError(f"{str(path)!r} does not exist")
        replaced = ""
        # By stem, so that `永 (2).png` comes after `永.png`.
        for file in sorted(pictures_in(path, note), key=lambda file: file.with_suffix("")) if path.is_dir() else [path]:
            try:
                for char, frame in _in_file(file, note):
                    replaced += char if samples.pop(char, None) is not None and char not in replaced else ""
                    samples[char] = frame
            except PictureError as error:
                if not path.is_dir():
                    raise
                note(f"passed over {error}")
        if replaced:
            more = f" and {len(replaced) - _MOST_NAMED:,} more" if len(replaced) > _MOST_NAMED else ""
            note(f"{str(path)!r} replaces the earlier samples of {replaced[:_MOST_NAMED]}{more}")
    if len(samples) > MAX_SAMPLES:
        note(f"kept the last {MAX_SAMPLES:,} of {len(samples):,} characters, which is all that a style holds")
    return dict(islice(reversed(samples.items()), MAX_SAMPLES))


def misreadings(samples: FramesByChar) -> tuple[dict[str, str], str]:
    """What each sample that reads as another character reads as; and those of them that surely are another."""
    model = bundled_recognizer()
    reader = Recognizer(model, open_backend("cpu", usable_cores()).load(model))
    misread, wrong = {}, ""
    for char in filter(reader.knows, samples):
        chance, best = reader.chances([char], [samples[char]])[0]
        if chance < best:
            misread[char] = reader.answer(reader.score([View(samples[char], 1, 1)])[0], ReadingOptions(1)).char
            in_print, best_in_print = reader.chances([char], [source_font.source(char).frame])[0]
            wrong += char if best > _SURE and chance < _NO_CHANCE and in_print >= best_in_print else ""
    return misread, wrong


def _in_file(file: Path, note: Note) -> Iterator[tuple[str, np.ndarray]]:
    suffix = file.suffix.lower()
    if suffix == SUFFIX:
        samples = StyleFile.parse(read_content(file), repr(str(file))).samples
        yield from ((char, frame) for char, frame in samples.items() if source_font.is_han(char))
    elif suffix in FONT_SUFFIXES:
        yield from _in_font(file, note)
    elif char := _named(file):
        yield char, prepare(file)
    else:
        yield from _on_sheets(file, note)


def _on_sheets(file: Path, note: Note) -> Iterator[tuple[str, np.ndarray]]:
    """A scanner's file may have a cover, or the blank back of each sheet."""
    faults = []
    with Document(file) as document:
        for index in range(len(document)):
            try:
                for sheet, frames in scan(page := document.page(index)).items():
                    note(f"{page.name}: {sheet.script} sheet {sheet.number + 1}, {len(frames)} boxes filled")
                    yield from frames.items()
            except PictureError as error:
                faults.append(error)
        if len(faults) == len(document):
            raise faults[0]
    for fault in faults:
        note(f"passed over {fault}")


def _named(file: Path) -> str | None:
    """The character in a name such as `永.png`, `永 (2).png` or `uni6C38.png`."""
    match = _NAMED.fullmatch(unicodedata.normalize("NFC", file.stem).strip())
    char = match and (chr(int(match[1], 16)) if match[1] else match[2])
    return char if char and source_font.is_han(char) else None


def _in_font(file: Path, note: Note) -> list[tuple[str, np.ndarray]]:
    """As many as a style holds. The template's characters are chosen first, and come last, where they are kept."""
    preferred, found = set("".join(CHARACTERS.values())), list[tuple[str, np.ndarray]]()
    for example in sorted(examples(file), key=lambda example: example.label not in preferred):
        if len(found) == MAX_SAMPLES:
            note(f"{str(file)!r}: stopped at {MAX_SAMPLES:,} characters, which is all that a style holds")
            break
        if source_font.is_han(example.label):
            with suppress(PictureError):  # Many fonts map a character to a blank glyph.
                found.append((example.label, example.frame()))
    return found[::-1]
