import os

import numpy as np
import pyarrow as pa
import pytest
import torch
from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pyarrow import parquet

import ccsdk
from ccsdk.glyph import source_font
from ccsdk.pictures import prepare
from ccsdk_training.augment import worn
from ccsdk_training.data import Source, cache
from ccsdk_training.data.clutter import mark
from ccsdk_training.data.dataset import Dataset, Sampler
from ccsdk_training.data.labels import common_unseen
from disguises import encoded
from drawn import draw_set, recipe, train, wobbly

RANDOM = np.random.default_rng(0)


def dataset(*specifiers):
    return Dataset([Source.parse(str(text)) for text in specifiers])


@pytest.fixture
def table(tmp_path):
    labels = ["国", "永", "国", "國"]
    columns = {"image": [encoded(wobbly(c, RANDOM)) for c in labels], "label": labels, "style": ["a", "a", "b", "b"]}
    parquet.write_table(pa.table(columns), tmp_path / "set.parquet")
    return tmp_path / "set.parquet"


def test_faults_are_counted_before_training(tmp_path, capsys):
    draw_set(tmp_path, "永和", 3)
    (tmp_path / "永" / "cut.png").write_bytes((tmp_path / "永" / "0.png").read_bytes()[:99])
    Image.new("L", (50, 50), 255).save(tmp_path / "和" / "empty.png")
    wobbly("山", RANDOM).save(tmp_path / "山.png")
    wobbly("山", RANDOM).save(tmp_path / "IMG_001.png")
    data = dataset(tmp_path)
    report = capsys.readouterr().out
    assert sorted(data.labels) == sorted("永永永和和和山")
    assert all(words in report for words in ("1 unreadable", "cut.png", "1 blank", "1 with unknown labels: 'IMG_001'"))
    assert (data.frames(np.flatnonzero(data.labels == "山"))[0] == prepare(tmp_path / "山.png")).all()


def test_the_ccc_layout_keeps_its_own_split(tmp_path):
    for part in ("Training", "Validation", "Test"):
        draw_set(tmp_path / part, ["永1", "永2", "和"], 2)
        wobbly("和", RANDOM).save(tmp_path / part / "和" / "0_gen_1.jpg")
    data = dataset(tmp_path)
    training, validation = data.split(0.2)
    assert (set(data.parts[training]), training.sum()) == ({"training"}, 7)
    assert (set(data.parts[validation]), validation.sum()) == ({"validation"}, 6)
    assert set(data.class_names()) == {"永1", "永2", "和0"}


def test_the_split_is_eight_to_two_and_spares_scarce_classes(tmp_path):
    data = dataset(draw_set(draw_set(tmp_path, "永和", 10), "山", 2))
    training, validation = data.split(0.2)
    assert sorted(data.labels[validation]) == sorted("永永和和")
    assert (training == ~validation).all()


def test_parquet_styles_and_loose_labels(table):
    assert dataset(table).exact.tolist() == [False, False, True, True]
    assert dataset(f"{table}#b").labels.tolist() == ["国", "國"]
    with pytest.raises(ccsdk.InputError, match="no style 'c'; it has a, b"):
        dataset(f"{table}#c")


def test_a_font_with_a_blank_glyph(tmp_path, capsys):
    font, cutter = TTFont(source_font._FOLDER / "han-common.ttf"), subset.Subsetter()
    cutter.populate(text="永和山")
    cutter.subset(font)
    font["glyf"][font.getBestCmap()[ord("山")]] = Glyph()
    font.save(tmp_path / "mine.ttf")
    data = dataset(tmp_path / "mine.ttf")
    assert (data.labels.tolist(), set(data.styles)) == (["和", "永"], {"mine"})
    assert "1 blank" in capsys.readouterr().out
    assert ((data.frames(np.array([1]))[0] > 127) != (source_font.source("永").frame > 127)).mean() < 0.01


@pytest.mark.parametrize(("shares", "expected"), [(("", ""), 4 / 304), (("@0.25", ""), 0.25), (("@3", "@1"), 0.75)])
def test_shares(table, six_characters, shares, expected):
    data = dataset(f"{table}{shares[0]}", f"{six_characters}{shares[1]}")
    drawn = Sampler(data.with_shares(np.ones(len(data))))(RANDOM, 20_000)
    assert (data.source[drawn] == 0).mean() == pytest.approx(expected, abs=0.01)


def test_the_cache_is_used_until_a_file_changes(tmp_path, monkeypatch):
    draw_set(tmp_path, "永", 2)
    first = dataset(tmp_path).files[0]
    with monkeypatch.context() as patch:
        patch.setattr(cache, "_decode", None)
        assert dataset(tmp_path).files[0].path == first.path
    wobbly("和", RANDOM).save(tmp_path / "永" / "0.png")
    os.utime(tmp_path / "永" / "0.png", (1, 1))
    assert (dataset(tmp_path).files[0].array[0] != first.array[0]).any()
    assert not first.path.exists()


def test_decoding_in_processes_gives_the_same_frames(tmp_path, monkeypatch):
    alone = dataset(draw_set(tmp_path / "a", "永和", 150))
    monkeypatch.setattr(cache, "_WORTH_PROCESSES", 1)
    monkeypatch.setattr(cache, "usable_cores", lambda: 2)
    together = dataset(draw_set(tmp_path / "b", "永和", 150))
    assert (together.labels == alone.labels).all()
    assert (together.files[0].array == alone.files[0].array).all()


def test_generators_never_train_on_unseen_characters(one_hand):
    trained = recipe("rcgan", "--data", one_hand, "--batch-size", 900)

    def prints(frames):
        return {frame.numpy().tobytes() for frame in frames}

    def prints_of(chars):
        return prints(trained.printed(np.array([trained.chars.index(char) for char in chars])))

    drawn = prints(trained.batch(RANDOM)["printed"])
    assert "鞍" in common_unseen()
    assert prints_of("永") <= drawn
    assert drawn.isdisjoint(prints_of(common_unseen()))


@pytest.mark.parametrize(
    ("name", "cause"), [("gone", "does not exist"), ("a.txt", "Parquet"), ("a.ttf", "font"), (".", "no usable")]
)
def test_bad_data_is_one_line(tmp_path, capsys, name, cause):
    for file in ("a.txt", "a.ttf"):
        (tmp_path / file).write_text("words")
    assert train("em6", "--data", tmp_path / name, "--out", tmp_path / "run") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "run").exists()


@given(
    st.text("a威#@. 1", min_size=1, max_size=6),
    st.lists(st.text("ab_", min_size=1), max_size=2),
    st.sampled_from([None, 0.25, 3.0]),
)
def test_any_source_specifier(tmp_path_factory, name, styles, share):
    path = tmp_path_factory.mktemp("named") / f"x{name}"
    path.touch()
    text = f"{path}{'#' * bool(styles)}{','.join(styles)}{f'@{share}' if share else ''}"
    assert Source.parse(text) == Source(path, tuple(styles), share)


def test_wear_eats_into_strokes_and_leaves_them_legible(engine):
    torch.manual_seed(0)
    clean = torch.tensor(source_font.source("永").frame).expand(40, 1, -1, -1) / 255
    frames = worn(clean)
    assert 0.3 < float(frames[clean > 0.9].mean()) < 0.9
    assert 0 < float(frames[clean == 0].mean()) < 0.1
    assert sum(result.char == "永" for result in engine.recognize(list(1 - frames[:, 0].numpy()))) >= 36


def test_the_recognizer_is_unsure_of_punctuation_and_latin(engine):
    random = np.random.default_rng(7)
    assert np.median([engine.recognize(~mark(random)).confidence for _ in range(30)]) < 0.1
