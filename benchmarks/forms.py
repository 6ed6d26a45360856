"""Wrong forms when text is simplified and converted back, beside OpenCC's, on texts that the table did not see.

usage: CCSDK_DATA=FOLDER python benchmarks/forms.py [CATALOGUE.mo...]  # Modern text, from zh_TW message catalogues.
"""

import gettext
import sys
from pathlib import Path
from time import perf_counter

from ccsdk.support.forms.conversion import converted
from ccsdk.support.forms.scripts import converter
from ccsdk.support.forms.table import table
from ccsdk_training.data.classics import traditional_texts
from common import data_folder


def messages(path):
    with Path(path).open("rb") as file:
        return [converter("tw2t").convert(text) for text in gettext.GNUTranslations(file)._catalog.values()]


classics = list(traditional_texts(data_folder() / "classics.parquet", held_out=True))
sets = {
    "Poems": [text for text, is_verse in classics if is_verse],  # The prose was itself converted by a program.
    "Modern": [text for path in sys.argv[1:] for text in messages(path)],
}
ways = {"OpenCC": converter("s2t").convert, "ccsdk": lambda text: converted(text, "traditional").text}
several = {char: forms for char, forms in table().forms.items() if len(forms) > 1}
for name, texts in sets.items():
    simplified = [converter("t2s").convert(text) for text in texts]
    for way, convert in ways.items():
        started, results = perf_counter(), list(map(convert, simplified))
        seconds = perf_counter() - started
        rows = zip("".join(simplified), "".join(texts), "".join(results), strict=True)
        wrong = [(truth, several.get(char, "")) for char, truth, result in rows if truth != result]
        changed = sum(a != b for text in texts for a, b in zip(text, convert(text), strict=True))
        print(
            f"{name}, {len(texts):,} texts of {sum(map(len, texts)):,} characters, {way}: {len(wrong):,} differ, "
            f"{sum(bool(forms) for _, forms in wrong):,} in characters that have several forms, "
            f"{sum(truth in forms for truth, forms in wrong):,} where the text has one of those; {seconds:.2f} s; "
            f"given the traditional text, it changes {changed:,}"
        )
