"""A model's network, from its checkpoint or from its INT8 graph, under the back ends' contract."""

import numpy as np
import torch

from ccsdk.backends import OUTPUT, Arrays, Network, as_floats, open_backend
from ccsdk.models.folder import Model
from ccsdk.support.machine import usable_cores
from ccsdk_training.checkpoint import load_network


@torch.inference_mode()
def run_torch(network: torch.nn.Module, inputs: Arrays) -> np.ndarray:
    """The reference answer, from wherever the network is."""
    device = next(network.parameters()).device
    parts = ({name: torch.tensor(array, device=device) for name, array in part.items()} for part in split(inputs))
    return np.concatenate([network(**part).cpu().numpy() for part in parts])


def split(inputs: Arrays, size: int = 16) -> list[Arrays]:
    count = len(next(iter(inputs.values())))
    return [{name: array[start : start + size] for name, array in inputs.items()} for start in range(0, count, size)]


class TorchNetwork:
    precision = "fp32"

    def __init__(self, model: Model) -> None:
        self.module = load_network(model).to("cuda" if torch.cuda.is_available() else "cpu")

    def run(self, inputs: Arrays) -> Arrays:
        return {OUTPUT: run_torch(self.module, as_floats(inputs))}


def open_network(model: Model, int8: bool) -> Network:
    if int8:
        model.path("int8")  # Raises if there is none; the back end would take FP32 instead.
    return open_backend("cpu", usable_cores()).load(model) if int8 else TorchNetwork(model)
