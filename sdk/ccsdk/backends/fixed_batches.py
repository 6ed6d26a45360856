"""Serves any batch from a few fixed sizes, because a CUDA graph fixes shapes and addresses."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from ccsdk.backends.contract import OUTPUT, Arrays, Golden, as_floats
from ccsdk.backends.gpu_lock import on_gpu, retire
from ccsdk.backends.ranking import RANKING

SIZES = (1, 4, 16, 64, 256)


class Slot(ABC):
    """A network's buffers and recorded graph for one batch size."""

    inputs: Arrays
    """Host buffers, to be filled before `launch`. The picture's is of bytes, if the graph takes those."""
    ranks = False
    """Whether the graph has a ranking beside its logits."""

    @abstractmethod
    def launch(self, output: str) -> np.ndarray:
        """Runs, and fetches only that output. The result may be overwritten by the next launch."""

    def is_stale(self) -> bool:
        """Whether memory that its graph points at has moved."""
        return False


MakeSlot = Callable[[dict[str, tuple[int, ...]]], Slot]


class FixedBatchNetwork:
    precision = "fp16"

    def __init__(self, load: Callable[[], MakeSlot], golden: Golden) -> None:
        """`load` puts the network on the GPU, and gives what makes its slots."""
        self._golden = golden
        with on_gpu():
            self._held: list[Any] = [load(), {}]  # Nothing else refers to these, so that `retire` decides when they go.
        weakref.finalize(self, retire, self._held).atexit = False

    def run(self, inputs: Arrays) -> Arrays:
        count, largest = len(next(iter(inputs.values()))), SIZES[-1]
        parts = [
            self._run_padded({name: array[start : start + largest] for name, array in inputs.items()})
            for start in range(0, count, largest)
        ]
        return parts[0] if len(parts) == 1 else {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}

    def _run_padded(self, inputs: Arrays) -> Arrays:
        count = len(next(iter(inputs.values())))
        size = next(size for size in SIZES if size >= count)
        with on_gpu():
            output = RANKING if self._slot(size).ranks and inputs["image"].dtype == np.uint8 else OUTPUT
            return {output: _launched(self._slot(size), inputs, count, output)}

    def _slot(self, size: int) -> Slot:
        make_slot, slots = self._held
        if size not in slots or slots[size].is_stale():
            slots.pop(size, None)
            inputs = {name: np.resize(array, (size, *array.shape[1:])) for name, array in self._golden.inputs.items()}
            slot = make_slot({name: array.shape for name, array in inputs.items()})
            # Each size has kernels of its own. A first launch may only record, so the second is the one to check.
            slot.launch(OUTPUT)
            self._golden.check(logits := _launched(slot, inputs, size, OUTPUT), self.precision)
            if slot.ranks:
                self._golden.check_ranking(slot.launch(RANKING), logits)
            slots[size] = slot
        return slots[size]


def _launched(slot: Slot, inputs: Arrays, count: int, output: str) -> np.ndarray:
    # Rows past `count` keep older data, which is harmless: no row affects another.
    for name, array in inputs.items():
        buffer = slot.inputs[name]
        if buffer.dtype != np.uint8:
            array = as_floats({name: array})[name]
        elif array.dtype != np.uint8:
            array = (255 * array + 0.5).clip(0, 255)
        buffer[:count] = array
    return slot.launch(output)[:count].copy()
