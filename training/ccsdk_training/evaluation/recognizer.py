"""Measures a recogniser as users meet it: from a picture's bytes, through the SDK's own reading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image

from ccsdk.backends import OUTPUT
from ccsdk.errors import InputError, PictureError
from ccsdk.glyph import source_font
from ccsdk.models.folder import RecognizerModel, read_models, write_manifest
from ccsdk.pictures import network_input
from ccsdk.reading.recognizer import PictureTask, ReadingOptions, Recognition, Recognizer
from ccsdk.support.batching import in_batches
from ccsdk.support.terminal import Say, progress_bar
from ccsdk_training.data import Example, Source, examples
from ccsdk_training.data.labels import fold, is_character
from ccsdk_training.data.sources import FontGlyph
from ccsdk_training.evaluation.calibration import FEWEST_TO_FIT, GroupedLogits, calibration_error
from ccsdk_training.evaluation.inference import open_network
from ccsdk_training.evaluation.sheets import sheet

_CONFUSIONS, _SHOWN = 12, 6
_MOST_TO_FIT = 5000
_OPTIONS = ReadingOptions(form="simplified")


def held_out(source: Source, most: int | None = None) -> list[Example]:
    """A source's examples, spread evenly if there are too many. Of one that comes split, only the test part."""
    found = [
        e for e in examples(source.path) if is_character(e.label) and (not source.styles or e.style in source.styles)
    ]
    found = [example for example in found if example.part == "test"] or found
    if not found:
        raise InputError(f"{str(source.path)!r} has no picture that is labelled with a character")
    return found if most is None or len(found) <= most else [found[n * len(found) // most] for n in range(most)]


def read_all(reader: Recognizer, tests: Sequence[Example]) -> list[Recognition | PictureError]:
    def read(batch: Sequence[Example]) -> list[Recognition | PictureError]:
        return reader.read([PictureTask(_picture(example), "a picture", _OPTIONS) for example in batch])

    return list(progress_bar(len(tests), "pictures", in_batches(read, tests, 32, 1)))


def figures(tests: Sequence[Example], answers: Sequence[Recognition | PictureError]) -> dict[str, float]:
    """Answers and labels are both folded. A picture that could not be read counts as wrong."""
    guesses = [[c.char for c in answer.candidates] if isinstance(answer, Recognition) else [] for answer in answers]
    right = np.array([[fold(test.label)] == chars[:1] for test, chars in zip(tests, guesses, strict=True)])
    return {
        "pictures": len(tests),
        "unreadable": sum(not chars for chars in guesses),
        "top-1": float(right.mean()),
        "top-5": float(np.mean([fold(test.label) in chars for test, chars in zip(tests, guesses, strict=True)])),
        "calibration": calibration_error(np.array([getattr(answer, "confidence", 0) for answer in answers]), right),
    }


def confusions(tests: Sequence[Example], answers: Sequence[Recognition | PictureError]) -> Image.Image | None:
    """A row for each of the commonest mistakes: both characters in print, then pictures that were misread so."""
    pairs = [(fold(test.label), getattr(answer, "char", "")) for test, answer in zip(tests, answers, strict=True)]
    mistakes = Counter(pair for pair in pairs if pair[0] != pair[1] and all(map(source_font.is_han, pair)))
    rows = {}
    for pair, count in mistakes.most_common(_CONFUSIONS):
        misread = [test for test, own in zip(tests, pairs, strict=True) if own == pair][:_SHOWN]
        printed = [source_font.source(char).frame / 600 for char in pair]
        rows[f"{pair[0]} read as {pair[1]}, {count}x"] = printed + [test.frame() / 255 for test in misread]
    return sheet(rows) if rows else None


def calibrate(folder: Path, data: Sequence[str], every: int, report: Say) -> None:
    """Fits the temperature of the folder's recogniser, on the INT8 graph if there is one."""
    models = read_models(folder)
    if "recognizer" not in models:
        raise InputError(f"{str(folder)!r} has no recognizer")
    model = cast(RecognizerModel, models["recognizer"])
    network = open_network(model, "int8" in model.files)
    logits, labels = [], []
    for text in data:
        for example in held_out(Source.parse(text), _MOST_TO_FIT * every // len(data))[::every]:
            try:
                logits.append(network.run({"image": network_input([example.frame()], model.side)})[OUTPUT][0])
            except PictureError:
                continue
            labels.append(example.label)
    if len(labels) < FEWEST_TO_FIT:
        raise InputError(f"calibration needs {FEWEST_TO_FIT} readable pictures, and there are {len(labels)}")
    temperature = GroupedLogits(np.array(logits), model.groups, labels).best_temperature()
    write_manifest(folder, (models | {"recognizer": replace(model, temperature=temperature)}).values())
    report(f"Temperature {temperature}, fitted on {len(labels):,} pictures; it was {model.temperature}")


def _picture(example: Example) -> bytes | Path | np.ndarray:
    if not isinstance(example.picture, FontGlyph):
        return example.picture
    try:
        return example.frame()
    except PictureError:
        return b""
