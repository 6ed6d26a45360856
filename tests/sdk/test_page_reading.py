import io
import json
from pathlib import Path

import numpy as np
import pytest
import skimage
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import ccsdk
from ccsdk.backends.cpu import CpuNetwork
from ccsdk.cli import main
from ccsdk.reading.page import words
from ccsdk.reading.page.ordering import chain, turned
from helpers import box

LINES = ["白日依山盡黃河", "入海流欲窮千里", "目更上一層樓春", "眠不覺曉"]
TEXT = "\n".join(LINES)
FOLDED = "白日依山尽黄河\n入海流欲穷千里\n目更上一层楼春\n眠不觉晓"


def page_of(engine, text=TEXT, style="wang_xizhi_running", size=72, **layout):
    return engine.generate(text, style, size, **{"direction": "columns", "margin": 1, "check": False} | layout)


def text_of(engine, picture, **options):
    return engine.read_page(picture, form="simplified", **options).text


def assert_all_found(text, wanted=FOLDED):
    """Each in its place, with one misreading at most."""
    assert sum(read != true for read, true in zip(text, wanted, strict=True)) <= 1


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"size": 28, "style": "kai"},
        {"size": 600, "spacing": -0.15},
        {"direction": "rows", "style": "pen_kai", "guides": "lines"},
        {"paper": "#c8231d", "style": "yan_zhenqing_kai"},
        {"paper": "#c8231d", "ink": "gold"},
        {"paper": "#222", "ink": "#ddd", "guides": "lines"},
        {"paper": "transparent", "ink": "white"},
        {"preset": "scroll", "wrap": 7},
    ],
    ids=str,
)
def test_a_page_is_read_in_order(engine, layout):
    assert_all_found(text_of(engine, page_of(engine, **layout)))


@pytest.mark.parametrize("direction", ["columns", "rows"])
@pytest.mark.parametrize("text", ["春眠不觉晓处处闻啼鸟夜来风雨声花落知多少床前明月光", "甲鹿珠墨琴舟竹雪剑瓜鼓龙针虎"])
def test_on_an_even_grid_the_words_or_the_empty_corner_give_the_direction(engine, text, direction):
    wrap = round(len(text) ** 0.5)
    page = engine.read_page(
        page_of(engine, text, "kai", direction=direction, wrap=wrap, line_spacing=0, guides="squares"),
        form="simplified",
    )
    assert page.direction == direction
    assert_all_found(page.text.replace("\n", ""), text)


def test_a_plaque_is_read_from_the_right_and_a_direction_can_be_given(engine):
    plaque = engine.generate("明光大正", "yan_zhenqing_kai", 100)
    assert (text_of(engine, plaque), text_of(engine, plaque, direction="rows")) == ("正大光明", "明光大正")


def test_leaning_columns_a_seal_and_a_turned_photo(engine):
    page = page_of(engine, paper="#d8c08f")
    ImageDraw.Draw(page).rectangle((250, 200, 380, 330), None, "#b93228", 6)
    file, exif = io.BytesIO(), Image.Exif()
    exif[274] = 6
    page.rotate(9, Image.Resampling.BICUBIC, True, fillcolor="#554").rotate(90, expand=True).save(
        file, "JPEG", exif=exif
    )
    assert_all_found(text_of(engine, file.getvalue()))


def test_boxes_are_in_the_pictures_own_pixels_and_a_handscroll_loses_nothing(engine):
    piece = page_of(engine, size=48)
    scroll = engine.read_page(np.tile(np.asarray(piece), (1, 20)), top_k=3, form="simplified")
    assert scroll.text == "\n".join([FOLDED] * 20)
    first = scroll.columns[0][0]
    left, top, right, bottom = box(piece.crop((piece.width - 96, 48, piece.width - 48, 96)))
    x = 20 * piece.width - 96
    assert first.box == pytest.approx((x + left, 48 + top, x + right, 48 + bottom), abs=4)
    assert [len(first.candidates), first.candidates[0]] == [3, ccsdk.Candidate(first.char, first.confidence)]


def test_no_writing_gives_an_empty_result(engine):
    noise = np.random.default_rng(0).integers(0, 256, (600, 400, 3), np.uint8)
    ruled = engine.generate("　", preset="letter", size=40)
    for picture in (
        np.full((1, 1), 9, np.uint8),
        np.zeros((3, 900)),
        noise,
        ruled,
        skimage.data.coffee(),
        skimage.data.gravel(),
    ):
        assert engine.read_page(picture).columns == []


def test_words_settle_a_doubt_but_never_a_sure_reading():
    def around(middle):
        return [[("明", 0.99)], middle, [("故", 0.99)], [("乡", 0.99)]]

    wrong, right = words.reranked(around([("丹", 0.5), ("月", 0.3)]))[1]
    assert (right > wrong, right + wrong) == (True, pytest.approx(0.8))
    assert words.reranked(around([("丹", 0.7), ("月", 0.3)]))[1] == [0.7, 0.3]
    assert words.reranked([[("鹿", 0.9)], [("丹", 0.5), ("月", 0.3)]])[1] == [0.5, 0.3]


@given(st.lists(st.integers(3, 12), min_size=1, max_size=6), st.floats(-0.15, 0.15), st.integers(0, 99))
def test_boxes_in_any_order_are_chained_into_their_columns(lengths, lean, seed):
    random = np.random.default_rng(seed)
    middles = np.array(
        [(-1.6 * n + lean * 1.1 * k, 1.1 * k) for n, length in enumerate(lengths) for k in range(length)]
    )
    middles, halves = middles + random.uniform(-0.12, 0.12, middles.shape), random.uniform(0.35, 0.55, middles.shape)
    order = random.permutation(len(middles))
    boxes = 50 * np.hstack([middles - halves, middles + halves])[order]
    wanted = [part.tolist() for part in np.split(np.arange(len(boxes)), np.cumsum(lengths)[:-1])]
    as_rows = boxes[:, [1, 2, 3, 0]] * (1, -1, 1, -1)
    for chained in (chain(boxes), chain(turned(as_rows))):
        assert [order[line].tolist() for line in chained.lines] == wanted


def test_the_command(engine, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page_of(engine).save("a.png")
    Path("b.png").write_bytes(b"junk")
    assert main(["read", "a.png", "--form", "simplified", "--annotate", "marked.png"]) == 0
    assert capsys.readouterr().out == FOLDED + "\n"
    assert (10, 125, 75) in {colour for _, colour in Image.open("marked.png").getcolors(2**20)}
    assert main(["read", "a.png", "b.png", "--json"]) == 1
    good, bad = json.loads(capsys.readouterr().out)
    assert set(good["columns"][0][0]) == {"char", "confidence", "candidates", "box", "role", "settled", "corrected"}
    assert set(bad) == {"file", "error"}
    assert main(["read", "a.png", "--annotate", "a.png"]) == 1


@pytest.mark.parametrize("direction", ["rows", "columns"])
def test_a_long_strip_is_read_across_its_folds(fixed, direction):
    text = "白日依山入海流欲千里目更上一永和九年在暮春之初" * 9
    strip = fixed.generate(text, "kai", 32, direction=direction, wrap=len(text), check=False)
    page = fixed.read_page(strip)
    middles = [sum(char.box[direction == "columns" :: 2]) / 64 for line in page.columns for char in line]
    assert (page.direction, [int(middle) for middle in middles]) == (direction, list(range(len(text))))


def test_noise_and_blank_paper_cost_few_network_calls(engine, monkeypatch):
    items, run = [], CpuNetwork.run
    monkeypatch.setattr(CpuNetwork, "run", lambda it, inputs: items.append(len(inputs["image"])) or run(it, inputs))
    assert engine.read_page(np.full((600_000, 12), 255, np.uint8)).columns == []
    assert sum(items) <= 2  # The golden checks, if the models were not loaded yet.
    assert engine.read_page(np.random.default_rng(0).integers(0, 256, (50_000, 16), np.uint8)).columns == []
    assert sum(items) < 1000
