"""TIFFs and PDFs of several pages."""

import io
import json
from pathlib import Path

import pytest
from PIL import Image, TiffImagePlugin

import ccsdk
from ccsdk.cli import main

LINES = ["白日依山", "更上一層", "永和九年"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def sheets(engine):
    """Of three sizes and modes."""
    pages = [engine.generate(line, "kai", 64 + 9 * n, margin=1) for n, line in enumerate(LINES)]
    return [page.convert(mode, dither=0) for page, mode in zip(pages, ("RGB", "1", "L"), strict=True)]


def book(sheets, name, **options):
    first, *rest = (sheet.copy() for sheet in sheets)  # Pillow leaves its settings on what it saves.
    first.save(name, save_all=True, append_images=rest, **options)
    return name


@pytest.mark.parametrize(
    ("name", "options"), [("a.tif", {}), ("a.tif", {"compression": "tiff_lzw"}), ("a.pdf", {"resolution": 150})]
)
def test_every_page_is_read_in_its_own_pixels(engine, sheets, name, options):
    content = Path(book(sheets, name, **options)).read_bytes()
    for source in (name, content, io.BytesIO(content)):
        pages = list(engine.read_pages(source))
        assert [page.text for page in pages] == LINES
    assert [page.annotate(name, n).size for n, page in enumerate(pages, 1)] == [sheet.size for sheet in sheets]


@pytest.mark.parametrize("name", ["a.tif", "a.pdf"])
@pytest.mark.parametrize("call", ["read_page", "recognize"])
def test_a_call_for_one_page_refuses_several(engine, sheets, name, call):
    with pytest.raises(ccsdk.PictureError, match=f"'{name}': it has 3 pages"):
        getattr(engine, call)(book(sheets, name))


def test_a_drawn_pdf_and_a_plain_picture(engine, sheets):
    engine.write("\f".join(LINES * 4), "a.pdf", "kai", paper_size="A5")
    assert [page.text for page in engine.read_pages("a.pdf")] == LINES * 4
    assert engine.recognize(engine.write("永", "b.pdf").files[0]).char == "永"
    assert [page.text for page in engine.read_pages(sheets[0])] == LINES[:1]


def test_a_scanners_thumbnail_is_not_a_page(engine, sheets):
    with TiffImagePlugin.AppendingTiffWriter("a.tif", True) as file:
        for image, kind in ((sheets[0].reduce(8), 1), (sheets[0], 0)):
            image.save(file, "TIFF", tiffinfo={254: kind})
            file.newFrame()
    assert engine.read_page("a.tif").text == LINES[0]


def test_the_command_reads_a_folder_and_says_what_it_passed_over(sheets, capsys):
    book(sheets, "a.PDF"), book(sheets[:2], "b.tiff"), book(sheets[:1], "d.tif")
    Path("c.pdf").write_bytes(Path("a.PDF").read_bytes()[:500])
    Path("e.djvu").touch()
    assert main(["read", ".", "--json"]) == 1
    out, err = capsys.readouterr()
    found = [(record["file"][0], record.get("page"), record.get("text")) for record in json.loads(out)]
    assert found == [
        *(("a", n + 1, LINES[n]) for n in range(3)),
        *(("b", n + 1, LINES[n]) for n in range(2)),
        ("c", None, None),
        ("d", None, LINES[0]),
    ]
    assert "passed over 'e.djvu'" in err
    assert "'c.pdf': truncated or damaged" in err


def test_each_page_has_a_title_and_an_annotation(sheets, capsys):
    assert main(["read", book(sheets, "a.tif"), "--annotate", "b.png"]) == 0
    assert f"==> a.tif, page 2 <==\n{LINES[1]}\n" in capsys.readouterr().out
    assert [Image.open(f"b.page{n}.png").size for n in (1, 2, 3)] == [sheet.size for sheet in sheets]


def test_a_bad_page_spoils_no_other(sheets, capsys):
    book([sheets[1], Image.new("1", (9000, 9000)), sheets[1]], "a.tif", compression="group4")
    assert main(["read", "a.tif"]) == 1
    out, err = capsys.readouterr()
    assert out.count(LINES[1]) == 2
    assert "'a.tif', page 2: too large" in err
