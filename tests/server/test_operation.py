"""Overload, stopping, and losing a process."""

import os
import queue
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from io import BytesIO
from itertools import islice
from zipfile import ZipFile

import grpc
import httpx
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from PIL import Image

import ccsdk
from ccsdk.remote.wire import is_loopback
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk.v1.calligraphy_pb2_grpc import CalligraphyStub
from malformed import outcome
from serving import Server

LONG = pb.StreamGlyphsRequest(writing=pb.GenerateRequest(text="永" * 25_000, size=512, encoding=pb.ENCODING_RAW))
TEXT = "永和九年歲在癸丑" * 25


def test_a_full_server_refuses_and_recovers():
    with Server("--workers", 1, "--max-calls", 2) as server, grpc.insecure_channel(server.address) as channel:
        streams = [CalligraphyStub(channel).StreamGlyphs(LONG) for _ in range(2)]
        for stream in streams:
            next(stream)
        assert outcome(channel, "ListStyles", b"")[0] == "RESOURCE_EXHAUSTED"
        assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
        streams[0].cancel()
        with ccsdk.connect(server.address) as client:  # It retries, and is not starved by the other stream.
            assert client.recognize(client.generate("永")).char == "永"
        streams[1].cancel()


def test_expired_work_is_dropped():
    with Server("--workers", 1, "--log-calls") as server, ccsdk.connect(server.address, timeout=0.5) as client:
        with pytest.raises(ccsdk.ServerError) as raised:
            client.generate("永" * 25_000, size=16)
        assert raised.value.status == "DEADLINE_EXCEEDED"
        assert server.wait_for("call")["status"] == "CANCELLED"


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGTERM, 1), (signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_stopping_finishes_the_calls_in_flight(stop, workers):
    with Server("--workers", workers) as server, ccsdk.connect(server.address) as client:
        glyphs = client.iter_glyphs(TEXT, size=512)
        next(glyphs)
        server.process.send_signal(stop)
        server.wait_for("stopping")
        assert sum(1 for _ in glyphs) == len(TEXT) - 1
        assert server.process.wait(30) == 0
        with pytest.raises(ccsdk.ServerError, match="UNAVAILABLE"):
            client.styles()


def test_the_grace_has_an_end():
    with Server("--workers", 1, "--grace", 0.5) as server, grpc.insecure_channel(server.address) as channel:
        unread = CalligraphyStub(channel).StreamGlyphs(LONG)
        next(unread)
        server.process.terminate()
        assert server.process.wait(30) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="workers share a port only on Linux")
@pytest.mark.parametrize("how", [[], ["--ray"]], ids=["workers", "ray"])
def test_a_killed_process_loses_no_call_and_is_replaced(how, engine):
    with ExitStack() as stack:
        server = stack.enter_context(
            Server(*how, "--workers", 2, "--backend", "cpu", env=os.environ | {"CCSDK_TOKEN": "t"})
        )
        clients = [stack.enter_context(ccsdk.connect(server.address, token="t")) for _ in range(4)]
        listening = [c.laddr.ip for p in server.family() for c in p.net_connections() if c.status == "LISTEN"]
        assert all(is_loopback(address.removeprefix("::ffff:")) for address in listening)
        with ccsdk.connect(server.address) as stranger, pytest.raises(ccsdk.ServerError, match="UNAUTHENTICATED"):
            stranger.styles()
        with pytest.raises(ccsdk.InputError, match="67,108,864"):
            clients[0].generate("永" * 5, size=4096)

        streams = [client.iter_glyphs(TEXT, size=64, seed=1) for client in clients]
        firsts, victim = [next(stream) for stream in streams], server.serving_processes()[0]
        with ThreadPoolExecutor(4) as pool:
            rows = [pool.submit(client.generate, TEXT[:40], size=32) for client in clients]
            victim.kill()
        expected = engine.glyphs(TEXT, size=64, seed=1)
        assert all([first, *rest] == expected for first, rest in zip(firsts, streams, strict=True))
        assert [row.result() for row in rows] == [engine.generate(TEXT[:40], size=32)] * 4
        deadline = time.monotonic() + 120
        while len(set(server.serving_processes()) - {victim}) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.2)


def test_workers_do_not_outlive_their_supervisor():
    with Server("--workers", 2) as server:
        workers = server.serving_processes()
        server.process.kill()
        alive = psutil.wait_procs(workers, timeout=10)[1]
        assert len(workers) == 2
        assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_a_worker_that_cannot_start_stops_the_server(tmp_path):
    with (
        pytest.raises(RuntimeError, match=r"error: .* is not a model folder"),
        Server("--workers", 2, "--model-dir", tmp_path),
    ):
        pass


@pytest.mark.parametrize("held", ["StreamGlyphs", "Generate", "reflection"])
def test_calls_that_are_only_held_open_shut_nobody_out(held):
    """Streams that are never read, and calls whose request never comes."""
    silence = queue.Queue()
    with Server("--workers", 1, "--max-calls", 4) as server, grpc.insecure_channel(server.address) as channel:
        paths = {"reflection": "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"}
        start = channel.stream_stream(paths.get(held, f"/ccsdk.v1.Calligraphy/{held}"))
        calls = []
        while outcome(channel, "ListStyles", b"")[0] == "OK":
            assert len(calls) < 16
            calls.append(start(iter([LONG.SerializeToString()]) if held == "StreamGlyphs" else iter(silence.get, None)))
            time.sleep(0.02)
        with ccsdk.connect(server.address) as client:
            assert client.recognize(client.glyphs("永")[0]).char == "永"
        deadline = time.monotonic() + 60
        while outcome(channel, "ListStyles", b"")[0] != "OK":  # Even on their own connection, once one has stalled.
            assert time.monotonic() < deadline
            time.sleep(0.2)
        for call in calls:
            call.cancel()
            silence.put(None)


@pytest.fixture(scope="module")
def on_ray():
    with Server("--ray", "--backend", "cpu", "--http-port", 0) as server:
        yield server


def test_calls_that_share_a_hop_to_a_replica_get_their_own_answers(on_ray, engine):
    pictures = [*engine.glyphs("永和九年歲在癸丑", size=64), Image.new("L", (9, 9)), b"\x89PNG"] * 5
    with ccsdk.connect(on_ray.address) as client, ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda picture: next(client.iter_recognize([picture])), pictures))
    found, expected = (
        [getattr(answer, "char", type(answer)) for answer in each]
        for each in (answers, engine.iter_recognize(pictures))
    )
    assert found == expected


def test_http_gets_the_whole_of_a_replicas_stream(on_ray):
    response = httpx.get(f"http://127.0.0.1:{on_ray.ready['http_port']}/v1/glyphs?text=永和九", trust_env=False)
    assert len(ZipFile(BytesIO(response.content)).namelist()) == 3


def test_a_replica_waits_for_a_slow_client(on_ray):
    with grpc.insecure_channel(on_ray.address) as channel:
        stream = CalligraphyStub(channel).StreamGlyphs(LONG)
        next(stream)
        (replica,), deadline = on_ray.serving_processes(), time.monotonic() + 30
        while replica.cpu_percent(1) > 15:  # The whole text would take it minutes.
            assert time.monotonic() < deadline
        assert len(list(islice(stream, 200))) == 200
        stream.cancel()
