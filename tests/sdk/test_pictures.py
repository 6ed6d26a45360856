import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from PIL import ExifTags, Image

import ccsdk
from ccsdk.pictures import fit, prepare
from ccsdk.pictures.framing import ink_box
from ccsdk.pictures.plain_files import plain_file
from ccsdk.support.limits import MAX_PICTURE_BYTES
from disguises import DISGUISES, encoded

KINDS = ["PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP", "HEIC", "AVIF"]
TEXT = "威永心川回二"


@pytest.fixture(scope="module")
def scans(engine):
    return [engine.generate(char, style) for char, style in zip(TEXT, ["pen_kai", "running", "kai"] * 2, strict=True)]


@pytest.fixture(scope="module")
def files(scans):
    return {kind: encoded(scans[0].resize((96, 96)).convert("RGB"), kind) for kind in KINDS}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_picture_reads_as_its_clean_scan_does(engine, scans, disguise):
    random = np.random.default_rng(5)
    results = engine.recognize([DISGUISES[disguise](scan, random) for scan in scans])
    assert "".join(result.char for result in results) == TEXT


@pytest.mark.parametrize(
    "blank",
    [
        Image.new("L", (64, 64), 255),
        Image.new("RGB", (900, 700), "red"),
        Image.new("RGBA", (64, 64)),
        Image.new("I;16", (1, 1)),
        np.zeros((50, 50)),
        np.linspace(150, 230, 400) + np.random.default_rng(0).normal(0, 3, (300, 400)),
        np.pad(np.zeros((3, 3)), 200, constant_values=1),
    ],
    ids=["white", "red", "transparent", "one pixel", "zeros", "photographed", "one speck"],
)
def test_a_blank_picture_is_an_error(engine, blank):
    with pytest.raises(ccsdk.PictureError, match="blank"):
        engine.recognize(blank)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.05, 0.6])
def test_a_truncated_file_is_named(files, tmp_path, kind, share):
    path = tmp_path / "cut.img"
    path.write_bytes(files[kind][: max(16, int(len(files[kind]) * share))])
    with pytest.raises(ccsdk.PictureError, match=r"cut\.img': truncated"):
        prepare(path)


@settings(max_examples=150)
@given(
    arrays.arrays(np.uint8, st.tuples(st.integers(1, 40), st.integers(1, 40), st.just(4))),
    st.sampled_from([("PNG", "L"), ("PNG", "RGB"), ("PNG", "RGBA"), ("JPEG", "L"), ("JPEG", "RGB")]),
    st.sampled_from([{}, {"dpi": (300, 300)}, {"progressive": True}]),
)
def test_a_plain_file_decodes_as_pillow_opens_it(pixels, form, options):
    Image.fromarray(pixels).convert(form[1]).save(file := io.BytesIO(), form[0], **options)
    decoded, opened = plain_file(file.getvalue()).decoded(), Image.open(file)
    assert (decoded.mode, decoded.size, decoded.tobytes()) == (opened.mode, opened.size, opened.tobytes())


def test_a_file_that_says_more_than_its_pixels_is_not_plain():
    exif, image = Image.Exif(), Image.new("L", (9, 9))
    exif[ExifTags.Base.Orientation] = 6
    for kind, options in (("PNG", {"exif": exif}), ("JPEG", {"exif": exif}), ("PNG", {"transparency": 0})):
        image.save(file := io.BytesIO(), kind, **options)
        assert plain_file(file.getvalue()) is None


@pytest.mark.parametrize("side", [9_000, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(files, side):
    header = b"IHDR" + struct.pack(">II", side, side) + files["PNG"][24:29]
    with pytest.raises(ccsdk.PictureError, match=r"too large.*80,000,000"):
        prepare(files["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + files["PNG"][33:])


def test_too_many_bytes_are_refused_unread(tmp_path):
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(MAX_PICTURE_BYTES + 1)
    with pytest.raises(ccsdk.PictureError, match=r"huge\.png': too large"):
        prepare(tmp_path / "huge.png")


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        ("no\nsuch.png", r"'no\\nsuch.png': No such file"),
        (b"", "empty"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not a PNG"),
        (None, "not NoneType"),
        (np.full((9, 9), np.nan), "NaN"),
        (np.zeros((9, 9, 9)), "H x W"),
        (np.zeros((0, 9)), "empty"),
        (np.zeros((9, 9), complex), "real numbers"),
    ],
)
def test_other_mistakes_name_their_cause(engine, picture, cause):
    with pytest.raises(ccsdk.PictureError, match=cause):
        engine.recognize(picture)


def test_the_callers_picture_is_left_alone(scans):
    with Image.open(io.BytesIO(encoded(scans[0].resize((2000, 2000)), "JPEG"))) as image:
        prepare(image)
        assert image.size == (2000, 2000)
    array = np.asarray(scans[0], np.float32)
    prepare(array)
    assert (array == np.asarray(scans[0])).all()


def prepared_or_refused(picture):
    try:
        frame = prepare(picture)
    except ccsdk.PictureError as error:
        return str(error).isprintable()
    return frame.shape == (128, 128) and frame.any()


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=300)
@given(st.sampled_from(KINDS), st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused(files, kind, damage):
    data = bytearray(files[kind])
    for index, value in damage:
        data[index % len(data)] = value
    assert prepared_or_refused(data)


@settings(max_examples=300)
@given(
    arrays.arrays(
        st.sampled_from([np.uint8, np.int16, np.uint64, np.float16, np.float64, bool]),
        st.tuples(st.integers(1, 300), st.integers(1, 90), st.integers(1, 4)),
    )
)
def test_any_array_is_read_or_refused(array):
    assert prepared_or_refused(array)


@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 50))
def test_fit_centres_and_keeps_proportions(width, height, margin):
    x, y, fitted_width, fitted_height = ink_box(fit(np.pad(np.full((height, width), 255, np.uint8), (margin, 3))))
    scale = 108 / max(width, height)
    assert (fitted_width, fitted_height) == pytest.approx((width * scale, height * scale), abs=1)
    assert (x + fitted_width / 2, y + fitted_height / 2) == pytest.approx((64, 64), abs=0.5)
