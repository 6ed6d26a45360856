"""Has the bundled writer draw the forms that real calligraphy lacks, as a Parquet file for training the recogniser.

The masters wrote traditional forms, so simplified and rare characters have only a few fonts' glyphs each. The
`lanting` style is left out, since the test pages are in that hand.

usage: python tools/write_scarce_forms.py OUT.parquet
"""

import io
import sys

import pyarrow as pa
from pyarrow import parquet

import ccsdk
from ccsdk.models.folder import BUNDLE, read_models
from ccsdk_training.data.labels import bundled_recognizer


def copies(char: str) -> int:
    in_gb2312, in_big5 = char.encode("gb2312", "ignore"), char.encode("big5", "ignore")
    if in_gb2312 and not in_big5:
        return 4
    # Traditional forms come too, so that training takes each label as the written form.
    return 2


def main(out: str) -> None:
    model, offered = bundled_recognizer(), read_models(BUNDLE)["generator"].generated_styles
    styles = [style.name for style in offered if style.name != "lanting"]
    rows = []
    for number, char in enumerate(model.classes):
        for copy in range(copies(char)):
            file = io.BytesIO()
            ccsdk.generate(
                char, styles[(number + 2 * copy) % len(styles)], 128, seed=copy, check=False, real=False
            ).save(file, "PNG")
            rows.append({"image": file.getvalue(), "label": char})
    parquet.write_table(pa.Table.from_pylist(rows), out)


if __name__ == "__main__":
    main(sys.argv[1])
