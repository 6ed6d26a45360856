from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Encoding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENCODING_UNSPECIFIED: _ClassVar[Encoding]
    ENCODING_PNG: _ClassVar[Encoding]
    ENCODING_RAW: _ClassVar[Encoding]

class Form(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FORM_UNSPECIFIED: _ClassVar[Form]
    FORM_WRITTEN: _ClassVar[Form]
    FORM_SIMPLIFIED: _ClassVar[Form]
    FORM_TRADITIONAL: _ClassVar[Form]

class Direction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIRECTION_UNSPECIFIED: _ClassVar[Direction]
    DIRECTION_COLUMNS: _ClassVar[Direction]
    DIRECTION_ROWS: _ClassVar[Direction]
    DIRECTION_ROWS_LEFTWARDS: _ClassVar[Direction]
ENCODING_UNSPECIFIED: Encoding
ENCODING_PNG: Encoding
ENCODING_RAW: Encoding
FORM_UNSPECIFIED: Form
FORM_WRITTEN: Form
FORM_SIMPLIFIED: Form
FORM_TRADITIONAL: Form
DIRECTION_UNSPECIFIED: Direction
DIRECTION_COLUMNS: Direction
DIRECTION_ROWS: Direction
DIRECTION_ROWS_LEFTWARDS: Direction

class Image(_message.Message):
    __slots__ = ("width", "height", "encoding", "data", "channels", "report")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    encoding: Encoding
    data: bytes
    channels: int
    report: Report
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., encoding: _Optional[_Union[Encoding, str]] = ..., data: _Optional[bytes] = ..., channels: _Optional[int] = ..., report: _Optional[_Union[Report, _Mapping]] = ...) -> None: ...

class Report(_message.Message):
    __slots__ = ("doubtful", "redrawn", "unchecked", "ambiguous", "generated", "missing", "no_strokes")
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    REDRAWN_FIELD_NUMBER: _ClassVar[int]
    UNCHECKED_FIELD_NUMBER: _ClassVar[int]
    AMBIGUOUS_FIELD_NUMBER: _ClassVar[int]
    GENERATED_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    NO_STROKES_FIELD_NUMBER: _ClassVar[int]
    doubtful: str
    redrawn: str
    unchecked: str
    ambiguous: str
    generated: str
    missing: str
    no_strokes: str
    def __init__(self, doubtful: _Optional[str] = ..., redrawn: _Optional[str] = ..., unchecked: _Optional[str] = ..., ambiguous: _Optional[str] = ..., generated: _Optional[str] = ..., missing: _Optional[str] = ..., no_strokes: _Optional[str] = ...) -> None: ...

class Layout(_message.Message):
    __slots__ = ("preset", "direction", "wrap", "lines", "paper_size", "character_size", "margin", "spacing", "line_spacing", "align", "ink", "paper", "guides", "punctuation", "convert", "vary", "title", "signature", "date", "seal", "seal_cut", "seal_shape", "paper_picture", "brush", "rhythm", "takes", "upside_down", "tile", "aids", "pinyin", "region")
    PRESET_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    WRAP_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    PAPER_SIZE_FIELD_NUMBER: _ClassVar[int]
    CHARACTER_SIZE_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    SPACING_FIELD_NUMBER: _ClassVar[int]
    LINE_SPACING_FIELD_NUMBER: _ClassVar[int]
    ALIGN_FIELD_NUMBER: _ClassVar[int]
    INK_FIELD_NUMBER: _ClassVar[int]
    PAPER_FIELD_NUMBER: _ClassVar[int]
    GUIDES_FIELD_NUMBER: _ClassVar[int]
    PUNCTUATION_FIELD_NUMBER: _ClassVar[int]
    CONVERT_FIELD_NUMBER: _ClassVar[int]
    VARY_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    SEAL_FIELD_NUMBER: _ClassVar[int]
    SEAL_CUT_FIELD_NUMBER: _ClassVar[int]
    SEAL_SHAPE_FIELD_NUMBER: _ClassVar[int]
    PAPER_PICTURE_FIELD_NUMBER: _ClassVar[int]
    BRUSH_FIELD_NUMBER: _ClassVar[int]
    RHYTHM_FIELD_NUMBER: _ClassVar[int]
    TAKES_FIELD_NUMBER: _ClassVar[int]
    UPSIDE_DOWN_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    AIDS_FIELD_NUMBER: _ClassVar[int]
    PINYIN_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    preset: str
    direction: str
    wrap: int
    lines: int
    paper_size: str
    character_size: float
    margin: float
    spacing: float
    line_spacing: float
    align: str
    ink: str
    paper: str
    guides: str
    punctuation: str
    convert: str
    vary: bool
    title: str
    signature: str
    date: str
    seal: str
    seal_cut: str
    seal_shape: str
    paper_picture: bytes
    brush: bool
    rhythm: bool
    takes: str
    upside_down: bool
    tile: str
    aids: bool
    pinyin: str
    region: str
    def __init__(self, preset: _Optional[str] = ..., direction: _Optional[str] = ..., wrap: _Optional[int] = ..., lines: _Optional[int] = ..., paper_size: _Optional[str] = ..., character_size: _Optional[float] = ..., margin: _Optional[float] = ..., spacing: _Optional[float] = ..., line_spacing: _Optional[float] = ..., align: _Optional[str] = ..., ink: _Optional[str] = ..., paper: _Optional[str] = ..., guides: _Optional[str] = ..., punctuation: _Optional[str] = ..., convert: _Optional[str] = ..., vary: _Optional[bool] = ..., title: _Optional[str] = ..., signature: _Optional[str] = ..., date: _Optional[str] = ..., seal: _Optional[str] = ..., seal_cut: _Optional[str] = ..., seal_shape: _Optional[str] = ..., paper_picture: _Optional[bytes] = ..., brush: _Optional[bool] = ..., rhythm: _Optional[bool] = ..., takes: _Optional[str] = ..., upside_down: _Optional[bool] = ..., tile: _Optional[str] = ..., aids: _Optional[bool] = ..., pinyin: _Optional[str] = ..., region: _Optional[str] = ...) -> None: ...

class GenerateRequest(_message.Message):
    __slots__ = ("text", "style", "size", "seed", "encoding", "layout", "check", "style_file", "real")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    STYLE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    STYLE_FILE_FIELD_NUMBER: _ClassVar[int]
    REAL_FIELD_NUMBER: _ClassVar[int]
    text: str
    style: str
    size: int
    seed: int
    encoding: Encoding
    layout: Layout
    check: bool
    style_file: StyleFile
    real: bool
    def __init__(self, text: _Optional[str] = ..., style: _Optional[str] = ..., size: _Optional[int] = ..., seed: _Optional[int] = ..., encoding: _Optional[_Union[Encoding, str]] = ..., layout: _Optional[_Union[Layout, _Mapping]] = ..., check: _Optional[bool] = ..., style_file: _Optional[_Union[StyleFile, _Mapping]] = ..., real: _Optional[bool] = ...) -> None: ...

class StyleFile(_message.Message):
    __slots__ = ("sha256", "content")
    SHA256_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    sha256: str
    content: bytes
    def __init__(self, sha256: _Optional[str] = ..., content: _Optional[bytes] = ...) -> None: ...

class WriteRequest(_message.Message):
    __slots__ = ("writing", "format")
    WRITING_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    writing: GenerateRequest
    format: str
    def __init__(self, writing: _Optional[_Union[GenerateRequest, _Mapping]] = ..., format: _Optional[str] = ...) -> None: ...

class FontRequest(_message.Message):
    __slots__ = ("style", "chars", "charset", "family", "format", "check", "style_file", "real", "extend")
    STYLE_FIELD_NUMBER: _ClassVar[int]
    CHARS_FIELD_NUMBER: _ClassVar[int]
    CHARSET_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    STYLE_FILE_FIELD_NUMBER: _ClassVar[int]
    REAL_FIELD_NUMBER: _ClassVar[int]
    EXTEND_FIELD_NUMBER: _ClassVar[int]
    style: str
    chars: str
    charset: str
    family: str
    format: str
    check: bool
    style_file: StyleFile
    real: bool
    extend: bytes
    def __init__(self, style: _Optional[str] = ..., chars: _Optional[str] = ..., charset: _Optional[str] = ..., family: _Optional[str] = ..., format: _Optional[str] = ..., check: _Optional[bool] = ..., style_file: _Optional[_Union[StyleFile, _Mapping]] = ..., real: _Optional[bool] = ..., extend: _Optional[bytes] = ...) -> None: ...

class FilePart(_message.Message):
    __slots__ = ("file", "files", "data", "report")
    FILE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    file: int
    files: int
    data: bytes
    report: Report
    def __init__(self, file: _Optional[int] = ..., files: _Optional[int] = ..., data: _Optional[bytes] = ..., report: _Optional[_Union[Report, _Mapping]] = ...) -> None: ...

class StreamGlyphsRequest(_message.Message):
    __slots__ = ("writing", "skip")
    WRITING_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    writing: GenerateRequest
    skip: int
    def __init__(self, writing: _Optional[_Union[GenerateRequest, _Mapping]] = ..., skip: _Optional[int] = ...) -> None: ...

class Picture(_message.Message):
    __slots__ = ("file", "pixels")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    pixels: Pixels
    def __init__(self, file: _Optional[bytes] = ..., pixels: _Optional[_Union[Pixels, _Mapping]] = ...) -> None: ...

class Pixels(_message.Message):
    __slots__ = ("width", "height", "channels", "data")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    channels: int
    data: bytes
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., channels: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class RecognizeRequest(_message.Message):
    __slots__ = ("pictures", "top_k", "form")
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    pictures: _containers.RepeatedCompositeFieldContainer[Picture]
    top_k: int
    form: Form
    def __init__(self, pictures: _Optional[_Iterable[_Union[Picture, _Mapping]]] = ..., top_k: _Optional[int] = ..., form: _Optional[_Union[Form, str]] = ...) -> None: ...

class RecognizeResponse(_message.Message):
    __slots__ = ("readings",)
    READINGS_FIELD_NUMBER: _ClassVar[int]
    readings: _containers.RepeatedCompositeFieldContainer[Reading]
    def __init__(self, readings: _Optional[_Iterable[_Union[Reading, _Mapping]]] = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ("failure", "candidates")
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    failure: Failure
    candidates: _containers.RepeatedCompositeFieldContainer[Candidate]
    def __init__(self, failure: _Optional[_Union[Failure, _Mapping]] = ..., candidates: _Optional[_Iterable[_Union[Candidate, _Mapping]]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("code", "error", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    error: str
    message: str
    def __init__(self, code: _Optional[int] = ..., error: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class Candidate(_message.Message):
    __slots__ = ("character", "confidence")
    CHARACTER_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    character: str
    confidence: float
    def __init__(self, character: _Optional[str] = ..., confidence: _Optional[float] = ...) -> None: ...

class ReadPageRequest(_message.Message):
    __slots__ = ("picture", "direction", "top_k", "form", "context", "expected", "library")
    class LibraryEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    LIBRARY_FIELD_NUMBER: _ClassVar[int]
    picture: Picture
    direction: Direction
    top_k: int
    form: Form
    context: bool
    expected: str
    library: _containers.ScalarMap[str, str]
    def __init__(self, picture: _Optional[_Union[Picture, _Mapping]] = ..., direction: _Optional[_Union[Direction, str]] = ..., top_k: _Optional[int] = ..., form: _Optional[_Union[Form, str]] = ..., context: _Optional[bool] = ..., expected: _Optional[str] = ..., library: _Optional[_Mapping[str, str]] = ...) -> None: ...

class ReadPageResponse(_message.Message):
    __slots__ = ("text", "direction", "columns", "blocks", "matches", "width", "height", "rotation")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    text: str
    direction: Direction
    columns: _containers.RepeatedCompositeFieldContainer[Column]
    blocks: _containers.RepeatedCompositeFieldContainer[Block]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    width: int
    height: int
    rotation: int
    def __init__(self, text: _Optional[str] = ..., direction: _Optional[_Union[Direction, str]] = ..., columns: _Optional[_Iterable[_Union[Column, _Mapping]]] = ..., blocks: _Optional[_Iterable[_Union[Block, _Mapping]]] = ..., matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., rotation: _Optional[int] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("direction", "start", "stop")
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    direction: Direction
    start: int
    stop: int
    def __init__(self, direction: _Optional[_Union[Direction, str]] = ..., start: _Optional[int] = ..., stop: _Optional[int] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("title", "author", "book", "passage", "start", "stop", "differences")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    BOOK_FIELD_NUMBER: _ClassVar[int]
    PASSAGE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCES_FIELD_NUMBER: _ClassVar[int]
    title: str
    author: str
    book: str
    passage: str
    start: int
    stop: int
    differences: _containers.RepeatedCompositeFieldContainer[Difference]
    def __init__(self, title: _Optional[str] = ..., author: _Optional[str] = ..., book: _Optional[str] = ..., passage: _Optional[str] = ..., start: _Optional[int] = ..., stop: _Optional[int] = ..., differences: _Optional[_Iterable[_Union[Difference, _Mapping]]] = ...) -> None: ...

class Difference(_message.Message):
    __slots__ = ("position", "page", "book")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    BOOK_FIELD_NUMBER: _ClassVar[int]
    position: int
    page: str
    book: str
    def __init__(self, position: _Optional[int] = ..., page: _Optional[str] = ..., book: _Optional[str] = ...) -> None: ...

class Column(_message.Message):
    __slots__ = ("characters",)
    CHARACTERS_FIELD_NUMBER: _ClassVar[int]
    characters: _containers.RepeatedCompositeFieldContainer[PageCharacter]
    def __init__(self, characters: _Optional[_Iterable[_Union[PageCharacter, _Mapping]]] = ...) -> None: ...

class PageCharacter(_message.Message):
    __slots__ = ("candidates", "box", "role", "settled")
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    SETTLED_FIELD_NUMBER: _ClassVar[int]
    candidates: _containers.RepeatedCompositeFieldContainer[Candidate]
    box: _containers.RepeatedScalarFieldContainer[int]
    role: str
    settled: bool
    def __init__(self, candidates: _Optional[_Iterable[_Union[Candidate, _Mapping]]] = ..., box: _Optional[_Iterable[int]] = ..., role: _Optional[str] = ..., settled: _Optional[bool] = ...) -> None: ...

class ToPrintRequest(_message.Message):
    __slots__ = ("picture", "size", "encoding")
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    picture: Picture
    size: int
    encoding: Encoding
    def __init__(self, picture: _Optional[_Union[Picture, _Mapping]] = ..., size: _Optional[int] = ..., encoding: _Optional[_Union[Encoding, str]] = ...) -> None: ...

class ListStylesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListStylesResponse(_message.Message):
    __slots__ = ("styles",)
    STYLES_FIELD_NUMBER: _ClassVar[int]
    styles: _containers.RepeatedCompositeFieldContainer[Style]
    def __init__(self, styles: _Optional[_Iterable[_Union[Style, _Mapping]]] = ...) -> None: ...

class Style(_message.Message):
    __slots__ = ("name", "script", "source", "licence")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCRIPT_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    LICENCE_FIELD_NUMBER: _ClassVar[int]
    name: str
    script: str
    source: str
    licence: str
    def __init__(self, name: _Optional[str] = ..., script: _Optional[str] = ..., source: _Optional[str] = ..., licence: _Optional[str] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("version", "backend", "device", "models", "limits")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    BACKEND_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    version: str
    backend: str
    device: str
    models: _containers.RepeatedCompositeFieldContainer[Model]
    limits: Limits
    def __init__(self, version: _Optional[str] = ..., backend: _Optional[str] = ..., device: _Optional[str] = ..., models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ("kind", "architecture", "sha256")
    KIND_FIELD_NUMBER: _ClassVar[int]
    ARCHITECTURE_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    kind: str
    architecture: str
    sha256: str
    def __init__(self, kind: _Optional[str] = ..., architecture: _Optional[str] = ..., sha256: _Optional[str] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("request_bytes", "response_bytes", "characters", "output_pixels", "pictures", "picture_pixels", "candidates", "call_seconds")
    REQUEST_BYTES_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_BYTES_FIELD_NUMBER: _ClassVar[int]
    CHARACTERS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    PICTURE_PIXELS_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    CALL_SECONDS_FIELD_NUMBER: _ClassVar[int]
    request_bytes: int
    response_bytes: int
    characters: int
    output_pixels: int
    pictures: int
    picture_pixels: int
    candidates: int
    call_seconds: int
    def __init__(self, request_bytes: _Optional[int] = ..., response_bytes: _Optional[int] = ..., characters: _Optional[int] = ..., output_pixels: _Optional[int] = ..., pictures: _Optional[int] = ..., picture_pixels: _Optional[int] = ..., candidates: _Optional[int] = ..., call_seconds: _Optional[int] = ...) -> None: ...
