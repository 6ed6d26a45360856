"""The SDK's requests as RPCs. Both clients use these."""

import io
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any

from PIL import Image

from ccsdk.api import requests
from ccsdk.errors import PictureError
from ccsdk.hands.style_file import digest, is_style_path, read_content, version_of
from ccsdk.pictures.documents import each_page
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture, Picture, format_of, name_and_content, origin_of
from ccsdk.remote import responses
from ccsdk.remote.fields import to_message
from ccsdk.remote.rpc import Rpc
from ccsdk.remote.wire import LIMITS
from ccsdk.support.limits import checked_text
from ccsdk.v1 import calligraphy_pb2 as pb

_PICTURES_A_CALL = 64
_LARGEST_PICTURE = LIMITS.request_bytes - 4096
_LARGEST_RAW = 8 * 2**20


def rpcs_for(request: Any) -> Iterable[Rpc]:
    """Pictures are read only as their RPCs are taken."""
    match request:
        case requests.GlyphsRequest():
            stream = pb.StreamGlyphsRequest(writing=_writing(request))
            return [Rpc("StreamGlyphs", stream, responses.images, request.style)]
        case requests.GenerateRequest():
            return [Rpc("Generate", _writing(request), responses.images, request.style)]
        case requests.PagesRequest():
            extension, assembler = request.job.extension, responses.FileAssembler()
            message = pb.WriteRequest(writing=_writing(request), format=extension or "png")
            return [Rpc("Write", message, assembler.files if extension else assembler.images, request.style)]
        case requests.FontRequest():
            font = to_message(pb.FontRequest, request, format=request.job.extension, **_style(request.style))
            return [Rpc("MakeFont", font, responses.FileAssembler().files, request.style)]
        case requests.RecognizeRequest() | requests.IterRecognizeRequest():
            return _recognizing(request)
        case requests.ReadPageRequest():
            pages = each_page(request.picture) if isinstance(request, requests.ReadPagesRequest) else [request.picture]
            return (
                _of_picture("ReadPage", request, page, partial(responses.page_readings, origin_of(page)))
                for page in pages
            )
        case requests.ToPrintRequest():
            return (_of_picture("ToPrint", request, one, responses.images, encoding="raw") for one in [request.picture])
        case requests.StylesRequest():
            return [Rpc("ListStyles", pb.ListStylesRequest(), responses.styles)]
    raise TypeError(f"{type(request).__name__} is not a request")


def report_progress(request: Any) -> None:
    """Results come whole, so `progress` is called for all the characters at the end."""
    if getattr(request, "progress", None):
        for _ in range(len(request.text if isinstance(request, requests.GlyphsRequest) else request.job)):
            request.progress()


def _writing(request: requests.GlyphsRequest | requests.PagesRequest) -> pb.GenerateRequest:
    checked_text(request.text, LIMITS.characters)
    layout = to_message(pb.Layout, request)
    layout_if_set = layout if layout.ListFields() else None
    return to_message(pb.GenerateRequest, request, encoding="raw", layout=layout_if_set, **_style(request.style))


def _style(style: object) -> dict[str, Any]:
    if is_style_path(style):
        return {"style": None, "style_file": pb.StyleFile(sha256=_digest_of(version_of(style)))}
    return {} if style is None else {"style": str(style)[:200].encode(errors="replace").decode()}


@lru_cache(maxsize=64)
def _digest_of(version: tuple[str, int, int, int]) -> str:
    return digest(read_content(version[0]))


def _of_picture(method: str, request: Any, given: Any, decode: Any, **fields: Any) -> Rpc:
    name, picture = _picture(given)
    message = to_message(getattr(pb, f"{method}Request"), request, picture=picture, **fields)
    return Rpc(method, message, decode, picture=name)


def _recognizing(request: requests.RecognizeRequest | requests.IterRecognizeRequest) -> Iterator[Rpc]:
    """Any number of pictures, within the server's limits."""
    most = min(_PICTURES_A_CALL, LIMITS.candidates // request.top_k)
    empty = partial(to_message, pb.RecognizeRequest, request, pictures=[])
    message, slots, size = empty(), list[str | PictureError](), 0
    for named in requests.named_pictures(request):
        slot: str | PictureError
        try:
            slot, picture = _picture(*named)
        except PictureError as error:
            slot, picture = error, pb.Picture()
        if slots and (len(slots) == most or size + picture.ByteSize() > _LARGEST_PICTURE):
            yield Rpc("Recognize", message, partial(responses.recognitions, slots))
            message, slots, size = empty(), [], 0
        message.pictures.append(picture)
        slots.append(slot)
        size += picture.ByteSize()
    if slots:
        yield Rpc("Recognize", message, partial(responses.recognitions, slots))


def _picture(picture: Picture | LoadedPicture, unnamed: str = UNNAMED_PICTURE) -> tuple[str, pb.Picture]:
    """A file is read here, and only its bytes are sent. A PDF's page is drawn here too."""
    name, content = name_and_content(picture, unnamed)
    if isinstance(content, Image.Image) or format_of(content) == "PDF":
        upright = LoadedPicture(name, content).image()
        (width, height), channels = upright.size, len(upright.getbands())
        if width * height * channels <= _LARGEST_RAW:
            return name, pb.Picture(
                pixels=pb.Pixels(width=width, height=height, channels=channels, data=upright.tobytes())
            )
        file = io.BytesIO()
        upright.save(file, "PNG", compress_level=1)
        content = file.getvalue()
    if len(content) > _LARGEST_PICTURE:
        raise PictureError(f"{name}: too large to send: the limit is {LIMITS.request_bytes >> 20} MiB")
    return name, pb.Picture(file=content)
