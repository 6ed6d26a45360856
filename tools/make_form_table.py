"""Fits the table that chooses among a simplified character's traditional forms.

It learns from the poems that are in traditional forms, but for the tenth that `benchmarks/forms.py` measures on, and
from common modern words as OpenCC converts them, so that 头发 and 干部 stay right.

usage: python tools/make_form_table.py CLASSICS.parquet JIEBA_DICT STCharacters.txt OUT.npz  # The third is OpenCC's.
"""

import re
import sys
from collections import Counter
from math import sqrt
from pathlib import Path

import numpy as np
import torch

from ccsdk.glyph import source_font
from ccsdk.support.forms.scripts import converter, is_in
from ccsdk.support.forms.table import (
    EDGE,
    FIRST_HAN,
    LAST_HAN,
    MODERN,
    MOST_FORMS,
    STEPS_A_NAT,
    TRUST_IN_OPENCC,
    USUAL_MODERNITY,
    Table,
    features,
)
from ccsdk_training.data.classics import traditional_texts

PROSE_WEIGHT, IDIOM_WEIGHT, LEAST_WORD_COUNT = 3, 3, 5
RIDGE, LEAST_WEIGHT, STEPS = 0.5, 0.15, 140
RAREST, LEAST_MODERNITY = 1e-5, 0.08
UNKNOWN = "\u3400"  # What lies round a word in a dictionary. No text has it there, so it teaches nothing.

t2s, s2t = converter("t2s").convert, converter("s2t").convert
classics = list(traditional_texts(sys.argv[1], held_out=False))
verse = [text for text, is_verse in classics if is_verse]
prose = [text for text, is_verse in classics if not is_verse]
# The prose was converted by a program, which took every 余 for 餘. At the start of a clause it is nearly always "I".
pronouns = [f"余{rest}" for text in prose for rest in re.findall(r"(?<!\w)餘(\w+)", text)]
# Works are dated in stems and branches, which poems seldom are, and OpenCC takes the branch 丑 for 醜.
calendar = [*(f"{stem}丑" for stem in "乙丁己辛癸"), "子丑寅", "丑寅卯", "丑時", "丑年"]
texts = [(text, 1) for text in verse] + [(text, PROSE_WEIGHT) for text in pronouns + calendar]
words = [(word, int(count)) for word, count, *_ in map(str.split, Path(sys.argv[2]).read_text("utf-8").splitlines())]
words = [(word, count) for word, count in words if count >= LEAST_WORD_COUNT and t2s(word) == word]
words = [(word, count) for word, count in words if not any(t2s(date) in word for date in calendar)]

listed = [line.split() for line in Path(sys.argv[3]).read_text("utf-8").splitlines() if "\t" in line]
forms = {char: "".join(filter(source_font.is_han, own))[:MOST_FORMS] for char, *own in listed if char <= "\u9fff"}
forms = {char: own for char, own in forms.items() if len(own) > 1}
# Where OpenCC has one form and the classics seldom do, as with 溼 and 峯, theirs takes its place if that is standard.
counts = Counter("".join(text for text, _ in texts))
for form, count in counts.most_common():
    if is_in("big5", form) and (char := t2s(form)) not in forms and (usual := s2t(char)) != char:
        forms |= {char: form} if count > max(150, 2 * counts[usual]) else {}


def examples(sources, edge):
    """Keys, the right form, how many forms there are, and a weight, for each character that has a choice."""
    found = []
    for truth, simplified, weight in sources:
        places = [n for n, char in enumerate(simplified) if len(own := forms.get(char, "")) > 1 and truth[n] in own]
        if places:
            for n, keys in zip(places, features(simplified, s2t(simplified), np.array(places), edge), strict=True):
                found.append((keys, forms[simplified[n]].index(truth[n]), len(forms[simplified[n]]), weight))
    return map(np.array, zip(*found, strict=True))


def fitted(every_key, answers, choices, worth, start, scale):
    """Logistic regression, scaled, on top of the scores `start`. Gives the keys that matter, and their weights."""
    keys, rows = np.unique(every_key, return_inverse=True)
    rows, answers, worth = torch.tensor(rows), torch.tensor(answers), torch.tensor(worth).float()
    start = torch.tensor(start - 1e4 * (np.arange(MOST_FORMS) >= choices[:, None])).float()
    kept = torch.tensor((keys >> 16 & 0xFFFF != ord(UNKNOWN)) & (keys & 0xFFFF != ord(UNKNOWN)))[:, None]
    weights = torch.zeros(len(keys), MOST_FORMS, requires_grad=True)
    for _ in range(2):  # The second time, only with the contexts that turned out to matter.
        optimiser = torch.optim.Adam([weights], 0.3)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, STEPS)
        for _ in range(STEPS):
            optimiser.zero_grad()
            own = (weights * kept).index_select(0, rows.ravel()).view(*every_key.shape, -1).sum(1)
            scores = start + torch.tensor(scale).float() * own
            losses = torch.nn.functional.cross_entropy(scores, answers, reduction="none")
            (losses @ worth + RIDGE * weights.square().sum()).backward()
            optimiser.step()
            schedule.step()
        kept = kept & (weights.detach().abs().amax(1, keepdim=True) > LEAST_WEIGHT)
    chosen = kept[:, 0].numpy()
    return keys[chosen], weights.detach().numpy()[chosen]


def log_shares(counts):
    own = np.array([counts[chr(code)] for code in range(FIRST_HAN, LAST_HAN + 1)], float)
    return np.log(own / own.sum() + RAREST)


# Idioms are classical too. OpenCC is trusted on those for which it has a phrase.
idioms = [
    (s2t(word), word, IDIOM_WEIGHT) for word, _ in words if len(word) > 3 and s2t(word) != "".join(map(s2t, word))
]
keys, weights = fitted(*examples([(text, t2s(text), weight) for text, weight in texts] + idioms, EDGE), 0, 1)

in_words = Counter()
for word, count in words:
    in_words.update(dict.fromkeys(word, count))
lifts = log_shares(in_words) - log_shares(Counter(t2s("".join(verse + prose * PROSE_WEIGHT))))

# A word by itself hardly shows that it is modern, and has to come out right all the same: alone, and among others.
modern = [(s2t(word), word, sqrt(count)) for word, count in words]
word_keys, answers, choices, worth = (np.concatenate([part] * 2) for part in examples(modern, UNKNOWN))
both_ways = np.concatenate([next(examples(modern, edge)) for edge in (EDGE, UNKNOWN)])
table = Table(forms, keys, STEPS_A_NAT * weights, STEPS_A_NAT * lifts)
alone = [(truth, word, table.modernity(word)[0]) for truth, word, _ in modern]
modernity = np.tile(list(examples(alone, EDGE))[-1], 2).clip(LEAST_MODERNITY, USUAL_MODERNITY)[:, None]
start = table.scores(both_ways) + modernity * TRUST_IN_OPENCC * np.eye(MOST_FORMS)[answers]
more = fitted(word_keys[:, 1:-2] | MODERN, answers, choices, worth, start, modernity / USUAL_MODERNITY)
keys, weights = np.concatenate([keys, more[0]]), np.concatenate([weights, more[1]])

np.savez_compressed(
    sys.argv[4],
    forms=" ".join(char + own for char, own in sorted(forms.items())),
    steps=np.diff(np.sort(keys), prepend=0),
    weights=np.rint(STEPS_A_NAT * weights[keys.argsort()].T).clip(-127, 127).astype(np.int8),
    lifts=np.rint(STEPS_A_NAT * lifts).astype(np.int8),
)
print(f"{len(keys):,} contexts of {len(forms)} characters")
