import pytest
from hypothesis import settings

import ccsdk
from ccsdk.api.requests import DrawingOptions
from ccsdk.glyph import source_font
from ccsdk.writing.sources import LoadedStyle, SampleSource
from helpers import slanted

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def engine():
    return ccsdk.Engine(backend="cpu")


class SourceFrames(dict):
    def __contains__(self, char):
        return source_font.is_han(char)

    def __missing__(self, char):
        return source_font.source(char).frame


class FixedEngine(ccsdk.Engine):
    def run(self, request):
        if isinstance(request, DrawingOptions):
            style = LoadedStyle(
                ccsdk.Style("fixed", "print", "the source font", "OFL"), [SampleSource(SourceFrames())], None
            )
            request.style, request.check = style, False
        return super().run(request)


@pytest.fixture(scope="session")
def fixed():
    """An engine whose glyphs are the source font's. Tests of geometry use it, so that new weights move no bound."""
    return FixedEngine(backend="cpu")


@pytest.fixture(scope="session")
def style_file(engine, private_cache, tmp_path_factory):
    """Briefly learnt from a folder of slanted glyphs."""
    folder = tmp_path_factory.mktemp("hand")
    for char in "永和九年歲在暮春之初會於":
        slanted(engine.generate(char, "brush_kai", 128)).save(folder / f"{char}.png")
    return ccsdk.learn(folder, folder / "mine.ccstyle", steps=4).style


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CCSDK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
