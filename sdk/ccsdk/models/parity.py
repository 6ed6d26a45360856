"""How far a network's output is from PyTorch's. Export and every back end's self-check use this one measure."""

import numpy as np

from ccsdk.models.folder import DetectorModel, GeneratorModel, Model

TOLERANCES = {"fp32": 0.001, "fp16": 0.03, "int8": 0.15}
"""For glyphs. A thin stroke that moves by a fifth of a pixel is already 10% different."""
EXTREME_FACTOR = 3
"""Blank, solid and noisy pictures may differ this much more: the slightest change in a warp redraws noise."""


def differences(model: Model, logits: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each picture, the difference as a share of the expected output. Infinite where the output is unusable.

    A generator is judged on its ink, since logits far from an edge do not show; a recogniser on its logits, but for any
    shift that they all share.
    """
    if logits.shape != expected.shape or not np.isfinite(logits).all():
        return np.full(len(expected), np.inf)
    if isinstance(model, DetectorModel):
        # It is judged where it finds a character: elsewhere its maps mean nothing.
        weight = np.maximum(*(0.5 + 0.5 * np.tanh(values[:, :1] / 2) for values in (logits, expected))) ** 2
        return (np.abs(logits - expected)[:, :5].mean(1, keepdims=True) * weight).sum((1, 2, 3)) / (
            weight.sum((1, 2, 3)) + 2
        )
    got, wanted = (values.reshape(len(values), -1).astype(np.float32) for values in (logits, expected))
    if isinstance(model, GeneratorModel):
        ink, wanted_ink = (0.5 + 0.5 * np.tanh(values / 2) for values in (got, wanted))
        # The floor is a light glyph's share of ink; it keeps a blank picture from dividing by nothing.
        return np.abs(ink - wanted_ink).mean(1) / np.maximum(wanted_ink.mean(1), 0.15)
    return (got - wanted).std(1) / np.maximum(wanted.std(1), 1)
