"""Classical poetry and prose, from a Parquet file with the columns book and text."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from pyarrow import parquet

from ccsdk.support.forms.scripts import converter, leaning


def traditional_texts(path: Path | str, held_out: bool) -> Iterator[tuple[str, bool]]:
    """Each text that is in traditional forms, and whether it is verse. One in ten is held out."""
    for row in parquet.read_table(path, columns=["book", "text"]).to_pylist():
        # By its opening, so that two editions of a poem fall on one side.
        opening = converter("t2s").convert(re.sub(r"\W", "", row["text"])[:5])
        if leaning(row["book"]) > 0 and (zlib.crc32(opening.encode()) % 10 == 0) == held_out:
            yield row["text"], "詩" in row["book"]
