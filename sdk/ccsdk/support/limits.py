"""The stated limits on input. Anything past one is refused before work starts."""

from ccsdk.errors import InputError, PictureError, TextError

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
MAX_FONT_BYTES = 64 * 2**20
MAX_SAMPLES = 3000

MAX_PICTURE_BYTES = 256 * 2**20
MAX_PICTURE_PIXELS = 80_000_000


def checked_text(text: str, most: int = MAX_CHARACTERS) -> str:
    if not isinstance(text, str):
        raise TextError(f"text must be a str, not {type(text).__name__}")
    if not 0 < len(text) <= most:
        raise TextError(f"text must have from 1 to {most:,} characters, not {len(text):,}")
    return text


def check_pixels(count: int, most: int = MAX_OUTPUT_PIXELS) -> None:
    if count > most:
        raise InputError(
            f"the result would have {count:,} bytes of pixels, and the limit is {most:,}; "
            "use a smaller size, several pages, or one glyph at a time"
        )


def check_picture_size(width: int, height: int) -> None:
    if width * height > MAX_PICTURE_PIXELS:
        raise PictureError(f"too large: {width} x {height} pixels, and the limit is {MAX_PICTURE_PIXELS:,}")
    if not width * height:
        raise PictureError("it is empty")
