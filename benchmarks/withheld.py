"""How well characters with no real cursive sample are read in cursive. Needs the [train] extra and CCSDK_DATA.

The bundled recogniser has seen all of `cursive-train`, so this trains one from nothing, without one character in seven.
Repeat the command to resume.

usage: python benchmarks/withheld.py FOLDER --minutes 60 [other options of `ccsdk-train em6`]
"""

import subprocess
import sys
import zlib
from pathlib import Path

from pyarrow import parquet

from ccsdk.models.folder import read_models
from ccsdk.reading.recognizer import Recognizer
from ccsdk.support.files import replacing
from ccsdk_training.data.labels import fold
from ccsdk_training.evaluation import recognizer
from ccsdk_training.evaluation.inference import open_network
from common import data_folder, percent, rows, table

OTHER_SOURCES = (
    "fonts.parquet#liu_jian_mao_cao,kouzan_sousho@0.14",
    "masters-running.parquet@0.28",
    "running-train.parquet@0.02",
    "masters-kai.parquet@0.07",
    "masters-clerical.parquet@0.03",
    "fonts.parquet@0.2",
)


def is_withheld(char):
    return zlib.crc32(fold(char).encode()) % 7 == 3


def train(folder, options):
    kept = folder / "cursive.parquet"
    if not kept.exists():
        folder.mkdir(parents=True, exist_ok=True)
        cursive = parquet.read_table(data_folder() / "cursive-train.parquet")
        with replacing(kept) as scratch:
            parquet.write_table(cursive.filter([not is_withheld(c) for c in cursive["label"].to_pylist()]), scratch)
    data = [kept, *(data_folder() / source for source in OTHER_SOURCES)]
    command = [sys.executable, "-m", "ccsdk_training", "em6", "--out", folder / "run", *options, "--data", *data]
    subprocess.run(command, check=True)
    return read_models(folder / "run")["recognizer"]


def measure(model):
    reader, lines = Recognizer(model, open_network(model, int8=False)), []
    for name, withheld in (("Withheld", True), ("The others", False)):
        tests = [test for test in rows("cursive-test") if is_withheld(test.label) == withheld]
        figures = recognizer.figures(tests, recognizer.read_all(reader, tests))
        lines.append((name, f"{len(tests):,}", percent(figures["top-1"]), percent(figures["top-5"])))
    table(("Characters of `cursive-test`", "Pictures", "Top-1", "Top-5"), *lines)


if __name__ == "__main__":
    measure(train(Path(sys.argv[1]), sys.argv[2:]))
