"""The gRPC front: it carries calls to the dispatcher, and has health checks, reflection and a graceful stop."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from ccsdk.errors import CcsdkError, InputError
from ccsdk.remote.wire import ERROR_KEY, LIMITS, SERVICE
from ccsdk_server.calls import Call, Handler, unwanted
from ccsdk_server.dispatcher import CallFailedError, Dispatcher
from ccsdk_server.settings import Settings
from ccsdk_server.telemetry import log

Context = grpc.ServicerContext


class GrpcFront:
    def __init__(self, handler: Handler, dispatcher: Dispatcher, settings: Settings, shares_port: bool) -> None:
        self._handler, self._settings = handler, settings
        self._dispatcher, self._health, threads = dispatcher, health.HealthServicer(), dispatcher.most_threads
        self._server = grpc.server(
            ThreadPoolExecutor(threads, "ccsdk-call"),
            interceptors=[_TokenCheck(dispatcher)] if dispatcher.needs_token else None,
            maximum_concurrent_rpcs=threads,
            options=[
                ("grpc.so_reuseport", int(shares_port)),  # By default, a second server would share the port unnoticed.
                ("grpc.max_receive_message_length", LIMITS.request_bytes),
                ("grpc.max_send_message_length", LIMITS.response_bytes),
                ("grpc.keepalive_time_ms", 60_000),
            ],
        )
        # Requests stay bytes here, so that a malformed one gets a status of ours, and Ray can pass them on as they are.
        # They are read as streams, so that a call whose request never comes is counted, and can be cancelled.
        methods: dict[str, Any] = {
            method.name: grpc.stream_stream_rpc_method_handler(partial(self._responses, method.name, True))
            if method.server_streaming
            else grpc.stream_unary_rpc_method_handler(partial(self._response, method.name))
            for method in SERVICE.methods
        }
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, methods)])
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection_pb2_grpc.add_ServerReflectionServicer_to_server(_Reflection(self._dispatcher), self._server)

    def serve(self, on_ready: Callable[[], None], should_stop: Callable[[float], bool]) -> None:
        """Serves until `should_stop(seconds to wait)`, then gives the calls in flight their grace to finish."""
        self._listen()
        self._health.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
        self._server.start()
        on_ready()
        calls = self._dispatcher.admission
        while not should_stop(0.5):
            calls.cancel_overdue()
        log("stopping", calls=len(calls))
        self._health.enter_graceful_shutdown()
        stopped, deadline = self._server.stop(self._settings.grace), perf_counter() + self._settings.grace
        # A health watcher never ends by itself, so the wait is for our own calls, and then for their last bytes.
        while len(calls) and perf_counter() < deadline and not stopped.wait(0.05):
            pass
        stopped.wait(max(0, min(2, deadline - perf_counter())))
        self._server.stop(0).wait()

    def _listen(self) -> None:
        settings = self._settings
        try:
            if settings.tls_key and settings.tls_cert:
                identity = [(settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())]
                ca = settings.client_ca.read_bytes() if settings.client_ca else None
                self._server.add_secure_port(settings.address, grpc.ssl_server_credentials(identity, ca, bool(ca)))
            else:
                self._server.add_insecure_port(settings.address)
        except RuntimeError as error:
            raise CcsdkError(f"cannot listen on {settings.address}: is the port in use?") from error

    def _response(self, method: str, requests: Iterator[bytes], context: Context) -> bytes:
        (response,) = self._responses(method, False, requests, context)
        return response

    def _responses(self, method: str, streams: bool, requests: Iterator[bytes], context: Context) -> Iterator[bytes]:
        call = Call(context.is_active, method, streams, context.peer(), context.cancel)

        def answer() -> Generator[bytes]:
            if (request := next(_received(requests, call), None)) is None:
                raise InputError("the call has no request") if call.is_wanted() else unwanted()
            call.request_bytes = len(request)
            return self._handler.handle(method, request, call)

        return _with_status(self._dispatcher.dispatch(call, answer), context)


class _Reflection(reflection.ReflectionServicer):
    """A reflection stream holds a thread for as long as its client likes, so it is admitted as any other."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        super().__init__([SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME])
        self._dispatcher = dispatcher

    def ServerReflectionInfo(self, requests: Iterator[Any], context: Context) -> Iterator[Any]:
        call = Call(context.is_active, "Reflection", True, context.peer(), context.cancel)
        answer = partial(super().ServerReflectionInfo, _received(requests, call), context)
        return _with_status(self._dispatcher.dispatch(call, answer), context)


class _TokenCheck(grpc.ServerInterceptor):
    """Turns a stranger away before their request is read. Only a single health check needs no token."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    def intercept_service(self, continuation: Callable[[Any], Any], details: Any) -> Any:
        try:
            if details.method != f"/{health.SERVICE_NAME}/Check":
                self._dispatcher.authenticate(dict(details.invocation_metadata).get("authorization", ""))
        except CallFailedError as failure:
            return grpc.stream_stream_rpc_method_handler(partial(_abort, failure))
        return continuation(details)


def _received(requests: Iterator[Any], call: Call) -> Iterator[Any]:
    with suppress(grpc.RpcError, StopIteration):
        while True:
            with call.waiting_for_client():
                request = next(requests)
            yield request


def _with_status(responses: Iterator[Any], context: Context) -> Iterator[Any]:
    try:
        yield from responses
    except CallFailedError as failure:
        _abort(failure, None, context)


def _abort(failure: CallFailedError, requests: object, context: Context) -> Any:
    if failure.kind:
        context.set_trailing_metadata(((ERROR_KEY, failure.kind),))
    context.abort(grpc.StatusCode[failure.status], str(failure))
