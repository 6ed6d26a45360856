"""The compact generator: it warps a printed glyph into a hand's layout, then inks it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccsdk_training.networks.layers import STYLE_WIDTH, Blocks, double, halve

SIDE, KNOTS = 128, 16


def _placed(maps: Tensor, place: Tensor) -> Tensor:
    """Tells each cell where it is. The cast keeps the rest of the network in low precision under autocast."""
    return maps + place.type_as(maps)


class Warp(nn.Module):
    """Resamples a picture by a 2 x 16 x 16 field of (x, y) offsets, measured in knot spacings.

    Its tables are not checkpoint tensors and stay in FP32: an FP16 grid would put steps into every stroke.
    """

    spline: Tensor
    grid: Tensor

    def __init__(self, side: int = SIDE) -> None:
        super().__init__()
        spline = functional.interpolate(torch.eye(KNOTS)[None, None], (side, KNOTS), mode="bicubic")[0, 0]
        centres = (torch.arange(side) + 0.5) * (2 / side) - 1
        self.register_buffer("spline", spline, persistent=False)
        self.register_buffer("grid", torch.stack(torch.meshgrid(centres, centres, indexing="xy")), persistent=False)

    def forward(self, picture: Tensor, field: Tensor, like: Tensor | None = None) -> Tensor:
        """The small offsets are found in the precision of `like`: TensorRT-RTX has no FP32 product on Turing."""
        like = field if like is None else like
        with torch.autocast(picture.device.type, enabled=False):
            # The spline is on the right both times, since ONNX Runtime has replayed a 2-D by 4-D product wrongly.
            spline, knots = self.spline.T.type_as(like), (field * (2 / KNOTS)).type_as(like)
            grid = self.grid + ((knots.transpose(2, 3) @ spline).transpose(2, 3) @ spline).float()
            return functional.grid_sample(picture, grid.permute(0, 2, 3, 1), align_corners=False)


class FieldNet(nn.Module):
    """Pictures to a field of offsets, which is zero before training."""

    def __init__(self, inputs: int, width: int, blocks: int, styled: bool) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.AvgPool2d(2), halve(inputs, 32), halve(32, width))
        self.place = nn.Parameter(torch.zeros(1, width, KNOTS, KNOTS))
        self.down, self.deep = halve(width, 2 * width), Blocks(blocks, 2 * width, styled)
        self.up, self.mid = double(2 * width, width), Blocks(1, width, styled)
        self.head = nn.Conv2d(width, 2, 3, 1, 1)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, pictures: Tensor, style: Tensor | None = None) -> Tensor:
        fine = _placed(self.stem(pictures.type_as(self.place)), self.place)
        coarse = self.deep(self.down(fine), style)
        return self.head(self.mid(fine + self.up(coarse), style)).float() * 0.25


class Inker(nn.Module):
    """A U-Net from a warped printed glyph to ink logits. Layers are named after the side that they work at."""

    def __init__(self) -> None:
        super().__init__()
        self.down64 = halve(1, 32)
        self.down32, self.in32 = halve(32, 80), Blocks(1, 80, styled=True)
        self.down16, self.in16 = halve(80, 160), Blocks(1, 160, styled=True)
        self.place = nn.Parameter(torch.zeros(1, 160, 16, 16))
        self.down8, self.at8 = halve(160, 192), Blocks(2, 192, styled=True)
        self.up16, self.out16 = double(192, 160), Blocks(3, 160, styled=True)
        self.up32, self.out32 = double(160, 80), Blocks(2, 80, styled=True)
        self.up64, self.out64 = double(80, 32), Blocks(1, 32, styled=True)
        self.head = nn.Sequential(nn.Conv2d(32, 4, 3, 1, 1), nn.PixelShuffle(2))

    def forward(self, placed: Tensor, style: Tensor) -> Tensor:
        at64 = self.down64(placed.type_as(style))
        at32 = self.in32(self.down32(at64), style)
        at16 = self.in16(_placed(self.down16(at32), self.place), style)
        at8 = self.at8(self.down8(at16), style)
        at16 = self.out16(at16 + self.up16(at8), style)
        at32 = self.out32(at32 + self.up32(at16), style)
        return self.head(self.out64(at64 + self.up64(at32), style)).float()


class CompactWriter(nn.Module):
    """A printed glyph, a style vector and a jitter field to ink logits. Warping first keeps every stroke."""

    def __init__(self, styles: int) -> None:
        super().__init__()
        self.styles = nn.Embedding(styles, STYLE_WIDTH)
        nn.init.normal_(self.styles.weight, std=0.3)
        self.layout, self.warp, self.inker = FieldNet(1, 96, blocks=3, styled=True), Warp(), Inker()
        # How much of the warped print shows through, so that an untrained writer already draws the character.
        self.guide = nn.Parameter(torch.full((1,), 3.0))

    def forward(self, source: Tensor, style: Tensor, jitter: Tensor) -> Tensor:
        style = style.type_as(self.inker.place)
        return self.ink(self.warp(source, self.layout(source, style) + jitter, style), style)

    def ink(self, placed: Tensor, style: Tensor) -> Tensor:
        return self.inker(placed, style) + self.guide.float() * (2 * placed - 1)
