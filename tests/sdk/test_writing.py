import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageDraw

import ccsdk
from ccsdk.glyph import inking, source_font
from helpers import box, ink, overlap, python

STYLES = [style.name for style in ccsdk.Engine(backend="cpu").styles()]
MIXED = "永和一口鬱齉⼭，。「」—…AgjǕ1 \u3000あ⸻"


def test_the_first_example_works_without_torch(tmp_path):
    path = repr(str(tmp_path / "wei.png"))
    code = (
        f"import ccsdk; ccsdk.generate('威', style='pen_kai').save({path}); print(ascii(ccsdk.recognize({path}).char))"
    )
    assert python(code, without=["torch", "onnx", "safetensors"]).stdout.strip() == ascii("威")


@pytest.mark.parametrize("real", [True, False])
@pytest.mark.parametrize("style", [style for style in STYLES if style != "seal"])  # The recogniser cannot read it.
def test_every_style_is_legible_and_its_own(engine, style, real):
    text, form = "威永和春風書", "traditional" if "cursive" in style else "written"  # There, one form is both.
    glyphs = engine.glyphs(text, style, check=False, real=real)
    assert "".join(result.char for result in engine.recognize(glyphs, form=form)) == text
    assert all(overlap(glyphs[0], engine.generate("威", other)) < 0.9 for other in STYLES if other != style)


def test_styles_say_where_they_come_from():
    assert {"pen_kai", "kai", "running", "pen_running", "lanting"} <= set(STYLES)
    assert all(style.script and style.source and style.licence for style in ccsdk.styles())


def test_rare_characters_are_drawn_too(engine):
    han = source_font.han_characters()
    assert len(han) > 23_414
    assert all(ink(glyph).sum() > 40 for glyph in engine.glyphs(han[::250], size=64, check=False))


@pytest.mark.parametrize("size", [32, 100, 256, 2048])
def test_edges_are_smooth_and_about_a_pixel_wide(fixed, size):
    glyph = fixed.generate("永", "kai", size)
    pixels, dark = np.asarray(glyph), ink(glyph)
    outline = (dark[1:] != dark[:-1]).sum() + (dark[:, 1:] != dark[:, :-1]).sum()
    assert (glyph.size, glyph.mode, pixels[0, 0]) == ((size, size), "L", 255)
    assert pixels.min() < 20
    assert 0.2 < ((pixels > 25) & (pixels < 230)).sum() / outline < 1.2


@pytest.mark.parametrize("rise", [0.08, 0.15, 0.3, 3.3, 6.7, 12.5])
def test_enlarging_irons_out_the_steps_in_an_edge(rise):
    y, x = np.mgrid[-64:64, -64:64] + 0.5
    field = inking.smooth(np.where(y > rise * x, np.float32(8), np.float32(-8)))

    def waviness(picture):
        edge = (picture if rise < 1 else picture.T).sum(0)[20:-20] / 255
        along = np.arange(len(edge))
        return (edge - np.polyval(np.polyfit(along, edge, 1), along)).std()

    enlarged, plain = inking.enlarged(field, 240), inking.ink(field, 240)
    assert waviness(enlarged) < 0.75 * waviness(plain)
    assert enlarged.mean() == pytest.approx(plain.mean(), rel=0.005)


def test_a_speck_is_dropped_and_a_dot_and_a_pinhole_are_kept():
    logits = np.full((128, 128), -9, np.float32)
    logits[10:12, 10:12] = logits[30:34, 30:34] = logits[60:90, 60:90] = 9
    logits[70:72, 70:72] = -9
    inked = inking.smooth(logits) > 0
    assert (inked[10, 10], inked[31, 31], inked[70, 70], inked[69, 69]) == (False, True, False, True)


def test_characters_keep_their_natural_size_and_place(fixed):
    small, large, stop, comma, quote, letter = map(box, fixed.glyphs("口國。，「a"))
    assert small[3] - small[1] < 0.75 * (large[3] - large[1])
    assert max(stop[2], comma[2]) < 128 < min(stop[1], comma[1])
    assert quote[0] > 128
    assert letter[3] - letter[1] < 128
    assert box(fixed.generate(" ")) is None


def test_a_lone_character_is_its_glyph(fixed):
    for char in "一國":
        assert fixed.generate(char).tobytes() == fixed.generate(char, align="start").tobytes()
        assert fixed.generate(char).tobytes() == fixed.glyphs(char)[0].tobytes()


def test_a_row_is_its_glyphs_side_by_side(fixed):
    row = fixed.generate("永和，九", size=64, seed=1)
    assert row.size == (256, 64)
    for index, glyph in enumerate(fixed.glyphs("永和，九", size=64, seed=1)):
        assert overlap(row.crop((64 * index, 0, 64 * index + 64, 64)), glyph) > 0.98
    assert fixed.generate("ill", size=64).width < 64 < fixed.generate("WWW", size=64).width


def test_a_seed_gives_a_variation_whatever_the_batch(engine):
    alone = engine.generate("之", seed=7)
    among = engine.glyphs("永和九年歲在癸丑暮春之初之", seed=7)
    assert overlap(alone, among[10]) > 0.99
    for other in (among[12], engine.generate("之", seed=8), engine.generate("之"), engine.generate("之", seed=0)):
        assert overlap(alone, other) < 0.95
    assert len({glyph.tobytes() for glyph in engine.glyphs("之之")}) == 1


def test_accents_compose_and_compatibility_forms_are_drawn(engine):
    assert engine.generate("e\u0301") == engine.generate("é")
    assert engine.generate("\uf900") == engine.generate("\u8c48")


@pytest.mark.parametrize("char", ["😀", "\n", "\0", "\ud800", "\U0003134a", "ก"])
def test_what_cannot_be_drawn_is_named(engine, char):
    with pytest.raises(ccsdk.TextError, match=re.escape(f"{char!r} (U+{ord(char):04X})")):
        engine.iter_glyphs(f"永{char}和")


def test_glyphs_leaves_out_what_generate_does(engine):
    assert engine.glyphs("\ufeff葛\U000e0100永\ufe00\u200b") == engine.glyphs("葛永")


def test_an_unknown_style_lists_the_valid_ones(engine):
    with pytest.raises(ccsdk.StyleError, match=f"'gothic'.*{', '.join(STYLES)}"):
        engine.generate("永", "gothic")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": ""}, "characters"),
        ({"text": b"a"}, "str"),
        ({"text": "永" * 1_000_001}, "1,000,000"),
        ({"text": "永" * 1000, "size": 4096}, "pixels"),
        *(({"text": "永", "size": size}, "size") for size in (0, 15, 4097, 64.5, "64", True)),
        ({"text": "永", "check": "no"}, "check"),
        *(({"text": "永", "seed": seed}, "seed") for seed in (-1, 2**64, 0.5)),
    ],
)
def test_bad_arguments_are_refused(engine, arguments, cause):
    for method in (engine.generate, engine.glyphs):
        with pytest.raises(ccsdk.InputError, match=cause):
            method(**arguments)


@given(st.text(MIXED, min_size=1, max_size=6), st.integers(16, 200), st.none() | st.integers(0, 2**64 - 1))
def test_any_text_fits_its_picture(engine, text, size, seed):
    row, glyphs = engine.generate(text, size=size, seed=seed), engine.glyphs(text, size=size, seed=seed)
    assert row.height == size
    assert [glyph.size for glyph in glyphs] == [(size, size)] * len(text)
    assert [glyph.getextrema()[0] == 255 for glyph in glyphs] == [char.isspace() for char in text]
    if "⸻" not in text:  # It is wider than a cell, so `glyphs` shrinks it.
        in_row, in_cells = (sum((255 - np.asarray(i, int)).sum() for i in images) for images in ([row], glyphs))
        assert in_row == pytest.approx(in_cells, rel=0.1)


@given(st.text(max_size=5))
def test_any_string_is_drawn_or_refused(engine, text):
    try:
        assert engine.generate(text, size=32).height == 32
    except ccsdk.TextError as error:
        assert str(error).isprintable()


def test_threads_get_their_own_results():
    fresh, text = ccsdk.Engine(backend="cpu"), "永和九年，歲在癸丑A"
    with ThreadPoolExecutor(8) as pool:
        glyphs = list(pool.map(fresh.generate, text * 4))
    assert glyphs == fresh.glyphs(text) * 4
    ImageDraw.Draw(glyphs[0]).rectangle((0, 0, 255, 255), 0)
    assert glyphs[len(text)] == fresh.generate("永") != glyphs[0]


def test_top_level_functions_can_go_to_a_process_pool():
    assert pickle.loads(pickle.dumps(ccsdk.generate))("永") == ccsdk.glyphs("永")[0]
