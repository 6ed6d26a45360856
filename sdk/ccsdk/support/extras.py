"""What to tell a user who lacks an optional dependency."""

from collections.abc import Iterable
from importlib.util import find_spec

from ccsdk.errors import CcsdkError


def install_hint(feature: str, extra: str) -> str:
    # By path: the name `ccsdk` on PyPI belongs to another project.
    return f'{feature} needs the [{extra}] extra: run `pip install ".[{extra}]"` in the ccsdk checkout'


def require(feature: str, extra: str, modules: Iterable[str]) -> None:
    try:
        installed = all(map(find_spec, modules))
    except ModuleNotFoundError:  # The parent of a dotted name is missing.
        installed = False
    if not installed:
        raise CcsdkError(install_hint(feature, extra))
