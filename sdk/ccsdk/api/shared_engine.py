"""The top-level functions: `Engine`'s methods, on one Engine that is made at the first call."""

import inspect
import threading
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from ccsdk.api.engine import Engine
from ccsdk.support.forking import delays_fork

_engine: Engine | None = None
_starting = threading.Lock()


@delays_fork
def shared() -> Engine:
    global _engine
    with _starting:
        _engine = _engine or Engine()
        return _engine


def _on_shared_engine(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method, assigned=("__name__", "__doc__"))
    def function(*arguments: Any, **options: Any) -> Any:
        return method(shared(), *arguments, **options)

    function.__qualname__ = method.__name__  # So that it can be pickled for a process pool.
    function.__signature__ = inspect.signature(method.__get__(Engine))  # type: ignore[attr-defined]
    return function


if TYPE_CHECKING:  # Type checkers and editors see bound methods, overloads and all.
    generate = Engine().generate
    pages = Engine().pages
    write = Engine().write
    make_font = Engine().make_font
    glyphs = Engine().glyphs
    seal = Engine().seal
    takes = Engine().takes
    recognize = Engine().recognize
    read_page = Engine().read_page
    read_pages = Engine().read_pages
    styles = Engine().styles
else:
    for _name in "generate pages write make_font glyphs seal takes recognize read_page read_pages styles".split():  # noqa: SIM905
        globals()[_name] = _on_shared_engine(getattr(Engine, _name))
