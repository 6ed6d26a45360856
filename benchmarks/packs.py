"""How much of the Tang poems each hand has real glyphs for, and how quick they are. Needs CCSDK_DATA.

usage: python benchmarks/packs.py
"""

import random
from collections import Counter
from functools import partial
from statistics import median

from pyarrow import parquet

import ccsdk
from ccsdk.glyph.pack import Pack
from ccsdk.glyph.source_font import is_han, source
from ccsdk.models.folder import BUNDLE, pack_role, read_models
from ccsdk.support.forms.scripts import converter
from common import data_folder, percent, side_by_side, table, timed

poems = parquet.read_table(data_folder() / "classics.parquet", filters=[("book", "=", "全唐詩")])["text"].to_pylist()
counts = Counter({char: count for char, count in Counter("".join(poems)).items() if is_han(char)})
engine, writer, lines = ccsdk.Engine(backend="cpu"), read_models(BUNDLE)["generator"], []
for name in writer.sources:
    opening = median(timed(lambda role: Pack(writer.path(role)), pack_role(name))[1] for _ in range(5))
    pack = Pack(path := writer.path(pack_role(name)))
    real = set(pack.chars) - set(pack.notes.joined)
    shares = [
        percent(sum(count for char, count in counts.items() if form(char) in real) / counts.total())
        for form in (str, converter("t2s").convert)
    ]
    chars, write = random.Random(0).sample(sorted(real), 100), partial(engine.generate, style=name)
    kinds = {"real": write, "generated": partial(write, real=False)} if name != "seal" else {"real": write}
    source.cache_clear()  # Another style may have had these characters.
    ms = side_by_side({kind: (call, chars) for kind, call in kinds.items()}, rounds=2)
    times = [f"{1000 * opening:.1f}", *(f"{ms[kind]:.1f}" if kind in ms else "" for kind in ("real", "generated"))]
    sizes = f"{len(real):,}", f"{len(pack.notes.joined):,}", f"{path.stat().st_size / 1e6:.1f}"
    lines.append((f"`{name}`", *sizes, *shares, *times))
table(("Style", "Real", "Joined", "MB", "Tang, %", "Simplified, %", "Opens, ms", "Real, ms", "Generated, ms"), *lines)
