"""Long jobs on worker processes. The cpu back end stands behind them, as a GPU would."""

import gc
import io
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import psutil
import pytest
from PIL import Image

import ccsdk
from ccsdk.api import worker, worker_scheduler
from ccsdk.api.loaded_models import LoadedModels
from ccsdk.api.worker_scheduler import WorkerScheduler
from ccsdk.backends.cpu import CpuNetwork
from helpers import bundle_copy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are for Linux")

TEXT = "永和九年，歲在癸丑A暮春之初永永齉丶"
UNGUARDED = """
import itertools, os, signal, sys, time, ccsdk
from ccsdk.api import engine, worker_scheduler
signal.signal(signal.SIGINT, signal.default_int_handler)
engine.usable_cores, engine._FEWEST_CORES_ON_CPU, worker_scheduler.MANY_PICTURES = lambda: 2, 2, 8
print("began", flush=True)
mine = ccsdk.Engine(backend="cpu")
results = mine.iter_recognize(itertools.repeat(mine.generate("永", size=64)))
while not mine._pipeline.scheduler.pool.idle:
    assert next(results).char == "永"
    time.sleep(0.01)
if not (child := os.fork()):
    print("child", os.getpid(), mine.recognize([mine.generate("和", size=64)] * 4)[3].char == "和", flush=True)
    sys.stdin.read()
    os._exit(0)
try:
    for result in results:
        assert result.char == "永"
except KeyboardInterrupt:
    sys.exit(3)
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def with_workers(workers=2, ready=True, **options):
    engine = ccsdk.Engine(backend="cpu", **options)
    engine._pipeline.scheduler = scheduler = WorkerScheduler(engine.models, workers)
    engine.pool = scheduler.pool
    if ready:
        engine.pool.start(list)
        until(lambda: len(engine.pool.idle) == workers)
    return engine


def processes(engine):
    return [psutil.Process(one.process.pid) for one in engine.pool.workers]


@pytest.fixture(scope="module")
def helped():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "IDLE_SECONDS", 3600)
        return with_workers()


@pytest.fixture(autouse=True)
def done_here(monkeypatch, helped):
    """The tasks that `helped` did not leave to its workers. They are offered all."""
    monkeypatch.setattr(worker_scheduler, "FEW", 0)
    tasks = []

    def noted(models, work, batch):
        tasks.extend(batch if models is helped.models else ())
        return work(models, batch)

    for name in ("draw", "recognize"):
        work = getattr(LoadedModels, name)
        monkeypatch.setattr(LoadedModels, name, lambda models, batch, work=work: noted(models, work, batch))
    return tasks


@pytest.fixture(scope="module")
def picture(engine):
    engine.generate("永", size=64).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    "options", [{"real": False, "seed": 3}, {"style": "lanting", "size": 40}, {"style": "running", "check": False}]
)
def test_glyphs_and_their_findings_are_the_same(engine, helped, done_here, options):
    assert helped.glyphs(TEXT, **options) == engine.glyphs(TEXT, **options)
    assert not done_here


@pytest.mark.parametrize("size", [32, 256])
def test_a_glyph_is_the_callers_to_change(helped, size):
    first, second = helped.glyphs("永永", size=size)
    first.load()[0, 0] = 7
    assert (first.getpixel((0, 0)), second.getpixel((0, 0))) == (7, 255)


def test_pages_and_fonts_are_the_same(engine, helped, done_here, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")

    def made(maker):
        maker.write(TEXT, page := io.BytesIO(), format="svg", seed=1)
        maker.make_font(font := io.BytesIO(), chars=TEXT, format="ttf")
        return maker.generate(TEXT, size=48), page.getvalue(), font.getvalue()

    assert made(helped) == made(engine)
    assert not done_here


def test_a_style_file_is_sent_as_it_was_loaded(engine, helped, done_here, style_file):
    assert helped.glyphs(TEXT, style_file, 64, seed=1) == engine.glyphs(TEXT, style_file, 64, seed=1)
    assert not done_here


def test_a_model_folder_is_used_as_it_was_loaded(tmp_path, picture, monkeypatch):
    def renamed(manifest):
        for key in ("classes", "groups"):
            manifest["recognizer"][key] = manifest["recognizer"][key].replace("永", "☃")

    mine = with_workers(1, model_dir=bundle_copy(tmp_path, ["recognizer"], ["int8", "golden"], renamed))
    mine.models.runner("recognizer")
    (tmp_path / "manifest.json").unlink()
    monkeypatch.setattr(LoadedModels, "recognize", lambda *_: pytest.fail("it was not left to the worker"))
    assert [result.char for result in mine.recognize([picture] * 6)] == ["☃"] * 6


def test_each_kind_of_picture_reads_the_same(engine, helped, done_here, picture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(picture)
    image = Image.open(io.BytesIO(picture))
    image.resize((1500, 1500)).save("large.png", compress_level=1)
    sent = [picture, "a.png", tmp_path / "a.png", image.copy(), np.asarray(image), Image.new("L", (40, 40))]
    with (tmp_path / "a.png").open("rb") as file:
        kept = [io.BytesIO(picture), image, "large.png", f"/dev/fd/{file.fileno()}", "missing.png", b"junk", 7, "\0"]
        kept += [picture[:200]]
        pictures = [*sent[:3], *kept, *sent[3:]]
        ours, theirs = (list(one.iter_recognize(pictures, top_k=3, form="traditional")) for one in (helped, engine))
    assert list(map(repr, ours)) == list(map(repr, theirs))
    assert sorted(task.name for task in done_here) == sorted(f"picture {3 + n}" for n in range(len(kept)))


def test_only_a_long_job_starts_them_and_it_does_not_wait(picture, monkeypatch):
    monkeypatch.setattr(worker_scheduler, "MANY_PICTURES", 40)
    mine = with_workers(1, ready=False)
    mine.recognize([picture] * 30)
    assert not mine.pool.workers
    with monkeypatch.context() as patch:
        patch.setattr(worker, "_PROGRAM", "import os, sys; [*iter(lambda: os.read(int(sys.argv[1]), 999), b'')]")
        assert len(mine.recognize([picture] * 60)) == 60
        until(lambda: mine.pool.workers)
    assert not mine.pool.idle


def test_workers_that_cannot_start_cost_nothing(picture, monkeypatch):
    monkeypatch.setattr(worker_scheduler, "MANY_PICTURES", 8)
    monkeypatch.setattr(sys, "executable", "/nowhere/python")
    assert {result.char for result in with_workers(ready=False).recognize([picture] * 40)} == {"永"}


def test_jobs_at_once_share_them(engine, helped, done_here):
    texts = [TEXT[start:] for start in range(4)]
    with ThreadPoolExecutor(4) as callers:
        drawn = list(callers.map(lambda text: helped.glyphs(text, size=32), texts))
    assert drawn == [engine.glyphs(text, size=32) for text in texts]
    assert not done_here


def test_it_takes_only_a_little_ahead(helped, picture):
    taken = count()
    results = helped.iter_recognize(picture for _ in taken)
    assert len(list(islice(results, 100))) == 100
    assert next(taken) <= 100 + 4 * helped.models.backend.batch


def test_a_killed_worker_loses_nothing(engine, monkeypatch):
    mine, run, expected = with_workers(), CpuNetwork.run, engine.glyphs(TEXT, size=32, real=False)
    mine.models.load_all()
    alive = processes(mine)

    def killing(network, inputs):
        if alive:
            alive.pop().kill()
        return run(network, inputs)

    monkeypatch.setattr(CpuNetwork, "run", killing)
    assert mine.glyphs(TEXT, size=32, real=False) == expected
    until(lambda: not mine.pool.workers)


def test_a_networks_failure_is_the_usual_error(picture, monkeypatch):
    mine = with_workers(1)
    mine.models.runner("recognizer")
    monkeypatch.setattr(CpuNetwork, "run", lambda *_: 1 / 0)
    with pytest.raises(ccsdk.BackendError, match="the cpu back end failed: division by zero"):
        mine.recognize([picture] * 8)


@pytest.mark.parametrize("cause", ["engine", "interrupt", "idleness"])
def test_they_end(cause, picture, monkeypatch):
    def interrupted():
        yield from [picture] * 20
        raise KeyboardInterrupt

    monkeypatch.setattr(worker, "IDLE_SECONDS", 1.5 if cause == "idleness" else 600)
    mine = with_workers(1)
    (process,) = processes(mine)
    if cause == "engine":
        assert all(link.status != psutil.CONN_LISTEN for link in process.net_connections("inet"))
        del mine
        gc.collect()
    elif cause == "interrupt":
        with pytest.raises(KeyboardInterrupt):
            mine.recognize(interrupted())
    until(lambda: not process.is_running())


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 3), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_script_with_no_guard_that_forks_and_is_stopped(tmp_path, number, status):
    (script := tmp_path / "script.py").write_text(UNGUARDED, "utf-8")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-Wignore:This process (pid=:DeprecationWarning", script], text=True, **pipes
    ) as parent:
        try:
            assert parent.stdout.readline() == "began\n"
            _, child, is_right = parent.stdout.readline().split()
            workers = [one for one in psutil.Process(parent.pid).children() if one.pid != int(child)]
        finally:
            parent.send_signal(number)
        assert (parent.wait(60), is_right, len(workers)) == (status, "True", 2)
        until(lambda: all(map(has_ended, workers)))  # The forked child is still there.
        assert parent.communicate(timeout=60) == ("", "")
