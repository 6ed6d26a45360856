"""The printed font: what the generator starts from, and what punctuation and Latin are set in."""

import json
import re
import threading
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFont

from ccsdk.errors import TextError
from ccsdk.pictures.framing import fit, ink_box

_FOLDER = Path(__file__).parent / "font"
FILES = {"han-common": "han-common.ttf", "han-rare": "han-rare.woff2", "other": "other.ttf"}
"""WOFF2 is smaller, but is unpacked whole when it is opened, which would delay a first glyph."""
_HAN_EM = 160  # The size that the generator's training sources were drawn at.
BASELINE = 0.356  # How far below the middle of a Han character the baseline lies, in ems.
_FINE_EM = 1000
_ACCENTED = re.compile(r".[\u0300-\u036f\u3099\u309a]+")

_freetype = threading.Lock()  # A face draws one glyph at a time.


class Printed(NamedTuple):
    """A printed character. `x` and `y` place its ink's corner, from the middle of its advance and of the line."""

    ink: np.ndarray
    x: float
    y: float


class SourceGlyph(NamedTuple):
    """A Han character framed for the generator, and where its ink naturally lies, in ems from the cell's middle."""

    frame: np.ndarray
    x: float
    y: float
    extent: float


@cache
def _parts() -> dict[str, str]:
    """Which file each character is in."""
    listed: dict[str, str] = json.loads((_FOLDER / "characters.json").read_bytes())
    return {char: part for part, chars in listed.items() for char in chars}


@cache
def _face(part: str, em: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FOLDER / FILES[part], em, layout_engine=ImageFont.Layout.BASIC)


def han_characters() -> str:
    """Every character that is written in a style."""
    return "".join(char for char in _parts() if is_han(char))


def is_han(char: str) -> bool:
    return _parts().get(char, "other") != "other"


def has(char: str) -> bool:
    return char in _parts()


def notices() -> str:
    """The font's copyright lines."""
    return (_FOLDER / "OFL.txt").read_text("utf-8").partition("\n\n")[0]


def drawn_as(char: str) -> str:
    """A compatibility form that the font lacks is drawn as the character that it stands for."""
    return char if has(char) else unicodedata.normalize("NFC", char)


def drawable(text: str, also: str = "") -> str:
    """The text with its accents composed, or an error that names what cannot be drawn and is not `also` allowed."""
    parts = _parts()
    if parts.keys() >= set(text).difference(also):
        return text
    # Not NFC throughout: that would swap forms that the font has for others.
    text = _ACCENTED.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
    text = "".join(map(drawn_as, text))
    if missing := [char for char in dict.fromkeys(text) if char not in parts and char not in also]:
        listed = ", ".join(f"{char!r} (U+{ord(char):04X})" for char in missing[:10])
        more = f" and {len(missing) - 10:,} more" if len(missing) > 10 else ""
        controls = all(unicodedata.category(char) == "Cc" for char in missing)
        reason = "a control character has no glyph" if controls else "not in the source font"
        raise TextError(f"cannot draw {listed}{more}: {reason}")
    return text


@lru_cache(maxsize=1024)  # 16 MB. So many characters make up nine tenths of a text.
def source(char: str) -> SourceGlyph:
    """A Han character, as the generator takes it."""
    with _freetype:
        ink, left, top = _rendered(_face(_parts()[char], _HAN_EM), char, "ls")
    box = ink_box(ink)
    x, y = left + box.x + (box.width - _HAN_EM) / 2, top + box.y + box.height / 2 + round(BASELINE * _HAN_EM)
    frame = fit(ink, box)
    frame.flags.writeable = False
    return SourceGlyph(frame, x / _HAN_EM, y / _HAN_EM, box.extent / _HAN_EM)


def advance(char: str) -> float:
    """The width that a character takes up, in ems. Full-width punctuation takes exactly one."""
    return 1 if is_han(char) else _advance(char)


@cache
def _advance(char: str) -> float:
    with _freetype:
        ems = _face("other", _FINE_EM).getlength(char) / _FINE_EM
    return 1 if abs(ems - 1) < 0.02 else ems


def printed(char: str, em: int) -> Printed:
    """A character at `em` pixels to the em."""
    with _freetype:
        return drawn(_face(_parts()[char], em), char)


def drawn(face: ImageFont.FreeTypeFont, char: str) -> Printed:
    ink, left, top = _rendered(face, char, "ms")
    return Printed(ink, left, top + BASELINE * face.size)


def _rendered(face: ImageFont.FreeTypeFont, char: str, anchor: str) -> tuple[np.ndarray, int, int]:
    """Its ink, and where that starts from the anchor."""
    mask, (left, top) = face.getmask2(char, "L", anchor=anchor)
    canvas = Image.new("L", (max(1, mask.size[0]), max(1, mask.size[1])))
    canvas.im.paste(mask, (0, 0, *mask.size))
    return np.frombuffer(canvas.tobytes(), np.uint8).reshape(canvas.height, -1), left, top
