"""All five recognisers. The compact one also spells radicals, and learns to be unsure of what is not writing."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ccsdk.models.folder import RecognizerModel
from ccsdk_training import augment
from ccsdk_training.checkpoint import inherit, load_aid
from ccsdk_training.data import cache
from ccsdk_training.data.dataset import Dataset, Sampler
from ccsdk_training.data.labels import PADDING, fold, spelling_table, tokens
from ccsdk_training.data.recombining import recombined
from ccsdk_training.evaluation.calibration import GroupedLogits
from ccsdk_training.evaluation.sheets import sheet
from ccsdk_training.hardware import FrameStore
from ccsdk_training.networks import ARCHITECTURES, CompactReader
from ccsdk_training.networks.radicals import RadicalDecoder
from ccsdk_training.optimizer import Optimizer
from ccsdk_training.recipes.recipe import Batch, Losses, Recipe, Review, Weights

_SMOOTHING = 0.1
_CLUTTER_EVERY, _CLUTTER_WEIGHT, _MOST_CLUTTER = 20, 0.05, 24_000
_MOST_VALIDATED = 1500


class RecognizerRecipe(Recipe):
    def build(self) -> None:
        options, data, hardware = self.options, self.data, self.hardware
        self._compact = options.preset == "compact"
        architecture = "compact-reader" if self._compact else options.preset
        old = cast(RecognizerModel | None, self.starting_model("recognizer", architecture))
        training, validation = data.split(options.validation)
        self._validation = np.random.default_rng(0).permutation(np.flatnonzero(validation))[:_MOST_VALIDATED]

        names = self._class_names(data, training | validation, old)
        self._class_of = np.searchsorted(names, data.class_names()).clip(max=len(names) - 1)
        classes = "".join(name[0] for name in names)
        self._model = RecognizerModel(
            folder=Path(),
            architecture=architecture,
            options={"classes": len(classes), "side": options.side},
            side=options.side,
            classes=classes,
            groups="".join(map(fold, classes)),
        )
        self._group_of = hardware.tensor([ord(group) for group in self._model.groups])
        self._spellings = hardware.tensor(spelling_table(classes))

        # The paper augments each class up to a least number of pictures; drawing scarce ones more often is the same.
        sizes = np.bincount(self._class_of[training], minlength=len(classes)).clip(1)[self._class_of]
        often = np.maximum(1, options.balance / sizes) * data.commonness() ** options.favour_common
        self._draw = Sampler(data.with_shares(training * often))
        self._clutter_count = options.batch_size // _CLUTTER_EVERY if self._compact else 0
        if self._clutter_count:
            self._clutter_size = min(_MOST_CLUTTER, 1000 * (1 + len(data) // 10_000))
            self._clutter = FrameStore([cache.clutter(self._clutter_size)], hardware)
        self._recombined_count = int(options.recombine * options.batch_size)
        if self._recombined_count:
            file, labels = recombined(data, np.flatnonzero(training & (data.source == 0)), dict.fromkeys(classes))
            self._recombined, self._recombined_class = FrameStore([file], hardware), np.searchsorted(names, labels)

        network, decoder = ARCHITECTURES[architecture](**self._model.options), RadicalDecoder(len(tokens()))
        if old:
            rows = _numbered(old.classes)
            inherit(
                network, load_file(old.path("weights")), {"classify.": [rows.get(k, -1) for k in _numbered(classes)]}
            )
            inherit(decoder, load_aid(old, "decoder"))
        self._spells = self._compact and options.radical_weight > 0
        self.hold(network, **({"decoder": decoder} if self._spells else {}))
        self.optimizers = {
            "recognizer": Optimizer(
                self.networks.parameters(), hardware, options.learning_rate, decay=0.08, clip=5, muon=self._compact
            )
        }

    @staticmethod
    def _class_names(data: Dataset, used: np.ndarray, old: RecognizerModel | None) -> list[str]:
        """The data's labels, and any other forms of them that the starting model knows."""
        names, labels = set(data.class_names()[used].tolist()), set(data.labels[used].tolist())
        groups = set(map(fold, labels))
        return sorted(names | {f"{c}0" for c in (old.classes if old else "") if c not in labels and fold(c) in groups})

    def batch(self, random: np.random.Generator) -> Batch:
        chosen = self._draw(random, self.options.batch_size - self._clutter_count - self._recombined_count)
        frames, classes, exact = self.pictures(chosen), self._class_of[chosen], self.data.exact[chosen]
        if self._recombined_count:
            made = random.integers(len(self._recombined_class), size=self._recombined_count)
            order = random.permutation(len(chosen) + len(made))  # Not all of a batch is spelt.
            frames = torch.cat([frames, self._recombined.take(made)])[self.hardware.tensor(order)]
            classes = np.concatenate([classes, self._recombined_class[made]])[order]
            exact = np.pad(exact, (0, len(made)), constant_values=True)[order]
        batch = {"frames": frames, "class": self.hardware.tensor(classes), "exact": self.hardware.tensor(exact)}
        if self._clutter_count:
            batch["clutter"] = self._clutter.take(random.integers(self._clutter_size, size=self._clutter_count))
        return batch

    def step(self, batch: Batch) -> Losses:
        count, side = len(batch["class"]), self._side()
        images = augment.AUGMENTATIONS[self.options.augment](batch["frames"], side)
        if self._clutter_count:
            images = torch.cat([images, augment.resize(batch["clutter"], side)])
        logits, maps = self._read(self.networks["trained"], images)
        everything = logits.log_softmax(1)
        allowed = everything[:count].masked_fill(~self.accepted(batch["class"], batch["exact"]), -1e4)

        losses = {"character": -allowed.logsumexp(1).mean()}
        total = (1 - _SMOOTHING) * losses["character"] - _SMOOTHING * everything[:count].mean()
        if self._clutter_count:
            total = total - _CLUTTER_WEIGHT * everything[count:].mean()
        if self._spells:
            spelt = count if self.hardware.on_gpu else (count + 1) // 2  # A CPU learns more from its time so.
            spelling = self._spellings[allowed[:spelt].argmax(1)]
            with nullcontext() if self.hardware.on_gpu else self.hardware.fast_precision():
                likelihood = self.networks["decoder"](maps[-1][:spelt], spelling)
            losses["radical"] = likelihood.sum() / (spelling != PADDING).sum().clamp(min=1)
            total = total + self.options.radical_weight * losses["radical"]
        self.optimizers["recognizer"].step(total)
        return losses

    def _side(self) -> int:
        """A CPU gets through twice as many pictures at two thirds of the side."""
        coarse = self.progress < self.options.coarse and not self.hardware.on_gpu
        return self.options.side * 2 // 3 if coarse else self.options.side

    def _read(self, network: nn.Module, images: Tensor) -> tuple[Tensor, list[Tensor]]:
        with self.hardware.fast_precision():
            if isinstance(network, CompactReader):
                return network.read(images, smaller=images.shape[-1] < self.options.side)
            return network(images), []

    def accepted(self, classes: Tensor, exact: Tensor) -> Tensor:
        """Which outputs count as right for each picture: its own class, or else any form of its character."""
        own = classes[:, None] == torch.arange(len(self._group_of), device=classes.device)
        return torch.where(exact[:, None], own, self._group_of[classes, None] == self._group_of)

    @torch.no_grad()
    def review(self) -> Review:
        averaged, model, figures = self.networks["averaged"], self._model, {}
        if len(self._validation):
            parts = np.array_split(self._validation, len(self._validation) // 128 + 1)
            images = (augment.resize(self.pictures(part), self._side()) for part in parts)
            logits = torch.cat([self._read(averaged, part)[0] for part in images])
            scored = GroupedLogits(logits.cpu().numpy(), model.groups, self.data.labels[self._validation])
            model = replace(model, temperature=scored.best_temperature())
            figures = scored.figures(model.temperature)
        shown = self.pictures(self._draw(np.random.default_rng(0), 48))
        augmented = augment.AUGMENTATIONS[self.options.augment](shown, model.side)
        picture = sheet(
            {str(row): part for row, part in enumerate(augmented.cpu().numpy().reshape(4, 12, -1, model.side))}
        )
        return Review([Weights(model, averaged.state_dict(), self.aids("decoder"))], figures, picture)


def _numbered(classes: str) -> dict[tuple[str, int], int]:
    """The row of each class, by its character and by which of that character's variants it is."""
    seen: Counter[str] = Counter()
    rows = {}
    for row, char in enumerate(classes):
        rows[char, seen[char]] = row
        seen[char] += 1
    return rows
