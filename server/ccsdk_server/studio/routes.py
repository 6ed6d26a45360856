"""What the studio's page needs besides the public calls. These take PDFs, so they are only for one's own machine."""

import io
import os
from collections import Counter
from pathlib import Path
from typing import Any

from PIL import Image
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ccsdk.api.requests import PagesRequest
from ccsdk.errors import InputError, StyleError, TextError
from ccsdk.glyph.source_font import is_han
from ccsdk.layout.options import PRESET_STYLES
from ccsdk.output.raster import as_jpeg
from ccsdk.pictures.documents import Document
from ccsdk.reading.archive.exporting import FORMATS
from ccsdk.reading.archive.records import transcripts_of
from ccsdk.remote.fields import options_in
from ccsdk.remote.wire import LIMITS
from ccsdk.support.limits import checked_text
from ccsdk.support.options import one_of
from ccsdk_server.http.calls import exported, write, writing
from ccsdk_server.http.fields import typed
from ccsdk_server.http.route import Inputs, Reply, Route
from ccsdk_server.studio import hand

_OWN_FILES_ONLY = "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' data:; frame-ancestors 'none'"


class _Page(StaticFiles):
    def file_response(self, full_path: str | os.PathLike[str], *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        response.headers.update({"content-security-policy": _OWN_FILES_ONLY, "cache-control": "no-cache"})
        if Path(full_path).suffix == ".js":  # Windows may have registered another type, which browsers refuse to run.
            response.headers["content-type"] = "text/javascript; charset=utf-8"
        return response


def places(inputs: Inputs) -> Reply:
    """Where each character of a page is, as shares of its width and height, and what `takes` calls it."""
    number, message = typed("page", "integer", inputs.options.pop("page", 1)), writing(inputs)
    options: dict[str, Any] = options_in(message.layout, PagesRequest) | {"size": 16}
    found, uses = [], Counter[str]()
    for index, page in enumerate(PagesRequest(checked_text(message.text, LIMITS.characters), **options).job.pages, 1):
        for run in (run for run in page.runs if not run.printed):
            for char, (x, y) in zip(run.text, run.middles(), strict=True):
                uses[char] += 1
                if index == number and is_han(char):
                    box = {"x": x / page.width, "y": y / page.height, "width": run.scale / page.width}
                    found.append({"char": char, "key": f"{char}#{uses[char]}", **box})
    return Reply.of_json(found)


def sample(inputs: Inputs) -> Reply:
    """A few characters in a style, or a blank if it lacks them: that is no failure of the user's."""
    try:
        return write(inputs)
    except TextError, StyleError:
        return Reply.of_file("jpg", io.BytesIO(as_jpeg(Image.new("L", (8, 8), 255))))


def presets(inputs: Inputs) -> Reply:
    return Reply.of_json(PRESET_STYLES)


def page(inputs: Inputs) -> Reply:
    """One page of any picture, TIFF or PDF, upright, as a JPEG that a browser can show."""
    with Document(inputs.file("picture") or b"") as document:
        pixels = document.page(typed("page", "integer", inputs.options.get("page", 1)) - 1).pixels(1)
        return Reply.of_file("jpg", io.BytesIO(as_jpeg(Image.fromarray(pixels))), {"ccsdk-pages": str(len(document))})


def export(inputs: Inputs) -> Reply:
    kind = one_of("format", inputs.options.get("format"), FORMATS)
    pages = transcripts_of(inputs.file("readings") or b"", "the readings")
    if not (picture := inputs.file("picture")) and kind == "pdf":  # It must never come from a path in the readings.
        raise InputError("a PDF needs the picture")
    return exported(pages, picture, kind)


PAGE = Mount("/", _Page(directory=Path(__file__).with_name("page"), html=True))
ROUTES = [
    Route(f"/studio/{answer.__name__}", (method,), answer, "Studio")
    for method, answers in (
        ("POST", (places, sample, page, export, hand.samples, hand.learn)),
        ("GET", (presets, hand.about, hand.template)),
    )
    for answer in answers
]
