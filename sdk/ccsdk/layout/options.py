"""The layout options, their checks, and each preset's defaults."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from PIL import ImageColor

from ccsdk.errors import InputError
from ccsdk.support import limits
from ccsdk.support.forms.scripts import Script
from ccsdk.support.options import Option, Validated, between, number, options_of

TRANSPARENT = "transparent"
PAPER_SIZES = {
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "b5": (176, 250),
    "letter": (215.9, 279.4),
}
GRIDS = ("squares", "tian", "mi")

_PRESETS: dict[str, dict[str, Any]] = {
    "scroll": {
        "direction": "columns",
        "punctuation": "none",
        "spacing": -0.04,
        "line_spacing": 0.3,
        "margin": 0.75,
        "ink": "#1a1714",
        "paper": "#f5eedb",
    },
    "couplet": {"direction": "columns", "punctuation": "none", "ink": "#16100e", "paper": "#c8231d"},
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
}
PRESET_STYLES = {"scroll": "wang_xizhi_running", "couplet": "yan_zhenqing_kai", "practice": "kai"}


def _colour(name: str, value: object) -> str:
    if value == TRANSPARENT and name == "paper":
        return TRANSPARENT
    try:
        levels = ImageColor.getrgb(value.strip()) if isinstance(value, str) else value
        if isinstance(levels, tuple | list) and len(levels) >= 3 and tuple(levels[3:]) in ((), (255,)):
            return f"#{bytes(levels[:3]).hex()}"
    except (ValueError, TypeError):
        pass
    clear = ", or 'transparent'" if name == "paper" else ""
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


Colour = str | tuple[int, int, int]
_COUNT, _GAP = between(1, limits.MAX_LINE), between(-0.3, 10, number)


@dataclass(kw_only=True)
class LayoutOptions(Validated):
    """What a caller may set. `docs/pages.md` describes each. One that is None is left to the preset, or to `Layout`."""

    preset: Annotated[
        Literal["scroll", "couplet", "letter", "practice"] | None, Option("a finished look, which other options change")
    ] = None
    direction: Annotated[Literal["rows", "columns"] | None, Option("columns go from right to left")] = None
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
    paper: Annotated[Colour | None, Option("a colour, or transparent", _colour, "COLOUR")] = None
    guides: Annotated[
        Literal["none", "lines", "squares", "tian", "mi", "田", "米"] | None, Option("tian is 田, and mi is 米")
    ] = None
    punctuation: Annotated[Literal["keep", "none"] | None, Option("none leaves it out, as in classical work")] = None
    convert: Annotated[Script | None, Option("change the characters' forms first")] = None
    vary: Annotated[bool | None, Option("draw repeats alike")] = None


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

    @classmethod
    def of(cls, options: LayoutOptions) -> "Layout":
        given = {name: value for name in options_of(LayoutOptions) if (value := getattr(options, name)) is not None}
        defaults = dict(_PRESETS.get(given.get("preset", ""), {}))
        if "paper_size" in defaults and given.get("direction") == "columns":
            defaults["wrap"] = round(1.45 * defaults["wrap"])  # The same size of character, down the page.
        if "character_size" in given:
            defaults.pop("wrap", None)
        layout = cls(**defaults | given)
        if layout.ink == layout.paper:
            raise InputError(f"ink and paper are both {layout.ink}, so nothing would show")
        return layout

    @property
    def vertical(self) -> bool:
        return self.direction == "columns"

    @property
    def sheet(self) -> tuple[float, float] | None:
        """The paper's width and height, in millimetres."""
        width, _, height = (self.paper_size or "").partition("x")
        return (float(width), float(height)) if height else None
