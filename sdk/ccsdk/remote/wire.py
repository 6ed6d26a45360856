"""What client and server agree on beyond the proto: limits, and how values and errors travel."""

import ipaddress
from collections.abc import Mapping
from typing import Any, get_args

from ccsdk import errors
from ccsdk.forms.conversion import Form
from ccsdk.limits import MAX_PICTURE_PIXELS
from ccsdk.page_reading.results import Direction
from ccsdk.proofreading import VERDICTS
from ccsdk.v1 import calligraphy_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["Calligraphy"]
ERROR_KEY = "ccsdk-error"

LIMITS = pb.Limits(
    request_bytes=32 * 2**20,
    response_bytes=66 * 2**20,
    characters=25_000,
    output_pixels=64 * 2**20,
    pictures=1024,
    picture_pixels=MAX_PICTURE_PIXELS,
    candidates=100_000,
    call_seconds=300,
)

FORMS = dict(zip(get_args(Form), (pb.FORM_WRITTEN, pb.FORM_SIMPLIFIED, pb.FORM_TRADITIONAL), strict=True))
DIRECTIONS = {
    None: pb.DIRECTION_UNSPECIFIED,
    **dict(
        zip(get_args(Direction), (pb.DIRECTION_COLUMNS, pb.DIRECTION_ROWS, pb.DIRECTION_ROWS_LEFTWARDS), strict=True)
    ),
}
DIRECTION_NAMES: dict[int, Any] = {number: name for name, number in DIRECTIONS.items()}
MODES = {1: "L", 3: "RGB", 4: "RGBA"}
ERRORS: dict[str, type[errors.CcsdkError]] = {
    name: kind
    for name, kind in vars(errors).items()
    if isinstance(kind, type) and issubclass(kind, errors.CcsdkError) and kind is not errors.ServerError
}


def report_message(findings: Mapping[Any, Any]) -> pb.Report:
    """From a picture's `info`, or a report's `vars`."""
    return pb.Report(**{name: findings.get(name) for name in VERDICTS})


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
