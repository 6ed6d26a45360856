"""A reading's files, and its corrections."""

import io
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import ccsdk
from ccsdk.cli import main
from ccsdk_training.data import examples

LINES = ["白日依山盡", "黃河入海流", "欲窮千里目"]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def picture(fixed):
    return fixed.generate("\n".join(LINES), "kai", 64, direction="columns", margin=1, line_spacing=0.5, paper="#ecdcb8")


@pytest.fixture(scope="module")
def reading(engine, picture):
    return engine.read_page(picture, form="traditional")


def copied(pdf):
    return ["".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)]


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_pdf_shows_the_picture_and_copies_in_order(engine, picture, degrees):
    picture.rotate(degrees, expand=True).save("a.png")
    engine.read_page("a.png", form="traditional").save("a.pdf")
    assert copied("a.pdf") == ["".join(LINES)]
    page = pypdfium2.PdfDocument("a.pdf")[0]
    drawn = page.render(300 / 72).to_pil().convert("RGB").crop((0, 0, *picture.size))
    assert np.abs(np.asarray(drawn, int) - np.asarray(picture)).mean() < 6
    left, bottom, right, top = np.multiply(page.get_textpage().get_charbox(3), 300 / 72)
    assert ((left + right) / 2, picture.height - (bottom + top) / 2) == pytest.approx((picture.width - 96, 288), abs=10)


def test_a_pdf_needs_the_right_picture(reading, picture):
    with pytest.raises(ccsdk.InputError, match="`picture`"):
        reading.save("a.pdf")
    with pytest.raises(ccsdk.InputError, match="size differs"):
        reading.save("a.pdf", picture.reduce(2))
    assert not list(Path().iterdir())


def test_xml_has_every_character_and_its_box(reading):
    reading.save(alto := io.BytesIO(), format="alto")
    glyphs = ElementTree.fromstring(alto.getvalue()).findall(".//{*}Glyph")
    assert [(g.get("CONTENT"), int(g.get("HPOS"))) for g in glyphs] == [(c.char, c.box[0]) for c in reading.characters]
    reading.corrected({(0, 0): "<"}).save("a.page.xml")
    (region,) = ElementTree.parse("a.page.xml").findall(".//{*}TextRegion")
    assert region.findtext("{*}TextEquiv/{*}Unicode") == "<" + reading.text[1:]
    assert region.get("readingDirection") == "top-to-bottom"


@given(st.dictionaries(st.tuples(st.integers(0, 2), st.integers(0, 4)), st.text("永和&𠀀", max_size=3), max_size=15))
def test_corrections_survive_json(reading, changes):
    page = reading.corrected(changes)
    lines = ("".join(changes.get((n, k), char) for k, char in enumerate(line)) for n, line in enumerate(LINES))
    assert page.text.split() == list(filter(None, lines))
    assert sum(character.corrected for character in page.characters) == len("".join(changes.values()))
    page.save("a.json")
    assert ccsdk.PageReading.load("a.json") == page


def test_json_that_was_edited_by_hand_or_written_by_an_earlier_release(reading):
    reading.save("a.json")
    (record,) = json.loads(Path("a.json").read_bytes())
    record["columns"][0][1]["char"], record["text"] = "曰", record["text"].replace("海", "河")
    Path("a.json").write_text(json.dumps([record], ensure_ascii=False), "utf-8-sig")
    page = ccsdk.PageReading.load("a.json")
    assert [character.char for character in page.characters if character.corrected] == ["曰", "河"]
    assert [(each.page, each.book) for each in page.matches[0].differences] == [("曰", "日"), ("河", "海")]

    keys = ("char", "confidence", "candidates", "box")
    columns = [[{key: character[key] for key in keys} for character in column] for column in record["columns"][1:]]
    Path("old.json").write_text(
        json.dumps([{"file": "a.png", "text": "\n".join(LINES[1:]), "direction": "columns", "columns": columns}])
    )
    assert ccsdk.PageReading.load("old.json").text.split() == LINES[1:]
    for change, cause in (
        ({"text": "永"}, "gained or lost"),
        ({"format": 2}, "upgrade"),
        ({"columns": 3}, "not a reading"),
    ):
        Path("bad.json").write_text(json.dumps([record | change]))
        with pytest.raises(ccsdk.InputError, match=cause):
            ccsdk.load_readings("bad.json")


def test_corrected_characters_become_training_data(engine, reading, picture):
    for char in "仙山":
        reading.corrected({(0, 3): char}).save_samples("set", picture)
    (example,) = examples(Path("set"))
    assert example.label == engine.recognize(example.picture).char == "山"


def test_a_book_goes_in_and_comes_out_as_one_file(picture, capsys):
    picture.save("book.tif", save_all=True, append_images=[Image.new("RGB", (90, 90), "white"), picture.convert("L")])
    for name in ("book.json", "book.txt", "book.xml", "book.page.xml"):
        assert not main(["read", "book.tif", "--form", "traditional", "-o", name])
    assert "copies 登" in capsys.readouterr().err
    assert not main(["read", "book.json", "-o", "book.pdf"])
    assert copied("book.pdf") == ["".join(LINES), "", "".join(LINES)]
    assert [page.split() for page in Path("book.txt").read_text("utf-8").split("\f")] == [LINES, [], LINES]
    assert (
        len(ElementTree.parse("book.xml").findall(".//{*}Page")) == len(list(Path().glob("book.page.page?.xml"))) == 3
    )

    picture.save("scan.pdf")
    content = Path("scan.pdf").read_bytes()
    assert (
        main(["read", "-o", "scan.pdf", "book.tif"]) == main(["read", "book.tif", "absent.png", "-o", "new.pdf"]) == 1
    )
    assert (Path("scan.pdf").read_bytes(), Path("new.pdf").exists()) == (content, False)


def test_looking_a_character_up(engine):
    engine.generate("書", "cursive").save("a.png")
    assert not main(["recognize", "a.png", "-k", "2", "--sheet", "sheet.png"])
    sheet = Image.open("sheet.png")
    assert sheet.size == ccsdk.look_up("a.png", 2, engine).size == (8 * 160, 2 * 160 + 72)
    cells = [sheet.crop((160 * column, 72, 160 * column + 160, 232)) for column in range(1, 7)]
    assert {result.char for result in engine.recognize(cells, form="simplified")} == {"书"}
