"""Which printed character each picture of a hand goes with."""

from collections.abc import Sequence

import numpy as np

from ccsdk.backends import OUTPUT, open_backend
from ccsdk.pictures import network_input
from ccsdk.support.batching import in_batches
from ccsdk.support.machine import usable_cores
from ccsdk.support.terminal import progress_bar
from ccsdk_training.data.dataset import Dataset
from ccsdk_training.data.labels import bundled_recognizer


def written_forms(data: Dataset) -> np.ndarray:
    """Each picture's label, or, where that could stand for several forms, the one that the bundled recogniser sees."""
    model = bundled_recognizer()
    ambiguous = [group for group, outputs in model.members.items() if len(outputs) > 1]
    doubtful = np.flatnonzero(~data.exact & np.isin(data.labels, ambiguous))
    network = open_backend("cpu", usable_cores()).load(model)

    def choose(pictures: Sequence[int]) -> list[str]:
        logits = network.run({"image": network_input(list(data.frames(np.array(pictures))), model.side)})[OUTPUT]
        labels = data.labels[list(pictures)]
        return [model.likeliest_form(label, row) for label, row in zip(labels, logits, strict=True)]

    forms = data.labels.copy()
    forms[doubtful] = list(
        progress_bar(len(doubtful), "forms", in_batches(choose, doubtful.tolist(), 16, usable_cores()))
    )
    return forms
