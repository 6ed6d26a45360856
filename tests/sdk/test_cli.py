import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageFont

from ccsdk.cli import main
from helpers import bundle_copy, overlap


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scans(engine):
    Path("scans/deep").mkdir(parents=True)
    engine.generate("國").save("scans/a.PNG")
    engine.generate("永").save("scans/deep/c.jpg")
    Path("scans/b.png").write_bytes(Path("scans/a.PNG").read_bytes()[:300])
    Path("scans/._a.png").write_bytes(b"resource fork")
    Path("scans/notes.txt").write_text("not a picture")


@pytest.mark.parametrize("name", ["a.png", "a.JPG", "a.webp", "a.tiff", "a.bmp", "a.gif"])
def test_generate(engine, name):
    assert (
        main(["generate", "永和", "--style", "kai", "--size", "64", "--seed", "2", "--backend", "cpu", "-o", name]) == 0
    )
    with Image.open(name) as image:
        assert overlap(image.convert("L"), engine.generate("永和", "kai", 64, 2)) > 0.95


def test_an_unnamed_output_replaces_nothing(capsys):
    Path("calligraphy.png").write_text("mine")
    assert main(["generate", "永"]) == 0
    assert capsys.readouterr().out == "calligraphy-2.png\n"
    assert Path("calligraphy.png").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["😀"], "U+1F600"),
        (["永", "--style", "x"], "pen_kai"),
        (["永", "--size", "3"], "size"),
        (["永", "-o", "kept.doc"], ".png"),
        (["永", "-o", "nowhere/a.png"], "folder"),
        (["永", "--model-dir", "nowhere"], "not a model folder"),
        (["永" * 9, "--size", "2048", "-o", "a.webp"], "16,383"),
    ],
)
def test_a_mistake_is_one_line_and_loses_nothing(capsys, arguments, cause):
    Path("kept.png").write_text("mine")
    assert main(["generate", "-o", "kept.png", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_recognize_goes_on_past_a_bad_file(scans, capsys):
    assert main(["recognize", "scans"]) == 1
    output = capsys.readouterr()
    assert [line.split()[0] for line in output.out.splitlines()] == ["char", "國", "永"]
    assert "b.png': truncated" in output.err


def test_recognize_as_json(scans, capsys):
    Path("empty").mkdir()
    assert main(["recognize", "scans", "gone.png", "empty", "--json", "-k", "2", "--form", "simplified"]) == 1
    records = json.loads(capsys.readouterr().out)
    assert [record.get("char") for record in records] == ["国", None, "永", None, None]
    assert len(records[0]["candidates"]) == 2
    assert "No such file" in records[3]["error"]
    assert "no pictures" in records[4]["error"]


def test_a_file_name_cannot_drive_the_terminal(engine, capsys):
    engine.generate("永").save("a\x1b[2J\n.png")
    assert main(["recognize", "."]) == 0
    assert capsys.readouterr().out.splitlines()[1].endswith(r"a\x1b[2J\n.png")


def test_recognize_from_a_pipe(scans):
    command = [sys.executable, "-m", "ccsdk", "recognize", "-", "--json"]
    output = subprocess.run(command, input=Path("scans/a.PNG").read_bytes(), capture_output=True, check=True).stdout
    assert json.loads(output)[0]["char"] == "國"


def test_styles_and_their_sheet(engine, capsys):
    assert main(["styles", "--json", "--sheet", "sheet.png", "--text", "永"]) == 0
    styles = json.loads(capsys.readouterr().out)
    assert [style["name"] for style in styles] == [style.name for style in engine.styles()]
    with Image.open("sheet.png") as sheet:
        cells = [
            sheet.crop((sheet.width - 144, 16 + 128 * n, sheet.width - 16, 144 + 128 * n)) for n in range(len(styles))
        ]
    assert styles[-1]["name"] == "seal"  # Which the recogniser cannot read.
    assert {result.char for result in engine.recognize(cells[:-1])} == {"永"}


def test_doctor_accounts_for_every_back_end(capsys):
    assert main(["doctor"]) == 0
    verdicts = dict(line.split()[:2] for line in capsys.readouterr().out.splitlines() if line.startswith("  "))
    assert verdicts["cpu"] == verdicts["torchscript"] == "works:"
    assert {verdicts["cuda"], verdicts["tensorrt"]} <= {"works:", "unavailable:"}


def test_bench_accounts_for_every_back_end_and_runs_no_folders_code(tmp_path, capsys):
    bundle_copy(tmp_path, ["recognizer"])
    assert main(["bench", "--seconds", "0.05", "--json", "--model-dir", "."]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["processor"]
    assert report["backends"].keys() == {"cpu", "cuda", "tensorrt", "torchscript"}
    assert "--backend torchscript" in report["backends"]["torchscript"]["error"]
    for job in map(report["backends"]["cpu"].get, ("glyphs", "pictures")):
        assert job["agreement"] == 1
        assert min(*job["network"].values(), *job["end_to_end"].values()) > 0


def test_bench_of_one_back_end_compares_it_with_the_cpu(capsys):
    assert main(["bench", "--seconds", "0.05", "--backend", "torchscript"]) == 0
    lines = map(str.split, capsys.readouterr().out.splitlines())
    agreement = {(words[0], words[1]): float(words[-1][:-1]) for words in lines if words and words[-1][-1] == "%"}
    assert list(agreement) == [("torchscript", "glyphs"), ("torchscript", "pictures")]
    assert 85 < agreement["torchscript", "glyphs"] < 100
    assert agreement["torchscript", "pictures"] > 95
    assert main(["bench", "--seconds", "0"]) == 1


def test_doctor_finds_a_damaged_model(tmp_path, capsys):
    (bundle_copy(tmp_path, ["recognizer"]) / "recognizer.fp16.onnx").write_bytes(b"")
    assert main(["doctor", "--model-dir", "."]) == 1
    assert "recognizer.fp16.onnx" in capsys.readouterr().err


def test_text_from_a_file_or_standard_input(monkeypatch, capsys):
    Path("a.txt").write_bytes("\ufeff永和\r\n九年\r\n".encode())
    Path("b.txt").write_bytes("永和\n九年".encode("gb18030"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("永和\n九年".encode())))
    for number, source in enumerate((["永和\n九年"], ["-f", "a.txt"], ["-f", "b.txt", "--encoding", "gb18030"], [])):
        assert main(["generate", *source, "--direction", "columns", "-o", f"{number}.svg"]) == 0
    assert len({file.read_bytes() for file in Path().glob("*.svg")}) == 1
    Path("c.txt").write_bytes("永和".encode("utf-16"))
    for name in ("b.txt", "c.txt"):
        assert main(["font", "-f", name]) == 1
        assert (
            "is not UTF-8 text; save it as UTF-8, or name its encoding, such as --encoding" in capsys.readouterr().err
        )


def test_font(capsys):
    assert main(["font", "--style", "kai", "--chars", "永齉", "-o", "hand.ttf"]) == 0
    assert capsys.readouterr() == ("hand.ttf\nhand.proof.pdf\n", "ccsdk: 1 too rare to check: 齉\n")
    assert ImageFont.truetype("hand.ttf").getname() == ("CC Kai", "Regular")
