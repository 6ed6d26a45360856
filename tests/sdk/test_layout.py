import math
import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ccsdk
from ccsdk.layout.options import LayoutOptions
from ccsdk.support.options import options_of
from helpers import box, laid_out, overlap

CHOICES = {name: field.choices for name, field in options_of(LayoutOptions).items()}
POEM = "白日依山尽，黄河入海流。欲穷千里目，更上一层楼。"
PROSE = st.lists(
    st.sampled_from(["永", "和九", "年，", "「之」", "《兰亭》。", "……好", " ink ", "don’t ", "3.14 ", "\n"]),
    min_size=1,
    max_size=30,
)
LAYOUTS = st.fixed_dictionaries(
    {},
    optional={
        **{name: st.sampled_from(CHOICES[name]) for name in ("direction", "align", "guides")},
        "preset": st.sampled_from(["scroll", "letter", "practice"]),
        "wrap": st.integers(1, 12),
        "lines": st.integers(1, 4),
        "paper_size": st.sampled_from(["A4", "297x210", (100, 400)]),
        "margin": st.floats(0, 2),
        "spacing": st.floats(-0.3, 1),
        "line_spacing": st.floats(-0.3, 1),
    },
)


def pages(text, **layout):
    return laid_out(text, **layout)


def lines(text, **layout):
    return [run.text for page in pages(text, **layout) for run in page.runs]


@settings(max_examples=200)
@given(PROSE, LAYOUTS)
@example([" ink"], {"spacing": 1.0})
def test_every_character_is_set_once_in_order_and_on_its_page(words, layout):
    text = "永" + "".join(words)
    laid = pages(text, punctuation="keep", **layout)
    shown = [run.text for page in laid for run in page.runs if run.colour != "#cfcfcf" and run.role == "text"]
    assert "".join("".join(shown).split()) == "".join(text.split())
    assert len({(page.width, page.height) for page in laid}) == 1
    for page in laid:
        assert all(0 < x < page.width and 0 < y < page.height for run in page.runs for x, y in run.middles())


@settings(max_examples=200)
@given(PROSE, st.integers(7, 15), st.sampled_from(CHOICES["direction"]), st.sampled_from(CHOICES["align"]))
def test_lines_break_by_the_rules(words, wrap, direction, align):
    text = "永" + "".join(words).replace("\n", "永").replace("……", "永……")
    runs = pages(text, wrap=wrap, direction=direction, align=align)[0].runs
    assert all(sum(run.steps) < wrap + 1e-5 for run in runs)
    assert not any(run.text[0] in "，。」》… " or run.text[-1] in "「《" for run in runs)
    assert re.findall("[a-z’0-9.]+", "\n".join(run.text for run in runs)) == re.findall("[a-z’0-9.]+", text)


@given(st.text("永。（）a -\n\r\f\t\ufeff\x07", min_size=1, max_size=12), st.sampled_from([None, *CHOICES["preset"]]))
def test_any_text_is_laid_out_or_refused(text, preset):
    try:
        assert pages(text, preset=preset, wrap=3)
    except ccsdk.TextError as error:
        assert str(error).isprintable()


def test_a_stop_takes_a_character_down_with_it_and_only_an_endless_word_is_cut():
    assert lines("永和九年，歲在", wrap=4) == ["永和九", "年，歲在"]
    assert "".join(cut := lines("m" * 30, wrap=4)) == "m" * 30
    assert len(cut) > 3


def test_columns_run_from_the_right_with_vertical_forms():
    first, second = pages("「永」，Ab\n“和”", direction="columns")[0].runs
    assert first.x > second.x
    assert [(letter.char, round(math.degrees(letter.angle))) for letter in first.letters()] == [
        *((c, 0) for c in "﹁永﹂︐"),
        ("A", 90),
        ("b", 90),
    ]
    assert "".join(letter.char for letter in second.letters()) == "﹃和﹄"


def test_alignment():
    starts = {align: pages("永\n永和九", align=align, margin=0)[0].runs[0].x for align in ("start", "center", "end")}
    assert starts == {"start": 0, "center": 1, "end": 2}
    assert sum(pages("永和九年歲，在", wrap=5, align="justify")[0].runs[0].steps) == pytest.approx(5)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff永和\r\n\r\n　　九年\r\n",
        "\n永和 　\n \n\t九\u200b年\n\n",
        "永和\r\r　　九\ufe00年\x1a",
        "永和\u2029\u2028　　九年",
    ],
)
def test_text_as_it_is_really_saved(saved):
    assert pages(saved) == pages("永和\n\n　　九年")


def test_page_breaks_conversion_and_classical_punctuation():
    assert [len(page) for page in pages("永和九\f年")] == [3, 1]
    assert lines("头发，后来 don't 3.5！", convert="traditional", punctuation="none") == ["頭髮後來 don't 3.5"]
    assert lines("頭髮", convert="simplified") == ["头发"]


def test_a_scroll_keeps_lines_of_verse_whole():
    assert lines(POEM, preset="scroll") == ["白日依山尽黄河入海流", "欲穷千里目更上一层楼"]
    assert lines("宁静致远", preset="scroll") == ["宁静致远"]


@pytest.mark.parametrize(
    "text",
    [
        "春回大地，福满人间。万象新",
        "万象新\n春回大地\n福满人间",
        "上联：春回大地 下联：福满人间 横批：万象新",
        "春回，大地\n福满，人间\n万象新",
    ],
)
def test_a_couplet_however_it_is_typed(text):
    runs = pages(text, preset="couplet")[0].runs
    assert [run.text for run in runs] == ["春回大地", "福满人间", "万象新"]
    (first, _), _, (last, _) = runs[2].middles()
    assert runs[0].x > first > last > runs[1].x


def test_a_practice_sheet_has_a_model_copies_and_room():
    (page,) = pages("永，和", preset="practice", guides="田")
    assert [(run.text, run.colour == "#000000") for run in page.runs if run.role == "text"][:2] == [
        ("永", True),
        ("永" * 5, False),
    ]
    assert (page.width * page.millimetres, page.height * page.millimetres) == pytest.approx((210, 297))
    assert all(bar.x1 == bar.x2 or bar.y1 == bar.y2 for bar in page.bars)


@pytest.mark.parametrize(
    ("text", "layout", "cause"),
    [
        ("永", {"colour": "red"}, "unknown option 'colour'"),
        ("永", {"ink": "mud"}, "colour"),
        ("永", {"ink": "white"}, "nothing would show"),
        ("永", {"wrap": 0}, "wrap"),
        ("永", {"margin": float("nan")}, "margin"),
        ("永", {"paper_size": "A0"}, "A4"),
        ("永", {"paper_size": "A5", "character_size": 200}, "does not fit"),
        ("永和\n九", {"preset": "couplet"}, "2, 1 characters"),
        ("，。", {"punctuation": "none"}, "nothing to write"),
        ("\n\n", {}, "nothing to write"),
        ("永\x1b[2J", {}, "U\\+001B"),
        ("永和", {"wrap": 1, "lines": 1}, "2 pages"),
        pytest.param("永" * 200_000, {"preset": "practice"}, "10,000 pages", id="pages"),
        ("永", {"wrap": 10_000, "lines": 10_000, "guides": "mi"}, "cells"),
    ],
)
def test_a_bad_layout_is_refused(engine, text, layout, cause):
    with pytest.raises(ccsdk.InputError, match=cause):
        engine.generate(text, **layout)


def test_repeats_differ_and_a_seed_gives_the_same_page(engine):
    first, second = np.hsplit(np.asarray(engine.generate("之之")), 2)
    assert overlap(first, engine.generate("之")) == 1
    assert overlap(first, second) < 0.9
    assert overlap(*np.hsplit(np.asarray(engine.generate("之之", vary=False)), 2)) == 1
    one, same, other = (engine.generate(POEM, size=32, seed=seed, preset="scroll") for seed in (1, 1, 2))
    assert one == same != other


def test_colours_and_transparency(engine):
    plain = engine.generate("永")
    coloured, clear = (engine.generate("永", ink="#102030", paper=paper) for paper in ((200, 0, 0), "transparent"))
    assert (coloured.mode, coloured.getpixel((0, 0)), coloured.getextrema()[2]) == ("RGB", (200, 0, 0), (0, 48))
    assert (np.asarray(clear)[..., 3] == ~np.asarray(plain)).all()
    assert clear.getextrema()[:3] == ((16, 16), (32, 32), (48, 48))


def test_pages_are_drawn_where_they_were_laid_out(fixed):
    first, second = fixed.pages("永和九年歲", size=64, direction="columns", wrap=2, lines=2, margin=0, line_spacing=0)
    cells = [first.crop((x, y, x + 64, y + 64)) for x in (64, 0) for y in (0, 64)]
    assert "".join(result.char for result in fixed.recognize(cells)) == "永和九年"
    left, _, _, bottom = box(second)
    assert bottom <= 64 <= left
    assert fixed.generate("永", preset="letter").size == pytest.approx((2480, 3508), rel=0.005)
