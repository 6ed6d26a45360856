"""One HTTP call. The dispatcher holds it on a thread, which asks the event loop for its body and hands it the reply."""

import asyncio
from collections.abc import Coroutine, Generator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Send

from ccsdk.errors import InputError, ServerError
from ccsdk.remote.wire import LIMITS
from ccsdk_server.calls import Call, Handler, unwanted
from ccsdk_server.dispatcher import Dispatcher
from ccsdk_server.http.fields import json_options
from ccsdk_server.http.route import MEDIA_TYPES, Inputs, Reply, Route, Upload

_FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")
_MOST_PARTS = 3000
_SHORT_REPLY = 2**16  # Bytes that a socket takes at once. The loop sends these as the call ends, which saves two hops.
_WATCH_AFTER = 0.02  # Seconds. Most calls are over by then, and a timer costs less than a task.
_NO_SCRIPTS = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def too_large() -> ServerError:
    return ServerError(f"a request may have {LIMITS.request_bytes >> 20} MiB", "OUT_OF_RANGE")


class Exchange:
    def __init__(self, request: Request, send: Send, route: Route, handler: Handler) -> None:
        self._request, self._send, self._route = request, send, route
        self._loop, self._wanted, self.started = asyncio.get_running_loop(), True, False
        self._waiting: Future[Any] | None = None
        self._watcher: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self._short_reply: list[Message] = []
        self._call = Call(lambda: self._wanted, route.name, False, str(request.client), self._cancel)
        self._inputs = Inputs(handler, self._call, dict(request.query_params))
        if request.method == "GET":
            self._watch()

    async def run(self, dispatcher: Dispatcher, pool: Executor) -> None:
        """Raises `CallFailedError`."""
        await self._loop.run_in_executor(pool, self._dispatch, dispatcher)
        await self._sending(self._short_reply)

    def end(self) -> None:
        self._wanted = False
        if self._watcher:
            self._watcher.cancel()

    def _dispatch(self, dispatcher: Dispatcher) -> None:
        with closing(dispatcher.dispatch(self._call, self._answer)) as batches:  # type: ignore[type-var]
            for batch in batches:
                self.started = True
                try:
                    self._on_loop(self._sending(batch))
                except ServerError:
                    return

    def _answer(self) -> Generator[list[Message]]:
        if self._request.method == "POST":
            with self._call.waiting_for_client():
                self._on_loop(self._read_body())
        reply = self._route.answer(self._inputs)
        batch, sent = [_start(reply)], 0
        if reply.length is not None and reply.length <= _SHORT_REPLY:
            self._short_reply = [*batch, {"type": "http.response.body", "body": b"".join(reply.chunks)}]
            return
        with closing(chunk for chunk in reply.chunks) as chunks:
            for chunk in chunks:
                sent += len(chunk)
                yield [*batch, {"type": "http.response.body", "body": chunk, "more_body": sent != reply.length}]
                batch = []
        if batch or sent != reply.length:
            yield [*batch, {"type": "http.response.body"}]

    def _on_loop(self, work: Coroutine[Any, Any, None]) -> None:
        self._waiting = asyncio.run_coroutine_threadsafe(work, self._loop)
        if not self._wanted:
            self._waiting.cancel()
        try:
            self._waiting.result()
        except CancelledError, ClientDisconnect:
            raise unwanted() from None

    def _cancel(self) -> None:
        self._wanted = False
        if self._waiting:
            self._waiting.cancel()

    def _watch(self) -> None:
        async def until_gone() -> None:
            while (await self._request.receive())["type"] != "http.disconnect":
                pass
            self._wanted = False

        def start() -> None:
            self._watcher = self._loop.create_task(until_gone())

        self._watcher = self._loop.call_later(_WATCH_AFTER, start)

    async def _sending(self, batch: list[Message]) -> None:
        for message in batch:
            await self._send(message)

    async def _receive(self) -> Message:
        """A body that is sent in chunks states no length."""
        message = await self._request.receive()
        self._call.request_bytes += len(message.get("body", b""))
        if self._call.request_bytes > LIMITS.request_bytes:
            raise too_large()
        return message

    async def _read_body(self) -> None:
        request, inputs = Request(self._request.scope, self._receive), self._inputs
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        # curl calls any body a form, unless it is told otherwise.
        is_file = kind == _FORMS[1] and not _is_text(await request.body())
        if kind in _FORMS and not is_file:
            await self._read_form(request)
        elif (body := await request.body()) and kind == "application/json":
            inputs.options |= json_options(body, "the body")
        elif body:
            inputs.files["picture"] = [Upload("", body)]
        self._watch()

    async def _read_form(self, request: Request) -> None:
        try:
            async with request.form(max_files=_MOST_PARTS, max_part_size=LIMITS.request_bytes) as form:
                for name, value in form.multi_items():
                    if isinstance(value, UploadFile):
                        self._inputs.files.setdefault(name, []).append(Upload(value.filename or "", await value.read()))
                    else:
                        self._inputs.options[name] = value
        except ServerError, ClientDisconnect:
            raise
        except Exception as error:  # The parser has errors of its own, and lets others through.
            cause = error.detail if isinstance(error, HTTPException) else repr(error)
            raise InputError(f"the form is malformed: {cause:.200}") from None


def _is_text(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _start(reply: Reply) -> Message:
    headers = {"content-type": MEDIA_TYPES.get(reply.extension, "application/octet-stream"), **reply.headers}
    headers |= {} if reply.length is None else {"content-length": str(reply.length)}
    headers |= {"content-security-policy": _NO_SCRIPTS} if reply.extension in ("svg", "xml") else {}
    return {
        "type": "http.response.start",
        "status": 200,
        "headers": [(k.encode(), v.encode()) for k, v in headers.items()],
    }
