"""Finished pieces: inscriptions, seals, presets, paper and ink."""

import datetime
import io
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import cv2
import numpy as np
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import ccsdk
from ccsdk.cli import main
from ccsdk.glyph.noise import noise, seeded
from ccsdk.layout.inscription import in_stems_and_branches
from ccsdk.layout.options import MATERIALS
from ccsdk.layout.page import Panel
from ccsdk.output.materials import marks
from helpers import ink, laid_out

POEM = "白日依山盡，黃河入海流。欲窮千里目，更上一層樓。"
SIGNED = {"title": "登鸛雀樓", "signature": "墨池書", "date": "2027-02-06", "seal": "墨池"}
WORKS = {"scroll": POEM, "plaque": "厚德載物", "square": POEM, "fan": POEM, "couplet": "春回大地，福滿人間。萬象更新"}
WORDS = st.lists(st.sampled_from(["永", "和九", "年歲在癸丑", " ", "，", " ink ", "7 ", "\n"]), max_size=12).map(
    "".join
)


def squares(page):
    """The corners of each character's and each seal's square, a little shrunk, since cells may just touch."""
    for run in page.runs:
        for char, step, middle in zip(run.text, run.steps, run.middles(), strict=True):
            if not char.isspace():
                yield complex(*middle) + run.heading * np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]).view(float).reshape(
                    4, 2
                ) @ [0.44 * step, 0.44j * run.scale]
    for x, y, side, angle in page.stamps:
        yield complex(x, y) + np.exp(1j * angle) * 0.49 * side * np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])


def points(corners):
    return np.array(corners, np.complex64).view(np.float32).reshape(-1, 2)


def rendered(pdf, page=0, scale=1):
    return pypdfium2.PdfDocument(pdf)[page].render(scale).to_pil().convert("RGB")


def copied(pdf):
    return ["".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)]


@settings(max_examples=250)
@given(
    st.sampled_from([None, "letter", "practice", *WORKS]),
    WORDS,
    st.fixed_dictionaries(
        {},
        optional={
            "title": WORDS,
            "signature": WORDS,
            "seal": st.just("墨池"),
            "direction": st.sampled_from(["rows", "columns", "rows-leftwards"]),
            "paper_size": st.just("A4"),
        },
    ),
)
def test_nothing_overlaps_leaves_the_paper_or_is_lost(preset, words, options):
    text = f"永{words}和"
    if preset == "couplet":
        text = "\n".join(["".join(text.split())] * 2)
    pages = laid_out(text, preset=preset, punctuation="keep", **options)
    for role, expected in (("text", text), *((name, options.get(name, "")) for name in ("title", "signature"))):
        runs = [run for page in pages for run in page.runs if run.role == role and run.colour != "#cfcfcf"]
        repeats = len(pages) if (preset, role) == ("practice", "title") else 1
        assert "".join("".join(run.text for run in runs).split()) == "".join(expected.split()) * repeats
    assert sum(len(page.stamps) for page in pages) == ("seal" in options)
    for page in pages:
        edges = [
            points(panel.corners)
            for panel in page.panels
            if panel.material in MATERIALS and panel.colour == MATERIALS[panel.material]
        ]
        edges = edges or [points([0, page.width, page.width + 1j * page.height, 1j * page.height])]
        shapes = list(map(points, squares(page)))
        for shape in shapes:
            assert any(
                all(cv2.pointPolygonTest(edge, corner, False) >= 0 for corner in shape.tolist()) for edge in edges
            )
        assert not any(cv2.intersectConvexConvex(*pair)[0] > 1e-4 for pair in combinations(shapes, 2))


@pytest.mark.parametrize("typed", ["登鹳雀楼，{}", "《登鹳雀楼》\n王之涣\n{}", "题李凝幽居 {}", "{} 王之涣"])
def test_a_title_never_shifts_the_verse(typed):
    columns = [run.text for run in laid_out(typed.format(POEM), preset="scroll")[0].runs]
    assert {"白日依山盡黃河入海流", "欲窮千里目更上一層樓"} <= set(columns)


def test_a_signature_is_smaller_lower_and_over_its_seal():
    (page,) = laid_out(POEM, preset="scroll", **SIGNED)
    title, first, second, signature = page.runs
    assert (title.text, signature.text) == ("登鸛雀樓", "丁未孟春 墨池書")
    assert title.x > first.x > second.x > signature.x == pytest.approx(page.stamps[0].x)
    assert signature.scale < title.scale < first.scale
    assert first.y + 1 < signature.y < signature.y + sum(signature.steps) < page.stamps[0].y


@pytest.mark.parametrize(
    ("day", "named"),
    [("2027-02-05", "丙午季冬"), ("2027-02-06", "丁未孟春"), ("1984-09-10", "甲子仲秋"), ("2025-01-29", "乙巳孟春")],
)
def test_the_year_turns_at_the_spring_festival(day, named):
    assert in_stems_and_branches(datetime.date.fromisoformat(day)) == named


@pytest.mark.parametrize("preset", WORKS)
def test_a_work_is_the_same_piece_in_each_format(engine, preset):
    options, files = {"preset": preset, "seed": 3, "paper_size": "A4", **SIGNED}, {}
    for extension in ("pdf", "svg") * 2:
        engine.write(WORKS[preset], file := io.BytesIO(), format=extension, **options)
        assert files.setdefault(extension, file.getvalue()) == file.getvalue()
    assert not [part for part in ElementTree.fromstring(files["svg"]).iter() if part.tag.endswith("image")]
    assert b"/Image" not in files["pdf"]
    (text,) = copied(files["pdf"])
    assert all(part in text for part in ("登鸛雀樓", "丁未孟春", "墨池書", WORKS[preset][:4]))

    picture = engine.generate(WORKS[preset], size=96, **options)
    assert picture == engine.generate(WORKS[preset], size=96, **options)
    small = [np.asarray(each.resize((105, 148), Image.BOX), int) for each in (picture, rendered(files["pdf"], scale=2))]
    assert np.abs(small[0] - small[1]).mean() < 4


def test_a_plaque_is_read_from_the_right(fixed):
    row = fixed.generate("永和九", size=64, direction="rows-leftwards")
    assert [result.char for result in fixed.recognize(np.hsplit(np.asarray(row), 3))] == list("九和永")
    (run,) = laid_out("永No 7和", direction="rows-leftwards")[0].runs
    assert "".join(char for _, char in sorted(zip(run.middles(), run.text, strict=True))) == "和No 7永"


def test_the_turned_fu(engine):
    options = {"preset": "斗方", "paper": "white", "brush": False, "size": 128}
    upright, turned = (engine.generate("福", upside_down=down, **options).convert("L") for down in (False, True))
    assert (ink(upright.rotate(180)) == ink(turned)).mean() > 0.98 > (ink(upright) == ink(turned)).mean()


def test_a_couplets_pdf_has_a_page_for_each_strip_or_tiles(engine):
    engine.write(WORKS["couplet"], strips := io.BytesIO(), format="pdf", preset="对联", character_size=100)
    assert copied(strips) == ["春回大地", "福滿人間", "萬象更新"]
    engine.write(WORKS["couplet"], tiles := io.BytesIO(), format="pdf", preset="couplet", character_size=100, tile="A4")
    sizes = Counter(tuple(round(side * 25.4 / 72) for side in page.get_size()) for page in pypdfium2.PdfDocument(tiles))
    assert sizes == {(210, 297): 4, (297, 210): 2}
    # Cut at their marks and joined, the first two are the first strip.
    strip = rendered(strips, scale=72**-1 * 25.4 * 2)
    parts = [
        rendered(tiles, n, 72**-1 * 25.4 * 2).crop((20, 20, 20 + strip.width, 20 + strip.height // 2)) for n in (0, 1)
    ]
    assert np.abs(np.vstack(parts).astype(int) - np.asarray(strip)[: 2 * parts[0].height]).mean() < 4
    assert rendered(tiles, 0, 3).convert("L").crop((20, 80, 75, 90)).getextrema()[0] < 200


@pytest.mark.parametrize("text", ["墨", "墨池", "王一山", "刘德华印", "張大千之印", "十萬琳琅閣記", "齉"])
def test_a_seal(engine, text):
    white, red, disc = (
        np.asarray(engine.seal(text, size=128, **options))
        for options in ({}, {"seal_cut": "朱文"}, {"seal_shape": "round"})
    )
    assert white.shape == (128, 128, 4)
    assert (white[..., 0] > 2 * white[..., 1].astype(int)).all()
    assert (white[..., 3] > 127).mean() > 0.5 > (red[..., 3] > 127).mean() > 0.1
    inside = np.s_[20:-20, 20:-20, 3]
    assert np.corrcoef(white[inside].ravel(), red[inside].ravel())[0, 1] < -0.3
    assert disc[8:14, 8:14, 3].max() == 0 < white[8:14, 8:14, 3].max()


@pytest.mark.parametrize("paper", MATERIALS)
def test_paper_is_drawn(fixed, paper):
    picture = fixed.generate("永　　", paper=paper, size=200)
    blank = np.asarray(picture)[:, 250:].reshape(-1, 3)
    assert np.abs(np.median(blank, 0) - list(bytes.fromhex(MATERIALS[paper][1:]))).max() < 8
    assert blank.std(0).max() > 1
    assert fixed.recognize(picture.crop((0, 0, 200, 200))).char == "永"


def test_the_users_own_paper(engine, tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "private note"
    Image.new("RGB", (300, 200), (90, 200, 220)).save(own := tmp_path / "own.jpg", exif=exif)
    for extension in ("png", "pdf", "svg"):
        engine.write("永和", out := tmp_path / f"a.{extension}", preset="fan", paper_picture=own)
        assert b"private note" not in out.read_bytes()
    for picture in (Image.open(tmp_path / "a.png"), rendered(tmp_path / "a.pdf")):
        assert picture.getpixel((2, 2)) == (255, 255, 255)
        assert (
            picture.getpixel((picture.width // 2, picture.height // 2))[2]
            > 190
            > picture.getpixel((picture.width // 2, picture.height // 2))[0]
        )
    with pytest.raises(ccsdk.InputError, match="also an input"):
        engine.write("永", own, paper_picture=own)


def test_a_brush_varies_in_tone_and_runs_dry(fixed):
    plain, brushed = (np.hsplit(np.asarray(fixed.generate("永" * 12, size=200, brush=b)), 12) for b in (None, True))
    tones = [np.median(wet[dry == 0]) for dry, wet in zip(plain, brushed, strict=True)]
    bare = [(wet[dry == 0] > 160).mean() for dry, wet in zip(plain, brushed, strict=True)]
    assert min(tones) < 10 < 20 < max(tones) < 60
    assert min(bare) < 0.005 < 0.02 < max(bare) < 0.4


def gaps(column):
    rows = np.flatnonzero(ink(column).any(1))
    return np.sort(np.diff(rows))[-4:]


def test_a_running_column_has_even_gaps(engine):
    even, cells = (engine.generate("一聲四年日", "行书", direction="columns", rhythm=r) for r in (None, False))
    assert even.size == cells.size
    assert gaps(even).std() < 0.5 * gaps(cells).std()


@pytest.mark.parametrize("options", [{"preset": "scroll", "seed": 5}, {"direction": "rows"}])
def test_another_take_changes_one_glyph_alone(engine, options):
    usual, other = (
        engine.generate("暮春之初之美", "兰亭", 100, takes=takes, **options) for takes in (None, {"之#2": 5})
    )
    changed = np.argwhere(np.asarray(usual.convert("L")) != np.asarray(other.convert("L")))
    x, y = list(laid_out("暮春之初之美", **options)[0].runs[0].middles())[4]
    assert len(changed) > 100
    assert np.abs(changed - (100 * y, 100 * x)).max() < 70


def test_a_take_is_the_one_that_was_shown(engine):
    takes = engine.takes("之", "lanting", 4)
    assert len({take.tobytes() for take in takes}) == 4
    assert engine.generate("之", "lanting", seed=9, takes="之 = 3") == takes[2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seal": "一二三四五六七"}, "one to 6"),
        ({"seal": "Li"}, "Han characters"),
        ({"title": "😀"}, "U\\+1F600"),
        ({"signature": "永" * 201}, "200"),
        ({"date": "2027-02-30"}, "2027-02-06"),
        ({"takes": "山=2"}, "has 0 of that"),
        ({"takes": {"永": 0}}, "from 1 to 100"),
        ({"takes": "永和=2"}, "names a character"),
        ({"tile": "A4"}, "for a PDF"),
        ({"upside_down": True}, "'square'"),
        ({"paper_picture": b"GIF89a"}, "paper_picture"),
        ({"preset": "strokes"}, "SVG"),
    ],
)
def test_what_cannot_be_done_is_named(engine, options, cause):
    with pytest.raises(ccsdk.InputError, match=cause):
        engine.generate("永", **options)


def test_an_open_file_takes_one_whole_file(engine, tmp_path):
    assert engine.write("永", file := io.BytesIO(), format="PNG").files == []
    assert engine.recognize(file).char == "永"
    engine.make_font(file := io.BytesIO(), chars="永", format="woff2")
    assert file.getvalue()[:4] == b"wOF2"
    assert b"%PDF" not in file.getvalue()
    for out, options, cause in [
        (file := io.BytesIO(), {}, "needs a format"),
        (io.StringIO(), {"format": "svg"}, "binary"),
        (file, {"format": "svg", "wrap": 1, "lines": 1}, "only a PDF"),
        (tmp_path / "a.png", {"format": "pdf"}, r"end in one of \.pdf"),
    ]:
        with pytest.raises(ccsdk.InputError, match=cause):
            engine.write("永和", out, **options)
    assert not file.getvalue()


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert not main(["seal", "王羲之印", "--seal-cut", "red"])
    assert Image.open("seal.png").mode == "RGBA"
    assert not main(["takes", "之", "-s", "蘭亭", "--count", "5", "--size", "64"])
    assert Image.open("takes.png").width == 4 * 64
    assert not main(["generate", "永和", "--preset", "匾額", "--style", "颜真卿", "--date", "today", "--no-brush"])
    assert not main(["styles"])
    assert {"篆书", "对联"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(("side", "across", "down"), [(384, 4, 4), (384, 1, 90), (448, 110, None), (32, 5, None)])
def test_noise_tiles_with_no_seam(side, across, down):
    tile = noise(seeded(1), side, across, down)
    assert tile.shape == (side, side)
    for lines in (tile, tile.T):
        assert np.abs(lines[0] - lines[-1]).mean() <= max(0.1, 1.1 * np.abs(np.diff(lines, axis=0)).mean(1).max())


def test_marks_keep_inside_a_panel_of_any_shape():
    corners = [0, 8, 8 + 8j, 4 + 2j, 8j]
    edge = np.array(corners, np.complex64).view(np.float32).reshape(-1, 2)
    patches = marks(Panel(corners, "#ffffff", "rice"), 1, 0)
    points = np.concatenate([contour for patch in patches for outline in patch.outlines for contour in outline])
    assert len(points) > 1000
    assert all(cv2.pointPolygonTest(edge, (z.real, z.imag), False) > 0 for z in points)
