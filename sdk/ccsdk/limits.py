"""The stated limits on input. Anything past one is refused before work starts."""

from numbers import Integral

from ccsdk.errors import InputError, PictureError

MIN_SIZE, MAX_SIZE = 16, 4096
MAX_CHARACTERS = 1_000_000
MAX_OUTPUT_PIXELS = 2**31
MAX_SEED = 2**64 - 1
MAX_TOP_K, MAX_PAGE_TOP_K = 100_000, 100

MAX_LINE = 10_000
MAX_PAGES = 10_000
MAX_PAPER_MM = 5000  # PDF readers stop at 200 inches.
MAX_PAGE_CHARACTERS = 50_000  # In a PDF, a page's glyphs are one font.

MAX_STYLE_BYTES = 16_000_000
MAX_SAMPLES = 3000

MAX_PICTURE_BYTES = 256 * 2**20
MAX_PICTURE_PIXELS = 80_000_000


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, or an error that gives the range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be True or False, not {value!r:.80}")
    return value


def check_picture_size(width: int, height: int) -> None:
    if width * height > MAX_PICTURE_PIXELS:
        raise PictureError(f"too large: {width} x {height} pixels, and the limit is {MAX_PICTURE_PIXELS:,}")
    if not width * height:
        raise PictureError("it is empty")
