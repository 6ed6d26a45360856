import subprocess
from xml.etree import ElementTree

import numpy as np
import ots
import pypdfium2
import pytest
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.boundsPen import BoundsPen
from fontTools.svgLib.path import parse_path
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

import ccsdk
from helpers import box, ink, overlap

TEXT = '永和九年，<a href="x">&amp;(歲\\在)\n「癸丑」暮春之初'
CHARS = "永和一口國鬱齉"
FAMILY = '<我的 & "字">'
SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize("direction", ["rows", "columns"])
def test_a_pdf_looks_like_the_picture_and_its_text_can_be_copied(fixed, tmp_path, direction):
    layout = {"direction": direction, "character_size": 25.4, "spacing": 0.3, "seed": 1}
    fixed.write(TEXT, tmp_path / "a.pdf", **layout)
    (page,), picture = pypdfium2.PdfDocument(tmp_path / "a.pdf"), fixed.generate(TEXT, size=144, **layout)
    assert page.get_size() == pytest.approx((picture.width / 2, picture.height / 2), abs=0.5)
    assert overlap(page.render(2, grayscale=True).to_pil().resize(picture.size), picture) > 0.7
    assert page.get_textpage().get_text_range().split() == TEXT.split()


def test_long_text_in_a_pdf_goes_onto_a4_pages(engine, tmp_path):
    report = engine.write("永和九年。" * 70, tmp_path / "a.pdf")
    pdf = pypdfium2.PdfDocument(*report.files)
    assert [page.get_size() for page in pdf] == [pytest.approx((595.3, 841.9), abs=0.1)] * 2
    assert "".join("".join(page.get_textpage().get_text_range() for page in pdf).split()) == "永和九年。" * 70
    with pytest.raises(ccsdk.InputError, match="paper_size"):
        engine.write("永" * 100, tmp_path / "a.pdf", character_size=100)


def test_an_svg_has_a_size_the_outlines_and_text_that_stays_text(fixed, tmp_path):
    fixed.write(TEXT, tmp_path / "a.svg", paper_size="A5", paper="transparent", wrap=20)
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert (svg.get("width"), svg.get("height"), svg.findtext(f"{SVG}title")) == ("148.00mm", "210.00mm", TEXT)
    assert {element.tag.removeprefix(SVG) for element in svg.iter()} == {"svg", "title", "g", "path"}

    fixed.write("永", tmp_path / "a.svg")
    bounds = BoundsPen(None)
    parse_path(ElementTree.parse(tmp_path / "a.svg").find(f".//{SVG}path").get("d"), bounds)
    assert np.array(bounds.bounds) / 10 == pytest.approx(box(fixed.generate("永", size=200)), abs=1.5)


def test_several_pictures_are_numbered_and_a_failure_leaves_none(engine, tmp_path):
    def fail_on_the_last(calls=iter(range(3))):  # noqa: B008
        if next(calls) == 2:
            raise KeyboardInterrupt

    options = {"wrap": 1, "lines": 1, "size": 100, "character_size": 25.4}
    with pytest.raises(KeyboardInterrupt):
        engine.write("永和九", tmp_path / "a.png", progress=fail_on_the_last, **options)
    assert not list(tmp_path.iterdir())
    files = engine.write("永和九", tmp_path / "a.png", **options).files
    assert [file.name for file in files] == ["a.page1.png", "a.page2.png", "a.page3.png"]
    assert "".join(result.char for result in engine.recognize(files)) == "永和九"
    with Image.open(files[0]) as image:
        assert image.info["dpi"] == pytest.approx((100, 100), abs=0.1)
    with pytest.raises(ccsdk.InputError, match="transparent"):
        engine.write("永", tmp_path / "a.jpg", paper="transparent")


@pytest.fixture(scope="module", params=["ttf", "woff2"])
def made(request, engine, tmp_path_factory):
    return engine.make_font(
        tmp_path_factory.mktemp("font") / f"a.{request.param}", chars=f"{CHARS}\r\n\uf900", family=FAMILY
    )


def test_a_font_is_sound_and_says_what_it_is(made):
    assert ots.sanitize(str(made.files[0]), stdout=subprocess.DEVNULL).returncode == 0
    font = TTFont(made.files[0])
    assert set(map(ord, CHARS + "Az9 ，。“\uf900\u8c48")) <= font.getBestCmap().keys()
    assert {18, 20} <= font["OS/2"].getCodePageRanges()
    assert {"vhea", "vmtx"} <= set(font.keys())
    assert (font["hhea"].ascent, font["hhea"].descent, font["vhea"].descent) == (1000, -280, -500)
    assert font["GSUB"].table.LookupList.Lookup[0].SubTable[0].mapping["uniFF0C"] == "uniFE10"
    names = font["name"].getDebugName
    assert names(1) == FAMILY
    assert names(6).replace("-", "").isalnum()
    assert "LXGW" in names(0)
    assert "Open Font License" in names(13)


@pytest.mark.parametrize("name", ["a.ttf", "a.woff2"])
def test_a_font_draws_what_generate_does(fixed, tmp_path, name):
    font = fixed.make_font(tmp_path / name, chars=CHARS).files[0]
    face, glyphs = ImageFont.truetype(font, 264), TTFont(font).getGlyphSet()
    for char in CHARS + "g。":
        drawn = Image.new("L", (300, 300), 255)
        ImageDraw.Draw(drawn).text((150, 244), char, 0, face, "ms")
        assert overlap(drawn, fixed.generate(char, size=300)) > 0.8
        area = AreaPen(glyphs)
        glyphs[f"uni{ord(char):04X}"].draw(area)
        assert -area.value * 0.264**2 == pytest.approx(ink(drawn).sum(), rel=0.1)  # Clockwise, as TrueType wants.


def test_a_font_comes_with_its_proof(made):
    assert (made.files[1].name, made.unchecked) == ("a.proof.pdf", "齉")
    text = pypdfium2.PdfDocument(made.files[1])[0].get_textpage().get_text_range()
    assert text.startswith(FAMILY)
    assert set(CHARS) <= set(text)


def test_the_named_sets():
    from ccsdk.api.requests import FontRequest
    from ccsdk.glyph.source_font import is_han

    counts = {name: sum(map(is_han, FontRequest("a.ttf", charset=name).job.chars)) for name in (None, "BIG5")}
    assert counts == {None: 6763, "BIG5": 5401}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"family": "a\x1b[2J"}, "printable"),
        ({"family": "a" * 32}, "31"),
        ({"charset": "jis"}, "gb2312"),
        ({"chars": "永😀"}, "1F600"),
        ({"out": "a.otf"}, ".woff2"),
    ],
)
def test_a_bad_font_request_is_refused(engine, tmp_path, options, cause):
    with pytest.raises(ccsdk.InputError, match=cause):
        engine.make_font(**{"out": tmp_path / "a.ttf"} | options)
