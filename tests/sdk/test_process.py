"""What ccsdk does to the process that it runs in."""

import sys

import pytest
from PIL import Image

from helpers import python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and reads /proc")

FORKING = """
import os, signal, threading, time, ccsdk
def work():
    ccsdk.write("永A齉", {out!r}, convert="traditional")
    return ccsdk.recognize(ccsdk.generate("永", size=1500)).char
thread = threading.Thread(target=work)
thread.start()
children = []
while thread.is_alive() and len(children) < 6:
    time.sleep(0.02)
    if not (child := os.fork()):
        signal.alarm(60)
        os._exit(work() != "永")
    children.append(child)
print({{os.waitpid(child, 0)[1] for child in children}})
"""
AT_ONCE = """
import ccsdk, pathlib, re
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor({callers}) as pool:
    assert {{result.char for result in pool.map(ccsdk.recognize, [{file!r}] * 16)}} == {{"永"}}
print(re.search(r"VmHWM:\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def test_a_fork_during_another_threads_first_call(tmp_path):
    assert python(FORKING.format(out=str(tmp_path / "a.pdf"))).stdout == "{0}\n"


def test_memory_does_not_grow_with_the_callers(engine, tmp_path):
    picture = Image.new("RGB", (5000, 4000), "white")
    picture.paste(engine.generate("永", size=2000), (1500, 1000))
    picture.save(file := str(tmp_path / "a.png"), compress_level=1)
    two, sixteen = (int(python(AT_ONCE.format(callers=callers, file=file)).stdout) for callers in (2, 16))
    assert sixteen < 1.3 * two
