from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import ccsdk
from ccsdk.cli import main
from ccsdk.hands.template import Sheet
from ccsdk.pictures import load, prepare
from ccsdk_training.evaluation.generator import likeness
from ccsdk_training.hands.samples import gather
from ccsdk_training.hands.scanning import scan
from helpers import overlap, slanted
from photographed import filled, photographed

SHEET = Sheet("traditional", 1)


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    return ccsdk.template(tmp_path_factory.mktemp("sheet") / "a.pdf", "traditional", 150).files[0]


def hand(fixed, chars):
    return [prepare(slanted(glyph)) for glyph in fixed.glyphs(chars)]


@pytest.fixture(scope="module")
def written(fixed):
    """Every fifth box is left empty."""
    return [frame if index % 5 else None for index, frame in enumerate(hand(fixed, SHEET.chars))]


@pytest.mark.parametrize(("turns", "pen"), [(0, (20, 20, 20)), (2, (30, 50, 160)), (1, (190, 30, 30))])
def test_a_photo_gives_what_was_written_and_nothing_that_was_printed(blank, written, turns, pen):
    random = np.random.default_rng(turns)
    photo = photographed(filled(blank, 1, written, random, pen), random, turns, (1800, 2400))
    ((sheet, frames),) = scan(load(photo)).items()
    wanted = {char: frame for char, frame in zip(SHEET.chars, written, strict=True) if frame is not None}
    assert (sheet, list(frames)) == (SHEET, list(wanted))
    overlaps = [overlap(~frames[char], ~frame) for char, frame in wanted.items()]
    assert min(overlaps) > 0.45  # Some strokes are under two pixels wide in the photo.
    assert np.median(overlaps) > 0.7


def test_black_lines_a_covered_corner_and_a_scanners_pdf(blank, written, tmp_path):
    copy = Image.fromarray(filled(blank, 1, written, np.random.default_rng(0), sizes=(0.7, 0.85))).convert("L")
    copy = copy.point(lambda level: 255 * (level > 215))
    ImageDraw.Draw(copy).rectangle((0, 0, 350, 300), 255)
    empty = Image.fromarray(filled(blank, 0, [], None))
    copy.save(tmp_path / "scan.pdf", save_all=True, append_images=[empty], resolution=300)
    notes = []
    frames = gather([tmp_path], notes.append)
    assert [note.split(": ")[1] for note in notes] == [
        "traditional sheet 2, 80 boxes filled",
        "traditional sheet 1, 0 boxes filled",
    ]
    assert min(overlap(~frames[c], ~f) for c, f in zip(SHEET.chars, written, strict=True) if f is not None) > 0.55


def test_named_pictures_fonts_and_styles_are_inputs_too(engine, style_file, tmp_path):
    for name, char in (("山.png", "山"), ("水 (2).jpg", "水"), ("uni6728.png", "木"), ("holiday.png", "火")):
        engine.generate(char).save(tmp_path / name)
    font, notes = engine.make_font(tmp_path.parent / "part.woff2", chars="日月").files[0], []
    assert set(gather([tmp_path, font, style_file], notes.append)) == set("山水木日月永和九年歲在暮春之初會於")
    assert len(notes) == 1
    assert "holiday.png': found no sheet" in notes[0]


@pytest.mark.parametrize(
    ("name", "cause"), [("photo.png", "corner markers"), ("山.png", "found 1 usable"), ("none", "not exist")]
)
def test_too_little_to_learn_from(engine, tmp_path, name, cause):
    for made in ("photo.png", "山.png"):
        engine.generate("山").save(tmp_path / made)
    with pytest.raises(ccsdk.InputError, match=cause):
        ccsdk.learn(tmp_path / name, tmp_path / "a.ccstyle")
    assert not list(tmp_path.glob("a.*"))


def test_from_a_photo_to_a_font(engine, fixed, blank, written, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    random, slip = np.random.default_rng(5), hand(fixed, "我")
    Path("photo.jpg").write_bytes(photographed(filled(blank, 1, slip + written[1:], random), random, 2, (1800, 2400)))
    assert main(["learn", "photo.jpg", "--steps", "30", "-o", "mine.ccstyle"]) == 0
    out, err = capsys.readouterr()
    assert out.split() == ["mine.ccstyle", "mine.compare.png"]
    assert f"left out: {SHEET.chars[0]} reads as 我" in err

    others = "清風明月千里江山如畫"
    assert main(["font", "--style", "mine.ccstyle", "--chars", others, "-o", "mine.ttf"]) == 0
    face, drawn = ImageFont.truetype("mine.ttf", 160), []
    for char in others:
        drawn.append(Image.new("L", (240, 240), 255))
        ImageDraw.Draw(drawn[-1]).text((30, 20), char, 0, face)
    assert "".join(result.char for result in engine.recognize(drawn)) == others
    real, upright = hand(fixed, others), engine.glyphs(others, "kai")
    learnt, nearest = (likeness(list(map(prepare, glyphs)), real)["SSIM"] for glyphs in (drawn, upright))
    assert learnt > nearest + 0.015


def test_every_page_of_a_tiff_is_scanned(blank, written, tmp_path):
    sheets = [Image.fromarray(filled(blank, n, written[:10], np.random.default_rng(n))) for n in (0, 1)]
    Image.new("L", (800, 1100), 255).save(tmp_path / "scan.tif", save_all=True, append_images=sheets)
    notes = []
    assert len(gather([tmp_path / "scan.tif"], notes.append)) == 16
    assert "page 1: found no sheet" in notes[-1]


def test_the_later_input_wins(engine, style_file, tmp_path, monkeypatch):
    monkeypatch.setattr("ccsdk_training.hands.samples.MAX_SAMPLES", 12)
    for name, style in (("永.png", "kai"), ("永 (2).png", "running"), ("山.png", "kai")):
        engine.generate(name[0], style).save(tmp_path / name)
    notes = []
    samples = gather([style_file, tmp_path], notes.append)
    assert (samples["永"] == prepare(tmp_path / "永 (2).png")).all()
    assert "山" in samples
    assert notes[0].endswith("replaces the earlier samples of 永")
    assert notes[1].startswith("kept the last 12 of 13")


def test_learning_keeps_an_earlier_style_and_leaves_the_process_as_it_was(style_file, tmp_path, monkeypatch):
    monkeypatch.setattr("ccsdk.support.machine._glibc", lambda: pytest.fail("the allocator was retuned"))
    (out := tmp_path / "mine.ccstyle").write_bytes(style_file.read_bytes())
    (tmp_path / "mine.compare.png").write_text("mine")
    assert ccsdk.learn(style_file, out, steps=1).sheet.name == "mine.compare-2.png"
    assert (tmp_path / "mine.old.ccstyle").read_bytes() == style_file.read_bytes() != out.read_bytes()
    assert (tmp_path / "mine.compare.png").read_text() == "mine"
