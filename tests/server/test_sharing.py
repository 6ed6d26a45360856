"""How many workers there are, and what they share."""

import sys
from multiprocessing import Pipe
from threading import Thread
from types import SimpleNamespace

import pytest

from ccsdk.errors import BackendError
from ccsdk_server import sharing, workers
from ccsdk_server.settings import Settings


@pytest.mark.skipif(sys.platform != "linux", reason="workers share a port only on Linux")
@pytest.mark.parametrize(
    ("cores", "starts", "given", "expected"),
    [
        (4, "cpu", {}, (4, "cpu")),
        (64, "cpu", {}, (8, "cpu")),
        (4, "cuda", {}, (1, "auto")),
        (4, "cuda", {"backend": "cpu"}, (4, "cpu")),
        (4, "cuda", {"workers": 2}, (2, "auto")),
        (4, "cpu", {"backend": "torchscript"}, (1, "torchscript")),
        (4, "cpu", {"ray": "local"}, (1, "auto")),
    ],
)
def test_a_worker_for_each_core_but_one_for_a_gpu(monkeypatch, cores, starts, given, expected):
    def open_backend(name, threads, named):
        if name != starts:
            raise BackendError("it cannot run here")
        return SimpleNamespace(name=name)

    monkeypatch.setattr(workers, "open_backend", open_backend)
    monkeypatch.setattr(workers, "usable_cores", lambda: cores)
    settled = workers.with_workers(Settings(**{"model_dir": None, "backend": "auto"} | given))
    assert (settled.workers, settled.backend) == expected


def test_busy_workers_divide_the_cores(monkeypatch):
    now, last_busy = [100], [0.0] * 3
    monkeypatch.setattr(sharing, "usable_cores", lambda: 6)
    monkeypatch.setattr(sharing, "monotonic", lambda: now[0])
    shares = [sharing.CoreShare(last_busy, worker) for worker in range(3)]
    assert [share.claim() for share in (*shares, shares[0])] == [6, 3, 2, 2]
    now[0] += 1
    assert shares[1].claim() == 6


def test_the_last_style_files_reach_every_worker():
    store, pipes = sharing.StyleStore(), [Pipe(), Pipe()]
    for ours, _ in pipes:
        Thread(target=store.serve, args=(ours,), daemon=True).start()
    one, other = (sharing.SentStyles(theirs).exchange for _, theirs in pipes)
    for name in "abcdefghi":
        one(name, name.encode())
    assert [other(name) for name in "abi"] == [b"", b"b", b"i"]
