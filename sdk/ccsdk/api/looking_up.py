"""Looks a character up: the user's picture beside each candidate, as each script writes it."""

from PIL import Image, ImageOps

from ccsdk.api.calls import Calls
from ccsdk.api.shared_engine import shared
from ccsdk.errors import TextError
from ccsdk.pictures import Picture, load
from ccsdk.reading.recognizer import USUAL_TOP_K
from ccsdk.support.options import whole_number

_HANDS = {
    "kai": "楷",
    "wang_xizhi_running": "行",
    "cursive": "草",
    "kouzan_cursive": "草",
    "he_shaoji_clerical": "隶",
    "seal": "篆",
}
_CELL, _LABEL, _MOST_CANDIDATES = 160, 36, 50
_GENERATED = 150  # The grey of a glyph that is no evidence of how the hand wrote.


def look_up(picture: Picture, top_k: int = USUAL_TOP_K, engine: Calls | None = None) -> Image.Image:
    """A sheet with a row for each candidate. Glyphs that were generated, and so are no evidence, are grey.

    `engine` may be an `Engine` or a client. By default it is that of the top-level functions.
    """
    engine, loaded = engine or shared(), load(picture)
    candidates = engine.recognize(loaded.content, whole_number("top_k", top_k, 1, _MOST_CANDIDATES)).candidates
    offered = [style.name for style in engine.styles()]
    hands = [name for name in _HANDS if name in offered] or offered[:1]
    own = ImageOps.contain(Image.fromarray(loaded.pixels(max(1, loaded.extent // (2 * _CELL)))), (_CELL - 12,) * 2)
    sheet = Image.new("RGB", ((len(hands) + 2) * _CELL, len(candidates) * _CELL + 2 * _LABEL), "white")

    def put(image: Image.Image, column: int, y: float) -> None:
        sheet.paste(image, (round((column + 0.5) * _CELL - image.width / 2), round(y - image.height / 2)))

    for column, hand in enumerate(hands, 2):
        put(engine.generate(_HANDS.get(hand, " "), size=_LABEL, check=False), column, _LABEL)
    for row, candidate in enumerate(candidates):
        y = 2 * _LABEL + (row + 0.5) * _CELL
        put(engine.generate(f"{candidate.confidence:.0%}", size=_LABEL), 0, y)
        put(own, 1, y)
        for column, hand in enumerate(hands, 2):
            try:
                glyph = engine.generate(candidate.char, hand, _CELL, check=False)
            except TextError:
                continue
            is_made_up = glyph.info.get("generated") and column > 2
            put(glyph.point(lambda level: max(level, _GENERATED)) if is_made_up else glyph, column, y)
    return sheet
