"""One set of weights and the way that it learns."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from ccsdk_training.checkpoint import under
from ccsdk_training.hardware import Hardware
from ccsdk_training.muon import Muon


class Optimizer:
    """AdamW. If `muon`, a CPU uses Muon for wide convolutions: it learns more from each picture, which a CPU lacks."""

    def __init__(
        self,
        parameters: Iterable[nn.Parameter],
        hardware: Hardware,
        rate: float,
        *,
        betas: tuple[float, float] = (0.9, 0.99),
        decay: float = 0,
        decoupled: bool = True,
        clip: float | None = None,
        muon: bool = False,
    ) -> None:
        self.parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self._hardware, self._rate, self._clip = hardware, rate, clip
        self._wide = [
            p for p in self.parameters if muon and not hardware.on_gpu and p.ndim == 4 and min(p.shape[:2]) >= 16
        ]
        rest = [p for p in self.parameters if not any(p is wide for wide in self._wide)]
        groups: list[dict[str, Any]] = [
            {"params": [p for p in rest if p.ndim > 1], "weight_decay": decay},
            {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0 if decoupled else decay},
        ]
        # The rate is a tensor so that it can change under a recorded CUDA graph.
        self._current_rate = hardware.tensor(rate)
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(
                groups,
                self._current_rate,
                betas,
                fused=True,
                capturable=hardware.on_gpu,
                decoupled_weight_decay=decoupled,
            )
        ]
        self._matrices = [_as_matrix(weight.detach()) for weight in self._wide]
        if self._matrices:
            momentum = 0.95 if betas[0] >= 0.9 else 0.8  # Against a critic, less momentum is steadier.
            self._optimisers.append(Muon(self._matrices, rate, decay, momentum, hardware.bfloat16))

    def scale_rate(self, factor: float) -> None:
        self._current_rate.fill_(self._rate * factor)
        for muon in self._optimisers[1:]:
            muon.param_groups[0]["lr"] = self._rate * factor

    def step(self, loss: Tensor) -> None:
        """Moves these weights, and no others, down the loss."""
        for parameter in self.parameters:
            parameter.grad = None
        loss.backward(inputs=self.parameters)
        self.apply()

    def apply(self) -> None:
        """Moves the weights down the gradients that they hold."""
        self._hardware.average([p.grad for p in self.parameters if p.grad is not None])
        if self._clip:
            nn.utils.clip_grad_norm_(self.parameters, self._clip)
        for matrix, weight in zip(self._matrices, self._wide, strict=True):
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for optimiser in self._optimisers:
            optimiser.step()

    def state(self) -> dict[str, Tensor]:
        """Keyed by the weight's position, so that a run can move between a CPU and a GPU."""
        return {
            f"{position}.{name}": value
            for position, (optimiser, weight) in enumerate(self._owners())
            for name, value in optimiser.state.get(weight, {}).items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        for position, (optimiser, weight) in enumerate(self._owners()):
            saved = under(str(position), state)
            if isinstance(optimiser, Muon) and "exp_avg" in saved:  # Adam's mean gradient serves as well.
                saved = {"momentum_buffer": saved["exp_avg"].permute(0, 2, 3, 1).flatten(1)}
            if "step" in saved or isinstance(optimiser, Muon):
                # The fused kernel needs each tensor laid out as its weight is.
                optimiser.state[weight] = {
                    name: torch.empty_like(value if name == "step" else weight, device=weight.device).copy_(value)
                    for name, value in saved.items()
                }

    def _owners(self) -> list[tuple[torch.optim.Optimizer, Tensor]]:
        matrices = dict(zip(map(id, self._wide), self._matrices, strict=True))
        return [
            (self._optimisers[-1], matrices[id(p)]) if id(p) in matrices else (self._optimisers[0], p)
            for p in self.parameters
        ]


def _as_matrix(filters: Tensor) -> Tensor:
    """A view, not a copy, since the filters are stored channels last."""
    return filters.permute(0, 2, 3, 1).view(len(filters), -1)
