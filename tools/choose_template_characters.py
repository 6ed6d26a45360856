"""Prints the characters of the template's sheets: everyday ones, that cover the commonest components and structures.

Printed sheets must go on being read, so a new choice needs new marker numbers, beside the old ones.

usage: python tools/choose_template_characters.py DICTIONARY  # jieba's dict.txt: a word and its frequency on each line
"""

import sys
from collections import Counter
from pathlib import Path

from ccsdk.support.forms.scripts import converter
from ccsdk_training.data.labels import spellings

COMMON, EVERYDAY, WANTED = 3500, 1200, 500


def parts(char):
    """Its components, and what comes first in its structure: 木 on the left is not written as 木 below is."""
    spelling = spellings()[char]
    return {*spelling, "".join(spelling[:2])}


def choose(by_frequency):
    known = [char for char in dict.fromkeys(by_frequency) if char in spellings()]
    worth = {part: float(n) for part, n in Counter(part for char in known[:COMMON] for part in parts(char)).items()}
    candidates, chosen = known[:EVERYDAY], ""
    while len(chosen) < WANTED:
        best = max(candidates, key=lambda char: sum(map(worth.get, sorted(parts(char)))) / len(parts(char)) ** 0.7)
        candidates.remove(best)
        chosen += best
        for part in parts(best):
            worth[part] *= 0.2
    return chosen


frequency = Counter()
for word, count, *_ in map(str.split, Path(sys.argv[1]).read_text("utf-8").splitlines()):
    for char in word:
        frequency[char] += int(count)
for conversion in ("t2s", "s2tw"):
    print(choose(converter(conversion).convert(char) for char, _ in frequency.most_common()))
