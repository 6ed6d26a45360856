"""What every back end provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar, Protocol

import numpy as np

from ccsdk.backends.ranking import Ranker
from ccsdk.errors import BackendError, CcsdkError
from ccsdk.models.folder import Model, RecognizerModel
from ccsdk.models.parity import TOLERANCES, differences
from ccsdk.pictures.framing import BYTE_SCALE

Arrays = Mapping[str, np.ndarray]
OUTPUT = "logits"
PICTURES = ("image", "source")
"""The inputs that may be bytes. Each network has one."""


class Network(Protocol):
    precision: str

    def run(self, inputs: Arrays) -> Arrays:
        """Named arrays in and out, all of one batch size. Safe from any thread; the results are the caller's.

        All are FP32, and the output is `logits`. But the picture may be bytes, which is quicker, and a recogniser may
        answer those with a `ranking` instead. A GPU rounds a picture to bytes in any case.
        """


def as_floats(inputs: Arrays) -> Arrays:
    """For a graph that takes no bytes."""
    return {name: array * BYTE_SCALE if array.dtype == np.uint8 else array for name, array in inputs.items()}


class Golden:
    """A model's stored input, and the output that PyTorch gave for it."""

    def __init__(self, model: Model, backend: str) -> None:
        self._model, self._backend = model, backend
        with np.load(model.path("golden"), allow_pickle=False) as file:
            self.inputs = dict(file)
        self._expected = self.inputs.pop(OUTPUT)

    def check(self, logits: np.ndarray, precision: str) -> None:
        """`logits` are for the input, repeated to fill a batch of any size."""
        expected = np.resize(self._expected, (len(logits), *self._expected.shape[1:]))
        if not (difference := differences(self._model, logits, expected).max()) <= TOLERANCES[precision]:
            raise BackendError(
                f"the {self._backend} back end does not reproduce the {self._model.kind}'s golden output in a batch of "
                f"{len(logits)} (it is off by {difference:.1%}); export the model again, or choose another back end"
            )

    def check_ranking(self, ranking: np.ndarray, logits: np.ndarray) -> None:
        assert isinstance(self._model, RecognizerModel)
        if not Ranker(self._model).agrees(ranking, logits):
            raise BackendError(
                f"the {self._backend} back end ranks characters wrongly in a batch of {len(logits)}; "
                "choose another back end"
            )


class Backend(ABC):
    """Making one raises `BackendError` if it cannot run on this machine."""

    name: ClassVar[str]
    device: str
    batch: int
    """How many items to give a network at once."""
    loads_slowly = False
    """Whether a new model can take minutes."""

    def __init__(self, threads: int, named: bool) -> None:
        self.threads = threads
        self.named = named
        """Whether the user chose this back end, and so vouches for a model folder's files that can hold code."""

    @abstractmethod
    def open(self, model: Model, golden: Golden) -> Network:
        """The model's network, unchecked. One that prepares itself anew for each batch size checks each."""

    def load(self, model: Model) -> Network:
        """The model's network, once it has reproduced the golden output."""
        golden = Golden(model, self.name)
        with self.explained(f"could not load the {model.kind}"):
            network = self.open(model, golden)
            golden.check(network.run(golden.inputs)[OUTPUT], network.precision)
        return network

    @contextmanager
    def explained(self, failure: str) -> Iterator[None]:
        """Each runtime has exceptions of its own; callers get one kind."""
        try:
            yield
        except CcsdkError:
            raise
        except Exception as error:
            raise BackendError(f"the {self.name} back end {failure}: {' '.join(str(error).split())}") from error
