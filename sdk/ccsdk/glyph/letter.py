"""A character as a page asks for it."""

from typing import NamedTuple


class Letter(NamedTuple):
    char: str
    printed: bool = False
    """Whether it is a label, which is set in the source font."""
    scale: float = 1
    angle: float = 0
    """Clockwise, in radians."""
    take: int = 0
    """Which of its alternatives the user chose, from 1."""
    wear: float = 0
    """How much of its ink is missing, up to 1."""
    pitted: bool = False
    """Whether it wears as stone does, and not as a brush runs dry."""
