"""What the training loop needs from a recipe."""

import copy
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from ccsdk.errors import InputError
from ccsdk.models.folder import Model
from ccsdk_training.checkpoint import Tensors
from ccsdk_training.data.dataset import Dataset
from ccsdk_training.hardware import FrameStore, Hardware
from ccsdk_training.optimizer import Optimizer
from ccsdk_training.options import Options

Batch = dict[str, Tensor]
Losses = dict[str, Tensor]


class Weights(NamedTuple):
    """One model of a checkpoint."""

    model: Model
    weights: Tensors
    aids: Tensors


class Review(NamedTuple):
    """How the run stands, and what to save."""

    models: list[Weights]
    figures: dict[str, float]
    sheet: Image.Image


class Recipe(ABC):
    """`networks` and `optimizers` hold all of a run's state. Its randomness comes from the step's number alone."""

    networks: nn.ModuleDict
    optimizers: dict[str, Optimizer]
    averaging = 0.004
    """How far `networks["averaged"]`, if there is one, moves towards `networks["trained"]` at each step."""
    progress = 0.0
    """The share of the budget that was spent before this step. A recorded CUDA graph does not see it change."""

    def __init__(self, options: Options, data: Dataset, start: dict[str, Model], hardware: Hardware) -> None:
        """`start` holds the models to start from, by kind. It is empty for a run from nothing."""
        self.options, self.data, self.hardware = options, data, hardware
        self._start = start
        self._frames = FrameStore(data.files, hardware)
        self.build()

    @abstractmethod
    def build(self) -> None:
        """Makes the networks, their optimisers, and what draws the batches."""

    @abstractmethod
    def batch(self, random: np.random.Generator) -> Batch:
        """A step's inputs, on the device, and of the same shapes each time."""

    @abstractmethod
    def step(self, batch: Batch) -> Losses:
        """Learns from a batch. It never waits for the device, so that it can be recorded as one CUDA graph."""

    @abstractmethod
    def review(self) -> Review:
        """Measures the networks without changing them."""

    def rate_factor(self, step: int, progress: float) -> float:
        """A short warm-up, a plateau, and a straight fall over the last 60% of the budget."""
        return min(max((step + 10) / 200, 10 * progress), 1, 0.02 + (1 - progress) / 0.6)

    def after_step(self, step: int) -> None:
        if "averaged" in self.networks:
            averaged, trained = (
                [tensor for tensor in self.networks[name].state_dict().values() if tensor.is_floating_point()]
                for name in ("averaged", "trained")
            )
            # Early on it follows closely, or a short run would save little but its starting weights.
            torch._foreach_lerp_(averaged, trained, max(self.averaging, 10 / (step + 10)))

    def pictures(self, positions: np.ndarray) -> Tensor:
        return self._frames.take(self.data.row[positions], self.data.source[positions])

    def starting_model(self, kind: str, architecture: str) -> Model | None:
        if not self._start:
            return None
        model = self._start.get(kind)
        if model is None or model.architecture != architecture:
            found = f"its {kind} is {model.architecture}" if model else f"it has no {kind}"
            raise InputError(f"cannot start {architecture} from {self.options.start_from!r}: {found}")
        return model

    def hold(self, trained: nn.Module, **others: nn.Module) -> None:
        """Places the networks, with an averaged copy of the one that is saved."""
        averaged = copy.deepcopy(trained).eval().requires_grad_(False)
        self.networks = self.hardware.place(nn.ModuleDict({"trained": trained, "averaged": averaged, **others}))

    def aids(self, *names: str) -> Tensors:
        return {key: tensor for key, tensor in self.networks.state_dict().items() if key.split(".")[0] in names}


def least_squares(scores: list[Tensor], target: float) -> Tensor:
    """The adversarial loss, summed over scales."""
    return torch.stack([(score.float() - target).square().mean() for score in scores]).sum()
