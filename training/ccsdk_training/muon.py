"""Muon, which steps along the orthogonal matrix that is nearest to the momentum.

PyTorch's own always multiplies in bfloat16, which is a hundred times slower on a processor that lacks it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_ITERATIONS, _QUINTIC = 5, (3.4445, -4.775, 2.0315)
_ADAMS_STRIDE = 0.2  # The root mean square of a step, so that one rate serves both.


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float, momentum: float, bfloat16: bool) -> None:
        super().__init__(matrices, {"lr": rate})
        self._decay, self._momentum, self._dtype = decay, momentum, torch.bfloat16 if bfloat16 else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
            state = self.state[matrix]
            if not state:
                state["momentum_buffer"] = torch.zeros_like(matrix)
            mean = state["momentum_buffer"].lerp_(matrix.grad, 1 - self._momentum)
            move = orthogonalised(matrix.grad.lerp(mean, self._momentum).to(self._dtype))
            stride = _ADAMS_STRIDE * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * self._decay).sub_(move, alpha=group["lr"] * stride)


def orthogonalised(matrix: Tensor) -> Tensor:
    """With every singular value near 1, by Newton and Schulz's iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    first, third, fifth = _QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        square = matrix @ matrix.T
        matrix = matrix.addmm(square.addmm(square, square, beta=third, alpha=fifth), matrix, beta=first)
    return matrix
