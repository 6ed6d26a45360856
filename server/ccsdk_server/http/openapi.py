"""The OpenAPI description, made from the calls' messages and from their options' help."""

from typing import Any

import ccsdk
from ccsdk.api import requests
from ccsdk.support.options import options_of
from ccsdk_server.http.calls import OPERATIONS, Operation
from ccsdk_server.http.fields import kind_of, option_fields, words_of
from ccsdk_server.http.route import MEDIA_TYPES

_REQUESTS = {
    "Write": requests.WriteRequest,
    "MakeFont": requests.FontRequest,
    "StreamGlyphs": requests.GlyphsRequest,
    "Recognize": requests.RecognizeRequest,
    "ReadPage": requests.ReadPageRequest,
    "ToPrint": requests.ToPrintRequest,
}
_FILE = {"type": "string", "format": "binary"}
_ERROR = {
    "description": "`error` is the name of the Python SDK's exception, or else the canonical status.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}


def description() -> dict[str, Any]:
    error = {"type": "object", "properties": {name: {"type": "string"} for name in ("error", "message")}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "ccsdk",
            "version": ccsdk.__version__,
            "description": "Writes and reads Chinese calligraphy.",
        },
        "paths": {
            each.route.path: {method.lower(): _operation(each, method) for method in each.route.methods}
            for each in OPERATIONS.values()
        },
        "components": {"schemas": {"Error": error}, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
    }


def _operation(operation: Operation, method: str) -> dict[str, Any]:
    schemas, route = _schemas(operation), operation.route
    plain = {name: schema for name, schema in schemas.items() if _FILE not in (schema, schema.get("items"))}
    gives = {MEDIA_TYPES[extension].partition(";")[0]: {} for extension in operation.gives}  # type: ignore[var-annotated]
    described: dict[str, Any] = {
        "operationId": f"{method.lower()}{route.name}",
        "summary": route.answer.__doc__,
        "responses": {"200": {"description": "The result", "content": gives}, "4XX": _ERROR, "5XX": _ERROR},
    }
    if method == "GET" or "picture" in schemas:
        simple = ((name, schema) for name, schema in plain.items() if schema["type"] != "object")
        described["parameters"] = [{"name": n, "in": "query", "required": n == "text", "schema": s} for n, s in simple]
    if method == "POST":
        encoded = dict.fromkeys(schemas, {"type": "string", "contentEncoding": "base64"}) | plain  # noqa: RUF024
        required = [name for name in ("text", "picture") if name in schemas]
        bodies = {"application/json": encoded, "multipart/form-data": schemas}
        content: dict[str, Any] = {
            kind: {"schema": {"type": "object", "properties": own, "required": required, "additionalProperties": False}}
            for kind, own in bodies.items()
        }
        described["requestBody"] = {
            "content": content | {"application/octet-stream": {"schema": _FILE}} if "picture" in schemas else content
        }
    return described


def _schemas(operation: Operation) -> dict[str, dict[str, Any]]:
    fields = {field.name: field for kind in operation.messages for field in option_fields(kind.DESCRIPTOR).values()}
    declared = options_of(_REQUESTS[operation.route.name]) if operation.route.name in _REQUESTS else {}
    schemas: dict[str, dict[str, Any]] = {}
    for name, kind in ({name: kind_of(field) for name, field in fields.items()} | operation.more).items():
        if kind in ("file", "files"):
            schemas[name] = _FILE if kind == "file" else {"type": "array", "items": _FILE}
            continue
        schemas[name] = schema = {"type": kind}
        if (option := declared.get(name)) and (
            choices := list(words_of(fields[name]) if fields[name].enum_type else option.choices)
        ):
            schema["enum"] = choices  # type: ignore[assignment]
        # A switch's help tells of its other state.
        if option and option.option.help and not (kind == "boolean" and option.default is True):
            schema["description"] = option.option.help.format(default=option.default)
    return schemas
