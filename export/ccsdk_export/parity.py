"""Compares each exported network with PyTorch."""

import numpy as np

from ccsdk.backends import OUTPUT, Arrays, Network
from ccsdk.errors import CcsdkError
from ccsdk.models.folder import Model
from ccsdk.models.parity import EXTREME_FACTOR, TOLERANCES, differences
from ccsdk.support.terminal import Say
from ccsdk_export.example_inputs import ExampleInputs
from ccsdk_training.evaluation.inference import run_torch

_GLYPHS, _SEED = 24, 1


class ParityError(CcsdkError):
    """An exported network does not answer as its checkpoint does."""


class ParityCheck:
    def __init__(self, model: Model, samples: ExampleInputs, report: Say) -> None:
        self._model, self._report = model, report
        cases = {"glyphs": samples.glyphs(_GLYPHS, _SEED), **samples.extremes(_SEED)}
        self._cases: dict[str, tuple[Arrays, np.ndarray]] = {
            name: (inputs, run_torch(samples.network, inputs)) for name, inputs in cases.items()
        }

    def __call__(self, label: str, network: Network) -> None:
        """Reports the worst picture of each kind, and raises if one is past the tolerance for the precision.

        The glyphs go in as one batch and the rest singly, which proves that the batch size is free.
        """
        tolerance = TOLERANCES[network.precision]
        lax = EXTREME_FACTOR * tolerance
        worst = {
            name: float(differences(self._model, network.run(inputs)[OUTPUT], expected).max())
            for name, (inputs, expected) in self._cases.items()
        }
        figures = "  ".join(f"{name} {difference:6.2%}" for name, difference in worst.items())
        self._report(f"{self._model.kind:<10}  {label:<11}  {figures}  (limits {tolerance:.1%}, {lax:.1%})")
        for name, difference in worst.items():
            if not difference <= (limit := tolerance if name == "glyphs" else lax):
                raise ParityError(
                    f"the {self._model.kind}'s {label} export differs from PyTorch by {difference:.2%} on {name}, "
                    f"past the tolerance of {limit:.1%}; nothing was written"
                )
