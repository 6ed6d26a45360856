"""The layout options, their checks, and each preset's defaults."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

from PIL import ImageColor

from ccsdk import limits
from ccsdk.errors import InputError
from ccsdk.forms.scripts import Script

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
CHOICES = {
    "preset": tuple(_PRESETS),
    "direction": ("rows", "columns"),
    "align": ("start", "center", "end", "justify"),
    "guides": ("none", "lines", *GRIDS),
    "punctuation": ("keep", "none"),
    "convert": ("traditional", "simplified"),
}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The keyword arguments of `generate`, `pages` and `write`. `docs/pages.md` describes each."""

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
    def of(cls, options: Mapping[str, object]) -> "Layout":
        given = checked(options)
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


def checked(options: Mapping[str, object]) -> dict[str, Any]:
    """The options that are set, each in one spelling, which is also how they go to a server."""
    if unknown := options.keys() - _CHECKS.keys():
        raise InputError(f"unknown option {min(unknown)!r:.80}; choose from {', '.join(_CHECKS)}")
    return {name: _CHECKS[name](name, value) for name, value in options.items() if value is not None}


def _choice(name: str, value: object) -> str:
    choice = {"米": "mi", "田": "tian", "centre": "center"}.get(value, value) if isinstance(value, str) else None
    if choice not in CHOICES[name]:
        raise InputError(f"unknown {name} {value!r:.80}; choose from {', '.join(CHOICES[name])}")
    return choice


def _number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:,} to {high:,}, not {value!r:.80}")
    return float(value)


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
    return "x".join(f"{_number(f'a side of {name}', side, 10, limits.MAX_PAPER_MM):g}" for side in sides)


_CHECKS: dict[str, Callable[[str, object], Any]] = {
    **dict.fromkeys(CHOICES, _choice),
    **dict.fromkeys(("wrap", "lines"), partial(limits.whole_number, low=1, high=limits.MAX_LINE)),
    "paper_size": _paper_size,
    "character_size": partial(_number, low=2, high=2000),
    "margin": partial(_number, low=0, high=100),
    **dict.fromkeys(("spacing", "line_spacing"), partial(_number, low=-0.3, high=10)),
    **dict.fromkeys(("ink", "paper"), _colour),
    "vary": limits.flag,
}
