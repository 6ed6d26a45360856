"""Measures a generator on characters that it never trained on."""

from collections import Counter
from collections.abc import Sequence
from math import exp

import numpy as np
import torch
from safetensors.numpy import load_file
from skimage.metrics import structural_similarity

from ccsdk.glyph import inking, source_font
from ccsdk.models.folder import BUNDLE, GeneratorModel, read_models
from ccsdk.pictures import FRAME, fit, network_input
from ccsdk.writing.generator import GlyphGenerator
from ccsdk_training.checkpoint import load_aid
from ccsdk_training.data.labels import END, SPELLING_STEPS, spelling_table
from ccsdk_training.evaluation.inference import open_network
from ccsdk_training.evaluation.ocr import OutsideReader
from ccsdk_training.evaluation.strokes import KINDS, stroke_errors
from ccsdk_training.judge import Judge
from ccsdk_training.networks.aids import Aligner

Frames = Sequence[np.ndarray]


class CheckpointWriter:
    """A generator, giving frames that compare with prepared pictures."""

    def __init__(self, model: GeneratorModel, int8: bool) -> None:
        network = open_network(model, int8)
        self._writer = GlyphGenerator(model, lambda: network)
        self._styles = load_file(model.path("weights"))["styles.weight"].astype(np.float32)

    def write(self, chars: Sequence[str], row: int) -> list[np.ndarray]:
        logits = (
            self._writer.logits([source_font.source(char).frame], [self._styles[row]], [None])[0] for char in chars
        )
        return [fit(inking.ink(inking.smooth(glyph), 2 * FRAME)) for glyph in logits]


class Examiner:
    """The judges, which are the same whatever is measured: RapidOCR, and the bundle's radical decoder and aligner."""

    def __init__(self) -> None:
        self.ocr, self._judge, self._aligner = OutsideReader(), Judge(), Aligner().eval()
        self._aligner.load_state_dict(load_aid(read_models(BUNDLE)["generator"], "aligner"))

    def correctness(self, glyphs: Frames, chars: Sequence[str]) -> dict[str, float]:
        errors = sum(self.stroke_errors(glyphs, chars), Counter[str]())
        return {
            "read back": self.ocr.share_read_back(glyphs, chars),
            "radical BLEU-1": self._radical_bleu(glyphs, chars),
            **{f"{kind} per 100": 100 * errors[kind] / len(chars) for kind in KINDS},
        }

    @torch.inference_mode()
    def stroke_errors(self, glyphs: Frames, chars: Sequence[str]) -> list[Counter[str]]:
        errors = []
        for glyph, char in zip(glyphs, chars, strict=True):
            printed = _tensor([source_font.source(char).frame])
            reference = self._aligner.warp(printed, self._aligner(printed, _tensor([glyph])))
            errors.append(stroke_errors(glyph > 127, reference[0, 0].numpy() > 0.5))
        return errors

    @torch.inference_mode()
    def _radical_bleu(self, glyphs: Frames, chars: Sequence[str]) -> float:
        spelt = [
            self._judge.decoder.spell(self._judge(part)[1][-1], SPELLING_STEPS) for part in _tensor(glyphs).split(32)
        ]
        pairs = zip(torch.cat(spelt).tolist(), spelling_table(chars).tolist(), strict=True)
        return float(np.mean([bleu_1(_until_end(read), _until_end(true)) for read, true in pairs]))


def likeness(glyphs: Frames, real: Frames) -> dict[str, float]:
    """MSE is over ink from 0 to 1."""
    pairs = list(zip(glyphs, real, strict=True))
    return {
        "MSE": float(np.mean([np.square((one - np.float32(other)) / 255).mean() for one, other in pairs])),
        "SSIM": float(np.mean([structural_similarity(one, other) for one, other in pairs])),
    }


def bleu_1(read: Sequence[int], true: Sequence[int]) -> float:
    """The share of tokens that are right, each counted at most as often as it truly occurs, less for a short answer."""
    if not read:
        return 0
    return (Counter(read) & Counter(true)).total() / len(read) * min(1, exp(1 - len(true) / len(read)))


def _until_end(tokens: list[int]) -> list[int]:
    return tokens[: tokens.index(END)] if END in tokens else tokens


def _tensor(frames: Frames) -> torch.Tensor:
    return torch.from_numpy(network_input(frames, FRAME))
