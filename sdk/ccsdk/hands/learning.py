"""`learn`, whose work is in the training package, which is imported only when it is called."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from ccsdk.hands.results import Learnt
from ccsdk.support import limits
from ccsdk.support.destinations import Destination, Out
from ccsdk.support.extras import require
from ccsdk.support.options import whole_number


def learn(
    inputs: Out | Iterable[Out],
    out: Out,
    *,
    steps: int | None = None,
    seed: int = 0,
    note: Callable[[str], object] | None = None,
    progress: Callable[[], object] | None = None,
) -> Learnt:
    """Learns a hand, and writes it as a `.ccstyle`, with `NAME.compare.png` beside it. Needs the [train] extra.

    Args:
        inputs: One or more of: a photo or a scan of a filled `template`, as a picture or a PDF; a `<character>.png`;
            a folder of either; a font; an older `.ccstyle`. Where two have the same character, the later one wins.
        out: A style that is there already is kept, as `NAME.old.ccstyle`.
        steps: How long to learn. By default 280, or fewer on a machine that would need over two and a half minutes.
        note: Called with each of the result's `notes` before the learning starts.
        progress: Called after each step.
    """
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    destination = Destination(out, ["ccstyle"], inputs=paths)
    steps = None if steps is None else whole_number("steps", steps, 1, 100_000)
    seed = whole_number("seed", seed, 0, limits.MAX_SEED)
    require("learning a hand", "train", ["torch", "accelerate"])
    from ccsdk_training.hands.learning import learn_hand

    return learn_hand(paths, destination.path, steps, seed, note or (lambda line: None), progress or (lambda: None))
