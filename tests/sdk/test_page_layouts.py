"""Pages that are more than one block of even writing."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

FIRST, SECOND = "白日依山盡黃河入海流欲窮千里目更上一層樓", "床前明月光疑是地上霜舉頭望明月低頭思故鄉"


def block(engine, text, size=64, direction="columns", wrap=5):
    return engine.generate(text, "kai", size, direction=direction, wrap=wrap, margin=0, line_spacing=0.35)


def sheet(size, *placed):
    page = Image.new("RGB", size, "white")
    for picture, corner in placed:
        page.paste(picture, corner)
    return page


def texts(page):
    return [(b.direction, "".join(page.text.split("\n")[b.start : b.stop])) for b in page.blocks]


def test_a_very_small_signature_is_read_and_marked(fixed):
    large, small = block(fixed, "寧靜致遠", 300, wrap=2), block(fixed, "甲辰年春王小山書", 60, wrap=8)
    page = fixed.read_page(sheet((1000, 800), (large, (220, 80)), (small, (90, 240))))
    assert page.text.split() == ["寧靜", "致遠", "甲辰年春王小山書"]
    assert [character.role for character in page.characters] == ["text"] * 4 + ["signature"] * 8


@pytest.mark.parametrize(("direction", "corner"), [("columns", (50, 470)), ("rows", (480, 50))])
def test_two_poems_are_two_blocks(fixed, direction, corner):
    first, second = (block(fixed, text, direction=direction) for text in (FIRST, SECOND))
    page = fixed.read_page(sheet((860, 860), (first, (50, 50)), (second, corner)), form="traditional")
    assert [(way, text.replace("牀", "床")) for way, text in texts(page)] == [(direction, FIRST), (direction, SECOND)]
    assert len(page.matches) == 2


def test_a_couplet_and_its_banner(engine):
    couplet = engine.generate("天增歲月人增壽，春滿乾坤福滿門。四季平安", preset="couplet", size=90)
    found = texts(engine.read_page(couplet, form="simplified"))
    assert found == [("rows-leftwards", "四季平安"), ("columns", "天增岁月人增寿"), ("columns", "春满乾坤福满门")]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page_is_read_upright_with_its_own_boxes(engine, degrees):
    picture = engine.generate(FIRST, "wang_xizhi_running", 64, direction="columns", wrap=10, margin=1)
    askew = picture.rotate(degrees, expand=True)
    upright, turned = map(engine.read_page, (picture, askew))
    assert (turned.text, turned.rotation, turned.size) == (upright.text, 360 - degrees, askew.size)
    assert askew.crop(turned.characters[3].box).rotate(-degrees, expand=True) == picture.crop(upright.characters[3].box)


def test_each_note_is_read_in_its_place(fixed):
    parts, top = [], 40
    for text, is_note in (("學而", False), ("馬融曰子者", True), ("時習", False), ("何晏集解", True), ("之", False)):
        part = fixed.generate(
            text,
            "kai",
            50 if is_note else 100,
            direction="columns",
            wrap=-(-len(text) // (1 + is_note)),
            margin=0,
            line_spacing=0,
        )
        parts.append((part, (200, top)))
        top += part.height
    beside = block(fixed, "有朋自遠方來", 100, wrap=6)
    page = fixed.read_page(sheet((360, 840), *parts, (beside, (60, 40))), form="simplified")
    assert page.text.split() == ["学而马融曰子者时习何晏集解之", "有朋自远方来"]
    assert "".join(c.char for c in page.characters if c.role == "note") == "马融曰子者何晏集解"


@pytest.mark.parametrize("direction", ["columns", "rows"])
def test_marks_and_digits_are_not_taken_for_characters(fixed, direction):
    text = "你好吗？（春天）来了4次！他说：“很好。”我们明天再见？"
    picture = fixed.generate(text, "kai", 64, direction=direction, wrap=10, margin=1, guides="none")
    assert fixed.read_page(picture, direction).text.replace("\n", "") == "你好吗春天来了次他说很好我们明天再见"


@pytest.mark.parametrize("paper", ["rice", "stone"])
def test_a_column_of_seals_is_left_out(engine, paper):
    picture = engine.generate(FIRST, "yan_zhenqing_kai", 80, direction="columns", wrap=5, margin=1.5, paper=paper)
    for number, text in enumerate(["墨池之印", "長樂", "山水清音", "永", "天下"]):
        seal = engine.seal(text, size=70, seal_cut=("red", "white")[number % 2])
        picture.paste(seal, (picture.width - 100, 120 + 82 * number), seal)
    assert engine.read_page(picture, form="traditional").text.replace("\n", "") == FIRST


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(
    ("paper", "ink", "strip", "print_ink"), [(255, 0, 255, 0), (40, 220, 255, 0), (250, 0, 30, 255)]
)
def test_a_caption_is_not_the_character(engine, turns, paper, ink, strip, print_ink):
    glyph = engine.generate("書", "wang_xizhi_running", 200).point(lambda level: ink + (paper - ink) * level // 255)
    caption = Image.new("L", (200, 34), strip)
    ImageDraw.Draw(caption).text((100, 17), "shufa dictionary 1234", print_ink, ImageFont.load_default(16), "mm")
    picture = np.rot90(np.vstack([np.rot90(glyph, -turns), caption]), turns)
    assert engine.recognize(picture.copy()).char == "書"
