"""Serves the routes on a thread of its own, under the same dispatcher as gRPC."""

import socket
import ssl
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute
from starlette.routing import Route as Path
from starlette.types import Message, Receive, Scope, Send

from ccsdk.errors import CcsdkError
from ccsdk.remote.wire import LIMITS
from ccsdk_server.calls import Handler
from ccsdk_server.dispatcher import CallFailedError, Dispatcher
from ccsdk_server.http.calls import OPERATIONS
from ccsdk_server.http.exchange import Exchange, too_large
from ccsdk_server.http.openapi import description
from ccsdk_server.http.origins import Origins
from ccsdk_server.http.route import Route
from ccsdk_server.settings import Settings

_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "CANCELLED": 408,
    "FAILED_PRECONDITION": 409,
    "OUT_OF_RANGE": 413,
    "RESOURCE_EXHAUSTED": 429,
    "UNAVAILABLE": 503,
}
_ADVICE = {401: {"www-authenticate": "Bearer"}, 413: {"connection": "close"}, 429: {"retry-after": "1"}}


class HttpFront:
    def __init__(
        self,
        handler: Handler,
        dispatcher: Dispatcher,
        settings: Settings,
        shares_port: bool,
        more: Sequence[Route] = (),
        others: Sequence[BaseRoute] = (),
    ) -> None:
        self._settings, self._shares_port, self._origins = settings, shares_port, Origins(settings)
        pool = ThreadPoolExecutor(dispatcher.most_threads, "ccsdk-http")
        routes = [*(operation.route for operation in OPERATIONS.values()), *more]
        paths = [Path(r.path, _Endpoint(r, handler, dispatcher, pool), methods=r.methods) for r in routes]
        paths += [Path("/healthz", _healthy), Path("/openapi.json", _described)]
        self._routed = Starlette(routes=[*paths, *others], exception_handlers={HTTPException: _not_routed})
        self._routed.router.redirect_slashes = False
        configuration = uvicorn.Config(
            self,
            interface="asgi3",
            lifespan="off",
            log_config=None,
            log_level="critical",  # Its lines would hold users' text.
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=max(1, round(settings.grace)),
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            ssl_ca_certs=settings.client_ca and str(settings.client_ca),
            ssl_cert_reqs=ssl.CERT_REQUIRED if settings.client_ca else ssl.CERT_NONE,
        )
        self._server = uvicorn.Server(configuration)

    def start(self) -> None:
        host, port = self._settings.host.strip("[]"), self._settings.http_port
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listening = socket.create_server((host, port), family=family, reuse_port=self._shares_port)
        except OSError as error:
            raise CcsdkError(f"cannot listen on port {port}: is it in use?") from error
        # Accepted sockets inherit this. Without it, a reply's body would wait for its head to be acknowledged.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._thread = threading.Thread(target=self._server.run, args=([listening],), daemon=True)
        self._thread.start()
        while not self._server.started:
            if not self._thread.is_alive():
                raise CcsdkError("the HTTP front failed to start")
            sleep(0.01)

    def stop_accepting(self) -> None:
        self._server.should_exit = True

    def wait(self) -> None:
        self.stop_accepting()
        self._thread.join(self._settings.grace + 2)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, added = Request(scope), {"x-content-type-options": "nosniff"}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [
                    *message["headers"],
                    *((k.encode(), v.encode("latin-1")) for k, v in added.items()),
                ]
            await send(message)

        try:
            opens_page = scope["path"] == "/" and request.headers.get("sec-fetch-dest") == "document"
            added |= self._origins.checked(request.headers, opens_page)
        except CallFailedError as failure:
            return await _failed(failure)(scope, receive, send_with_headers)
        await (Response(status_code=204) if request.method == "OPTIONS" else self._routed)(
            scope, receive, send_with_headers
        )
        return None


class _Endpoint:
    def __init__(self, route: Route, handler: Handler, dispatcher: Dispatcher, pool: ThreadPoolExecutor) -> None:
        self._route, self._handler, self._dispatcher, self._pool = route, handler, dispatcher, pool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        exchange = Exchange(request, send, self._route, self._handler)
        try:
            self._dispatcher.authenticate(request.headers.get("authorization", ""))
            if int(request.headers.get("content-length", 0)) > LIMITS.request_bytes:
                raise CallFailedError(too_large().status, str(too_large()), "ServerError")
            await exchange.run(self._dispatcher, self._pool)
        except CallFailedError as failure:
            if not exchange.started:
                await _failed(failure)(scope, receive, send)
        finally:
            exchange.end()


def _failed(failure: CallFailedError) -> Response:
    status = _STATUSES.get(failure.status, 500)
    message = str(failure).encode(errors="backslashreplace").decode()
    return JSONResponse({"error": failure.kind or failure.status, "message": message}, status, _ADVICE.get(status))


async def _not_routed(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse(
        {"error": "NOT_FOUND", "message": f"{error.detail}: see /openapi.json"}, error.status_code, error.headers
    )


async def _healthy(request: Request) -> Response:
    return JSONResponse({"status": "SERVING"})


async def _described(request: Request) -> Response:
    return JSONResponse(description())
