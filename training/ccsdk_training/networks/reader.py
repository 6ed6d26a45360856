"""The compact recogniser: EM6's job, done by a residual network."""

from torch import Tensor, nn
from torch.nn import functional

from ccsdk_training.networks.layers import Blocks, halve


class CompactReader(nn.Module):
    """A picture to one logit for each written form."""

    def __init__(self, classes: int, side: int = 96) -> None:
        super().__init__()
        self.stages = nn.Sequential(
            nn.Sequential(halve(1, 32), halve(32, 64), Blocks(1, 64)),
            nn.Sequential(halve(64, 128), Blocks(3, 128)),
            nn.Sequential(halve(128, 256), Blocks(3, 256)),
        )
        self.embed = nn.Sequential(
            nn.Conv2d(256, 512, 1, bias=False),
            nn.BatchNorm2d(512),
            nn.ReLU(),
            # Learnt pooling: where a stroke lies matters, which an average would lose.
            nn.Conv2d(512, 512, side // 16, groups=512, bias=False),
            nn.Flatten(),
            nn.BatchNorm1d(512),
            nn.Dropout(0.1),
            nn.Linear(512, 256, bias=False),
            nn.BatchNorm1d(256),
        )
        self._cells = side // 16
        self.classify = nn.Linear(256, classes)

    def forward(self, image: Tensor) -> Tensor:
        return self.read(image)[0]

    def read(self, image: Tensor, smaller: bool = False) -> tuple[Tensor, list[Tensor]]:
        """The logits, and each stage's feature maps. `smaller` lets the picture be under the network's side."""
        maps = [image.type_as(self.classify.weight)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        last = functional.interpolate(maps[-1], self._cells, mode="bilinear") if smaller else maps[-1]
        return self.classify(self.embed(last)).float(), maps[1:]
