"""The two tables that page reading takes from the classics: a trigram model, and the texts that calligraphers copy."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pyarrow import parquet

from ccsdk.reading.page.library import code_points, folding_for, han_only
from ccsdk.reading.page.ngrams import STEPS_A_NAT
from ccsdk.support.planes import packed_planes
from ccsdk_training.data.labels import bundled_recognizer

_DISCOUNT, _LEAST_PAIRS, _LEAST_TRIPLES = 0.85, 2, 3
_SHARED_RUN = 6
_MOST_CHARACTERS = 3_345_000  # Within 5 MB.
_FEW_POEMS = 20
# The most copied first.
_POETS = """
李白 杜甫 白居易 王維 孟浩然 杜牧 李商隱 王昌齡 王勃 劉禹錫 韋應物 岑參 高適 柳宗元 李賀
賈島 溫庭筠 張九齡 陳子昂 劉長卿 孟郊 韓愈 李益 許渾 韋莊 盧綸 李頎 駱賓王 宋之問 常建 韓翃 李紳 張祜
蘇軾 黄庭堅 米芾 蔡襄 林逋 程顥 趙師秀 翁卷
苏轼 辛弃疾 李清照 柳永 欧阳修 晏殊 晏几道 秦观 姜夔 陆游 黄庭坚
周邦彦 贺铸 张孝祥 王安石 歐陽修 朱熹 文天祥 范成大 元稹 張籍 王建
""".split()  # noqa: SIM905
_ANTHOLOGIES = ("全唐詩", "全宋詩", "全宋词")
_SELDOM_COPIED = ("乐府诗集", "浮生六记", "文心雕龙")
_EDITORIAL = re.compile(r"［[^］]*］|<[^>]*>|[(（][^)）]*[)）]")
# Its heading, which may run the author and the title together; and its text.
_QUOTED = re.compile(r"(?:【\w】)?又?(?:(\w+)《)?(\w{1,18}(?:[赋颂铭序诗赞箴碑论文表辞]|书(?!》)))》?曰：(.{12,})")


class Classic(NamedTuple):
    title: str
    author: str
    book: str
    text: str


def read_classics(path: Path, unlike: Iterable[str] = ()) -> list[Classic]:
    """Leaves out each that shares six characters in a row with one of `unlike`."""
    runs = {run for text in unlike for run in _runs(_folded(han_only(text)))}
    found = (
        Classic(
            " ".join(row["title"].split()),
            re.sub(".*[：）]", "", row["author"]),
            row["book"],
            _EDITORIAL.sub("", row["text"]),
        )
        for row in parquet.read_table(path).to_pylist()
    )
    return [classic for classic in found if not runs or runs.isdisjoint(_runs(_folded(han_only(classic.text))))]


def ngram_table(classics: Sequence[Classic]) -> bytes:
    """By absolute discounting. What is too rare to keep gives its share to the shorter context."""
    codes = code_points(_folded("\0\0".join(han_only(classic.text) for classic in classics)))
    values, counts = np.unique(codes, return_counts=True)
    order = np.argsort(-np.where(values, counts, len(codes)), kind="stable")[: (counts > 2).sum()]
    count, number_of = len(order), np.zeros(values.max() + 1, np.int64)
    number_of[values[order]] = np.arange(count)
    text = number_of[codes]
    singles = np.r_[2, counts[order[1:]] + 2] / len(text)

    def level(contexts: np.ndarray, chars: np.ndarray, size: int, least: int) -> tuple[np.ndarray, ...]:
        keys, seen = np.unique(contexts * count + chars, return_counts=True)
        context, char = np.divmod(keys, count)
        kept = (seen >= least) & (char > 0)
        shares = ((seen - _DISCOUNT) / np.bincount(context, seen)[context])[kept]
        return keys[kept], shares, 1 - np.bincount(context[kept], shares, size)

    pair_keys, pairs, single_backoffs = level(text[:-1][text[:-1] > 0], text[1:][text[:-1] > 0], count, _LEAST_PAIRS)
    pairs += single_backoffs[pair_keys // count] * singles[pair_keys % count]
    contexts = pair_keys.searchsorted(wanted := text[:-2] * count + text[1:-1]).clip(max=len(pair_keys) - 1)
    known = pair_keys[contexts] == wanted
    triple_keys, triples, pair_backoffs = level(contexts[known], text[2:][known], len(pair_keys), _LEAST_TRIPLES)
    context, last = np.divmod(triple_keys, count)
    triples += pair_backoffs[context] * pairs[pair_keys.searchsorted(pair_keys[context] % count * count + last)]

    chances = {"singles": singles, "pairs": pairs, "triples": triples}
    chances |= {"single_backoffs": single_backoffs, "pair_backoffs": pair_backoffs}
    table = {name: np.rint(-STEPS_A_NAT * np.log(own)).clip(0, 255) for name, own in chances.items()}
    for name, keys, size in (("pair", pair_keys, count), ("triple", triple_keys, len(pair_keys))):
        context, char = np.divmod(keys, count)
        table[f"{name}_counts"] = np.bincount(context, minlength=size)
        table[f"{name}_steps"] = np.where(np.diff(context, prepend=-1), char, np.diff(char, prepend=0))
    return packed_planes(characters=values[order], **table)


def library_table(classics: Sequence[Classic]) -> bytes:
    """As many as fit, of those that are most copied."""
    poems = Counter((classic.book, classic.author) for classic in classics)

    def rank(classic: Classic) -> int:
        if classic.book not in _ANTHOLOGIES:
            return -1
        # One who left few poems is often known for one of them.
        is_minor = classic.book != "全宋词" and poems[classic.book, classic.author] <= _FEW_POEMS
        return (
            _POETS.index(classic.author)
            if classic.author in _POETS
            else _POETS.index("周邦彦") - 1
            if is_minor
            else 999
        )

    chosen, room = [], _MOST_CHARACTERS
    for classic in sorted(chain.from_iterable(map(_pieces, classics)), key=rank):
        if (room := room - len(text := han_only(classic.text))) < 0:
            break
        chosen += [classic._replace(text=text)] * bool(text)
    characters, ranks, counts = np.unique(
        code_points("".join(c.text for c in chosen)), return_inverse=True, return_counts=True
    )
    order = np.argsort(-counts, kind="stable")
    texts = json.dumps([classic[:3] for classic in chosen], ensure_ascii=False, separators=(",", ":")).encode()
    lengths = np.array([len(classic.text) for classic in chosen])
    return packed_planes(
        characters=characters[order],
        ranks=order.argsort()[ranks],
        lengths=lengths,
        texts=np.frombuffer(texts, np.uint8),
    )


def _pieces(classic: Classic) -> Iterator[Classic]:
    """An encyclopaedia is kept only for the works that it quotes."""
    if classic.book == "艺文类聚":
        quoted = filter(None, map(_QUOTED.match, classic.text.splitlines()))
        yield from (Classic(match[2], match[1] or "", classic.book, match[3]) for match in quoted)
    elif classic.book not in _SELDOM_COPIED:
        yield classic


def _folded(text: str) -> str:
    model = bundled_recognizer()
    return folding_for(model.classes, model.groups).codes(code_points(text)).tobytes().decode("utf-32-le")


def _runs(text: str) -> Iterator[str]:
    return (text[start : start + _SHARED_RUN] for start in range(len(text) - _SHARED_RUN + 1))
