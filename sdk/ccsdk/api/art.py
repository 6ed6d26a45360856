"""What a page needs besides its glyphs: its seal, cut and stamped, and the user's picture of paper."""

from collections.abc import Callable
from functools import cache, partial

from PIL import Image, ImageColor

from ccsdk.glyph.letter import Letter
from ccsdk.glyph.seal import stamped
from ccsdk.hands.catalog import StyleCatalog
from ccsdk.layout.options import TRANSPARENT, Layout
from ccsdk.layout.page import Art
from ccsdk.pictures import load
from ccsdk.pictures.large import within_memory
from ccsdk.writing.pen import Pen
from ccsdk.writing.sources import LoadedStyle

_CINNABAR, _ON_RED, _ON_BLACK = "#b5271d", "#5c0a08", "#d9452f"
_LONGEST_SIDE = 5000  # A3 at 300 dpi.


def art_for(layout: Layout, seed: int, bundled: StyleCatalog, pen_in: Callable[[LoadedStyle], Pen]) -> Art:
    art = Art(seed, picture=cache(partial(_paper, layout.paper_picture)) if layout.paper_picture else None)
    if not layout.seal:
        return art
    # Scripts are not mixed on one stone, and no seal form is invented.
    in_seal_script = not bundled.named("seal").lacking(layout.seal)
    pen = pen_in(bundled.named("seal" if in_seal_script else "he_shaoji_clerical"))
    glyphs = list(pen.draw(map(Letter, layout.seal), lambda shape: shape.outline()))
    seal = stamped(glyphs, layout.seal_cut == "white", layout.seal_shape == "round", in_seal_script, seed)
    return art._replace(seal=seal, seal_colour=_paste_for(layout.paper))


def _paper(content: bytes) -> Image.Image:
    picture = load(content, "paper_picture")
    pixels = within_memory(picture, partial(picture.pixels, -(-picture.extent // _LONGEST_SIDE)))
    return Image.fromarray(pixels).convert("RGB")


def _paste_for(paper: str) -> str:
    red, green, blue = ImageColor.getrgb("white" if paper == TRANSPARENT else paper)[:3]
    if max(red, green, blue) < 110:
        return _ON_BLACK
    return _ON_RED if red > 2 * max(green, blue) else _CINNABAR
