import io
from itertools import count, islice

import cv2
import numpy as np
import pytest
from PIL import Image

import ccsdk
from ccsdk.reading.recognizer import PictureTask, ReadingOptions
from disguises import encoded
from helpers import bundle_copy


def test_a_picture_reads_the_same_in_a_batch_as_alone(engine):
    """Doubtful pictures get further views, in rounds that the batch shares."""
    random = np.random.default_rng(0)
    noise = [random.integers(0, 256, (side, side), np.uint8) for side in (40, 64, 90)]
    pictures = [noise[0], engine.generate("永"), np.zeros((9, 9)), noise[1], b"junk", noise[2], engine.generate("和")]
    tasks = [PictureTask(picture, "it", ReadingOptions(1 + n % 3)) for n, picture in enumerate(pictures)]
    alone = [engine.models.recognize([task])[0] for task in tasks]
    for one, other in zip(engine.models.recognize(tasks), alone, strict=True):
        if isinstance(other, ccsdk.PictureError):
            assert str(one) == str(other)
        else:
            assert [c.char for c in one.candidates] == [c.char for c in other.candidates]
            assert one.confidence == pytest.approx(other.confidence, rel=1e-4)
    assert [isinstance(answer, ccsdk.PictureError) for answer in alone].count(True) == 2


def test_every_kind_of_picture_argument(engine, tmp_path):
    glyph, path, just_written = engine.generate("威"), tmp_path / "威.png", io.BytesIO()
    glyph.save(path)
    glyph.save(just_written, "PNG")
    with path.open("rb") as file, Image.open(path) as lazy:
        data = path.read_bytes()
        pictures = [path, str(path), data, memoryview(data), file, just_written, glyph, np.asarray(glyph), *[lazy] * 20]
        expected = engine.recognize(glyph)
        assert expected.char == "威"
        assert engine.recognize(pictures) == [expected] * len(pictures)
        assert [engine.recognize(picture) for picture in pictures[:9]] == [expected] * 9
    assert engine.recognize([]) == []


def test_candidates_are_ranked_and_sum_to_one(engine):
    glyph = engine.generate("己", "running")
    every = engine.recognize(glyph, top_k=100_000)
    chances = [candidate.confidence for candidate in every.candidates]
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1, abs=1e-3)
    assert every.candidates[0] == ccsdk.Candidate(every.char, every.confidence)
    for top_k in (1, 5, 20):
        assert [c.confidence for c in engine.recognize(glyph, top_k).candidates] == chances[:top_k]


def test_variant_forms_are_summed(engine, tmp_path):
    def ungroup(manifest):
        manifest["recognizer"]["groups"] = manifest["recognizer"]["classes"]

    apart = ccsdk.Engine(bundle_copy(tmp_path, ["recognizer"], change=ungroup), "cpu")
    glyph = engine.generate("為", "running")
    forms = [c.confidence for c in apart.recognize(glyph, 100_000).candidates if c.char in "为為爲"]
    result = engine.recognize(glyph, 20)
    assert result.confidence == pytest.approx(sum(forms), rel=1e-5)
    assert result.confidence > max(forms)
    assert sum(candidate.char in "为為爲" for candidate in result.candidates) == 1


@pytest.mark.parametrize(
    ("form", "expected"), [("written", "國国髮發後永"), ("simplified", "国国发发后永"), ("traditional", "國國髮發後永")]
)
def test_forms(engine, form, expected):
    results = engine.recognize(engine.glyphs("國国髮發後永", "kai"), form=form)
    assert "".join(result.char for result in results) == expected


def test_modern_simplified_forms_are_read(engine):
    text = "专两习关动华书顶启虽"
    assert "".join(result.char for result in engine.recognize(engine.glyphs(text, "kai"))) == text


def test_noise_and_scenes_get_a_low_confidence(engine):
    random = np.random.default_rng(0)
    noise = [random.integers(0, 256, shape, np.uint8) for shape in ((64, 64), (128, 128, 3), (600, 800))]
    clouds = [
        cv2.resize(random.random((n, n, 3), np.float32), (300, 200), interpolation=cv2.INTER_CUBIC) for n in (5, 9, 20)
    ]
    assert max(result.confidence for result in engine.recognize(noise + clouds)) < 0.3
    assert engine.recognize(engine.generate("永")).confidence > 0.8


def test_a_bad_picture_is_named_and_spoils_no_other(engine):
    good = encoded(engine.generate("永"))
    first, bad, last = engine.iter_recognize([good, good[:200], good])
    assert (first.char, type(bad), last.char) == ("永", ccsdk.PictureError, "永")
    with pytest.raises(ccsdk.PictureError, match="picture 1: truncated"):
        engine.recognize([good, good[:200]])


def test_an_endless_stream_is_read_as_it_comes(engine):
    glyph, taken = engine.generate("永", size=64), count()
    stream = (glyph for _ in taken)
    assert [result.char for result in islice(engine.iter_recognize(stream), 30)] == ["永"] * 30
    assert next(taken) < 100


@pytest.mark.parametrize("options", [{"top_k": 0}, {"top_k": 2.5}, {"form": "japanese"}])
def test_bad_options_are_refused(engine, options):
    with pytest.raises(ccsdk.InputError, match=next(iter(options))):
        engine.recognize(engine.generate("永"), **options)
