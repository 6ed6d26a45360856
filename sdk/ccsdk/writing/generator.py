"""The generator network, as a source of glyphs."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ccsdk.backends.contract import OUTPUT, Network
from ccsdk.errors import ModelError
from ccsdk.glyph import inking, source_font
from ccsdk.glyph.shapes import PRINTED_WEIGHT, Shape, printed
from ccsdk.models.folder import GeneratorModel
from ccsdk.pictures.framing import network_input
from ccsdk.writing.sources import GlyphSource, GlyphTask, LoadedStyle, Variation

_JITTER, _SWAY = 0.15, 0.3
_SHARES_TO_PRINT = (0.35, 0.7)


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


class GlyphGenerator(GlyphSource):
    def __init__(self, model: GeneratorModel, network: Network) -> None:
        self.model, self._network = model, network

    def has(self, char: str) -> bool:
        return source_font.is_han(char)

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Shape]:
        chars, vectors = [task.letter.char for task in tasks], [task.style.vector for task in tasks]
        shapes = self.write(chars, vectors, [task.variation for task in tasks])
        return [shape.evened(task.style.weight) for shape, task in zip(shapes, tasks, strict=True)]

    def redraw(self, task: GlyphTask) -> Iterator[Shape]:
        """Ever nearer to `kai`, or to the mean hand, and last in print; all near the style's own weight."""
        char, vector, weight, row = task.letter.char, task.style.vector, task.style.weight, self.model.row_of("kai")
        plain = self.model.style_table[row] if row >= 0 else self.model.style_table.mean(0)
        for share in _SHARES_TO_PRINT:
            (shape,) = self.write(char, [vector + share * (plain - vector)], [task.variation])
            yield shape.thickened(weight / (weight + share * (PRINTED_WEIGHT - weight))).evened(weight)
        yield printed(char, weight)

    def weight(self, style: LoadedStyle) -> float:
        source = source_font.source("和")
        return Shape.framed(self.logits([source.frame], [style.vector], [None])[0], source).weight

    def translate(self, frame: np.ndarray, size: int) -> np.ndarray:
        """For a printer: any framed glyph, as `size` x `size` ink."""
        ink = inking.ink(inking.smooth(self.logits([frame], [self.model.style_table[0]], [None])[0]), size)
        if not ink.any():
            raise ModelError("the printer drew nothing for this picture")
        return ink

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
