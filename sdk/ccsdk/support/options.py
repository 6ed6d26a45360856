"""Options that are declared once, as a dataclass's fields, for Python, the command line and the server alike.

Such a field is `Annotated[its type, Option(...)]`. A `Literal` or a `bool` needs no check of its own.
"""

from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from ccsdk.errors import InputError
from ccsdk.support.chinese_names import PRESET_NAMES, by_name

Check = Callable[[str, Any], Any]
"""Takes a name and a value. Gives the value in its one spelling, or raises `InputError`."""

_OTHER_SPELLINGS = {"米": "mi", "田": "tian", "centre": "center", "白文": "white", "朱文": "red"} | by_name(
    PRESET_NAMES
)


class Option(NamedTuple):
    help: str = ""
    """For the command line. An option with none is not offered there."""
    check: Check | None = None
    metavar: str | None = None
    short: str | None = None
    switch: str | None = None
    """The flag that turns a `bool` from its default, if not `--NAME` or `--no-NAME`."""


class Field(NamedTuple):
    option: Option
    default: Any
    kind: type
    choices: tuple[str, ...]


class Validated:
    """A dataclass that checks its options as it is made. None stands for an option's default."""

    def __post_init__(self) -> None:
        owner: type = type(self)
        for name, (option, default, kind, choices) in options_of(owner).items():
            value = getattr(self, name)
            if value is default:
                continue
            if value is None and default is not MISSING:
                value = default
            elif option.check:
                value = option.check(name, value)
            elif choices:
                value = one_of(name, value, choices)
            elif kind is bool and not isinstance(value, bool):
                raise InputError(f"{name} must be True or False, not {value!r:.80}")
            object.__setattr__(self, name, value)


@cache
def options_of(owner: Any) -> dict[str, Field]:
    found = {}
    for field in (field for field in fields(owner) if get_origin(field.type) is Annotated):
        hint, option = get_args(field.type)
        kind = next(iter(get_args(hint)), hint)  # The first of a union.
        choices = tuple(word for word in get_args(kind) or get_args(hint) if isinstance(word, str))
        choices = tuple(word for word in choices if word not in _OTHER_SPELLINGS)
        found[field.name] = Field(option, field.default, str if choices else kind, choices)
    return found


def one_of(name: str, value: object, choices: tuple[str, ...]) -> str:
    choice = _OTHER_SPELLINGS.get(value, value.lower()) if isinstance(value, str) else None
    if choice not in choices:
        raise InputError(f"unknown {name} {value!r:.80}; choose from {', '.join(choices)}")
    return choice


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.80}")
    return int(value)


def number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:,} to {high:,}, not {value!r:.80}")
    return float(value)


def between(low: float, high: float, check: Callable[..., Any] = whole_number) -> Check:
    return lambda name, value: check(name, value, low, high)


def add_options(parser: Any, owner: type, names: Iterable[str] | None = None) -> None:
    """Gives argparse a flag for each option, or for those named. Their dataclass has the checks and the defaults."""
    from argparse import BooleanOptionalAction

    for name in options_of(owner) if names is None else names:
        (option, default, kind, choices), flag = options_of(owner)[name], name.replace("_", "-")
        if option.help and kind is bool and default is None:
            parser.add_argument(f"--{flag}", action=BooleanOptionalAction, help=option.help)
        elif option.help and kind is bool:
            flag = option.switch or (flag if default is False else f"no-{flag}")
            parser.add_argument(f"--{flag}", dest=name, action="store_const", const=default is False, help=option.help)
        elif option.help:
            flags, metavar = filter(None, (option.short, f"--{flag}")), option.metavar or "|".join(choices) or None
            parser.add_argument(*flags, type=kind, metavar=metavar, help=option.help.format(default=default))


def given_options(arguments: object, owner: type) -> dict[str, Any]:
    """Those that the command line sets."""
    offered = (name for name, field in options_of(owner).items() if field.option.help)
    return {name: value for name in offered if (value := getattr(arguments, name, None)) is not None}
