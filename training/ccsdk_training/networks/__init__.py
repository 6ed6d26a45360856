"""Networks, by the names that checkpoints use.

Glyphs are N x 1 x H x W, ink 1 on paper 0. Each network meets one of the contracts in `docs/formats.md`, takes
FP32 inputs whatever its own precision, and casts with `type_as`, so that one trace serves every device and dtype.
"""

from collections.abc import Callable
from functools import partial

from torch import nn

from ccsdk_training.networks.detector import CompactDetector
from ccsdk_training.networks.em6 import DenseNet18, Em6, PaperRecognizer
from ccsdk_training.networks.rcgan import Translator
from ccsdk_training.networks.reader import CompactReader
from ccsdk_training.networks.writer import CompactWriter

ARCHITECTURES: dict[str, Callable[..., nn.Module]] = {
    "compact-reader": CompactReader,
    "em6": partial(PaperRecognizer, Em6, three_way=False),
    "densenet18": partial(PaperRecognizer, DenseNet18, three_way=False),
    "three-way-em6": partial(PaperRecognizer, Em6, three_way=True),
    "three-way-densenet18": partial(PaperRecognizer, DenseNet18, three_way=True),
    "compact-writer": CompactWriter,
    "compact-detector": CompactDetector,
    "rcgan": Translator,
}
