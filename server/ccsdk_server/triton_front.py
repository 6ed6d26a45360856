"""The service as a model for Triton's Python back end. Its calls, options and results are those of HTTP."""

import json
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import Any, ClassVar
from urllib.parse import unquote

import numpy as np
import triton_python_backend_utils as triton  # type: ignore[import-not-found]

from ccsdk.errors import InputError, TextError
from ccsdk.remote.wire import LIMITS
from ccsdk.support.options import one_of
from ccsdk_server.calls import Call
from ccsdk_server.dispatcher import failure_for
from ccsdk_server.http.calls import OPERATIONS
from ccsdk_server.http.fields import json_options
from ccsdk_server.http.route import Inputs, Upload
from ccsdk_server.service import Service

_ROUTES = {operation.route.path.rpartition("/")[2]: operation.route for operation in OPERATIONS.values()}
_CODES = {
    "INVALID_ARGUMENT": "INVALID_ARG",
    "NOT_FOUND": "NOT_FOUND",
    "FAILED_PRECONDITION": "UNSUPPORTED",
    "RESOURCE_EXHAUSTED": "UNAVAILABLE",
    "CANCELLED": "UNAVAILABLE",
}
_ROWS_AT_ONCE = 64


class TritonFront:
    """An exported `model.py` subclasses this as `TritonPythonModel`."""

    model_dir: ClassVar[Path]

    def initialize(self, args: dict[str, str]) -> None:
        backend = json.loads(args["model_config"])["parameters"]["backend"]["string_value"]
        self._service = Service(str(self.model_dir), backend, None, [])
        self._pool = ThreadPoolExecutor(_ROWS_AT_ONCE, "ccsdk-call")

    def execute(self, requests: Sequence[Any]) -> list[Any]:
        """All the rows of all the requests run at once, so that the service batches them."""
        started = [[self._pool.submit(self._answer, row) for row in _rows(request)] for request in requests]
        return list(map(_response, started))

    def finalize(self) -> None:
        self._pool.shutdown()

    def _answer(self, row: dict[str, bytes]) -> tuple[bytes, bytes]:
        options = json_options(row.get("options") or b"{}", "options")
        if not row.keys() & {"text", "picture"} and "call" not in options:
            raise InputError("give text or a picture")
        if "text" in row:
            try:
                options["text"] = row["text"].decode()
            except UnicodeDecodeError:
                raise TextError("text must be UTF-8") from None
        files = {"picture": [Upload("", row["picture"])]} if "picture" in row else {}
        route = _ROUTES[one_of("call", options.pop("call", "recognize" if files else "write"), tuple(_ROUTES))]
        deadline = perf_counter() + LIMITS.call_seconds
        reply = route.answer(Inputs(self._service, Call(lambda: perf_counter() < deadline), options, files))
        return b"".join(reply.chunks), unquote(reply.headers.get("ccsdk-report", "{}")).encode()


def _rows(request: Any) -> list[dict[str, bytes]]:
    """Triton has checked that the inputs have one batch size."""
    columns = {tensor.name(): tensor.as_numpy()[:, 0] for tensor in request.inputs()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)] or [{}]


def _response(rows: Sequence[Future[tuple[bytes, bytes]]]) -> Any:
    for number, row in enumerate(rows):
        if isinstance(error := row.exception(), Exception):
            failure = failure_for(error, "Triton")
            code = getattr(triton.TritonError, _CODES.get(failure.status, "INTERNAL"))
            message = f"row {number}: {failure}".encode(errors="backslashreplace").decode()
            return triton.InferenceResponse(output_tensors=[], error=triton.TritonError(message, code))
    # As objects, since an array of bytes would drop a file's last zeros.
    answers = np.array([row.result() for row in rows], np.object_)
    tensors = [triton.Tensor(name, answers[:, [column]]) for column, name in enumerate(("result", "report"))]
    return triton.InferenceResponse(output_tensors=tensors)
