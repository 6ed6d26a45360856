"""No command destroys an input, a model, or a file that it was not asked to write."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

import ccsdk
from ccsdk.cli import main
from ccsdk.output.raster import FORMATS
from ccsdk.support import cache
from ccsdk.support.destinations import named_or_new
from ccsdk.support.files import replacing, write_atomically
from helpers import python

COMMAND = [sys.executable, "-m", "ccsdk"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listing():
    return sorted(path.name for path in Path().iterdir())


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def write_pages(engine, count, name):
    return engine.write("永" * count, name, size=16, wrap=1, lines=1, check=False)


@pytest.mark.parametrize("extension", FORMATS)
def test_an_annotation_replaces_only_an_annotation(engine, extension, capsys):
    for name in (f"a.{extension}", "b.png"):
        engine.write("白日依山", name, size=64, margin=1)
    before = contents()
    assert main(["read", "--annotate", f"a.{extension}", "b.png"]) == 1
    assert f"'a.{extension}': it is there already" in capsys.readouterr().err
    assert contents() == before
    assert [main(["read", "b.png", "--annotate", f"c.{extension}"]) for _ in range(2)] == [0, 0]
    Image.open(f"c.{extension}").load()


def test_an_input_is_kept_under_any_name(engine, style_file, capsys):
    engine.write("白日依山", "a.png", size=64)
    assert main(["read", "a.png", "-o", "b.png"]) == 0
    os.link("b.png", "link.png")
    Path("poem.svg").write_text("永")
    Path("mine.ccstyle").write_bytes(style_file.read_bytes())
    before = contents()
    assert main(["read", "b.png", "-o", "link.png"]) == 1
    assert main(["generate", "-f", "poem.svg", "-o", "poem.svg"]) == 1
    assert main(["learn", "mine.ccstyle", "-o", "./mine.ccstyle"]) == 1
    assert capsys.readouterr().err.count("it is also an input") == 3
    with Path("b.png").open("rb") as file:
        assert subprocess.run([*COMMAND, "read", "-", "-o", "b.png"], stdin=file, check=False).returncode == 1
    assert contents() == before


def test_commands_at_once_each_get_a_name():
    commands = [subprocess.Popen([*COMMAND, "generate", char]) for char in "永和九年"]
    assert [command.wait() for command in commands] == [0] * 4
    assert sorted(result.char for result in ccsdk.recognize(listing())) == sorted("永和九年")


def test_a_name_is_held_until_its_job_ends():
    with named_or_new(None, "a.png") as first, named_or_new(None, "a.png") as second:
        assert (first.name, second.name) == ("a.png", "a-2.png")
    assert listing() == []


def test_a_proof_sheet_replaces_only_its_own(engine):
    engine.write("永", "hand.proof.pdf")
    theirs = Path("hand.proof.pdf").read_bytes()
    for _ in range(2):
        assert engine.make_font("hand.ttf", chars="永").files[1].name == "hand.proof-2.pdf"
    assert engine.make_font("hand.woff2", chars="和").files[1].name == "hand.proof-3.pdf"
    assert Path("hand.proof.pdf").read_bytes() == theirs


@pytest.mark.parametrize("extension", [*FORMATS, "svg"])
def test_no_page_of_an_older_text_stays(engine, extension):
    for count in (6, 3, 12, 1, 2):
        written = write_pages(engine, count, f"a.{extension}").files
        assert listing() == [path.name for path in written]


def test_a_file_that_is_only_named_like_a_page_stays(engine):
    write_pages(engine, 2, "a.png")
    write_pages(engine, 1, "a.page3.png")
    before = contents()
    with pytest.raises(ccsdk.InputError, match=r"a\.page3\.png"):
        write_pages(engine, 4, "a.png")
    assert contents() == before
    write_pages(engine, 1, "a.png")
    assert listing() == ["a.page3.png", "a.png"]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_command_leaves_nothing_for_good(stop):
    command = subprocess.Popen([*COMMAND, "generate", "永" * 5000, "--wrap", "1", "--lines", "1", "-o", "a.png"])
    while not listing() or len(list(Path(listing()[0]).iterdir())) < 3:
        assert command.poll() is None
        time.sleep(0.02)
    command.send_signal(stop)
    if stop == signal.SIGKILL:
        command.wait()
        write_atomically(Path("b"), b"")
        assert listing() == ["b"]
    else:
        assert (command.wait(), listing()) == (128 + stop, [])


def test_a_running_jobs_unfinished_files_are_left_alone():
    with replacing(Path("a")) as scratch:
        scratch.write_text("mine")
        assert python("import ccsdk; ccsdk.template('b.pdf')").returncode == 0
    assert listing() == ["a", "b.pdf"]


@pytest.mark.parametrize("room", [1000, 2 * 10**7])
def test_a_full_disk_is_named(style_file, monkeypatch, room):
    """The limit on a file's size stands in for it, and stops either our own writing or a library's."""
    monkeypatch.setenv("CCSDK_CACHE", "empty")
    result = python(
        "import ccsdk, resource, shutil, types; shutil.disk_usage = lambda path: types.SimpleNamespace(free=0)\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); ccsdk.generate('永', {str(style_file)!r})"
    )
    assert result.stderr.splitlines()[-1].startswith(f"ccsdk.errors.StorageError: cannot unpack {str(style_file)!r}")


def test_a_disk_that_fills_at_the_last_moment_loses_nothing(engine, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("a.png").write_text("mine")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ccsdk.StorageError, match=r"cannot write 'a\.png': No space"):
        engine.write("永", "a.png")
    assert contents() == {"a.png": b"mine"}


def test_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 25)
    first, second, third = (Path(f"style-{digit * 24}.onnx") for digit in "123")
    Path("mine.onnx").write_bytes(bytes(100))
    for age, path in ((20, first), (10, second)):
        cache.keep_in_cache(path, bytes(10))
        os.utime(path, (time.time() - age,) * 2)
    cache.read_cached(first)
    cache.keep_in_cache(third, bytes(10))
    assert listing() == ["mine.onnx", first.name, third.name]
