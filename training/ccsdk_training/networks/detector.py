"""Finds the characters on a piece of a page."""

from torch import Tensor, nn

from ccsdk.reading.page.detection import CHANNELS
from ccsdk_training.networks.layers import Blocks, double, halve


class CompactDetector(nn.Module):
    """A colour picture to maps at a quarter of its side: where characters' middles are, and their boxes."""

    def __init__(self) -> None:
        super().__init__()
        self.at4 = nn.Sequential(halve(3, 16), halve(16, 32), Blocks(1, 32))
        self.at8 = nn.Sequential(halve(32, 48), Blocks(1, 48))
        self.at16 = nn.Sequential(halve(48, 64), Blocks(2, 64))
        self.up8, self.out8 = double(64, 48), Blocks(1, 48)
        self.up4 = double(48, 32)
        self.neck = nn.Sequential(nn.Conv2d(32, 32, 3, 1, 1, bias=False), nn.BatchNorm2d(32), nn.ReLU())
        self.head = nn.Conv2d(32, CHANNELS, 1)
        assert self.head.bias is not None
        self.head.bias.data[0] = -3  # Nearly everywhere is not a character's middle.

    def forward(self, image: Tensor) -> Tensor:
        at4 = self.at4(image.type_as(self.head.weight))
        at8 = self.at8(at4)
        at8 = self.out8(at8 + self.up8(self.at16(at8)))
        return self.head(self.neck(at4 + self.up4(at8))).float()
