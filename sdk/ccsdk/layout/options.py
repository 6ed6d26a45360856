"""The layout options, their checks, and each preset's defaults."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from PIL import ImageColor

from ccsdk.errors import InputError, TextError
from ccsdk.glyph.seal import MOST_CHARACTERS
from ccsdk.glyph.source_font import is_han
from ccsdk.layout.choices import Choices, choices
from ccsdk.layout.pinyin import checked_syllable
from ccsdk.layout.text import PAGE_BREAK, cleaned
from ccsdk.pictures.loading import Picture, picture_bytes
from ccsdk.support import limits
from ccsdk.support.forms.scripts import Script
from ccsdk.support.options import Option, Validated, between, number, options_of, whole_number

TRANSPARENT = "transparent"
PAPER_SIZES = {
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "b5": (176, 250),
    "letter": (215.9, 279.4),
}
GRIDS = ("squares", "tian", "mi")

PICTURE = "picture"
MATERIALS = {"rice": "#f2e9d2", "flecked": "#bf241b", "silk": "#dfcfa6", "stone": "#201e1c", "wood": "#1f1410"}
MOST_TAKES = 100

_SUITED = {"stone": {"ink": "#e4dcc8", "brush": True}, "wood": {"ink": "#e2b655", "brush": False}}
_BRUSHWORK = {"direction": "columns", "punctuation": "none", "ink": "#14110f", "paper": "rice", "brush": True}
_PRESETS: dict[str, dict[str, Any]] = {
    "scroll": _BRUSHWORK | {"spacing": -0.08, "line_spacing": 0.16, "margin": 0.6},
    "couplet": _BRUSHWORK | {"paper": "flecked"},
    "plaque": _BRUSHWORK | {"direction": "rows-leftwards", "paper": "wood", "spacing": 0.04, "align": "center"},
    "square": _BRUSHWORK | {"spacing": -0.04, "line_spacing": 0},
    "fan": _BRUSHWORK | {"spacing": -0.06, "line_spacing": 0.04},
    "seal": {"paper": TRANSPARENT},
    "letter": {
        "paper_size": "210x297",
        "wrap": 18,
        "spacing": -0.1,
        "line_spacing": 0.45,
        "align": "justify",
        "guides": "lines",
        "ink": "#17213f",
        "paper": "#fffdf6",
    },
    "practice": {
        "paper_size": "210x297",
        "wrap": 10,
        "line_spacing": 0.2,
        "guides": "mi",
        "punctuation": "none",
        "vary": False,
    },
    "strokes": {"guides": "mi", "margin": 0.04, "character_size": 80},
}
PRESET_STYLES = {
    **dict.fromkeys(("scroll", "square", "fan"), "wang_xizhi_running"),
    **dict.fromkeys(("couplet", "plaque"), "yan_zhenqing_kai"),
    **dict.fromkeys(("practice", "strokes"), "kai"),
}
_ONLY_WITH = {"upside_down": "square", "region": "practice", "pinyin": "practice", "aids": "practice"}
_LONGEST_INSCRIPTION = 200


def _colour(name: str, value: object) -> str:
    if name == "paper" and isinstance(value, str) and value.strip().lower() in (TRANSPARENT, *MATERIALS):
        return value.strip().lower()
    try:
        levels = ImageColor.getrgb(value.strip()) if isinstance(value, str) else value
        if isinstance(levels, tuple | list) and len(levels) >= 3 and tuple(levels[3:]) in ((), (255,)):
            return f"#{bytes(levels[:3]).hex()}"
    except ValueError, TypeError:
        pass
    clear = f", or one of {', '.join(MATERIALS)} and transparent" if name == "paper" else ""
    raise InputError(f"{name} must be an opaque colour, such as 'navy' or '#c8231d'{clear}; not {value!r:.80}")


def _paper_size(name: str, value: object) -> str:
    sides = value
    if isinstance(value, str):
        match = re.fullmatch(r"(\d+(?:\.\d+)?) *[x×*] *(\d+(?:\.\d+)?) *(?:mm)?", spelt := value.strip().lower()[:80])
        sides = tuple(map(float, match.groups())) if match else PAPER_SIZES.get(spelt)
    if not (isinstance(sides, tuple | list) and len(sides) == 2):
        names = ", ".join(map(str.capitalize, PAPER_SIZES))
        raise InputError(f"{name} must be one of {names}, or millimetres such as '297x210'; not {value!r:.80}")
    return "x".join(f"{number(f'a side of {name}', side, 10, limits.MAX_PAPER_MM):g}" for side in sides)


def _inscription(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_INSCRIPTION:
        raise TextError(f"{name} must be text of up to {_LONGEST_INSCRIPTION} characters, not {value!r:.80}")
    return cleaned(value).replace(PAGE_BREAK, "\n").strip() if value.strip() else ""


def seal_text(name: str, value: object) -> str:
    text = "".join(_inscription(name, value).split())
    if len(text) > MOST_CHARACTERS or not all(map(is_han, text)):
        raise TextError(f"a seal has one to {MOST_CHARACTERS} Han characters, not {value!r:.80}")
    return text


def _date(name: str, value: object) -> str:
    with suppress(ValueError):
        typed = str(datetime.date.today() if value == "today" else value)
        match = re.match(r"\s*(\d{4})\D(\d\d?)\D(\d\d?)(?!\d)", typed)
        if match and 1900 < (day := datetime.date(*map(int, match.groups()))).year < 2101:
            return day.isoformat()
    raise InputError(f"{name} must be 'today', or a day from 1901 to 2100 such as 2027-02-06; not {value!r:.80}")


def _take(name: str, value: object) -> int:
    return whole_number(name, int(value) if isinstance(value, str) and value[:9].isdecimal() else value, 1, MOST_TAKES)


Colour = str | tuple[int, int, int]
Preset = Literal[
    "scroll", "couplet", "plaque", "square", "fan", "seal", "letter", "practice", "strokes",
    "立轴", "条幅", "对联", "春联", "匾额", "斗方", "扇面", "印章", "信笺", "字帖", "笔顺",
]  # fmt: skip
_COUNT, _GAP = between(1, limits.MAX_LINE), between(-0.3, 10, number)


@dataclass(kw_only=True)
class LayoutOptions(Validated):
    """What a caller may set. `docs/pages.md` describes each. One that is None is left to the preset, or to `Layout`."""

    preset: Annotated[Preset | None, Option("a finished look, which other options change")] = None
    direction: Annotated[
        Literal["rows", "columns", "rows-leftwards"] | None, Option("columns go from right to left")
    ] = None
    wrap: Annotated[int | None, Option("characters in a line", _COUNT, "N")] = None
    lines: Annotated[int | None, Option("lines on a page", _COUNT, "N")] = None
    paper_size: Annotated[
        str | tuple[float, float] | None, Option("A3, A4, A5, B5, Letter, or mm such as 297x210", _paper_size, "SIZE")
    ] = None
    character_size: Annotated[float | None, Option("a cell's side, on paper", between(2, 2000, number), "MM")] = None
    margin: Annotated[float | None, Option("round the text", between(0, 100, number), "CELLS")] = None
    spacing: Annotated[float | None, Option("between characters", _GAP, "CELLS")] = None
    line_spacing: Annotated[float | None, Option("between lines", _GAP, "CELLS")] = None
    align: Annotated[Literal["start", "center", "centre", "end", "justify"] | None, Option("along each line")] = None
    ink: Annotated[Colour | None, Option("such as navy or '#c8231d'", _colour, "COLOUR")] = None
    paper: Annotated[Colour | None, Option(f"a colour, {', '.join(MATERIALS)} or transparent", _colour, "PAPER")] = None
    guides: Annotated[
        Literal["none", "lines", "squares", "tian", "mi", "田", "米"] | None, Option("tian is 田, and mi is 米")
    ] = None
    punctuation: Annotated[Literal["keep", "none"] | None, Option("none leaves it out, as in classical work")] = None
    convert: Annotated[Script | None, Option("change the characters' forms first")] = None
    vary: Annotated[bool | None, Option("whether repeats differ")] = None
    title: Annotated[str | None, Option("smaller, before the text", _inscription, "TEXT")] = None
    signature: Annotated[str | None, Option("smaller and lower, after the text", _inscription, "TEXT")] = None
    date: Annotated[
        str | datetime.date | None, Option("today or 2027-02-06, to sign in stems and branches", _date, "DAY")
    ] = None
    seal: Annotated[str | None, Option("one to six characters, stamped under the signature", seal_text, "TEXT")] = None
    seal_cut: Annotated[Literal["white", "red", "白文", "朱文"] | None, Option("the colour of its characters")] = None
    seal_shape: Annotated[Literal["square", "round"] | None, Option("of the stone")] = None
    paper_picture: Annotated[str | Picture | None, Option("write on this picture", picture_bytes, "FILE")] = None
    brush: Annotated[bool | None, Option("whether the ink varies in tone and runs dry")] = None
    rhythm: Annotated[bool | None, Option("whether running and cursive columns follow each glyph's height")] = None
    takes: Annotated[
        str | Mapping[str, int] | None, Option("from `ccsdk takes`, as 月=2,月#2=5", choices(_take), "CHOICES")
    ] = None
    upside_down: Annotated[bool | None, Option("turn one character on a square over, as 福 is")] = None
    tile: Annotated[
        str | tuple[float, float] | None, Option("spread a PDF over sheets such as A4", _paper_size, "SIZE")
    ] = None
    aids: Annotated[bool | None, Option("whether a practice sheet has pinyin, strokes and a name line")] = None
    pinyin: Annotated[
        str | Mapping[str, str] | None,
        Option("corrections, as 长=zhǎng,行#2=hang2", choices(checked_syllable), "CHOICES"),
    ] = None
    region: Annotated[
        Literal["mainland", "taiwan"] | None, Option("whose standard a practice sheet shows (default: the text's)")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The options once they are settled."""

    preset: str | None = None
    direction: str = "rows"
    wrap: int | None = None
    lines: int | None = None
    paper_size: str | None = None
    character_size: float | None = None
    margin: float | None = None
    spacing: float = 0
    line_spacing: float = 0.25
    align: str = "start"
    ink: str = "#000000"
    paper: str = "#ffffff"
    guides: str = "none"
    punctuation: str = "keep"
    convert: Script | None = None
    vary: bool = True
    title: str = ""
    signature: str = ""
    date: str = ""
    seal: str = ""
    seal_cut: str = "white"
    seal_shape: str = "square"
    paper_picture: bytes = b""
    brush: bool = False
    rhythm: bool = True
    takes: Choices = ""
    upside_down: bool = False
    tile: str | None = None
    aids: bool = True
    pinyin: Choices = ""
    region: str | None = None
    material: str = ""
    """Of the paper, whose colour is `paper`."""
    apart: bool = False
    """Whether each piece of paper is to be a page."""

    @classmethod
    def of(cls, options: LayoutOptions) -> Layout:
        given = {name: value for name in options_of(LayoutOptions) if (value := getattr(options, name)) is not None}
        if not given:
            return PLAIN
        defaults = dict(_PRESETS.get(given.get("preset", ""), {}))
        if "paper_size" in defaults and given.get("direction") == "columns":
            defaults["wrap"] = round(1.45 * defaults["wrap"])  # The same size of character, down the page.
        if "character_size" in given:
            defaults.pop("wrap", None)
        for name in (name for name, preset in _ONLY_WITH.items() if given.get(name) and preset != given.get("preset")):
            raise InputError(f"{name} is for the preset {_ONLY_WITH[name]!r}")
        layout = cls(**defaults | _on_material(given.get("paper", defaults.get("paper")), given))
        if layout.ink == layout.paper:
            raise InputError(f"ink and paper are both {layout.ink}, so nothing would show")
        return layout

    @property
    def vertical(self) -> bool:
        return self.direction == "columns"

    @property
    def leftwards(self) -> bool:
        return self.direction == "rows-leftwards"

    @property
    def sheet(self) -> tuple[float, float] | None:
        return sides_of(self.paper_size) if self.paper_size else None

    @property
    def inscribed(self) -> bool:
        return bool(self.title or self.signature or self.date or self.seal)

    def uninscribed(self) -> Layout:
        return replace(self, title="", signature="", date="", seal="")


PLAIN = Layout()


def sides_of(paper_size: str) -> tuple[float, float]:
    """The width and the height, in millimetres."""
    width, height = paper_size.split("x")
    return float(width), float(height)


def _on_material(paper: str | None, given: dict[str, Any]) -> dict[str, Any]:
    """A material has a colour, and may call for an ink of its own."""
    if given.get("paper_picture"):
        return given | {"paper": MATERIALS["rice"], "material": PICTURE}
    if paper not in MATERIALS:
        return given
    return _SUITED.get(paper, {}) | given | {"paper": MATERIALS[paper], "material": paper}
