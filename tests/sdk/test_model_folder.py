import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ccsdk
from ccsdk.models.folder import BUNDLE, MANIFEST, read_models, write_manifest
from ccsdk.support.files import replacing
from helpers import bundle_copy


def test_the_bundle_is_whole_and_names_no_machine():
    models = read_models(BUNDLE).values()
    paths = {model.path(role) for model in models for role in model.files}
    assert paths | {BUNDLE / MANIFEST} == set(BUNDLE.iterdir())
    assert not any(b"site-packages" in path.read_bytes() or b"/training/" in path.read_bytes() for path in paths)


def test_a_manifest_is_written_as_it_was_read(tmp_path):
    write_manifest(tmp_path, read_models(BUNDLE).values())
    assert (tmp_path / MANIFEST).read_bytes() == (BUNDLE / MANIFEST).read_bytes()


def test_the_missing_model_comes_from_the_bundle(tmp_path):
    def keep_one_style(manifest):
        manifest["generator"]["styles"] = manifest["generator"]["styles"][1:2]

    engine = ccsdk.Engine(bundle_copy(tmp_path, ["generator"], change=keep_one_style), "cpu")
    assert [style.name for style in engine.styles()] == ["kai"]
    assert engine.recognize(engine.generate("永")).char == "永"


def test_a_changed_file_is_refused(tmp_path):
    with (bundle_copy(tmp_path, ["generator"]) / "generator.int8.onnx").open("ab") as file:
        file.write(b"\0")
    with pytest.raises(ccsdk.ModelError, match=r"generator\.int8\.onnx.*SHA-256"):
        ccsdk.Engine(tmp_path, "cpu").generate("永")


def test_a_checkpoint_has_to_be_exported_first(tmp_path):
    with pytest.raises(ccsdk.ModelError, match="export-onnx"):
        ccsdk.Engine(bundle_copy(tmp_path, ["generator"], ["weights"])).generate("永")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format=2), "upgrade ccsdk"),
        (lambda manifest: manifest.pop("recognizer"), "no model"),
        (lambda manifest: manifest["recognizer"].update(groups="一"), "one length"),
        (lambda manifest: manifest["recognizer"]["files"]["golden"].update(name="../x"), "plain file name"),
    ],
)
def test_a_bad_manifest_names_its_fault(tmp_path, change, cause):
    with pytest.raises(ccsdk.ModelError, match=cause):
        ccsdk.Engine(bundle_copy(tmp_path, ["recognizer"], ["golden"], change))


def test_a_missing_folder_is_not_replaced_by_the_bundle(tmp_path):
    with pytest.raises(ccsdk.ModelError, match="not a model folder"):
        ccsdk.Engine(tmp_path / "typo")


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "sha256", "int8"]), inner),
    max_leaves=4,
)


@given(st.sampled_from(["generator", "recognizer"]), st.data(), JSON)
def test_any_manifest_is_read_or_refused(tmp_path_factory, kind, data, value):
    folder, manifest = tmp_path_factory.mktemp("fuzz"), json.loads((BUNDLE / MANIFEST).read_bytes())
    manifest[kind][data.draw(st.sampled_from(sorted(manifest[kind])))] = value
    (folder / MANIFEST).write_text(json.dumps(manifest))
    try:
        assert read_models(folder).keys() == manifest.keys() - {"format"}
    except ccsdk.ModelError as error:
        assert MANIFEST in str(error)


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("ne")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(painter={}), "the model 'painter'"),
        (lambda manifest: manifest["generator"].update(steps=8), "the key 'steps'"),
        (lambda manifest: manifest["generator"]["styles"][0].update(slant=1), "the key 'slant'"),
        (lambda manifest: manifest["generator"]["styles"][0].update(sources=["flow"]), "the source of glyphs 'flow'"),
    ],
)
def test_what_a_later_release_wrote_is_refused(tmp_path, change, cause):
    with pytest.raises(ccsdk.ModelError, match=f"{cause}.*upgrade ccsdk"):
        ccsdk.Engine(bundle_copy(tmp_path, ["generator"], ["golden"], change))


def test_the_manifest_chooses_where_a_styles_glyphs_come_from(engine, tmp_path):
    model = read_models(bundle_copy(tmp_path, ["generator"]))["generator"]
    write_manifest(tmp_path, [replace(model, sources=model.sources | {"kai": ["pack", "generator"]})])
    with pytest.raises(ccsdk.ModelError, match=r"'kai' has no .* file for its pack"):
        ccsdk.Engine(tmp_path)

    write_manifest(tmp_path, [replace(model, sources=model.sources | {"running": ["generator"], "lanting": ["pack"]})])
    changed = ccsdk.Engine(tmp_path, "cpu")
    assert changed.generate("永", "running") == engine.generate("永", "running", real=False)
    assert changed.generate("永", "lanting") == engine.generate("永", "lanting")
    with pytest.raises(ccsdk.TextError, match="'lanting' has no 月"):
        changed.generate("永月", "lanting")
