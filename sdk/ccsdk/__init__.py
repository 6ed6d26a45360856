"""Write and read Chinese calligraphy.

>>> ccsdk.generate("威", style="pen_kai").save("wei.png")
>>> ccsdk.recognize("wei.png").char
'威'
"""

from ccsdk.api.engine import Engine
from ccsdk.api.looking_up import look_up
from ccsdk.api.shared_engine import (
    generate,
    glyphs,
    make_font,
    pages,
    read_page,
    read_pages,
    recognize,
    seal,
    styles,
    takes,
    write,
)
from ccsdk.errors import (
    BackendError,
    BlankPictureError,
    CcsdkError,
    DoubtfulGlyphWarning,
    InputError,
    ModelError,
    PictureError,
    ServerError,
    StorageError,
    StyleError,
    TextError,
)
from ccsdk.glyph.report import Report
from ccsdk.hands.learning import learn
from ccsdk.hands.results import Learnt
from ccsdk.hands.template import template
from ccsdk.models.folder import Style
from ccsdk.reading.archive.exporting import save_readings
from ccsdk.reading.page.results import Block, Difference, Match, PageCharacter
from ccsdk.reading.page_reading import PageReading, load_readings
from ccsdk.reading.recognizer import Candidate, Recognition
from ccsdk.remote import connect, connect_async

__version__ = "0.4.0"

__all__ = [
    "BackendError",
    "BlankPictureError",
    "Block",
    "Candidate",
    "CcsdkError",
    "Difference",
    "DoubtfulGlyphWarning",
    "Engine",
    "InputError",
    "Learnt",
    "Match",
    "ModelError",
    "PageCharacter",
    "PageReading",
    "PictureError",
    "Recognition",
    "Report",
    "ServerError",
    "StorageError",
    "Style",
    "StyleError",
    "TextError",
    "connect",
    "connect_async",
    "generate",
    "glyphs",
    "learn",
    "load_readings",
    "look_up",
    "make_font",
    "pages",
    "read_page",
    "read_pages",
    "recognize",
    "save_readings",
    "seal",
    "styles",
    "takes",
    "template",
    "write",
]
