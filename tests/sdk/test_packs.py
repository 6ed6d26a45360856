import json

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st

import ccsdk
from ccsdk.cli import main
from ccsdk.glyph.pack import Pack, PackedGlyph, PackNotes, packed
from ccsdk.glyph.shapes import stroke_width
from ccsdk.models.folder import BUNDLE, read_models
from helpers import ink, overlap

WRITER = read_models(BUNDLE)["generator"]
PACKED = [style.name for style in WRITER.styles if "pack" in WRITER.sources_of(style.name)]
NOTES = PackNotes("credit", "licence", 0.06, (0.1, -0.3))
POINTS = st.builds(complex, st.floats(-2, 2), st.floats(-2, 2))
OUTLINES = st.lists(st.lists(POINTS, min_size=3, max_size=9).map(np.array), min_size=1, max_size=3)


def pack_of(style):
    return Pack(WRITER.path(f"pack.{style}"))


@given(st.lists(st.builds(PackedGlyph, st.sampled_from(["永", "風风", "𠀀", "和"]), OUTLINES), min_size=1, max_size=40))
def test_a_pack_gives_back_each_characters_forms_in_order(tmp_path_factory, glyphs):
    (path := tmp_path_factory.getbasetemp() / "pack.npz").write_bytes(packed(glyphs, NOTES))
    pack = Pack(path)
    for char in "永風风𠀀和山":
        expected = [glyph.outline for glyph in glyphs if char in glyph.chars]
        for number, outline in zip(pack.forms(char), expected, strict=True):
            for found, given_points in zip(pack.outline(number), outline, strict=True):
                assert np.abs(found - given_points).max() < 0.002


def test_a_damaged_or_newer_pack_is_refused(tmp_path):
    (path := tmp_path / "pack.npz").write_bytes(packed([PackedGlyph("永", [np.array([0, 1, 1j])])], NOTES)[:-30])
    with pytest.raises(ccsdk.ModelError, match="not a pack"):
        Pack(path)
    np.savez(path, notes=json.dumps({"format": 2}))
    with pytest.raises(ccsdk.ModelError, match="upgrade ccsdk"):
        Pack(path)


def test_every_script_is_offered_within_the_budget():
    assert len(WRITER.styles) >= 16
    assert {style.script for style in WRITER.styles} == {"seal", "clerical", "regular", "running", "cursive"}
    assert sum(WRITER.path(f"pack.{style}").stat().st_size for style in PACKED) < 22_000_000
    assert "pen_kai" not in PACKED


def test_real_glyphs_come_first_and_the_rest_are_reported(engine):
    assert engine.generate("明月齉，", "mi_fu_running").info["generated"] == "齉"
    assert "generated" not in engine.generate("明月", "mi_fu_running").info
    generated = engine.generate("明月", "mi_fu_running", real=False)
    assert generated.info["generated"] == "明月"
    assert overlap(generated, engine.generate("明月", "mi_fu_running")) < 0.7


def test_a_joined_glyph_is_not_called_real(engine):
    joined = pack_of("cursive").notes.joined
    assert engine.generate(joined[:3], "cursive").info["generated"] == joined[:3]
    assert engine.recognize(engine.generate(joined[0], "cursive")).confidence > 0.5


@pytest.mark.parametrize("style", ["wang_xizhi_running", "mi_fu_running", "yan_zhenqing_kai", "he_shaoji_clerical"])
def test_the_form_that_is_typed_is_the_form_that_is_written(engine, style):
    text = "风風马馬书書龙龍"
    assert "".join(result.char for result in engine.recognize(engine.glyphs(text, style))) == text


@pytest.mark.parametrize("style", ["cursive", "kouzan_cursive", "seal"])
def test_one_form_stands_for_both_unless_they_are_two_words(style):
    pack = pack_of(style)
    assert pack.forms("风") == pack.forms("風") != []
    for one, other in ("後后", "雲云", "裏里", "發髮"):
        assert not set(pack.forms(one)) & set(pack.forms(other))


def test_repeats_and_seeds_take_other_forms(engine):
    assert len(pack_of("lanting").forms("之")) > 1
    first, second = engine.glyphs("之之", "lanting", seed=0)
    assert overlap(first, second) < 0.6
    assert overlap(engine.generate("之", "lanting", seed=1), first) < 0.6
    assert len(pack_of("cursive").forms("永")) == 1
    assert 0.3 < overlap(*engine.glyphs("永永", "cursive", seed=0)) < 0.95


@pytest.mark.parametrize("style", sorted(set(PACKED) - {"seal"}))
def test_generated_glyphs_have_the_hands_weight(engine, style):
    text = "".join(char for char in "春風清流天地之間山林和暢" if pack_of(style).forms(char))
    real, mixed = (ink(engine.generate(text, style)), ink(engine.generate("堦斾媿褭暎桮", style, check=False)))
    assert stroke_width(mixed) == pytest.approx(stroke_width(real), rel=0.25)


def test_no_seal_form_is_invented(engine, tmp_path):
    with pytest.raises(ccsdk.TextError, match=r"'seal' has no 齉 \(U\+9F49\)"):
        engine.write("永齉", tmp_path / "a.png", "seal")
    with pytest.raises(ccsdk.TextError, match="has no 齉"):
        engine.make_font(tmp_path / "a.ttf", "seal", chars="永齉")
    with pytest.raises(ccsdk.StyleError, match="only real glyphs"):
        engine.generate("永", "seal", real=False)
    assert not list(tmp_path.iterdir())


def test_a_font_has_its_hands_credit_and_only_what_the_hand_has(engine, tmp_path):
    report = engine.make_font(tmp_path / "a.ttf", "seal", charset="big5")
    font = TTFont(tmp_path / "a.ttf")
    assert "Jingfeng Liu" in font["name"].getDebugName(0)
    assert 1000 < len(report.missing) < 3000
    assert ord("永") in font.getBestCmap()
    assert not any(ord(char) in font.getBestCmap() for char in report.missing)


def test_the_commands_name_what_was_generated(tmp_path, capsys):
    def errors(*arguments):
        assert not main([*arguments, "-o", str(tmp_path / "a.png")])
        return capsys.readouterr().err

    assert "齉" in errors("generate", "月齉", "-s", "cursive", "--no-check")
    assert not errors("generate", "月齉", "-s", "cursive", "--no-check", "--generated")
    assert not errors("styles", "--text", "月龘")
