import cv2
import numpy as np
import ots
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

import ccsdk
from ccsdk.cli import main
from ccsdk.glyph import tracing
from ccsdk.glyph.shapes import printed
from ccsdk.output.user_font import UserFont

OWN, NEW = "永和九年在暮春之初山亭也群少此地有林", "天朗清惠"
EM = 2048


def designers_font(path):
    """Small, bold and raised, with a ligature and a copyright line."""
    is_ttf, chars = path.suffix == ".ttf", OWN + "fi"
    names, glyphs = {char: f"own{number}" for number, char in enumerate(chars)}, {}
    for char, name in (names | {" ": ".notdef", "ﬁ": "f_i"}).items():
        pen = TTGlyphPen(None) if is_ttf else T2CharStringPen(1900, None)
        placed = TransformPen(pen, (0.8 * EM, 0, 0, -0.8 * EM, 950, 900))
        for contour in printed(char if char in chars else "X", 0.075).outline():
            placed.qCurveTo(*contour.view(float).reshape(-1, 2).tolist(), None)
            placed.closePath()
        glyphs[name] = pen.glyph() if is_ttf else pen.getCharString()
    builder = FontBuilder(EM, isTTF=is_ttf)
    builder.setupGlyphOrder(sorted(glyphs))
    builder.setupCharacterMap({ord(char): name for char, name in names.items()})
    builder.setupGlyf(glyphs) if is_ttf else builder.setupCFF("Mine", {}, glyphs, {})
    builder.setupHorizontalMetrics({name: (1900, getattr(glyph, "xMin", 0)) for name, glyph in glyphs.items()})
    builder.setupHorizontalHeader(ascent=1900, descent=-400)
    builder.setupNameTable({"familyName": "Mine", "styleName": "Bold", "copyright": "Copyright the designer"})
    builder.setupOS2(usWinAscent=1900, usWinDescent=400)
    builder.setupPost()
    builder.addOpenTypeFeatures(f"feature liga {{ sub {names['f']} {names['i']} by f_i; }} liga;")
    builder.save(path)
    return path


def drawing(font, name):
    font.getGlyphSet()[name].draw(pen := RecordingPen())
    return pen.value, font["hmtx"][name]


@pytest.mark.parametrize(("extension", "style"), [("ttf", "pen_kai"), ("otf", "kai"), ("ttf", "zhao_mengfu_kai")])
def test_a_font_gains_what_it_lacks_and_keeps_all_that_it_had(engine, tmp_path, extension, style):
    own, out = designers_font(tmp_path / f"mine.{extension}"), tmp_path / f"more.{extension}"
    report = engine.make_font(out, style, extend=own, chars=f"{OWN}{NEW}𠮷f")
    assert ots.sanitize(str(out), capture_output=True).returncode == 0
    assert not set(OWN) & set(report.generated)

    old, new = TTFont(own), TTFont(out)
    assert new.getGlyphOrder()[: len(old.getGlyphOrder())] == old.getGlyphOrder()
    assert all(drawing(new, name) == drawing(old, name) for name in old.getGlyphOrder())
    assert old.getBestCmap().items() < new.getBestCmap().items()
    assert all(ord(char) in new.getBestCmap() for char in f"{NEW}𠮷A，")
    assert new.reader["GSUB"] == old.reader["GSUB"]
    assert (new["hhea"].ascent, new["OS/2"].usWinAscent, new["head"].unitsPerEm) == (1900, 1900, EM)
    before, after = ({(n.nameID, n.platformID, str(n)) for n in font["name"].names} for font in (old, new))
    assert before < after
    assert all(any(notice in text for *_, text in after - before) for notice in ("LXGW", "Open Font License"))

    measures = UserFont(out.read_bytes()).measures(100)
    theirs, ours = (np.mean([measures[char] for char in chars], 0) for chars in (OWN, NEW))
    assert abs(ours[0] - theirs[0]) < 0.03
    assert ours[1:].real == pytest.approx(theirs[1:].real, rel=0.13)
    assert {new["hmtx"][new.getBestCmap()[ord(char)]][0] for char in NEW} == {1900}


def test_the_font_itself_is_never_replaced(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = (own := designers_font(tmp_path / "mine.ttf")).read_bytes()
    assert main(["font", "--extend", "mine.ttf", "--chars", "天", "-o", "mine.ttf"])
    assert not main(["font", "--extend", "mine.ttf", "--chars", "天"])
    assert ord("天") in TTFont("mine-extended.ttf").getBestCmap()
    for out, options, cause in [
        (own, {"extend": own}, "also an input"),
        ("a.otf", {"extend": content}, r"write it as \.ttf"),
        ("a.otf", {}, "for extending"),
        ("a.ttf", {"extend": content, "family": "Other"}, "keeps its names"),
        ("a.ttf", {"extend": content[:900]}, "damaged"),
        ("a.ttf", {"extend": b"ttcf"}, "collection"),
        ("a.ttf", {"extend": "absent.ttf"}, "cannot read"),
    ]:
        with pytest.raises(ccsdk.InputError, match=cause):
            engine.make_font(out, chars="天", **options)
    assert own.read_bytes() == content


@pytest.mark.parametrize("seed", range(5))
def test_a_contour_is_traced_the_same_among_others(seed):
    field = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal((48, 48)), (0, 0), 1 + seed / 2) - 0.05
    count, blots = cv2.connectedComponents((field > 0).view(np.uint8))
    alone = (np.where((blots == n) | (blots == 0), field, -1) for n in range(1, count))
    together, apart = tracing.trace(field), [contour for blot in alone for contour in tracing.trace(blot)]
    assert len(together) == len(apart) > 1
    for one, other in zip(
        *(sorted(each, key=lambda points: points.sum().real) for each in (together, apart)), strict=True
    ):
        assert one == pytest.approx(other, abs=1e-6)


def test_corners_stay_corners_and_curves_stay_round():
    y, x = np.abs(np.mgrid[-32:32, -32:32] + 0.5)
    (square,), (disc,) = (tracing.trace((20 - distance).clip(-2, 2)) for distance in (np.maximum(x, y), np.hypot(x, y)))
    corners = 64 * square[square == np.roll(square, 1)]
    assert np.abs(corners.view(float)) == pytest.approx([20] * 8, abs=0.4)
    assert len(set(disc.tolist())) == len(disc)
