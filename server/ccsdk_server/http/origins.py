"""Which web pages may use the server. A browser lets any page send requests to loopback."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from ccsdk.remote.wire import is_loopback
from ccsdk_server.dispatcher import CallFailedError
from ccsdk_server.settings import Settings


class Origins:
    def __init__(self, settings: Settings) -> None:
        self._allowed, self._local = set(settings.origins), is_loopback(settings.host)
        self._hosts = {_host(urlsplit(origin).netloc) for origin in self._allowed}

    def checked(self, headers: Mapping[str, str], opens_page: bool) -> dict[str, str]:
        """The headers that let an allowed page see the response. Raises for any other."""
        host = headers.get("host", "")
        # Another site can point its own name at 127.0.0.1, and then counts as the server's own page.
        if self._local and not (is_loopback(_host(host)) or _host(host) in self._hosts):
            raise _refusal("this server answers only to localhost; for a proxy, name its origin with --allow-origin")
        # An <img> sends no Origin.
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not opens_page
        origin = headers.get("origin") or (
            "/".join(headers.get("referer", "null").split("/")[:3]) if is_foreign else ""
        )
        if not origin or (not is_foreign and origin.partition("://")[2] == host):
            return {} if self._allowed else {"cross-origin-resource-policy": "same-origin"}
        if self._allowed.isdisjoint((origin, "*")):
            raise _refusal("another site's page may use this server only if --allow-origin names it")
        return {
            "access-control-allow-origin": origin,
            "access-control-allow-headers": "authorization, content-type",
            "access-control-expose-headers": "ccsdk-report, ccsdk-pages",
            "vary": "origin",
        }


def _host(authority: str) -> str:
    return (authority.rpartition(":")[0] if authority.rfind(":") > authority.rfind("]") else authority).lower()


def _refusal(message: str) -> CallFailedError:
    return CallFailedError("PERMISSION_DENIED", message)
