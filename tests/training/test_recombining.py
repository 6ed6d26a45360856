import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccsdk.glyph import source_font
from ccsdk_training.data.labels import spellings
from ccsdk_training.data.recombining import Components, split_of
from drawn import draw_set, logged, train


@given(st.sampled_from(sorted(spellings())))
def test_two_components_spell_their_character(char):
    if split := split_of(char):
        assert [split.structure, *split.components[0], *split.components[1]] == spellings()[char]
        assert all(split.components)
    else:
        assert spellings()[char][0] not in "⿰⿱"


@pytest.mark.parametrize(("given_chars", "wanted"), [("河晴", "清"), ("江青", "清"), ("草何", "荷")])
def test_pieces_of_other_characters_read_as_a_new_one(engine, given_chars, wanted):
    components = Components()
    for char in given_chars:
        components.add(source_font.source(char).frame, char)
    assert components.can_make(wanted)
    assert not components.can_make("湖")
    random = np.random.default_rng(0)
    assert {engine.recognize(~components.make(wanted, random)).char for _ in range(5)} == {wanted}


def test_a_run_recombines_and_starts_coarse(tmp_path):
    data, run = draw_set(tmp_path / "set", "河晴清", 6), tmp_path / "run"
    options = ["--recombine", 0.5, "--coarse", 0.5, "--steps", 30, "--batch-size", 12]
    assert train("em6", "--data", data, *options, "--out", run) == 0
    losses = logged(run, "loss/character")
    assert losses[-5:].mean() < losses[:5].mean()


def test_characters_of_one_piece_cannot_be_recombined(tmp_path, capsys):
    data = draw_set(tmp_path / "set", "山水", 3)
    assert train("em6", "--data", data, "--recombine", 0.5, "--out", tmp_path / "run") != 0
    assert "can be cut into components" in capsys.readouterr().err
