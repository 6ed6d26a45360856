"""What a caller may ask of a page's reading."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ccsdk.reading.recognizer import TOP_K, USUAL_TOP_K, FormOption
from ccsdk.support.limits import MAX_PAGE_TOP_K
from ccsdk.support.options import Option, Validated, between

Direction = Literal["columns", "rows", "rows-leftwards"]


@dataclass
class PageOptions(Validated):
    direction: Annotated[Direction | None, Option("columns go from the right (default: detected)")] = None
    top_k: Annotated[int, TOP_K._replace(check=between(1, MAX_PAGE_TOP_K))] = USUAL_TOP_K
    form: FormOption = "written"
    context: Annotated[bool, Option("do not let words settle doubts")] = True
