"""A call's flat options as its message. Their names are those of Python, and of the proto."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from ccsdk.errors import InputError
from ccsdk.support.options import one_of
from ccsdk_server.http.route import Inputs

# These are set by the route, if at all.
_NOT_OPTIONS = ("encoding", "layout", "style_file", "picture", "pictures", "writing", "skip")
_KINDS = {
    FieldDescriptor.TYPE_BOOL: "boolean",
    FieldDescriptor.TYPE_DOUBLE: "number",
    FieldDescriptor.TYPE_UINT32: "integer",
    FieldDescriptor.TYPE_UINT64: "integer",
    FieldDescriptor.TYPE_BYTES: "file",
    FieldDescriptor.TYPE_MESSAGE: "object",
}


@cache
def option_fields(message: Any) -> dict[str, Any]:
    """Those of a message's descriptor, by name."""
    return {field.name: field for field in message.fields if field.name not in _NOT_OPTIONS}


def kind_of(field: Any) -> str:
    """As JSON Schema names it."""
    return _KINDS.get(field.type, "string")


def words_of(field: Any) -> dict[str, int]:
    """An enum's DIRECTION_ROWS_LEFTWARDS is `rows-leftwards`."""
    return {v.name.partition("_")[2].lower().replace("_", "-"): v.number for v in field.enum_type.values if v.number}


def taken[AnyMessage: Message](kind: type[AnyMessage], inputs: Inputs) -> AnyMessage:
    """The message, with those of the options that are its fields. They are removed from `inputs`."""
    values, fields = {}, option_fields(kind.DESCRIPTOR)
    for field in [fields[name] for name in inputs.options | inputs.files if name in fields]:
        given = inputs.file(field.name) if kind_of(field) == "file" else inputs.options.pop(field.name, None)
        if given is not None:
            values[field.name] = typed(field.name, kind_of(field), given)
            if field.enum_type:
                values[field.name] = words_of(field)[one_of(field.name, given, tuple(words_of(field)))]
    try:
        return kind(**values)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"an option is out of range, or is not valid text: {error!r:.120}") from None


def typed(name: str, kind: str, given: Any) -> Any:
    """In a query or a form, every value is text."""
    if isinstance(given, str) and kind != "string" and len(given) < 2**22:
        try:
            given = json.loads(given.lower() if re.fullmatch("True|False", given) else given)
        except ValueError, RecursionError:
            raise InputError(f"{name} must be of the type {kind}, not {given!r:.80}") from None
    allowed: dict[str, Any] = {
        "string": str,
        "boolean": bool,
        "integer": int,
        "number": int | float,
        "object": dict,
        "file": bytes,
    }
    if not isinstance(given, allowed[kind]) or isinstance(given, bool) != (kind == "boolean"):
        raise InputError(f"{name} must be of the type {kind}, not {given!r:.80}")
    return given


def json_options(content: bytes, name: str) -> dict[str, Any]:
    try:
        options = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON: {error!s:.200}") from None
    if not isinstance(options, dict):
        raise InputError(f"{name} must be a JSON object, of options by name")
    return {option: value for option, value in options.items() if value is not None}


def check_all_taken(inputs: Inputs, known: Callable[[], Iterable[str]]) -> None:
    for name in (*inputs.options, *inputs.files):
        raise InputError(f"unknown option {name!r:.80}; choose from {', '.join(known())}")
