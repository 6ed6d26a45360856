"""Write and read Chinese calligraphy.

>>> ccsdk.generate("威", style="pen_kai").save("wei.png")
>>> ccsdk.recognize("wei.png").char
'威'
"""

from ccsdk.api.engine import Engine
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
from ccsdk.reading.page.results import PageCharacter, PageReading
from ccsdk.reading.recognizer import Candidate, Recognition
from ccsdk.remote import connect, connect_async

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
    "seal",
    "styles",
    "takes",
    "template",
    "write",
]
