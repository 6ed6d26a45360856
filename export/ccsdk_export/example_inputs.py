"""The inputs that calibration, parity checks and golden outputs use."""

from functools import cache
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from torch import nn

from ccsdk.backends import Arrays
from ccsdk.glyph import source_font
from ccsdk.models.folder import BUNDLE, DetectorModel, GeneratorModel, Model, PrinterModel, RecognizerModel, read_models
from ccsdk.pictures import FRAME, fit, network_input
from ccsdk.reading.page.detection import tile_input
from ccsdk.writing.generator import generator_inputs
from ccsdk_training.checkpoint import load_network
from ccsdk_training.data import sample_frames
from ccsdk_training.data.composing import compose
from ccsdk_training.evaluation.inference import run_torch

_MOST_PAGES = 64


def style_table(network: nn.Module) -> np.ndarray:
    return network.get_parameter("styles.weight").detach().numpy()


class ExampleInputs:
    """Inputs for one model. Different seeds give different ones, so nothing is checked on what it was fitted to."""

    def __init__(self, model: Model, network: nn.Module, data: Path | None = None) -> None:
        self._model, self.network, self._data = model, network, data

    def glyphs(self, count: int, seed: int) -> Arrays:
        """What the network will meet: the user's pictures if there are any, or else `drawn` ones."""
        if self._data and isinstance(self._model, RecognizerModel | PrinterModel):
            return self.inputs(sample_frames(self._data, count, seed), seed)
        return self.drawn(count, seed)

    def drawn(self, count: int, seed: int) -> Arrays:
        """Glyphs from the source font or the bundled writer, which are safe to store in a model folder."""
        if isinstance(self._model, DetectorModel):
            return {"image": tile_input(_pages(self._model.side, min(count, _MOST_PAGES), seed))}
        if isinstance(self._model, RecognizerModel):
            return self.inputs(_written(self._model.classes, count, seed), seed)
        make = _written if isinstance(self._model, PrinterModel) else _printed
        return self.inputs(make(source_font.han_characters(), count, seed), seed)

    def extremes(self, seed: int) -> dict[str, Arrays]:
        """Pictures at the ends of the range, where an overflow or a division by zero would show."""
        noise = np.random.default_rng(seed).integers(0, 256, (FRAME, FRAME), np.uint8)
        frames = {"blank": np.zeros_like(noise), "solid": np.full_like(noise, 255), "noise": noise}
        return {name: self.inputs([frame], seed) for name, frame in frames.items()}

    def inputs(self, frames: list[np.ndarray], seed: int) -> Arrays:
        """Frames as a batch. A generator's takes each style in turn, with jitter on a third."""
        model = self._model
        if isinstance(model, DetectorModel):
            return {"image": network_input(frames, model.side).repeat(3, 1)}
        if not isinstance(model, GeneratorModel):
            return {"image": network_input(frames, model.side)}
        rows = np.resize([model.row_of(style.name) for style in model.generated_styles], len(frames))
        variations = [(seed, n) if n % 3 == 1 else None for n in range(len(frames))]
        return generator_inputs(model, frames, list(style_table(self.network)[rows]), variations)


def _printed(chars: str, count: int, seed: int) -> list[np.ndarray]:
    choices = [char for char in chars if source_font.is_han(char)] or list(source_font.han_characters())
    return [
        source_font.source(choices[n]).frame for n in np.random.default_rng(seed).integers(len(choices), size=count)
    ]


def _pages(side: int, count: int, seed: int) -> list[np.ndarray]:
    random = np.random.default_rng(seed)
    glyphs = cycle((frame, "?") for frame in _printed(source_font.han_characters(), 200, seed))
    pages = [compose(random, glyphs, random.uniform(16, 44), side, side).pixels for _ in range(count)]
    return pages if count > 2 else [page & 0xF0 for page in pages]  # A golden input is stored, and grain packs badly.


@cache
def _bundled_writer() -> ExampleInputs:
    model = read_models(BUNDLE)["generator"]
    return ExampleInputs(model, load_network(model))


def _written(chars: str, count: int, seed: int) -> list[np.ndarray]:
    """Handwriting, half of it made coarse and grainy, as a rubbing is."""
    writer, random = _bundled_writer(), np.random.default_rng(seed)
    logits = run_torch(writer.network, writer.inputs(_printed(chars, count, seed), seed))
    frames = [fit((127.5 + 127.5 * np.tanh(glyph[0] / 2)).astype(np.uint8)) for glyph in logits]
    for index in range(1, count, 2):
        coarse = cv2.resize(frames[index], (56, 56), interpolation=cv2.INTER_AREA)
        grainy = coarse + random.normal(0, random.uniform(0, 50), coarse.shape)
        frames[index] = cv2.resize(grainy.clip(0, 255).astype(np.uint8), (FRAME, FRAME))
    return frames
