"""The service as Ray Serve replicas.

Clients still talk to our own front, which passes each request on as bytes. Ray's gRPC proxy is never started: it has
none of our authentication or limits, and may listen on every interface.
"""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ray
from google.protobuf.message import DecodeError
from ray import serve
from ray.exceptions import RayError, RayTaskError
from ray.serve.exceptions import RayServeException

from ccsdk.errors import CcsdkError, PictureError, ServerError
from ccsdk.models.folder import models_with_bundle
from ccsdk.pictures.loading import format_of
from ccsdk.remote.wire import SERVICE
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk_server import messages
from ccsdk_server.batcher import Batcher
from ccsdk_server.calls import Call, unwanted
from ccsdk_server.ray_cluster import LOCAL, keep_replica_on_loopback
from ccsdk_server.ray_pacing import Pace, Pacer
from ccsdk_server.scheduling import HEAVY_PIXELS
from ccsdk_server.service import Service
from ccsdk_server.settings import Settings

Reply = tuple[bytes | CcsdkError, float, float]
"""A response or an error, and the call's seconds so far in the queue and in inference."""

_ATTEMPTS = 3
_HOPS_A_REPLICA, _CALLS_A_HOP = 2, 16
_BRIEF_BYTES = 2**18


class Replica:
    def __init__(
        self, model_dir: str | None, backend: str, threads: int, most_calls: int, style_files: list[Path]
    ) -> None:
        keep_replica_on_loopback()
        self._service = Service(model_dir, backend, threads, style_files)
        self._pool = ThreadPoolExecutor(2 * most_calls, "ccsdk-call")

    async def unary(self, method: str, request: bytes) -> Reply:
        return await anext(self.stream(method, request, None))

    async def recognize_each(self, requests: Sequence[bytes]) -> list[Reply]:
        return await asyncio.gather(*(self.unary("Recognize", request) for request in requests))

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

    def __init__(self, handle: Any, count: int) -> None:
        self._unary, self._stream = handle.unary, handle.options(stream=True).stream
        # A hop costs more than reading a small picture, so those that have to wait make it together.
        self._recognize_each, self._hops = handle.recognize_each, Batcher(_HOPS_A_REPLICA * count, _CALLS_A_HOP)
        actor = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1, max_concurrency=10**5)(Pacer)
        self._pacer = actor.remote()

    def handle(self, method: str, request: bytes, call: Call) -> Generator[bytes]:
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
            except RayError, RayServeException:
                if answered:
                    break
        raise ServerError("a replica was lost; try again", "UNAVAILABLE")

    def _replies(self, method: str, request: bytes, call: Call) -> Iterator[Reply]:
        if method == "Recognize" and _is_brief(request):
            ((response, queued, inferred),) = self._hops.run(self._hop, [(request, call)], call)
            yield response, call.queue_seconds + queued, inferred
            return
        pace = Pace(self._pacer) if SERVICE.methods_by_name[method].server_streaming else None
        pending = self._stream.remote(method, request, pace) if pace else self._unary.remote(method, request)
        try:
            for reply in pending if pace else [_result(pending, [call])]:
                yield reply
                if pace and isinstance(reply[0], bytes):
                    pace.taken(len(reply[0]))
        except BaseException:
            pending.cancel()
            raise
        finally:
            if pace:
                pace.end()

    def _hop(self, waiting: Sequence[tuple[bytes, Call]]) -> list[Reply]:
        requests, calls = zip(*waiting, strict=True)
        pending = self._recognize_each.remote(requests)
        try:
            return _result(pending, calls)
        except ServerError:
            pending.cancel()
            raise


def _is_brief(request: bytes) -> bool:
    """Whether it has one small picture, and so cannot hold up those that travel with it."""
    if len(request) > _BRIEF_BYTES:
        return False
    try:
        (picture,) = pb.RecognizeRequest.FromString(request).pictures
        opens_lazily = picture.HasField("pixels") or format_of(picture.file) in ("PNG", "JPEG")
        return opens_lazily and messages.picture(picture).area <= HEAVY_PIXELS
    except DecodeError, ValueError, PictureError:
        return False


def _result(pending: Any, calls: Sequence[Call]) -> Any:
    while any(call.is_wanted() for call in calls):
        try:
            return pending.result(timeout_s=0.25)
        except TimeoutError:
            continue
    raise unwanted()


@contextmanager
def deployed(settings: Settings) -> Iterator[Replicas]:
    models_with_bundle(settings.model_dir)  # A mistake shows here at once, and in a replica only after retries.
    resources, name = ray.cluster_resources(), f"ccsdk-{os.urandom(4).hex()}"
    count = settings.workers or 1
    cores = min(8, resources["CPU"] / count)
    gpus = min(1, resources.get("GPU", 0) / count) if settings.backend != "cpu" else 0
    # Ray takes a whole number, or a fraction of one; a power of two packs without a remainder.
    cores, gpus = (int(n) if n >= 1 or not n else 0.5 ** (int(1 / n - 1e-9).bit_length()) for n in (cores, gpus))
    deployment = serve.deployment(
        Replica,
        num_replicas=count,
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
        yield Replicas(handle, count)
    finally:
        if settings.ray != LOCAL:  # A private cluster goes as a whole.
            serve.delete(name)
