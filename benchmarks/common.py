"""What the benchmarks share: the data, a fair clock, and tables."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any
from unittest.mock import patch

from ccsdk.backends.cpu import CpuNetwork
from ccsdk.support.machine import usable_cores
from ccsdk_training.data import Example, examples

HANDS = ("pen-kai", "masters-kai", "masters-running", "masters-clerical", "lanting", "fonts")


def data_folder() -> Path:
    return Path(os.environ.get("CCSDK_DATA") or sys.exit("Set CCSDK_DATA to the folder of Parquet files."))


@cache
def rows(name: str) -> list[Example]:
    return list(examples(data_folder() / f"{name}.parquet"))


def side_by_side(
    contenders: dict[str, tuple[Callable[[Any], object], Sequence[Any]]], rounds: int = 5
) -> dict[str, float]:
    """Median milliseconds a call. Contenders take turns, so that they meet the same machine. No input is used twice."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name, (call, inputs) in contenders.items():
            sleep(0.3)  # Lets the last one's threads stop spinning.
            first, *rest = inputs[turn::rounds]
            call(first)
            for item in rest:
                start = perf_counter()
                call(item)
                times[name].append(perf_counter() - start)
    return {name: 1000 * median(taken) for name, taken in times.items()}


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = perf_counter()
    return call(*arguments, **options), perf_counter() - start


def network_seconds(job: Callable[[], object]) -> float:
    """How long the job's network calls take by themselves: they are recorded, then run again on all the cores."""
    calls, inputs_by_shape, run = [], {}, CpuNetwork.run

    def record(network, inputs):
        calls.append((network, inputs_by_shape.setdefault(tuple(a.shape for a in inputs.values()), inputs)))
        return run(network, inputs)

    with patch.object(CpuNetwork, "run", record):
        job()
    sleep(0.1)
    if len(calls) < 4:
        return min(timed(lambda: [run(*call) for call in calls])[1] for _ in range(20))
    with ThreadPoolExecutor(usable_cores()) as pool:
        return timed(lambda: list(pool.map(lambda call: run(*call) and None, calls)))[1]


def in_new_process(code: str) -> list[str]:
    """The words that it prints, and then its peak memory in MB."""
    code += "\nprint(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) // 1024)"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()


def run_parts(names: Sequence[str], *parts: Callable[[], None]) -> None:
    by_name = {part.__name__: part for part in parts}
    for name in names or by_name:
        by_name[name]()


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def table(*lines: Sequence[object]) -> None:
    heading, *body = lines
    for line in (heading, ["---"] * len(heading), *body):
        print("| " + " | ".join(map(str, line)) + " |")
    print(flush=True)
