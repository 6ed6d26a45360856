"""The service as Ray Serve replicas.

Clients still talk to our own front, which passes each request on as bytes. Ray's gRPC proxy is never started: it has
none of our authentication or limits, and may listen on every interface.
"""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ray
from ray import serve
from ray.exceptions import RayError, RayTaskError
from ray.serve.exceptions import RayServeException

from ccsdk.errors import CcsdkError, ServerError
from ccsdk.models.folder import models_with_bundle
from ccsdk_server.calls import Call, unwanted
from ccsdk_server.ray_cluster import LOCAL, keep_replica_on_loopback
from ccsdk_server.ray_pacing import Pace, Pacer
from ccsdk_server.service import Service
from ccsdk_server.settings import Settings

Reply = tuple[bytes | CcsdkError, float, float]
"""A response or an error, and the call's seconds so far in the queue and in inference."""

_ATTEMPTS = 3


class Replica:
    def __init__(
        self, model_dir: str | None, backend: str, threads: int, most_calls: int, style_files: list[Path]
    ) -> None:
        keep_replica_on_loopback()
        self._service = Service(model_dir, backend, threads, style_files)
        self._pool = ThreadPoolExecutor(2 * most_calls, "ccsdk-call")

    async def unary(self, method: str, request: bytes) -> Reply:
        return await anext(self.stream(method, request, None))

    async def stream(self, method: str, request: bytes, pace: Pace | None) -> AsyncIterator[Reply]:
        cancelled = threading.Event()
        call = Call(lambda: not cancelled.is_set())
        try:
            responses = self._service.handle(method, request, call)
            while (response := await asyncio.wrap_future(self._pool.submit(next, responses, None))) is not None:
                yield response, call.queue_seconds, call.inference_seconds
                if pace:
                    await pace.sent(len(response))
        except CcsdkError as error:  # Returned, not raised: Ray would log its message, which can quote the request.
            yield error, call.queue_seconds, call.inference_seconds
        finally:
            cancelled.set()


class Replicas:
    """Hands each call to a replica, and to another if that one dies before it has answered."""

    def __init__(self, handle: Any) -> None:
        self._unary, self._stream = handle.unary, handle.options(stream=True).stream
        actor = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1, max_concurrency=10**5)(Pacer)
        self._pacer = actor.remote()

    def handle(self, method: str, request: bytes, call: Call) -> Generator[bytes, None, None]:
        answered = False
        for _ in range(_ATTEMPTS):
            try:
                for response, call.queue_seconds, call.inference_seconds in self._replies(method, request, call):  # noqa: B020
                    if isinstance(response, CcsdkError):
                        raise response
                    answered = True
                    yield response
                return
            except RayTaskError:
                raise
            except (RayError, RayServeException):
                if answered:
                    break
        raise ServerError("a replica was lost; try again", "UNAVAILABLE")

    def _replies(self, method: str, request: bytes, call: Call) -> Iterator[Reply]:
        pace = Pace(self._pacer) if call.streams else None
        pending = self._stream.remote(method, request, pace) if pace else self._unary.remote(method, request)
        try:
            for reply in pending if pace else [_result(pending, call)]:
                yield reply
                if pace and isinstance(reply[0], bytes):
                    pace.taken(len(reply[0]))
        except BaseException:
            pending.cancel()
            raise
        finally:
            if pace:
                pace.end()


def _result(pending: Any, call: Call) -> Reply:
    while call.is_wanted():
        try:
            return pending.result(timeout_s=0.25)
        except TimeoutError:
            continue
    raise unwanted()


@contextmanager
def deployed(settings: Settings) -> Iterator[Replicas]:
    models_with_bundle(settings.model_dir)  # A mistake shows here at once, and in a replica only after retries.
    resources, name = ray.cluster_resources(), f"ccsdk-{os.urandom(4).hex()}"
    cores = min(8, resources["CPU"] / settings.workers)
    gpus = min(1, resources.get("GPU", 0) / settings.workers) if settings.backend != "cpu" else 0
    # Ray takes a whole number, or a fraction of one; a power of two packs without a remainder.
    cores, gpus = (int(n) if n >= 1 or not n else 0.5 ** (int(1 / n - 1e-9).bit_length()) for n in (cores, gpus))
    deployment = serve.deployment(
        Replica,
        num_replicas=settings.workers,
        max_ongoing_requests=2 * settings.max_calls,  # The front does the refusing.
        ray_actor_options={"num_cpus": cores, "num_gpus": gpus},
        health_check_period_s=1,
        logging_config={"enable_access_log": False, "log_level": "WARNING"},
    )
    model_dir = str(Path(settings.model_dir).absolute()) if settings.model_dir else None
    style_files = [path.absolute() for path in settings.style_files]
    logging.getLogger("ray.serve").disabled = True  # Its lines are not JSON, and Ray keeps logs of its own.
    serve.start(proxy_location="Disabled")
    try:
        application = deployment.bind(model_dir, settings.backend, max(1, int(cores)), settings.max_calls, style_files)
        try:
            handle = serve.run(application, name=name, route_prefix=None)
        except RuntimeError as error:
            raise CcsdkError(f"the replicas could not start: {str(error).strip().splitlines()[-1]}") from error
        yield Replicas(handle)
    finally:
        if settings.ray != LOCAL:  # A private cluster goes as a whole.
            serve.delete(name)
