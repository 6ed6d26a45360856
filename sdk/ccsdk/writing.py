"""Characters to shapes, in a hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from ccsdk import source_font
from ccsdk.backends.contract import OUTPUT, Network
from ccsdk.errors import ModelError
from ccsdk.model_folder import GeneratorModel, Style
from ccsdk.pictures.framing import network_input
from ccsdk.shapes import PRINTED_WEIGHT, Shape

Variation = tuple[int, ...] | None
"""What seeds a glyph's jitter, or None for the standard form."""

_JITTER, _SWAY = 0.15, 0.3


def jitter(variation: Sequence[int] | None, knots: int) -> np.ndarray:
    """A smooth random field of offsets, or zeros for the standard form."""
    if variation is None:
        return np.zeros((2, knots, knots), np.float32)
    # NumPy promises that RandomState's numbers will never change, so a seed keeps its glyph.
    random = np.random.RandomState(np.random.PCG64(list(variation)))
    coarse = random.standard_normal((5, 5, 2)).clip(-2.5, 2.5)
    smooth = cv2.resize(coarse.astype(np.float32), (knots, knots), interpolation=cv2.INTER_CUBIC)
    # Lean and proportion change too: unlike more jitter, they show from afar and bend no stroke.
    ramps = np.stack(np.meshgrid(*[np.linspace(-1, 1, knots)] * 2))
    sway = np.tensordot(random.uniform(-1, 1, (2, 2)) + 0.4 * np.eye(2), ramps, 1)
    return (_JITTER * smooth.transpose(2, 0, 1) + _SWAY * sway).astype(np.float32)


def generator_inputs(
    model: GeneratorModel,
    frames: Sequence[np.ndarray],
    styles: Sequence[np.ndarray],
    variations: Sequence[Sequence[int] | None],
) -> dict[str, np.ndarray]:
    return {
        "source": network_input(frames, model.side),
        "style": np.array(styles),
        "jitter": np.array([jitter(variation, model.knots) for variation in variations]),
    }


class Writer:
    def __init__(self, model: GeneratorModel, network: Network) -> None:
        self.model, self._network = model, network

    def write(self, chars: Sequence[str], styles: Sequence[np.ndarray], variations: Sequence[Variation]) -> list[Shape]:
        sources = list(map(source_font.source, chars))
        logits = self.logits([source.frame for source in sources], styles, variations)
        shapes = list(map(Shape.framed, logits, sources))
        for char, shape in zip(chars, shapes, strict=True):
            if not shape.field.max() > 0:
                raise ModelError(f"the generator drew nothing for {char!r} (U+{ord(char):04X}) in this style")
        return shapes

    def logits(
        self, frames: Sequence[np.ndarray], styles: Sequence[np.ndarray], variations: Sequence[Sequence[int] | None]
    ) -> np.ndarray:
        return self._network.run(generator_inputs(self.model, frames, styles, variations))[OUTPUT][:, 0]


@dataclass(eq=False)
class Hand:
    """A style, ready to write in."""

    style: Style
    writer: Writer
    vector: np.ndarray
    samples: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Frames of the characters that its owner wrote."""

    @cached_property
    def weight(self) -> float:
        """The mean width of its strokes, in ems."""
        source = source_font.source("和")
        (logits,) = self.writer.logits([source.frame], [self.vector], [None])
        return Shape.framed(logits, source).weight or PRINTED_WEIGHT

    def nearer_print(self, share: float) -> np.ndarray:
        """Its vector, moved that share of the way to `kai`, or to the mean hand of a model that has no `kai`."""
        model = self.writer.model
        row = model.row_of("kai")
        plain = model.style_table[row] if row >= 0 else model.style_table.mean(0)
        return self.vector + share * (plain - self.vector)
