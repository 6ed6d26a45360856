"""The gRPC server's latency, throughput and endurance. Clients and server share this machine's cores.

Needs the [test] extra and CCSDK_DATA. It takes about four minutes.

The `ray` part's peer starts Ray's own gRPC proxy, which listens on every interface, so it runs only where there is
nothing but loopback:

    unshare --net --map-root-user sh -c 'ip link set lo up; python benchmarks/server.py'

usage: python benchmarks/server.py [idle] [clients] [ray] [overload] [losses] [malformed]
"""

import asyncio
import random
import sys
from collections import Counter
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter

import grpc
import numpy as np
import psutil

import ccsdk
from ccsdk.glyph import source_font
from ccsdk.v1 import calligraphy_pb2 as pb
from ccsdk.v1.calligraphy_pb2_grpc import CalligraphyStub
from common import rows, run_parts, side_by_side, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from malformed import malformed_requests, outcome
from serving import Server

PICTURES = [row.picture for row in rows("cursive-test")]
HAN = random.Random(0).sample(source_font.han_characters(), 4000)
CPU = ("--backend", "cpu")


def idle():
    engine, lines = ccsdk.Engine(backend="cpu"), []
    with Server(*CPU) as server, ccsdk.connect(server.address) as client:
        for name, method, inputs in (
            ("`recognize`, 1 picture", "recognize", PICTURES[:750]),
            ("`generate`, 1 character", "generate", HAN[:300]),
            ("`recognize`, 200 pictures", "recognize", [PICTURES[n : n + 200] for n in range(0, 2000, 200)]),
            ("`glyphs`, 100 characters", "glyphs", ["".join(HAN[n : n + 100]) for n in range(0, 1000, 100)]),
        ):
            ms = side_by_side(
                {where: (getattr(it, method), inputs) for where, it in (("here", engine), ("there", client))}
            )
            lines.append((name, f"{ms['here']:.2f}", f"{ms['there']:.2f}", f"{ms['there'] - ms['here']:+.2f}"))
    table(("An idle call", "In process, ms", "Over gRPC, ms", "Difference"), *lines)


def closed_loop(address, seconds, clients=16, midway=None):
    """Each client sends picture after picture. Gives calls a second, p99 in ms, answers by picture, and failures."""

    async def run():
        queue, times, answers, failures = cycle(enumerate(PICTURES)), [], {}, Counter()

        async def one_client():
            async with ccsdk.connect_async(address) as client:
                while (began := perf_counter()) < end:
                    number, picture = next(queue)
                    try:
                        answers[number] = await client.recognize(picture)
                        times.append(perf_counter() - began)
                    except ccsdk.ServerError as error:
                        failures[error.status] += 1

        end = perf_counter() + seconds
        if midway:
            asyncio.get_running_loop().call_later(seconds / 3, midway)
        await asyncio.gather(*(one_client() for _ in range(clients)))
        return len(times) / seconds, 1000 * np.percentile(times, 99), answers, failures

    return asyncio.run(run())


def in_process_rate(engine, seconds):
    began, count = perf_counter(), 0
    while perf_counter() - began < seconds:
        count += len(engine.recognize(PICTURES))
    return count / (perf_counter() - began)


def clients():
    """Each server takes turns with the in-process batch, and the ratio is the median of the turns'."""
    engine, lines = ccsdk.Engine(backend="cpu"), []
    expected = engine.recognize(PICTURES)
    for options in ((), ("--workers", "1")):
        with Server(*CPU, *options) as server:
            closed_loop(server.address, 1)
            turns = [(in_process_rate(engine, 1), *closed_loop(server.address, 2.5)) for _ in range(3)]
        own, rate, share, p99 = np.median([(own, rate, rate / own, p99) for own, rate, p99, *_ in turns], 0)
        same = all(answer == expected[number] for *_, answers, _ in turns for number, answer in answers.items())
        figures = f"{rate:,.0f}", f"{own:,.0f}", f"{share:.2f}", f"{p99:.0f}", "yes" if same else "NO"
        lines.append((f"`{' '.join(['ccsdk serve', *options])}`", *figures))
    table(("16 clients, single pictures", "A second", "In process, as a list", "Ratio", "p99, ms", "Same"), *lines)


def ray():
    servers = {
        "`ccsdk serve`": partial(Server, *CPU),
        "`ccsdk serve --ray`": partial(Server, *CPU, "--ray"),
        "`ccsdk serve --ray --workers 2`": partial(Server, *CPU, "--ray", "--workers", 2),
    }
    if any(n != "lo" and s.isup for n, s in psutil.net_if_stats().items()):
        print("The plain Ray Serve peer runs only in a network namespace of its own; see this file's first lines.\n")
    else:
        plain = [str(Path(__file__).with_name("plain_ray_serve.py"))]
        servers["A plain Ray Serve deployment, 2 replicas"] = partial(Server, command=plain)
    lines = []
    for name, start in servers.items():
        with start() as server:
            closed_loop(server.address, 1.5)
            rate, p99, *_ = closed_loop(server.address, 4)
        lines.append((name, f"{rate:,.0f}", f"{p99:.0f}"))
    table(("16 clients, single pictures", "A second", "p99, ms"), *lines)


def overload():
    """Rows of 16 characters, so that two shared cores can offer ten times the capacity. Nothing is retried.

    They come on one connection, so there is one worker.
    """
    request = pb.GenerateRequest(text="".join(HAN[:16]), encoding=pb.ENCODING_RAW)

    async def flood(address, rate, seconds, sample):
        outcomes, refusals, pending = Counter(), [], set()

        async def call(stub):
            began = perf_counter()
            try:
                await stub.Generate(request, timeout=30)
                outcomes["OK"] += 1
            except grpc.RpcError as error:
                outcomes[error.code().name] += 1
                refusals.append(perf_counter() - began)

        async with grpc.aio.insecure_channel(address) as channel:
            stub, began = CalligraphyStub(channel), perf_counter()
            for number in range(int(rate * seconds)):
                await asyncio.sleep(began + number / rate - perf_counter())
                pending.add(task := asyncio.create_task(call(stub)))
                task.add_done_callback(pending.discard)
                if number % int(rate * 5) == int(rate * 5) - 1:
                    sample()
            await asyncio.gather(*pending)
        return outcomes, 1000 * np.median(refusals)

    with Server(*CPU, "--workers", 1) as server, ccsdk.connect(server.address) as client:
        process, memory = server.family()[0], []
        before = side_by_side({"ms": (client.generate, HAN[:200])}, 1)["ms"]
        capacity = 1000 / (16 * 0.6 * before)  # Generous: both cores at once gain less than this.
        outcomes, refusal = asyncio.run(
            flood(server.address, 10 * capacity, 25, lambda: memory.append(process.memory_info().rss >> 20))
        )
        after = side_by_side({"ms": (client.generate, HAN[200:400])}, 1)["ms"]
    table(
        ("Overload for 25 seconds", ""),
        (
            "Offered",
            f"{10 * capacity:.0f} calls a second, {outcomes.total() / outcomes['OK']:.1f} times what was answered",
        ),
        ("Outcomes", ", ".join(f"{count:,} {status}" for status, count in outcomes.most_common())),
        ("A refusal took", f"{refusal:.1f} ms"),
        ("Resident MB, every 5 s", ", ".join(map(str, memory))),
        ("One glyph, before and after", f"{before:.1f} and {after:.1f} ms"),
    )


def losses():
    lines = []
    with Server(*CPU, "--log-calls") as server:
        rate, _, _, failures = closed_loop(server.address, 3, midway=server.process.terminate)
        server.process.wait()
    accepted = Counter(line.split('"status": "')[1].split('"')[0] for line in server.log if '"event": "call"' in line)
    lines.append(
        (
            "SIGTERM",
            f"{round(3 * rate):,} of the {accepted.total():,} accepted",
            f"{failures.total()} later, refused: {set(failures)}",
        )
    )
    for name, options in (("A worker killed", ()), ("A Ray replica killed", ("--ray",))):
        with Server(*CPU, "--workers", 2, *options) as server:
            rate, _, _, failures = closed_loop(server.address, 4, midway=server.serving_processes()[0].kill)
        lines.append((name, f"{round(4 * rate):,}", failures.total()))
    table(("Under 16 clients", "Calls answered", "Calls failed"), *lines)


def malformed():
    with Server(*CPU) as server, grpc.insecure_channel(server.address) as channel:
        requests = islice(malformed_requests(random.Random(1), PICTURES[0]), 10_000)
        outcomes = Counter(
            (status, bool(cause)) for status, cause in (outcome(channel, *request) for request in requests)
        )
        alive = server.process.poll() is None
    lines = [(status, f"{count:,}", "yes" if named else "") for (status, named), count in outcomes.most_common()]
    table((f"10,000 generated requests; the server {'lived' if alive else 'DIED'}", "Count", "Names a cause"), *lines)


if __name__ == "__main__":
    run_parts(sys.argv[1:], idle, clients, ray, overload, losses, malformed)
