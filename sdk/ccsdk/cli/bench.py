"""Time each back end that starts, and compare its results with the CPU's.

It takes under a minute, once TensorRT has built its engines, and wants an idle machine.
The exit code is 1 if the back end that --backend names cannot run.

examples:
  ccsdk bench
  ccsdk bench --backend tensorrt --json
"""

import argparse
import gc
import json
from typing import Any

from ccsdk.api.engine import Engine
from ccsdk.backends import BACKENDS
from ccsdk.cli.doctor import RUN_CODE, installed, release
from ccsdk.cli.measuring import PICTURE_SIDE, Workload
from ccsdk.cli.options import add_model_option
from ccsdk.cli.printing import print_table
from ccsdk.errors import BackendError, ModelError
from ccsdk.support.hardware import gpus, processor
from ccsdk.support.machine import usable_cores
from ccsdk.support.options import number
from ccsdk.support.terminal import progress_bar

_HEADING = (
    "back end",
    "job",
    "network, ms",
    "end to end, ms",
    "network, a second",
    "end to end, a second",
    "agreement",
)
_LEGEND = f"""\
A glyph is generated, read back and inked; a picture is a PNG of {PICTURE_SIDE} x {PICTURE_SIDE}, from bytes.
Milliseconds are for one by itself, and rates for a long job. The network's are its own calls, run again alone.
Agreement with the CPU is the IoU of the glyphs' ink, and the share of pictures that read the same."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, help="time only this one (default: all)")
    parser.add_argument("--seconds", type=float, default=1.5, help="to time each long job for (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print a JSON object instead of a table")
    add_model_option(parser)


def run(arguments: argparse.Namespace) -> None:
    seconds = number("seconds", arguments.seconds, 0.01, 600)
    workload, records = Workload(Engine(arguments.model_dir, "cpu")), {}
    names = [arguments.backend] if arguments.backend else sorted(BACKENDS, key=lambda name: name != "cpu")
    for name in progress_bar(len(names), "back ends", names):
        gc.collect()  # The last one's GPU memory and processes go.
        try:
            if name in RUN_CODE and arguments.model_dir and not arguments.backend:
                raise BackendError(f"its files can hold code; if you trust the folder, give --backend {name}")
            records[name] = _record(Engine(arguments.model_dir, name), workload, seconds)
        except (BackendError, ModelError) as error:
            if arguments.backend:
                raise
            records[name] = {"error": str(error)}
    machine = {"processor": processor(), "cores": usable_cores(), "gpus": gpus("name", "driver_version")}
    report = {"release": release(), "packages": installed(), **machine, "backends": records}
    if arguments.json:
        print(json.dumps(report, ensure_ascii=False, indent=1))
    else:
        _show(report)


def _record(engine: Engine, workload: Workload, seconds: float) -> dict[str, Any]:
    record = {"device": engine.device, "batch": engine.models.backend.batch}
    return record | {
        job: {"network": network._asdict(), "end_to_end": end_to_end._asdict(), "agreement": agreement}
        for job, (network, end_to_end, agreement) in workload.measure(engine, seconds).items()
    }


def _show(report: dict[str, Any]) -> None:
    print(report["release"])
    print(", ".join(f"{name} {version}" for name, version in report["packages"].items()))
    print("; ".join([f"{report['processor']}, {report['cores']} cores", *report["gpus"]]), end="\n\n")
    rows, notes = [], []
    for name, record in report["backends"].items():
        if "error" in record:
            notes.append(f"{name}: not run: {record['error']}")
            continue
        notes.append(f"{name}: {record['device']}, in batches of {record['batch']}")
        for job in ("glyphs", "pictures"):
            speeds = record[job]["network"], record[job]["end_to_end"]
            figures = [f"{speed['ms']:.2f}" for speed in speeds] + [f"{speed['per_second']:,.0f}" for speed in speeds]
            rows.append((name, job, *figures, f"{record[job]['agreement']:.1%}"))
    print_table([_HEADING, *rows])
    print("", *notes, "", _LEGEND, sep="\n")
