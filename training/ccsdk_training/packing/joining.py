"""Characters that a cursive hand lacks, joined from the components of those that it has.

The writer warps print, and so cannot reach a cursive form. In the other scripts it looks better than a join does.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ccsdk_training.data.recombining import Components
from ccsdk_training.packing.forms import FormReader

_TRIES = 8
_SURE = 0.8


def joined(
    glyphs: Iterable[tuple[str, np.ndarray]], wanted: Iterable[str], reader: FormReader
) -> Iterator[tuple[str, np.ndarray]]:
    """From frames after their characters, a frame for each wanted character that can be made to read as itself."""
    components = Components()
    for char, frame in glyphs:
        components.add(frame, char)
    for char in filter(components.can_make, wanted):
        random = np.random.default_rng(ord(char))
        frames = [components.make(char, random) for _ in range(_TRIES)]
        chances = [reader.read(frame, char, "exact").chance for frame in frames]
        if max(chances) >= _SURE:
            yield char, frames[int(np.argmax(chances))]
