"""The networks of RC-GAN (Ye, Zhang, Yang and Du, 2024). `docs/papers.md` says which details are reconstructed.

Inside, pictures run from -1 (paper) to 1 (ink).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccsdk_training.networks.writer import Warp

_LEAK = 0.2


def _conv(inputs: int, outputs: int, kernel: int, bias: bool = True) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, padding_mode="reflect", bias=bias)


class PatchConv(nn.Conv2d):
    """The discriminator's 4 x 4 convolution. Below 128 pixels its last maps are too small to reflect, and repeat."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__(inputs, outputs, 4, stride)

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[-1] < 2:
            return super().forward(functional.pad(x, (1, 2, 1, 2), "replicate"))
        return super().forward(functional.pad(x, (1, 1, 1, 1), "reflect"))


def _patch_step(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    return nn.Sequential(PatchConv(inputs, outputs, stride), nn.LeakyReLU(_LEAK))


class Encoder(nn.Module):
    """The discriminator's first part, whose maps are also the generator's input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.down = nn.Sequential(_patch_step(1, width, 2), _patch_step(width, 2 * width, 2))
        self.judge = nn.Linear(4 * width, 1, bias=False)
        self.mix = nn.Conv2d(4 * width, 2 * width, 1)
        self.attention = nn.Parameter(torch.zeros(1))

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """The maps, and the finest scale's real-or-fake score, whose weights say which channels to attend to."""
        maps = self.down(picture)
        score = self.judge(torch.cat([maps.mean((2, 3)), maps.amax((2, 3))], 1))
        attended = self.mix(torch.cat([maps, maps], 1) * self.judge.weight[..., None, None])
        return functional.leaky_relu(maps + self.attention.type_as(maps) * attended, _LEAK), score


class Classifier(nn.Module):
    """The rest of the discriminator: scores for patches of 70 and of 286 pixels."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shared = _patch_step(2 * width, 4 * width, 2)
        self.middle = nn.Sequential(_patch_step(4 * width, 8 * width, 1), PatchConv(8 * width, 1, 1))
        self.broad = nn.Sequential(
            _patch_step(4 * width, 8 * width, 2),
            _patch_step(8 * width, 16 * width, 2),
            _patch_step(16 * width, 32 * width, 1),
            PatchConv(32 * width, 1, 1),
        )

    def forward(self, maps: Tensor) -> list[Tensor]:
        shared = self.shared(maps)
        return [self.middle(shared), self.broad(shared)]


class LayerInstanceNorm(nn.Module):
    """A learnt blend, for each channel, of instance norm and layer norm. Given a scale and shift, it is AdaLIN."""

    def __init__(self, channels: int, adaptive: bool = False) -> None:
        super().__init__()
        # As in NICE-GAN, AdaLIN starts close to instance norm and the rest close to layer norm.
        self.blend = nn.Parameter(torch.full((channels, 1, 1), 2.2 if adaptive else -2.2))
        if not adaptive:
            self.scale, self.shift = nn.Parameter(torch.ones(channels, 1, 1)), nn.Parameter(torch.zeros(channels, 1, 1))

    def forward(self, x: Tensor, affine: tuple[Tensor, ...] | None = None) -> Tensor:
        scale, shift = (value.float() for value in affine or (self.scale, self.shift))
        wide = x.float()  # These statistics overflow in FP16.
        mean = wide.mean((2, 3), keepdim=True)
        centred = wide - mean
        variance = centred.square().mean((2, 3), keepdim=True)
        # The layer's statistics follow from the channels', which saves passes over the maps.
        offset = mean - mean.mean(1, keepdim=True)
        layer_variance = (variance + offset.square()).mean(1, keepdim=True)
        blend = self.blend.float().sigmoid()
        as_instance, as_layer = blend * (variance + 1e-5).rsqrt(), (1 - blend) * (layer_variance + 1e-5).rsqrt()
        return (centred * ((as_instance + as_layer) * scale) + (offset * as_layer * scale + shift)).type_as(x)


class AdaLinBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.a, self.a_norm = _conv(width, width, 3, bias=False), LayerInstanceNorm(width, adaptive=True)
        self.b, self.b_norm = _conv(width, width, 3, bias=False), LayerInstanceNorm(width, adaptive=True)

    def forward(self, x: Tensor, affine: tuple[Tensor, ...]) -> Tensor:
        return x + self.b_norm(self.b(self.a_norm(self.a(x), affine).relu()), affine)


def _sub_pixel_step(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        _conv(inputs, outputs, 3, bias=False),
        LayerInstanceNorm(outputs),
        nn.ReLU(),
        nn.Conv2d(outputs, 4 * outputs, 1),
        nn.PixelShuffle(2),
        LayerInstanceNorm(outputs),
        nn.ReLU(),
    )


class Generator(nn.Module):
    """An encoder's maps to a picture, before its tanh."""

    def __init__(self, width: int) -> None:
        super().__init__()
        deep = 4 * width
        self.stem = nn.Sequential(_conv(2 * width, deep, 3), LayerInstanceNorm(deep), nn.ReLU())
        self.affine = nn.Sequential(
            nn.Linear(deep, deep), nn.ReLU(), nn.Linear(deep, deep), nn.ReLU(), nn.Linear(deep, 2 * deep)
        )
        self.blocks = nn.ModuleList(AdaLinBlock(deep) for _ in range(6))
        self.up = nn.Sequential(_sub_pixel_step(deep, 2 * width), _sub_pixel_step(2 * width, width), _conv(width, 1, 7))

    def forward(self, maps: Tensor) -> Tensor:
        x = self.stem(maps)
        affine = self.affine(x.mean((2, 3)))[..., None, None].chunk(2, 1)
        for block in self.blocks:
            x = block(x, affine)
        return self.up(x).float()


class Translator(nn.Module):
    """One direction, under the generators' contract: one domain's encoder, then the other's generator.

    The paper has no style vector and no jitter. Here jitter warps the source, and the one style is a bias of zero.
    """

    def __init__(self, side: int, width: int) -> None:
        super().__init__()
        self.styles = nn.Embedding.from_pretrained(torch.zeros(1, 1))
        self.warp, self.encoder, self.generator = Warp(side), Encoder(width), Generator(width)

    def forward(self, source: Tensor, style: Tensor, jitter: Tensor) -> Tensor:
        picture = (2 * self.warp(source, jitter, self.encoder.attention) - 1).type_as(self.encoder.attention)
        return 2 * self.generator(self.encoder(picture)[0]) + style[..., None, None]  # tanh(x) = 2 sigmoid(2x) - 1
