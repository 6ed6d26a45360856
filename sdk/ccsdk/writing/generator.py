"""The generator network, as a source of glyphs."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ccsdk.backends.contract import OUTPUT, Network
from ccsdk.errors import ModelError
from ccsdk.glyph import inking, source_font
from ccsdk.glyph.shapes import PRINTED_WEIGHT, Shape, printed
from ccsdk.models.folder import GeneratorModel
from ccsdk.pictures.framing import network_bytes, network_input
from ccsdk.writing.sources import GlyphSource, GlyphTask, LoadedStyle
from ccsdk.writing.variation import Variation, jitter

_SHARES_TO_PRINT = (0.35, 0.7)


def generator_inputs(
    model: GeneratorModel,
    frames: Sequence[np.ndarray],
    styles: Sequence[np.ndarray],
    variations: Sequence[Sequence[int] | None],
    as_bytes: bool = False,
) -> dict[str, np.ndarray]:
    return {
        "source": (network_bytes if as_bytes else network_input)(frames, model.side),
        "style": np.array(styles),
        "jitter": np.array([jitter(variation, model.knots) for variation in variations]),
    }


class GlyphGenerator(GlyphSource):
    generates = True

    def __init__(self, model: GeneratorModel, network: Callable[[], Network]) -> None:
        """The network is asked for only when it has to draw: a text may be all real glyphs."""
        self.model, self._network = model, network

    def has(self, char: str) -> bool:
        return source_font.is_han(char)

    def draw(self, tasks: Sequence[GlyphTask]) -> list[Shape]:
        chars, vectors = [task.letter.char for task in tasks], [task.style.vector for task in tasks]
        shapes = self.write(chars, vectors, [task.variation for task in tasks])
        return [task.style.matched(shape) for shape, task in zip(shapes, tasks, strict=True)]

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
        shapes = list(map(Shape.framed, logits, sources, strict=True))
        for char, shape in zip(chars, shapes, strict=True):
            if not shape.field.max() > 0:
                raise ModelError(f"the generator drew nothing for {char!r} (U+{ord(char):04X}) in this style")
        return shapes

    def logits(
        self, frames: Sequence[np.ndarray], styles: Sequence[np.ndarray], variations: Sequence[Sequence[int] | None]
    ) -> np.ndarray:
        return self._network().run(generator_inputs(self.model, frames, styles, variations, True))[OUTPUT][:, 0]
