"""What the language and known texts do to a reading."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ccsdk
from ccsdk.reading.page.boxes import BoxReading
from ccsdk.reading.page.ngrams import classical
from ccsdk.reading.page.settling import settled
from ccsdk.support.planes import load_planes, packed_planes

POEM = "月落烏啼霜滿天江楓漁火對愁眠姑蘇城外寒山寺夜半鐘聲到客船"
OWN = "我家門前有小河後面有山坡山坡上面野花多野花紅似火"


def reads(*boxes):
    """Each is a sure character; or candidates, after the detector's score if that is poor."""
    made = []
    for box in boxes:
        score, chances = box if isinstance(box, tuple) else (0.9, box if isinstance(box, dict) else {box: 0.98})
        made.append(BoxReading(np.zeros(4), score, list(chances), list(chances.values()), [{c: 1} for c in chances]))
    return made


def text(boxes, spare=()):
    results, _ = settled(boxes, [number in spare for number in range(len(boxes))], [])
    return "".join(result.read.groups[0] for result in results if result)


def picture(engine, words, blotted=()):
    page = engine.generate(words, "kai", 64, direction="columns", wrap=7, margin=1, line_spacing=0.5)
    for index in blotted:
        x, y = page.width - 128 - 96 * (index // 7), 64 + 64 * (index % 7)
        page.paste(0, (x + 14, y + 8, x + 44, y + 44))
    return page


def test_classical_context_settles_drops_and_restores():
    assert text(reads(*"举头望明", {"丹": 0.6, "月": 0.2}, *"低头思故乡")) == "举头望明月低头思故乡"
    assert text(reads(*"举头望明", {"丹": 0.95, "月": 0.03}, *"低头思故乡")) == "举头望明丹低头思故乡"
    assert text(reads(*"不知何", (0.4, {"鬣": 0.3}), *"处是他乡")) == "不知何处是他乡"
    assert text(reads(*"学而时习", (0.3, {"之": 0.9}), *"不亦说乎"), spare=[4]) == "学而时习之不亦说乎"


def test_modern_text_goes_by_modern_words():
    assert text(reads(*"请打开计算机的", {"雷": 0.5, "电": 0.3}, *"源并且连接网络")) == "请打开计算机的电源并且连接网络"


@pytest.mark.parametrize("context", ["", "明", "明月", "鱻鱻"])
def test_the_trigrams_chances_add_up(context):
    model = classical()
    first, second = model.numbers(f"\0\0{context}")[-2:]
    everything = np.unique(model.numbers([chr(code) for code in range(0x3400, 0xA000)]))
    assert np.exp(model.after(first, second, everything)).sum() == pytest.approx(1, abs=0.1)


@given(st.lists(st.integers(0, 2**31 - 1) | st.integers(0, 300), max_size=20))
def test_planes_keep_their_numbers(tmp_path_factory, numbers):
    (path := tmp_path_factory.getbasetemp() / "planes.npz").write_bytes(packed_planes(a=np.array(numbers)))
    assert load_planes(path)["a"].tolist() == numbers


def test_a_work_is_named_and_settles_a_blot(fixed):
    page = fixed.read_page(picture(fixed, POEM, blotted=[10]))
    (match,) = page.matches
    assert (match.title, match.author, match.start, match.stop) == ("楓橋夜泊", "張繼", 0, 28)
    assert page.text.replace("\n", "") == POEM
    assert [character.char for character in page.characters if character.settled] == ["火"]
    assert not fixed.read_page(picture(fixed, POEM), context=False).matches


def test_where_the_page_surely_differs_it_wins(fixed):
    copy = POEM.replace("漁", "村").replace("外", "")
    page = fixed.read_page(picture(fixed, copy))
    assert page.text.replace("\n", "") == copy
    assert page.matches[0].differences == [ccsdk.Difference(9, "村", "漁"), ccsdk.Difference(17, "", "外")]


def test_something_else_matches_only_the_users_own_text(fixed, tmp_path):
    page = picture(fixed, OWN, blotted=[12])
    assert not fixed.read_page(page).matches
    (tmp_path / "兒歌.txt").write_text(f"\ufeff{OWN[:7]}，\r\n{OWN[7:]}。", "utf-8")
    for options, title in (({"library": tmp_path}, "兒歌"), ({"expected": OWN}, ""), ({"library": {"歌": OWN}}, "歌")):
        found = fixed.read_page(page, **options)
        assert ([match.title for match in found.matches], found.text.replace("\n", "")) == ([title], OWN)
    (tmp_path / "old.txt").write_bytes(OWN.encode("big5"))
    with pytest.raises(ccsdk.InputError, match=r"old\.txt.* not UTF-8"):
        fixed.read_page(page, library=tmp_path)
