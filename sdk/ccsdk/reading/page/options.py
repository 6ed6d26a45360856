"""What a caller may ask of a page's reading."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from ccsdk.reading.page.library import checked_expected, checked_library
from ccsdk.reading.recognizer import TOP_K, USUAL_TOP_K, FormOption
from ccsdk.support.limits import MAX_PAGE_TOP_K
from ccsdk.support.options import Option, Validated, between

Direction = Literal["columns", "rows", "rows-leftwards"]


@dataclass
class PageOptions(Validated):
    direction: Annotated[Direction | None, Option("columns go from the right (default: detected)")] = None
    top_k: Annotated[int, TOP_K._replace(check=between(1, MAX_PAGE_TOP_K))] = USUAL_TOP_K
    form: FormOption = "written"
    context: Annotated[bool, Option("go by the picture alone, and look for no known text")] = True
    expected: Annotated[str | None, Option("what the page should say", checked_expected, "TEXT")] = None
    library: Annotated[
        str | os.PathLike[str] | Mapping[str, str] | None,
        Option("a .txt file, or a folder of them, that the page may copy", checked_library, "PATH"),
    ] = None
