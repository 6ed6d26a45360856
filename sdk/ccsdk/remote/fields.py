"""A request's options as a message's fields, and back. They go by name, so a new option needs no code here."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.message import Message

from ccsdk.errors import InputError
from ccsdk.support.options import options_of


def to_message[AnyMessage: Message](kind: type[AnyMessage], request: Any, **given: Any) -> AnyMessage:
    """`given` has the fields that are not plain options."""
    fields = kind.DESCRIPTOR.fields_by_name
    options = {name: getattr(request, name) for name in options_of(request.__class__) if name in fields} | given
    return kind(**{name: _spelt(fields[name], value) for name, value in options.items() if value is not None})


def options_in(message: Message, request: type) -> dict[str, Any]:
    """Those that the message sets."""
    known: Mapping[str, object] = options_of(request)
    return {field.name: word_for(field, value) for field, value in message.ListFields() if field.name in known}


def word_for(field: Any, value: Any) -> Any:
    """An enum's DIRECTION_ROWS_LEFTWARDS is `rows-leftwards`. Any other value stays as it is."""
    if not field.enum_type:
        return value
    if value not in field.enum_type.values_by_number:
        raise InputError(f"unknown {field.name} {value}")
    return field.enum_type.values_by_number[value].name.partition("_")[2].lower().replace("_", "-")


def _spelt(field: Any, value: Any) -> Any:
    return f"{field.enum_type.name}_{value}".upper().replace("-", "_") if field.enum_type else value
