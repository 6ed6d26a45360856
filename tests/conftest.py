import pytest
from hypothesis import settings

import ccsdk
from helpers import slanted

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def engine():
    return ccsdk.Engine(backend="cpu")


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
