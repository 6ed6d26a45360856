"""Our PNG and TrueType packing, checked by the libraries that read them."""

import io
from itertools import groupby

import numpy as np
import pytest
from fontTools.ttLib.tables._g_l_y_f import Glyph
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ccsdk.output import truetype
from ccsdk.output.png import write_png


@given(
    st.sampled_from(["L", "RGB", "RGBA"]), st.sampled_from([(1, 1), (7, 3), (700, 800), (300_000, 3)]), st.booleans()
)
def test_a_png_opens_as_it_was(mode, size, flat):
    count = size[0] * size[1] * len(mode)
    image = Image.frombytes(mode, size, b"\xc8" * count if flat else np.random.default_rng(0).bytes(count))
    write_png(image, file := io.BytesIO(), 300, "a comment")
    Image.open(file).verify()
    opened = Image.open(file)
    assert (opened.mode, opened.size, opened.tobytes()) == (mode, size, image.tobytes())
    assert opened.info["dpi"] == pytest.approx((300, 300), abs=0.01)


# Steps of 0, 255 and 256 are where a point's encoding changes, and 256 like steps are the longest repeat.
UNITS = st.sampled_from([0, 2, -2, 254, 255, 256, -255, -256]) | st.integers(-1000, 1000)
CONTOURS = st.lists(st.builds(complex, UNITS, UNITS), min_size=3, max_size=12) | st.builds(
    lambda count: [complex(n, n) for n in range(count)], st.integers(250, 600)
)


@given(st.lists(st.lists(CONTOURS, max_size=4), min_size=1, max_size=3))
def test_glyphs_unpack_to_their_points(glyphs):
    outlines = [[np.array(contour) / truetype.UNITS for contour in contours] for contours in glyphs]
    for contours, compiled in zip(glyphs, truetype.compiled(outlines, [0] * len(glyphs)), strict=True):
        assert (compiled == truetype.BLANK) == (not contours)
        if contours:
            check_points(compiled, contours)


def check_points(compiled, contours):
    glyph = Glyph(compiled.data)
    glyph.expand(None)
    starts = [0, *(end + 1 for end in glyph.endPtsOfContours[:-1])]
    points = [
        (complex(x, truetype.MIDDLE - y), flag & 1) for (x, y), flag in zip(glyph.coordinates, glyph.flags, strict=True)
    ]
    for contour, start, end in zip(contours, starts, glyph.endPtsOfContours, strict=True):
        # A contour starts on its curve. A point that is repeated is a corner, and so is on it too.
        first, *rest = [
            (point, len(list(same)) > 1) for point, same in groupby([(contour[-1] + contour[0]) / 2, *contour])
        ]
        assert points[start][1]
        assert abs(points[start][0] - first[0]) < 0.8
        assert points[start + 1 : end + 1] == rest
    assert glyph.coordinates.calcIntBounds() == compiled.box == (glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax)
    assert len(compiled.data) <= len(glyph.compile(None, recalcBBoxes=False))
