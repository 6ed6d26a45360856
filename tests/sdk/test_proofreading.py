import pytest

import ccsdk
from ccsdk.reading.recognizer import Recognizer
from ccsdk.writing.generator import GlyphGenerator
from helpers import bundle_copy, overlap


@pytest.fixture
def slips(monkeypatch):
    """The generator's first drawing of 永 comes out as 水."""
    write, first = GlyphGenerator.write, iter(["水"])
    monkeypatch.setattr(
        GlyphGenerator,
        "write",
        lambda it, chars, *rest: write(it, [next(first, c) if c == "永" else c for c in chars], *rest),
    )


def test_a_wrong_glyph_is_redrawn(engine, slips):
    glyph = engine.generate("永")
    assert (engine.recognize(glyph).char, glyph.info) == ("永", {"redrawn": "永", "generated": "永"})


def test_the_check_can_be_turned_off(engine, slips):
    glyph = engine.generate("永", check=False)
    assert (engine.recognize(glyph).char, glyph.info) == ("水", {"generated": "永"})


def test_what_stays_doubtful_is_listed_and_keeps_its_style(engine, monkeypatch, tmp_path):
    monkeypatch.setattr(Recognizer, "chances", lambda it, chars, frames: [(float(c != "永"), 1.0) for c in chars])
    with pytest.warns(ccsdk.DoubtfulGlyphWarning, match="永$"):
        assert overlap(engine.generate("永和永"), engine.generate("永和永", check=False)) == 1
    report = engine.write("永和永齉A", tmp_path / "a.svg")
    assert (report.doubtful, report.redrawn, report.unchecked) == ("永", "", "齉")


def test_a_users_own_recogniser_does_not_judge(tmp_path):
    def scramble(manifest):
        manifest["recognizer"]["classes"] = manifest["recognizer"]["classes"][::-1]

    assert ccsdk.Engine(bundle_copy(tmp_path, ["recognizer"], change=scramble), "cpu").generate("永和").info == {
        "generated": "永和"
    }
