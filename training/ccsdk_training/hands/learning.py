"""From a user's files to a style file, and the sheet that shows how well it went."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch
from PIL import Image

from ccsdk.backends import OUTPUT, open_backend
from ccsdk.errors import InputError
from ccsdk.glyph import source_font
from ccsdk.hands.results import Learnt
from ccsdk.hands.style_file import StyleFile
from ccsdk.hands.style_loading import load_style
from ccsdk.models.folder import BUNDLE, GeneratorModel, Style, read_models
from ccsdk.output.saving import save_beside
from ccsdk.support.destinations import companion
from ccsdk.support.files import write_atomically
from ccsdk.support.limits import MAX_STYLE_BYTES
from ccsdk.support.machine import usable_cores
from ccsdk.writing.generator import GlyphGenerator, generator_inputs
from ccsdk.writing.sources import LoadedStyle
from ccsdk_training.evaluation.sheets import sheet
from ccsdk_training.hands.fitting import Fitting
from ccsdk_training.hands.samples import FramesByChar, Note, gather, misreadings
from ccsdk_training.networks.writer import CompactWriter

_FEWEST, _MOST_LEARNT_FROM, _MOST_KEPT_ASIDE = 8, 600, 8
_KEPT_BITS = 0xFFF8  # Seven bits of mantissa are as many as it learnt with, and the file packs a fifth smaller.


def learn_hand(
    inputs: Sequence[Path], out: Path, steps: int | None, seed: int, tell: Note, progress: Callable[[], object]
) -> Learnt:
    notes: list[str] = []

    def note(line: str) -> None:
        notes.append(line)
        tell(line)

    samples = gather(inputs, note)
    misread, wrong = misreadings(samples)
    for left_out, outcome in ((True, "left out"), (False, "kept, but look at them")):
        if pairs := [f"{char} reads as {other}" for char, other in misread.items() if (char in wrong) == left_out]:
            note(f"{outcome}: {', '.join(pairs)}")
    samples = {char: frame for char, frame in samples.items() if char not in wrong}
    if len(samples) < _FEWEST:
        passed_over = "".join(f"; {line}" for line in notes[:2])
        raise InputError(f"found {len(samples)} usable characters, and it takes {_FEWEST} to learn a hand{passed_over}")

    shuffled = np.random.default_rng(seed).permutation(list(samples)).tolist()
    aside = shuffled[: min(_MOST_KEPT_ASIDE, 1 + len(samples) // 12)]
    taught = {char: samples[char] for char in shuffled[len(aside) :][:_MOST_LEARNT_FROM]}
    note(f"learning from {len(taught)} characters, with {len(aside)} more kept aside to compare")
    base = cast(GeneratorModel, read_models(BUNDLE)["generator"])
    with torch.random.fork_rng(), torch.enable_grad():
        fitting = Fitting(base, taught, seed)
        writer = fitting.fit(steps, progress)

    file = _style_file(out.stem, base, writer, fitting.row, samples)
    while len(content := file.packed()) > MAX_STYLE_BYTES:
        file = replace(file, samples=dict(list(file.samples.items())[: len(file.samples) * 4 // 5]))
        note(f"only {len(file.samples):,} samples fit in the style file")
    hand = load_style(content, "the new style", open_backend("cpu", usable_cores()))
    if out.is_file() and (earlier := out.read_bytes()) not in (b"", content):
        write_atomically(kept := companion(out.with_suffix(f".old{out.suffix}")), earlier)
        note(f"kept the earlier {str(out)!r} as {str(kept)!r}")
    write_atomically(out, content)
    comparison = save_beside(_comparison(hand, aside, samples), out.with_suffix(".compare.png"), "comparison")
    return Learnt(out, comparison, "".join(file.samples), misread, notes)


@torch.no_grad()
def _style_file(name: str, base: GeneratorModel, writer: CompactWriter, row: int, samples: FramesByChar) -> StyleFile:
    weights = {}
    for key, tensor in writer.state_dict().items():
        if tensor.is_floating_point():
            values = np.ascontiguousarray(tensor.half().numpy())
            weights[key] = ((values.view(np.uint16) + 4) & _KEPT_BITS).view(np.float16) if values.ndim == 4 else values
            tensor.copy_(torch.from_numpy(weights[key]))
    weights["styles.weight"] = table = weights["styles.weight"][[row, base.row_of("kai")]]
    inputs = generator_inputs(base, [source_font.source("永").frame], [table[0].astype(np.float32)], [None])
    logits = writer(**{key: torch.from_numpy(values) for key, values in inputs.items()}).contiguous().numpy()
    style = Style(name.encode(errors="replace").decode(), "own hand", "its owner's samples", "its owner's")
    return StyleFile(style, weights, inputs | {OUTPUT: logits}, samples)


def _comparison(hand: LoadedStyle, chars: list[str], samples: FramesByChar) -> Image.Image:
    written = cast(GlyphGenerator, hand.sources[0]).write(chars, [hand.vector] * len(chars), [None] * len(chars))
    return sheet({"real": [samples[char] / 255 for char in chars], "generated": [s.frame() / 255 for s in written]})
