"""Learning the user's own hand, for the studio."""

import base64
import io
import json
import queue
import re
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import Image

from ccsdk.errors import CcsdkError
from ccsdk.hands import template as templates
from ccsdk.hands.results import USUAL_STEPS
from ccsdk.hands.style_file import digest
from ccsdk.support.extras import require
from ccsdk.support.options import whole_number
from ccsdk_server.calls import unwanted
from ccsdk_server.http.fields import typed
from ccsdk_server.http.route import Inputs, Reply

_NEEDED = ("torch", "accelerate")
_learner = ThreadPoolExecutor(1, "ccsdk-learn")  # One at a time: each takes all the cores.


def about(inputs: Inputs) -> Reply:
    return Reply.of_json({"available": all(map(find_spec, _NEEDED)), "characters": templates.CHARACTERS})


def template(inputs: Inputs) -> Reply:
    with tempfile.TemporaryDirectory() as folder:
        (path,) = templates.template(Path(folder, "template.pdf"), inputs.options.get("script", "simplified")).files
        return Reply.of_file("pdf", io.BytesIO(path.read_bytes()))


def samples(inputs: Inputs) -> Reply:
    """The characters that are found on photographed sheets, each as a PNG."""
    require("learning a hand", "train", _NEEDED)
    from ccsdk_training.hands.samples import gather

    notes: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        found = {}
        for char, frame in gather(_saved(inputs, Path(folder)), notes.append).items():
            Image.fromarray(~frame).save(file := io.BytesIO(), "PNG")
            found[char] = base64.b64encode(file.getvalue()).decode()
        return Reply.of_json({"samples": found, "notes": [_without(folder, note) for note in notes]})


def learn(inputs: Inputs) -> Reply:
    """Lines of JSON: `progress` from 0 to 1, and last the style or an `error`. To hang up is to cancel."""
    require("learning a hand", "train", _NEEDED)
    steps = inputs.options.get("steps")
    steps = steps and whole_number("steps", typed("steps", "integer", steps), 1, 100_000)
    lines = (f"{json.dumps(event)}\n".encode() for event in _learning(inputs, steps or None))
    return Reply("ndjson", lines)


def _learning(inputs: Inputs, steps: int | None) -> Iterator[dict[str, Any]]:
    events, abandoned, done = queue.SimpleQueue[dict[str, Any] | None](), threading.Event(), iter(range(1, 10**6))

    def progress() -> None:
        if abandoned.is_set() or not inputs.call.is_wanted():
            raise unwanted()
        events.put({"progress": min(1, next(done) / (steps or USUAL_STEPS))})

    def work() -> dict[str, Any]:
        from ccsdk_training.hands.learning import learn_hand

        with tempfile.TemporaryDirectory() as folder:
            try:
                paths = _saved(inputs, Path(folder))
                learnt = learn_hand(paths, Path(folder, "my_hand.ccstyle"), steps, 0, lambda note: None, progress)
            except CcsdkError as error:
                return {"error": _without(folder, str(error))}
            style, comparison = (base64.b64encode(path.read_bytes()).decode() for path in (learnt.style, learnt.sheet))
            notes = [_without(folder, note) for note in learnt.notes]
            return {
                "style": style,
                "sha256": digest(learnt.style.read_bytes()),
                "comparison": comparison,
                "notes": notes,
            }

    future = _learner.submit(work)
    future.add_done_callback(lambda future: events.put(None))
    try:
        yield {"progress": 0}
        yield from iter(events.get, None)
        yield future.result()
    finally:
        abandoned.set()
        future.cancel()


def _saved(inputs: Inputs, folder: Path) -> list[Path]:
    """Each in a folder of its own, under no more of its name than is plain."""
    paths = []
    for number, (name, content) in enumerate(inputs.files.get("file", [])):
        plain = "".join(char if char.isalnum() or char in ".-" else "_" for char in name[-60:]).lstrip(".") or "file"
        (path := folder / str(number) / plain).parent.mkdir()
        path.write_bytes(content)
        paths.append(path)
    return paths


def _without(folder: str, note: str) -> str:
    """The user knows their files only by their names."""
    return re.sub(rf"{re.escape(repr(folder)[1:-1])}[/\\]+\d+[/\\]+", "", note)
