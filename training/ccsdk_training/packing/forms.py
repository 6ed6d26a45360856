"""Which written form a picture shows, and which characters it may stand for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from ccsdk.backends import OUTPUT, Network
from ccsdk.glyph import source_font
from ccsdk.models.folder import RecognizerModel
from ccsdk.pictures import network_input
from ccsdk.support.forms.scripts import SIMPLIFIED, converter, script_of
from ccsdk_training.data.labels import bundled_recognizer, fold
from ccsdk_training.data.recombining import split_of

Labelling = Literal["exact", "traditional", "simplified"]
"""What a simplified label is likely to be a picture of: itself for certain, a traditional form, or itself."""

# Forms that a brush writes alike, and traditional forms of one word that only arrange its parts differently.
_ALIKE = """
別别 沒没 歿殁 內内 黃黄 橫横 吳吴 娛娱 戶户 溫温 兌兑 悅悦 稅税 脫脱 蛻蜕 說説 銳鋭 閱閲 祿禄 綠緑 錄録 剝剥 虛虚
噓嘘 宮宫 呂吕 冊册 刪删 姍姗 柵栅 奧奥 粵粤 茲兹 臥卧 彥彦 顏顔 奐奂 換换 喚唤 煥焕 渙涣 丟丢 遙遥 搖摇 瑤瑶 毀毁
滾滚 強强 青靑 教敎 真眞 即卽 既旣 賒賖 髮髪 迴廻 迥逈 飆飇 為爲 偽僞 裏裡 峰峯 群羣 眾衆 鉤鈎 啟啓 鄰隣 雞鷄 豔艷艶
灩灧 麵麪 麼麽 線綫 皋臯 疏疎 劍劒劎 慚慙 鬥鬪鬬闘 蕊蘂 鵝鵞 秋秌 略畧 概槩 胸胷 棋棊 鄉郷 聽聴 賴頼 寬寛 戲戯 館舘
贊賛 勳勲 犧犠
"""
# Simplified forms that were the brush's own for centuries, and so are at home in a traditional text.
_BRUSHED = "万来将随静争净峥筝壮状装妆奖浆桨蒋盖晋夹峡侠狭莱凉况决减盗羡恒禅蝉弹属弥寝叙脉抛携却堕"
_LIKENESS_WEIGHT, _PRIOR, _CLEAR_LEAD = 25, 2.5, 1.5  # In nats.
_PREVAILS, _PREVAILS_OVER_A_WORD = 0.9, 0.98


@cache
def alike(char: str) -> str:
    """The forms that may be written for one another."""
    return next((forms for forms in _ALIKE.split() if char in forms), char)


@cache
def forms_of(label: str) -> str:
    """All that a picture with this label might show."""
    model = bundled_recognizer()
    known = (model.classes[output] for output in model.members.get(fold(label), ()))
    return "".join(dict.fromkeys([label, *known, converter("s2t").convert(label)]))


class Reading(NamedTuple):
    chance: float
    """That the picture is its label, in any form."""
    leads: bool
    """Whether no other character is likelier."""
    form: str | None
    """None if the picture leaves it open."""


class FormReader:
    def __init__(self, model: RecognizerModel, network: Network) -> None:
        self._model, self._network, self.classes = model, network, model.classes
        self._output_of = {char: output for output, char in enumerate(model.classes)}
        self._group_of = np.unique(list(model.groups), return_inverse=True)[1]
        self._in_print = cache(lambda char: self._logits(source_font.source(char).frame))

    def read(self, frame: np.ndarray, label: str, labelling: Labelling) -> Reading:
        if label not in self._output_of:
            return Reading(0, False, None)
        logits = self._logits(frame)
        chances = np.exp(logits - logits.max())
        groups = np.bincount(self._group_of, chances / chances.sum())
        chance = groups[self._group_of[self._output_of[label]]]
        exact = labelling == "exact" or fold(label) != label
        return Reading(chance, chance == groups.max(), label if exact else self._form(logits, label, labelling))

    def _form(self, logits: np.ndarray, label: str, labelling: Labelling) -> str | None:
        """The recogniser learnt from these labels, and often calls a rare traditional form simplified. So the other
        characters that it is reminded of count too: 簞 recalls 單, as printed 簞 does and printed 箪 does not."""
        forms = [form for form in forms_of(label) if source_font.is_han(form)]
        if len({alike(form) for form in forms}) < 2:
            # A traditional form that cannot be compared with is not ruled out.
            return label if labelling == "simplified" or len(forms) == len(forms_of(label)) else None
        own = [self._output_of[form] for form in forms if form in self._output_of]
        scores: dict[str, float] = {}
        for form in forms:
            printed = self._in_print(form)
            # A form that is no class gets the score of the class that it is read as in print.
            output = self._output_of.get(form, max(own, key=printed.__getitem__))
            unlikely = script_of(form) == SIMPLIFIED if labelling == "traditional" else form != label
            likeness = np.corrcoef(np.delete(logits, own), np.delete(printed, own))[0, 1]
            scores[form] = logits[output] + _LIKENESS_WEIGHT * likeness - _PRIOR * unlikely
        best = max(scores, key=scores.__getitem__)
        rival = max(score for form, score in scores.items() if form not in alike(best))
        return best if scores[best] - rival >= _CLEAR_LEAD else None

    def _logits(self, frame: np.ndarray) -> np.ndarray:
        image = network_input([frame], self._model.side)
        return self._network.run({"image": image})[OUTPUT][0] / self._model.temperature


def named_form(label: str, shown: Sequence[str], usage: Mapping[str, int]) -> str:
    """For a script that the recogniser cannot read. `shown` has the forms that were told by eye."""
    if fold(label) != label:
        return label
    if told := [form for form in forms_of(label) if form in shown]:
        return told[0]
    return label if script_of(label) != SIMPLIFIED else max(forms_of(label)[1:], key=lambda form: usage.get(form, 0))


def stands_in_for(form: str, script: str) -> str:
    """The traditional character that a simplified form may be written for, in a hand that has no other; or nothing."""
    traditional = converter("s2t").convert(form)
    ours, theirs = split_of(form), split_of(traditional)
    # Running script has always written 言 and 糹 at the left as simplified print now does.
    runs = (
        script == "running"
        and ours
        and theirs
        and ours.components[0] in (("讠",), ("纟",))
        and ours.components[1] == theirs.components[1]
    )
    return alike(traditional) if form in _BRUSHED or runs else ""


def shared_with(form: str, usage: Mapping[str, int]) -> str:
    """In cursive and seal script one glyph is both 風 and 风. It is not both 後 and 后, which are two words.

    `usage` counts the characters of traditional texts.
    """
    simplified = fold(form)
    is_a_word = script_of(simplified) != SIMPLIFIED
    counts: Counter[str] = Counter()
    for other in forms_of(simplified)[not is_a_word :]:
        counts[alike(other)] += usage.get(other, 0) + (other == converter("s2t").convert(simplified))
    usual, count = counts.most_common(1)[0]
    prevails = count >= (_PREVAILS_OVER_A_WORD if is_a_word else _PREVAILS) * counts.total()
    stands_for_both = prevails and (form in usual or (form == simplified and not is_a_word))
    return "".join(dict.fromkeys(alike(form) + (usual + simplified if stands_for_both else "")))
