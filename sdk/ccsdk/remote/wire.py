"""What client and server agree on beyond the proto: limits, and how values and errors travel."""

import ipaddress

from ccsdk import errors
from ccsdk.support.limits import MAX_PICTURE_PIXELS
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

MODES = {1: "L", 3: "RGB", 4: "RGBA"}
ERRORS: dict[str, type[errors.CcsdkError]] = {
    name: kind
    for name, kind in vars(errors).items()
    if isinstance(kind, type) and issubclass(kind, errors.CcsdkError) and kind is not errors.ServerError
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
