"""Write and read Chinese calligraphy.

>>> ccsdk.generate("威", style="pen_kai").save("wei.png")
>>> ccsdk.recognize("wei.png").char
'威'
"""

from ccsdk.engine import Engine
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
from ccsdk.hand_sheet import template
from ccsdk.learning import Learnt, learn
from ccsdk.model_folder import Style
from ccsdk.page_reading.results import PageCharacter, PageReading
from ccsdk.proofreading import Report
from ccsdk.reading import Candidate, Recognition
from ccsdk.remote import connect, connect_async
from ccsdk.shared_engine import generate, glyphs, make_font, pages, read_page, read_pages, recognize, styles, write

__version__ = "0.4.0"

__all__ = [
    "BackendError",
    "BlankPictureError",
    "Candidate",
    "CcsdkError",
    "DoubtfulGlyphWarning",
    "Engine",
    "InputError",
    "Learnt",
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
    "make_font",
    "pages",
    "read_page",
    "read_pages",
    "recognize",
    "styles",
    "template",
    "write",
]
