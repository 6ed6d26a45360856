import hashlib
import io
import json
import os
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont
from safetensors.numpy import load_file, save_file

import ccsdk
from ccsdk.hands import style_loading, template
from ccsdk.hands.style_file import StyleFile
from ccsdk.models.folder import MANIFEST, File
from ccsdk.pictures import prepare
from ccsdk.support.cache import cache_folder
from helpers import bundle_copy, overlap, python


@pytest.fixture(scope="module")
def parsed(style_file):
    return StyleFile.parse(style_file.read_bytes(), "it")


def repacked(content, **changes):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name, old.read(name)), zipfile.ZIP_DEFLATED if name in changes else 0, 1)
    return file.getvalue()


def test_it_is_small_and_holds_only_tensors_pictures_and_json(style_file):
    assert style_file.stat().st_size < 12_000_000
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(style_file).namelist()} == {
        "json",
        "safetensors",
        "png",
    }


def test_it_needs_no_torch(style_file, tmp_path, monkeypatch):
    monkeypatch.setenv("CCSDK_CACHE", str(tmp_path))
    code = f"import ccsdk; print(ascii(ccsdk.recognize(ccsdk.generate('山', {str(style_file)!r})).char))"
    assert python(code, without=["torch", "ccsdk_training", "ccsdk_export"]).stdout.strip() == ascii("山")


def test_another_back_end_draws_the_same(engine, style_file):
    other = ccsdk.Engine(backend="torchscript")
    assert overlap(other.generate("山陰", style_file), engine.generate("山陰", style_file)) > 0.9


def test_it_outlives_the_bundled_weights_and_a_damaged_cache(engine, style_file, tmp_path, monkeypatch):
    before, bundle = engine.generate("山陰", style_file), bundle_copy(tmp_path, ["generator"])
    weights, manifest = bundle / "generator.safetensors", json.loads((bundle / MANIFEST).read_bytes())
    save_file({name: np.zeros_like(tensor) for name, tensor in load_file(weights).items()}, weights)
    manifest["generator"]["files"]["weights"]["sha256"] = File.of(weights).sha256
    (bundle / MANIFEST).write_text(json.dumps(manifest))
    monkeypatch.setattr(style_loading, "BUNDLE", bundle)
    for cached in cache_folder().glob("style-*"):
        cached.write_bytes(b"damaged")
    assert ccsdk.Engine(backend="cpu").generate("山陰", style_file) == before


def test_what_users_have_stored_or_printed_still_fits(parsed):
    """If this fails, keep the old graph or the old sheets beside the new ones."""
    tensors = sorted((name, tensor.shape) for name, tensor in parsed.weights.items())
    sheets = template.CHARACTERS, template.box_corner(99), template.marker_corners(2).tolist()
    assert [hashlib.sha256(ascii(it).encode()).hexdigest()[:12] for it in (tensors, sheets)] == [
        "38aed6e6fcf9",
        "e2ad7d72d58b",
    ]


def test_a_font_has_the_owners_own_samples(engine, style_file, parsed, tmp_path):
    font = engine.make_font(tmp_path / "a.ttf", style_file, chars="永山").files[0]
    drawn = Image.new("L", (300, 300), 255)
    ImageDraw.Draw(drawn).text((20, 20), "永", 0, ImageFont.truetype(font, 200))
    sample = ~parsed.samples["永"]

    def likeness(picture):
        """Framing goes by the ink's box, to the nearest pixel, so the best of the shifts by one counts."""
        return max(overlap(np.roll(~prepare(picture), (x, y), (0, 1)), sample) for x in (-1, 0, 1) for y in (-1, 0, 1))

    assert likeness(drawn) > 0.85 > likeness(engine.generate("永", style_file))
    assert ImageFont.truetype(font).getname()[0] == "CC Mine"


def test_a_changed_or_damaged_file_is_noticed(engine, style_file, parsed, tmp_path):
    path, content = tmp_path / "a.ccstyle", style_file.read_bytes()
    path.write_bytes(content)
    assert engine.generate("山", str(path)) == engine.generate("山", style_file)
    few = {name: tensor for name, tensor in parsed.weights.items() if "head" not in name}
    for number, (damaged, cause) in enumerate(
        (
            (content[:100_000], "not a style file"),
            (bytes(16_000_001), "larger than 16 MB"),
            (repacked(content, **{"style.json": '{"format": 2, "architecture": ""}'}), "upgrade ccsdk"),
            (repacked(content, **{"style.json": bytes(40_000_000)}), "unpacks to more"),
            (replace(parsed, weights=few).packed(), "missing"),
        )
    ):
        path.write_bytes(damaged)
        os.utime(path, (number, number))
        with pytest.raises(ccsdk.StyleError, match=f"a.ccstyle.*{cause}"):
            engine.generate("山", path)
    with pytest.raises(ccsdk.StyleError, match="No such file"):
        engine.generate("山", "nowhere.ccstyle")


@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), max_size=4))
def test_changed_bytes_give_the_same_samples_or_an_error(changes):
    frame = np.eye(128, dtype=np.uint8) * 255
    small = StyleFile(ccsdk.Style("a", "b", "c", "d"), {"w": np.ones(3, np.float16)}, {}, {"永": frame})
    content = bytearray(small.packed())
    for place, value in changes:
        content[place % len(content)] = value
    with suppress(*[ccsdk.StyleError] * bool(changes)):
        assert (StyleFile.parse(bytes(content), "it").samples["永"] == frame).all()
