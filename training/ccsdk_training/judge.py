"""The bundled recogniser and its radical decoder, frozen, to judge generated glyphs."""

from typing import cast

from torch import Tensor, nn

from ccsdk_training.augment import resize
from ccsdk_training.checkpoint import load_aid, load_network
from ccsdk_training.data.labels import bundled_recognizer, tokens
from ccsdk_training.networks import CompactReader
from ccsdk_training.networks.radicals import RadicalDecoder


class Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        model = bundled_recognizer()
        self._side = model.side
        self.reader, self.decoder = cast(CompactReader, load_network(model)), RadicalDecoder(len(tokens()))
        self.decoder.load_state_dict(load_aid(model, "decoder"))
        self.eval().requires_grad_(False)

    def forward(self, glyphs: Tensor) -> tuple[Tensor, list[Tensor]]:
        return self.reader.read(resize(glyphs, self._side))
