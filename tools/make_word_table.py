"""Makes the table of common words that page reading takes its context from.

Only words of one or two characters count. Longer ones include idioms that quote classical texts, the Orchid Pavilion
preface among them, and the table must not know any passage.

usage: python tools/make_word_table.py DICTIONARY OUT.npz  # jieba's dict.txt: a word and its frequency on each line
"""

import sys
from collections import Counter
from math import log
from pathlib import Path

import numpy as np

from ccsdk.reading.page.words import STEPS_A_NAT
from ccsdk_training.data.labels import bundled_recognizer, fold

LEAST_COUNT = 6

known = {char for char in bundled_recognizer().groups if char <= "\uffff"}
singles, pairs = Counter(), Counter()
for word, count, *_ in map(str.split, Path(sys.argv[1]).read_text("utf-8").splitlines()):
    if len(word) <= 2 and known.issuperset(folded := "".join(map(fold, word))):
        for char in folded:
            singles[char] += int(count)
        if len(word) == 2:
            pairs[folded] += int(count)

total = singles.total()
words = sorted(word for word, count in pairs.items() if count >= LEAST_COUNT)
lifts = [log(1 + pairs[word] * total / singles[word[0]] / singles[word[1]]) for word in words]
np.savez_compressed(
    sys.argv[2],
    characters=np.array([ord(char) for char in sorted(singles)], np.uint16),
    frequencies=np.array([round(STEPS_A_NAT * log(singles[char])) for char in sorted(singles)], np.uint8),
    words=np.array([list(map(ord, word)) for word in words], np.uint16).T.copy(),
    lifts=np.array([round(STEPS_A_NAT * lift) for lift in lifts], np.uint8),
)
