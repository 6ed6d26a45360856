"""Serves a handler over gRPC and, if it is asked for, HTTP: one set of limits, and one stop."""

from collections.abc import Callable

from ccsdk_server.calls import Handler
from ccsdk_server.dispatcher import Dispatcher
from ccsdk_server.grpc_front import GrpcFront
from ccsdk_server.settings import Settings


def serve(
    handler: Handler,
    settings: Settings,
    most_calls: int,
    shares_port: bool,
    on_ready: Callable[[], None],
    should_stop: Callable[[float], bool],
) -> None:
    dispatcher = Dispatcher(settings, most_calls)
    grpc_front = GrpcFront(handler, dispatcher, settings, shares_port)
    if settings.http_port is None:
        grpc_front.serve(on_ready, should_stop)
        return
    from ccsdk_server.http.front import HttpFront
    from ccsdk_server.studio.routes import PAGE, ROUTES

    studio = (ROUTES, [PAGE]) if settings.studio else ([], [])
    (http_front := HttpFront(handler, dispatcher, settings, shares_port, *studio)).start()

    def should_both_stop(seconds: float) -> bool:
        if stopping := should_stop(seconds):
            http_front.stop_accepting()
        return stopping

    try:
        grpc_front.serve(on_ready, should_both_stop)
    finally:
        http_front.wait()
