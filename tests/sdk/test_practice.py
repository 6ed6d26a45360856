import io
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

import ccsdk
from ccsdk.glyph.stroke_order import strokes_of
from ccsdk.writing.generator import GlyphGenerator
from helpers import ink, laid_out


def labels(text, **options):
    runs = [run for page in laid_out(text, preset="practice", **options) for run in page.runs]
    return [run.text for run in runs if run.role == "label" and run.text not in ("姓名", "日期", "筆順依大陸規範")]


@pytest.mark.parametrize(
    ("text", "pinyin"),
    [
        ("银行，行走", "yín háng xíng zǒu"),
        ("長大，音樂 ABC 快樂", "zhǎng dà yīn yuè kuài lè"),
        ("頭髮，出發，乾坤", "tóu fà chū fā qián kūn"),
    ],
)
def test_a_reading_is_chosen_by_its_word(text, pinyin):
    assert labels(text) == pinyin.split()


def test_a_reading_can_be_corrected():
    assert labels("长长", pinyin="长=chang2，长#2=zhǎng") == ["cháng", "zhǎng"]
    assert labels("女女", pinyin={"女": "nv3"}) == ["nǚ", "nǚ"]
    with pytest.raises(ccsdk.InputError, match="syllable"):
        labels("长", pinyin="长=<b>")


def test_strokes_come_in_their_order():
    assert [len(strokes_of(char)) for char in "一永花赢"] == [1, 5, 7, 17]
    across, down = (stroke.path[-1] - stroke.path[0] for stroke in strokes_of("十"))
    assert across.real > 0.5 < down.imag


def test_a_sheet_has_its_aids_and_says_what_it_lacks(engine):
    (page,) = laid_out("永齉", preset="字帖")
    assert [steps.char for steps in page.stroke_steps] == ["永"]
    assert {"姓名", "日期", "无笔顺数据"} <= {run.text for run in page.runs}
    assert engine.write("永齉", io.BytesIO(), format="pdf", preset="practice").no_strokes == "齉"
    (bare,) = laid_out("永齉", preset="practice", aids=False)
    assert not bare.stroke_steps
    assert {run.role for run in bare.runs} == {"text"}


@pytest.mark.parametrize("char", "花草英茶")
def test_the_mainlands_grass_radical_has_one_level_stroke(engine, char):
    def widest(**options):
        (page,) = laid_out(char, preset="practice", guides="none", **options)
        ((x, y),) = next(run for run in page.runs if run.role == "text").middles()
        sheet = engine.generate(char, preset="practice", guides="none", size=200, **options).convert("L")
        top = ink(sheet.crop(np.multiply(200, (x - 0.5, y - 0.5, x + 0.5, y - 0.12)).round().tolist()))
        return max(stats[2] for stats in cv2.connectedComponentsWithStats(top.view(np.uint8))[2][1:])

    assert widest() > 85
    assert laid_out(f"{char}園", preset="practice")[0].runs[2].text == "筆順依大陸規範"


def test_copies_are_drawn_once_but_counted_and_reported_on_each_page(engine, monkeypatch):
    batches, calls, draw = [], [], GlyphGenerator.draw
    monkeypatch.setattr(GlyphGenerator, "draw", lambda self, tasks: batches.append(len(tasks)) or draw(self, tasks))
    options = {"wrap": 3, "lines": 1, "size": 64, "progress": lambda: calls.append(1)}
    first, second = engine.pages("永永和和和和", vary=False, **options)
    assert (sum(batches), len(calls)) == (3, 6)
    assert (first.info["generated"], second.info["generated"]) == ("永和", "和")
    assert np.array_equal(ink(second), np.tile(ink(first)[:, 128:], 3))


def test_the_animation_draws_each_stroke_in_turn(engine):
    engine.write("永", file := io.BytesIO(), format="svg", preset="strokes")
    steps = ElementTree.fromstring(file.getvalue()).findall(".//{*}animate")
    times = [float(time) for step in steps for time in step.get("keyTimes").split(";")[1:3]]
    assert len(steps) == 5
    assert times == sorted(times)
    with pytest.raises(ccsdk.TextError, match="no stroke data for 齉"):
        engine.write("齉", file, format="svg", preset="strokes")
