"""A character as a page asks for it."""

from typing import NamedTuple


class Letter(NamedTuple):
    char: str
    turned: bool = False
    printed: bool = False
    """Whether it is a label, which is set in the source font and never given to a pen."""
