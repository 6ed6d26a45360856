import io

import numpy as np
import pytest
from PIL import Image

from ccsdk.backends import open_backend
from ccsdk.glyph.pack import Pack
from ccsdk.models.folder import Style
from ccsdk_training.data.labels import bundled_recognizer
from ccsdk_training.packing.forms import FormReader, shared_with, stands_in_for
from ccsdk_training.packing.packer import Hand, Packer

USAGE = {"風": 900, "後": 500, "后": 40, "發": 300, "髮": 200}


def png(image):
    image.point(lambda level: 255 * (level > 127)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def pack(fixed, tmp_path):
    """Packs pictures of `shown`, under `labels`."""

    def make(script, labels, shown, spoil=lambda char, image: image):
        model = bundled_recognizer()
        hand = Hand(Style("hand", script, "print", "OFL"), "credit", "OFL", "traditional")
        packer = Packer(hand, FormReader(model, open_backend("cpu", 1).load(model)), USAGE)
        pictures = [png(spoil(char, fixed.generate(char, size=170))) for char in shown]
        (path := tmp_path / "pack.npz").write_bytes(packer.pack(zip(labels, pictures, strict=True)))
        return Pack(path), +packer.left_out

    return make


def test_a_label_gives_way_to_the_form_in_the_picture(pack):
    made, left_out = pack("regular", "风马发后春夏秋", "風马髮後春冬秋")
    assert set(made.chars) - {"秌"} == set("風马髮後春秋") | ({"髪"} & set(made.chars))
    assert left_out == {"not read as its label": 1}


def test_a_damaged_glyph_is_left_out(pack):
    def specked(char, image):
        return Image.fromarray(np.where(np.random.default_rng(0).random(image.size) < 0.01 * (char == "夏"), 0, image))

    made, left_out = pack("regular", "春夏冬", "春夏冬", specked)
    assert (set(made.chars), left_out) == (set("春冬"), {"damaged": 1})


def test_cursive_joins_what_it_lacks(pack):
    made, _ = pack("cursive", "江相松清", "江相松清")
    assert "杠" in made.notes.joined
    assert made.forms("杠")
    assert not pack("running", "江相松清", "江相松清")[0].forms("杠")


def test_which_forms_a_glyph_stands_for():
    assert set(shared_with("風", USAGE)) == set(shared_with("风", USAGE)) == set("風风")
    assert [shared_with(form, USAGE) for form in "後后發"] == list("後后發")
    assert (stands_in_for("诗", "running"), stands_in_for("诗", "regular"), stands_in_for("书", "running")) == (
        "詩",
        "",
        "",
    )
