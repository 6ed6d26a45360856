"""Text keeps its meaning when its forms are converted, or its punctuation is left out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccsdk.cli import main
from ccsdk.layout.text import without_punctuation
from ccsdk.reading.page.spelling import agreeing
from ccsdk.support.forms.conversion import converted, spelt
from helpers import laid_out

CLASSICAL = ["蠟炬成灰淚始乾", "金樽清酒斗十千", "子丑寅卯", "余幼時即嗜學", "歲在癸丑", "白髮三千丈", "夜半鐘聲到客船"]
MODERN = ["頭髮", "幹部", "一個人", "我們在這裏幹什麼", "關係複雜", "五穀豐登", "年年有餘", "奮鬥", "輕鬆"]
TRADITIONAL = ["萬里長城", "子曰詩云", "岳飛", "郁達夫", "一群人在床前說：后里、台北", "為了面子"]


def shown(text, **layout):
    return "".join(run.text for page in laid_out(text, **layout) for run in page.runs)


@pytest.mark.parametrize("text", CLASSICAL + MODERN)
def test_simplified_text_gets_its_own_forms_back(text):
    assert converted(converted(text, "simplified").text, "traditional").text == text


@pytest.mark.parametrize("text", TRADITIONAL + CLASSICAL + MODERN)
def test_traditional_text_stays(text):
    assert shown(text, convert="traditional") == text


def test_each_clause_of_a_mixed_text_is_judged_by_itself():
    assert converted("郁達夫說，头发和后来", "traditional").text == "郁達夫說，頭髮和後來"


@given(st.text("干里后发萬國国余云a1，\n𠀀", min_size=1, max_size=30), st.sampled_from(["traditional", "simplified"]))
def test_converting_changes_only_forms(text, script):
    result, ambiguous = converted(text, script)
    assert [converted(char, "simplified") for char in result] == [converted(char, "simplified") for char in text]
    assert set(ambiguous) <= set(result)


def test_a_close_choice_is_reported(engine, tmp_path, capsys):
    assert engine.generate("里", convert="traditional").info["ambiguous"] in ("里", "裏")
    assert not engine.write("头发", tmp_path / "a.pdf", convert="traditional").ambiguous
    assert main(["generate", "里", "--convert", "traditional", "-o", str(tmp_path / "a.svg")]) == 0
    assert "1 converted by a close choice" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("第1、2章，-5度，涨50%", "第1、2章-5度涨50%"),
        ("１，２。－３度，５０％！", "１，２。－３度５０％"),
        ("50%，30%；(1)(2)", "50%，30%；1 2"),
        ("3：2胜，1—5月，.5米，#7", "3：2胜1—5月.5米#7"),
        ("Hello，world。你好，don't", "Hello，world你好don't"),
        ("第一是1\n2是第二", "第一是12是第二"),
    ],
)
def test_numbers_keep_their_signs_and_stay_apart(text, expected):
    assert shown(text, preset="scroll", wrap=40) == expected
    assert len(laid_out(text, preset="scroll", wrap=40)[0].runs) == len(text.splitlines())


def test_a_couplets_numbers_stay_apart():
    assert shown("迎1 2春\n接3 4福", preset="couplet") == "迎1 2春接3 4福"


@given(st.lists(st.from_regex(r"-?[0-9]{1,3}%?", fullmatch=True), min_size=1, max_size=5), st.data())
def test_no_number_changes(numbers, data):
    text = "".join(number + data.draw(st.text("，、。；（）“”！章", min_size=1, max_size=3)) for number in numbers)
    assert without_punctuation(text).translate(dict.fromkeys(map(ord, "，、。；！章"), " ")).split() == numbers


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("千里目\n北斗\n癸丑\n皇后", "traditional", None),
        ("子曰詩云\n萬里長城", "traditional", None),
        ("白发三千丈\n皇后的头发", "traditional", "白髮三千丈\n皇后的頭髮"),
        ("乾隆御筆", "simplified", "乾隆御笔"),
        ("白日依山尽\n黄河入海流\n欲穷千里目\n更上一层楼", "written", None),
        ("白日依山盡\n黃河入海流\n會當凌絕頂", "written", None),
    ],
)
def test_a_page_is_spelt_as_a_whole(engine, text, form, expected):
    page = engine.read_page(engine.generate(text, "kai", 96, direction="columns", margin=1), "columns", form=form)
    assert page.text == (expected or text)
    assert all(char.char == char.candidates[0].char for column in page.columns for char in column)


def test_the_page_settles_only_what_the_picture_leaves_open():
    simplified, traditional = [{"尽": 1.0}, {"楼": 1.0}] * 3, [{"盡": 1.0}, {"樓": 1.0}] * 3
    assert agreeing([*simplified, {"黃": 0.7, "黄": 0.3}, {"會": 0.99, "会": 0.01}]) == "尽楼" * 3 + "黄會"
    assert agreeing([*traditional, {"会": 0.7, "會": 0.3}, {"里": 0.6, "裏": 0.4}]) == "盡樓" * 3 + "會里"
    assert agreeing([{"黃": 0.6, "黄": 0.4}]) == "黃"


def test_a_japanese_form_is_converted_too():
    assert (spelt("聴雨", "听雨", "traditional"), spelt("聴雨", "听雨", "simplified")) == ("聽雨", "听雨")
