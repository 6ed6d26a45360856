"""The printed font: what the generator starts from, and what punctuation and Latin are set in."""

import json
import re
import threading
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ccsdk.errors import TextError
from ccsdk.pictures.framing import fit, ink_box

_FOLDER = Path(__file__).parent / "font"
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
    return ImageFont.truetype(_FOLDER / f"{part}.woff2", em, layout_engine=ImageFont.Layout.BASIC)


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


def source(char: str) -> SourceGlyph:
    """A Han character, as the generator takes it."""
    side = _HAN_EM * 5 // 4
    baseline = side // 2 + round(BASELINE * _HAN_EM)
    canvas = Image.new("L", (side, side))
    with _freetype:
        ImageDraw.Draw(canvas).text(((side - _HAN_EM) // 2, baseline), char, 255, _face(_parts()[char], _HAN_EM), "ls")
    ink = np.asarray(canvas)
    box = ink_box(ink)
    x, y = ((start + length / 2 - side / 2) / _HAN_EM for start, length in zip(box[:2], box[2:], strict=True))
    return SourceGlyph(fit(ink, box), x, y, box.extent / _HAN_EM)


def advance(char: str) -> float:
    """The width that a character takes up, in ems. Full-width punctuation takes exactly one."""
    if is_han(char):
        return 1
    with _freetype:
        ems = _face("other", _FINE_EM).getlength(char) / _FINE_EM
    return 1 if abs(ems - 1) < 0.02 else ems


def printed(char: str, em: int) -> Printed:
    """A character at `em` pixels to the em."""
    with _freetype:
        return drawn(_face(_parts()[char], em), char)


def drawn(face: ImageFont.FreeTypeFont, char: str) -> Printed:
    left, top, right, bottom = (int(edge) for edge in face.getbbox(char, anchor="ms"))
    canvas = Image.new("L", (max(1, right - left), max(1, bottom - top)))
    ImageDraw.Draw(canvas).text((-left, -top), char, 255, face, "ms")
    return Printed(np.asarray(canvas), left, top + BASELINE * face.size)
