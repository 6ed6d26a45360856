"""A process that does batches of work, and has its parent run the networks. Both of its ends are here."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import PickleBuffer
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from PIL import Image

from ccsdk.backends import Arrays
from ccsdk.reading.recognizer import Candidate, Recognition, Recognizer
from ccsdk.support.channel import Channel
from ccsdk.support.machine import keep_freed_memory
from ccsdk.writing.generator import GlyphGenerator
from ccsdk.writing.sources import GlyphSource, LoadedStyle

IDLE_SECONDS = 60

# Not `multiprocessing`, which would either fork a process that has CUDA or run the user's script again.
_PROGRAM = "import sys; sys.path[:] = sys.argv[4:]; from ccsdk.api.worker import serve; serve(*sys.argv[1:4])"
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1")
_SENT_ONCE = frozenset({Recognizer, LoadedStyle, GlyphSource})


class Worker:
    """It ends when its channel does, and so never outlives its parent. One thread may use it at a time."""

    def __init__(self) -> None:
        self.channel, theirs = Channel.pair()
        self._sent: WeakValueDictionary[int, Any] = WeakValueDictionary()
        arguments = [*theirs.descriptors, IDLE_SECONDS, *(Path(str(folder)).absolute() for folder in sys.path)]
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=theirs.descriptors,
                env=os.environ | _ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the parent to act on.
            )
        finally:
            theirs.close()

    def call(self, function: Callable[[], Any]) -> Any:
        """After an error it is of no more use."""
        self.channel.send((function, self._sent), self._reduce)
        while isinstance(answer := self.channel.receive(), _Run):
            runner = self._sent[answer.runner]
            network = runner._network() if isinstance(runner, GlyphGenerator) else runner._network
            self.channel.send(network.run(answer.inputs))
        return answer

    def _reduce(self, thing: Any) -> Any:
        if thing is self._sent:  # It comes last, and tells the worker what is still worth keeping.
            return set, (list(thing),)
        if _SENT_ONCE.isdisjoint(type(thing).__mro__):
            return NotImplemented
        if self._sent.get(key := id(thing)) is thing:
            return _recall, (key,)
        self._sent[key] = thing
        if isinstance(thing, Recognizer | GlyphGenerator):
            return _keep_runner, (key, type(thing), thing.model)
        return _keep, (key, type(thing), dict(vars(thing)))


class _Run(NamedTuple):
    runner: int
    inputs: Arrays


def _grey_image(size: tuple[int, int], pixels: Any) -> Image.Image:
    image = Image.frombuffer("L", size, pixels, "raw", "L", 0, 1)
    image.readonly = 0  # Nothing else has the buffer, so it need not be copied.
    return image


# The rest runs in the worker.

_parent: Channel
_kept: dict[int, Any] = {}
_is_rehearsing = False


def serve(line: str, memory: str, idle_seconds: str) -> None:
    global _parent
    _parent = Channel(int(line), int(memory))
    keep_freed_memory()
    while _parent.wait(float(idle_seconds)):
        try:
            function, alive = _parent.receive()
        except EOFError:
            return
        for key in _kept.keys() - alive:
            del _kept[key]
        _parent.send(function(), _quick_to_load)


def rehearse(function: Callable[[], Any]) -> None:
    """Runs it as far as its first network. The parent may be forking or exiting by now, and so must not run one."""
    global _is_rehearsing
    _is_rehearsing = True
    with suppress(_Rehearsed):
        function()
    _is_rehearsing = False


class _Rehearsed(Exception):
    pass


class _ParentsNetwork(NamedTuple):
    runner: int

    def run(self, inputs: Arrays) -> Arrays:
        if _is_rehearsing:
            raise _Rehearsed
        _parent.send(_Run(self.runner, inputs))
        return _parent.receive()


def _keep_runner(key: int, kind: Any, model: Any) -> Any:
    network = _ParentsNetwork(key)
    _kept[key] = kind(model, network if kind is Recognizer else lambda: network)
    return _kept[key]


def _keep(key: int, kind: Any, state: dict[str, Any]) -> Any:
    _kept[key] = object.__new__(kind)
    vars(_kept[key]).update(state)
    return _kept[key]


def _recall(key: int) -> Any:
    return _kept[key]


def _quick_to_load(thing: Any) -> Any:
    """The parent loads every worker's results, so its time is what limits them all."""
    kind = type(thing)
    if kind is Candidate:
        return kind, (thing.char, thing.confidence)
    if kind is Recognition:
        return kind, (thing.char, thing.confidence, thing.candidates)
    if kind is Image.Image and thing.mode == "L":
        return _grey_image, (thing.size, PickleBuffer(bytearray(thing.tobytes())))
    return NotImplemented
