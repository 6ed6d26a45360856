"""How a brush's ink changes through a work: full when it is dipped, then paler and drier until it is dipped again."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ccsdk.glyph.noise import seeded
from ccsdk.layout.page import Page, Run

_FULL, _PALEST = 0.99, 0.84
_FEWEST, _MOST = 3, 7  # Characters from one dip.


def toned(pages: list[Page], seed: int, rubbed: bool) -> list[Page]:
    """A `rubbed` stone has no brush, and wears evenly."""
    dryness = _dryness(seed, rubbed)

    def inked(run: Run) -> Run:
        if run.printed:
            return run
        own = list(islice(dryness, len(run.text)))
        tones = [round(_FULL - (_FULL - _PALEST) * dry**1.5, 2) for dry in own]
        # Small writing uses little ink, and streaks would only blur it.
        wear = [dry * (rubbed or (dry > 0.2 and run.scale > 0.7)) for dry in own]
        return run._replace(tones=tones, wear=wear, pitted=rubbed)

    return [replace(page, runs=list(map(inked, page.runs))) for page in pages]


def _dryness(seed: int, rubbed: bool) -> Iterator[float]:
    random = seeded(seed)
    while True:
        count, driest = random.randint(_FEWEST, _MOST + 1), random.uniform(0.7, 1)
        yield from (random.uniform(0.4, 1) if rubbed else driest * n / (count - 1) for n in range(count))
