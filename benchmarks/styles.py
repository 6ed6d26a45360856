"""How often a classifier, trained here on real glyphs alone, names the style that a generated glyph was asked for in.

It chooses among all the hands that the writer knows, not only those that are offered. Needs the [train] extra and
CCSDK_DATA, and takes about three minutes.

usage: python benchmarks/styles.py [MODEL_DIR ...]
"""

import sys

import numpy as np
import torch
from torch import nn

from ccsdk.models.folder import models_with_bundle
from ccsdk_training.augment import blur, shake
from ccsdk_training.data import Source
from ccsdk_training.data.dataset import Dataset, Sampler
from ccsdk_training.data.labels import common_unseen, is_unseen
from ccsdk_training.evaluation.generator import CheckpointWriter
from ccsdk_training.hardware import Hardware
from ccsdk_training.networks.layers import Blocks, halve
from ccsdk_training.optimizer import Optimizer
from common import HANDS, data_folder, table

STEPS, BATCH = 1500, 64


def plain(frames):
    """Without what tells a scan's edges from a network's, so that only shape is left to go by."""
    ink = torch.from_numpy(np.stack(frames))[:, None] / 255
    return (8 * (blur(ink, 1, 96) - 0.5)).sigmoid()


def trained_classifier(data, hand_of, usable):
    torch.manual_seed(0)
    hardware, random = Hardware(), np.random.default_rng(0)
    layers = (halve(1, 16), halve(16, 32), halve(32, 64), Blocks(1, 64), halve(64, 128), Blocks(1, 128))
    network = hardware.place(
        nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, hand_of.max() + 1))
    )
    optimizer = Optimizer(network.parameters(), hardware, 5e-3, decay=0.02, muon=True)
    draw = Sampler(usable / np.bincount(hand_of[usable])[hand_of])
    for step in range(STEPS):
        optimizer.scale_rate(min((step + 1) / 50, 1 - step / STEPS))
        chosen = draw(random, BATCH)
        images = shake(plain(data.frames(chosen)), 0.04)
        with hardware.fast_precision():
            logits = network(images)
        optimizer.step(nn.functional.cross_entropy(logits.float(), torch.from_numpy(hand_of[chosen])))
    return network.eval().requires_grad_(False)


def main(folders):
    models = [models_with_bundle(folder)["generator"] for folder in folders]
    data = Dataset([Source(data_folder() / f"{name}.parquet") for name in HANDS], lambda line: None)
    hands, unseen = models[0].rows, np.array(list(map(is_unseen, data.labels.tolist())))
    hand_of = np.array([hands.index(style) if style in hands else -1 for style in data.styles.tolist()])
    classify = trained_classifier(data, hand_of, (hand_of >= 0) & ~unseen)

    def named_rightly(frames, row):
        return f"{100 * (classify(plain(frames)).argmax(1) == row).float().mean():.0f}"

    writers, lines = [CheckpointWriter(model, int8=True) for model in models], []
    for style in models[0].generated_styles:
        row = models[0].row_of(style.name)
        glyphs = [data.frames(np.flatnonzero((hand_of == row) & unseen))]
        glyphs += [writer.write(common_unseen(), row) for writer in writers]
        lines.append((f"`{style.name}`", *(named_rightly(frames, row) for frames in glyphs)))
    table((f"Named rightly among {len(hands)}, %", "Real", *(folder or "Generated" for folder in folders)), *lines)


if __name__ == "__main__":
    main(sys.argv[1:] or [None])
