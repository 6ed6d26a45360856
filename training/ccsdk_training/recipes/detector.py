"""The character detector, taught on pages that are composed as it goes."""

from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional

from ccsdk.models.folder import DetectorModel
from ccsdk.reading.page import words
from ccsdk.reading.page.detection import CHANNELS, SIZES, STRIDE, TILE, tile_input
from ccsdk_training.checkpoint import inherit
from ccsdk_training.data.composing import ComposedPage, Glyphs, compose
from ccsdk_training.data.dataset import Sampler
from ccsdk_training.data.labels import fold
from ccsdk_training.networks.detector import CompactDetector
from ccsdk_training.optimizer import Optimizer
from ccsdk_training.recipes.recipe import Batch, Losses, Recipe, Review, Weights

_SMALLEST_SPREAD = 0.55  # Of a character's middle, in cells of the maps.


class DetectorRecipe(Recipe):
    def build(self) -> None:
        options, data, hardware = self.options, self.data, self.hardware
        # Text is full of 一, 二 and 之, which are also the hardest to find.
        labels, label_of = np.unique(data.labels, return_inverse=True)
        often = np.exp([0.4 * words.frequency(fold(label)) for label in labels.tolist()])
        often[np.isin(labels, list("一二三之人川小八心以不上下也了"))] *= 8
        self._draw = Sampler(data.with_shares(often[label_of] * (data.parts != "test")))
        network = CompactDetector()
        if old := self.starting_model("detector", "compact-detector"):
            inherit(network, load_file(old.path("weights")))
        self.hold(network)
        self.optimizers = {
            "detector": Optimizer(
                self.networks["trained"].parameters(), hardware, options.learning_rate, decay=0.03, clip=10, muon=True
            )
        }

    def batch(self, random: np.random.Generator) -> Batch:
        pages = [self._page(random) for _ in range(self.options.batch_size)]
        return {
            "image": self.hardware.tensor(tile_input([page.pixels for page in pages])),
            "target": self.hardware.tensor(np.stack([_targets(page) for page in pages])),
        }

    def step(self, batch: Batch) -> Losses:
        with self.hardware.fast_precision():
            maps = self.networks["trained"](batch["image"].contiguous(memory_format=torch.channels_last))
        target = batch["target"]
        nearness, counted, share = target[:, 0], target[:, CHANNELS], target[:, CHANNELS + 1]
        chance, is_middle = maps[:, 0].sigmoid(), nearness == 1
        # CenterNet's focal loss: a cell beside a middle is hardly blamed for claiming it.
        found = -functional.logsigmoid(maps[:, 0]) * (1 - chance) ** 2
        invented = -functional.logsigmoid(-maps[:, 0]) * chance**2 * (1 - nearness) ** 4
        count = share.sum().clamp(min=10)
        polarity = functional.binary_cross_entropy_with_logits(maps[:, 5], target[:, 5], reduction="none")
        losses = {
            "middle": (torch.where(is_middle, found, invented) * counted).sum() / count,
            "box": ((maps[:, 1:5] - target[:, 1:5]).abs().sum(1) * share).sum() / count,
            "polarity": (polarity * share).sum() / count,
        }
        self.optimizers["detector"].step(losses["middle"] + 2 * losses["box"] + 0.2 * losses["polarity"])
        return losses

    def review(self) -> Review:
        model = DetectorModel(folder=Path(), architecture="compact-detector", options={}, side=TILE)
        pages = [self._page(np.random.default_rng(seed)).pixels for seed in range(8)]
        with torch.no_grad():
            found = self.networks["averaged"](self.hardware.tensor(tile_input(pages)))[:, 0].sigmoid().cpu().numpy()
        middles = cv2.resize(np.hstack(list(found)), None, fx=STRIDE, fy=STRIDE, interpolation=cv2.INTER_NEAREST)
        picture = np.vstack([cv2.cvtColor(np.hstack(pages), cv2.COLOR_RGB2GRAY), (255 * middles).astype(np.uint8)])
        return Review([Weights(model, self.networks["averaged"].state_dict(), {})], {}, Image.fromarray(picture))

    def _page(self, random: np.random.Generator) -> ComposedPage:
        """Writing that is far too large or too small has nothing to find, so that a page's own scale stands out."""
        side, (smallest, largest) = self.options.side, map(float, SIZES)
        (low, high), wanted = ((smallest, largest), True)
        if (lot := random.random()) < 0.6:
            low, high = 22, 36
        elif lot > 0.85:
            (low, high), wanted = ((5, 6) if lot > 0.99 else (1.7 * largest, 4 * largest)), False
        page = compose(random, self._glyphs(random), np.exp(random.uniform(*np.log([low, high]))), side, side, True)
        return page if wanted else page._replace(boxes=page.boxes[:0])

    def _glyphs(self, random: np.random.Generator) -> Glyphs:
        """Most pages keep to one source, as they would to one script."""
        while True:
            chosen = self._draw(random, 40)
            chosen = chosen[(self.data.source[chosen] == self.data.source[chosen[0]]) | (random.random(40) < 0.1)]
            yield from zip(self.data.frames(chosen), self.data.labels[chosen].tolist(), strict=True)


def _targets(page: ComposedPage) -> np.ndarray:
    """The network's maps; then where its mistakes count; then each cell's share in teaching its character's box."""
    cells = len(page.pixels) // STRIDE
    target, places = np.zeros((CHANNELS + 2, cells, cells), np.float32), np.arange(cells) + 0.5
    target[5], target[CHANNELS] = page.light_ink, 1
    for left, top, right, bottom in (page.boxes / STRIDE).tolist():
        x, y, width, height = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
        rows, columns = (
            slice(max(0, int(top - 1)), max(0, int(bottom + 2))),
            slice(max(0, int(left - 1)), max(0, int(right + 2))),
        )
        if not (0.2 * width < x < cells - 0.2 * width and 0.2 * height < y < cells - 0.2 * height):
            target[CHANNELS, rows, columns] = 0  # Too much of it is cut off to say.
            continue
        dx, dy = x - places[columns], (y - places[rows])[:, None]
        spread_x, spread_y = (max(_SMALLEST_SPREAD, side / 7) for side in (width, height))
        nearness = np.exp(-((dx / spread_x) ** 2 + (dy / spread_y) ** 2) / 2)
        nearness /= nearness.max()
        area = target[:, rows, columns]
        own = nearness > area[0]
        for channel, values in enumerate((nearness, dx / 4, dy / 4, np.log(width / 7), np.log(height / 7))):
            np.copyto(area[channel], values, where=own)
        np.copyto(area[CHANNELS + 1], nearness / nearness.sum(), where=own)
    return target
