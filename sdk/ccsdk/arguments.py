"""Checks on a call's arguments, the same for a local `Engine` and for a remote one."""

from collections.abc import Iterable
from typing import get_args

import numpy as np

from ccsdk import limits
from ccsdk.errors import InputError, PictureError, TextError
from ccsdk.forms.conversion import Form
from ccsdk.page_reading.results import Direction, PageQuestion
from ccsdk.reading import Recognition

USUAL_SIZE = 256


def checked_size(size: int) -> int:
    return limits.whole_number("size", size, limits.MIN_SIZE, limits.MAX_SIZE)


def checked_seed(seed: int | None) -> int | None:
    return None if seed is None else limits.whole_number("seed", seed, 0, limits.MAX_SEED)


def checked_text(text: str, most: int = limits.MAX_CHARACTERS) -> str:
    if not isinstance(text, str):
        raise TextError(f"text must be a str, not {type(text).__name__}")
    if not 0 < len(text) <= most:
        raise TextError(f"text must have from 1 to {most:,} characters, not {len(text):,}")
    return text


def check_pixels(count: int, most: int = limits.MAX_OUTPUT_PIXELS) -> None:
    if count > most:
        raise InputError(
            f"the result would have {count:,} bytes of pixels, and the limit is {most:,}; "
            "use a smaller size, several pages, or one glyph at a time"
        )


def reading_options(top_k: int, form: Form) -> tuple[int, Form]:
    if form not in get_args(Form):
        raise InputError(f"unknown form {form!r}; choose from {', '.join(get_args(Form))}")
    return limits.whole_number("top_k", top_k, 1, limits.MAX_TOP_K), form


def page_question(direction: Direction | None, top_k: int, form: Form, context: bool) -> PageQuestion:
    if direction not in (None, *get_args(Direction)):
        raise InputError(f"unknown direction {direction!r:.80}; choose from {', '.join(get_args(Direction))}")
    top_k = limits.whole_number("top_k", top_k, 1, limits.MAX_PAGE_TOP_K)
    return PageQuestion(direction, *reading_options(top_k, form), limits.flag("context", context))


def is_many(picture: object) -> bool:
    one = isinstance(picture, str | bytes | bytearray | memoryview | np.ndarray) or hasattr(picture, "read")
    return isinstance(picture, Iterable) and not one


def check_many(pictures: object) -> None:
    if not is_many(pictures):
        raise InputError("iter_recognize takes a list of pictures; for one, call recognize")


def or_raise(answer: Recognition | PictureError) -> Recognition:
    if isinstance(answer, PictureError):
        raise answer
    return answer
