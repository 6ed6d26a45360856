"""Random changes to batches of pictures. All run on the pictures' device, and none flips a character."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def uniform(like: Tensor, low: float = 0, high: float = 1) -> Tensor:
    """One number for each picture."""
    return torch.rand(len(like), 1, 1, 1, device=like.device) * (high - low) + low


def smooth_noise(like: Tensor, channels: int, cells: int, side: int | None = None) -> Tensor:
    coarse = torch.randn(len(like), channels, cells, cells, device=like.device)
    return functional.interpolate(coarse, side or like.shape[-1], mode="bilinear", align_corners=True)


def blur(pictures: Tensor, sigma: float, side: int | None = None) -> Tensor:
    """A Gaussian blur, sampled at `side`. As two matrix products it is quicker than as a convolution."""
    full = pictures.shape[-1]
    centres = (torch.arange(side or full, device=pictures.device) + 0.5) * full / (side or full) - 0.5
    weights = (-(centres[:, None] - torch.arange(full, device=pictures.device)).square() / (2 * sigma**2)).softmax(1)
    weights = weights * (weights > 1e-6)  # Denormal numbers are very slow on a CPU.
    return weights @ pictures @ weights.T


def resize(pictures: Tensor, side: int) -> Tensor:
    """As the SDK scales a frame for a network."""
    return pictures if pictures.shape[-1] == side else functional.interpolate(pictures, side, mode="bilinear")


def _coordinates(like: Tensor, side: int) -> tuple[Tensor, Tensor]:
    centres = (torch.arange(side, device=like.device) + 0.5) * (2 / side) - 1
    return centres.expand(1, 1, side, side), centres[:, None].expand(1, 1, side, side)


def _sample(pictures: Tensor, places: Tensor) -> Tensor:
    return functional.grid_sample(pictures, places.permute(0, 2, 3, 1), align_corners=False)


def _sometimes(chance: float, changed: Tensor, pictures: Tensor) -> Tensor:
    return torch.where(uniform(pictures) < chance, changed, pictures)


def paper(frames: Tensor, side: int) -> Tensor:
    """The EM6 paper's: turned within 15 degrees, shifted within 5 of 96 pixels, scaled 0.5 to 1.5; 5% each eroded
    and dilated."""
    x, y = _coordinates(frames, side)
    angle, scale = uniform(frames, -1, 1) * math.radians(15), uniform(frames, 0.5, 1.5)
    x, y = (axis + uniform(frames, -1, 1) * 10 / 96 for axis in (x, y))
    pictures = _sample(
        frames, torch.cat([x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()], 1) / scale
    )
    lot = uniform(frames)
    sign = torch.where(lot < 0.05, -1, 1)
    return torch.where(lot < 0.1, sign * functional.max_pool2d(sign * pictures, 3, 1, 1), pictures)


def worn(frames: Tensor) -> Tensor:
    """As on a rubbing, or from a dry brush: eaten by grain or streaks, faded in patches, among pits and cracks."""

    def noise(cells: int) -> Tensor:
        return smooth_noise(frames, 1, cells)

    fibres = torch.randn(len(frames), 1, 7, 56, device=frames.device)
    streaks, fineness = functional.interpolate(fibres, frames.shape[-1], mode="bilinear"), uniform(frames)
    grain = fineness * noise(72) + (1 - fineness) * noise(34) + 0.3 * noise(16)
    grain = _sometimes(0.2, _sometimes(0.4, streaks.mT, streaks), grain)
    soundness = grain + uniform(frames, 0, 0.55) * noise(6) + uniform(frames, 0.05, 0.8)
    remaining = torch.lerp((soundness * uniform(frames, 2, 9)).sigmoid(), frames.new_ones(1), uniform(frames, 0, 0.55))
    strokes = frames * remaining * (1 - uniform(frames, 0, 0.4) * noise(4).clamp(0, 1.5))
    strokes = strokes / strokes.amax((2, 3), keepdim=True).clamp(min=0.3) * uniform(frames, 1, 1.4)

    pits = 5 * (0.7 * noise(52) + 0.5 * noise(22) + 0.3 * noise(4) - uniform(frames, 0.8, 2.2))
    cracks = (1 - (noise(3) + 0.1 * noise(14)).abs() * uniform(frames, 20, 60)) * (noise(9) > 0)
    blemishes = _sometimes(0.25, pits.maximum(cracks), pits).clamp(0, 1) * uniform(frames, 0.4, 1)
    return strokes.maximum(blemishes).clamp(0, 1)


def strong(frames: Tensor, side: int) -> Tensor:
    """Makes clean glyphs look like the crops of old scrolls and rubbings that users bring. The last quarter is worn."""
    if count := len(frames) // 4:
        frames = torch.cat([frames[:-count], worn(frames[-count:])])
    x, y = _coordinates(frames, side)
    turn, zoom, aspect = (
        uniform(frames, -0.2, 0.2),
        uniform(frames, -0.13, 0.25).exp(),
        uniform(frames, -0.17, 0.17).exp(),
    )
    across = zoom * aspect * (x + (uniform(frames, -0.15, 0.15) - turn) * y) + uniform(frames, -0.09, 0.09)
    down = zoom / aspect * (y + (uniform(frames, -0.15, 0.15) + turn) * x) + uniform(frames, -0.09, 0.09)
    wobble = sum(
        smooth_noise(frames, 2, cells, side) * uniform(frames, 0, most) for cells, most in ((4, 0.085), (8, 0.035))
    )
    places = torch.cat([across, down], 1) + wobble
    pictures = _sample(frames, places)

    next_in_column = torch.cat(
        [uniform(frames, -0.5, 0.5), uniform(frames, -1, 1).sign() * uniform(frames, 1.5, 1.8)], 1
    )
    pictures = _sometimes(0.12, pictures.maximum(_sample(frames.roll(1, 0), places + next_in_column)), pictures)

    level = uniform(frames, 0.15, 0.68) + 0.08 * smooth_noise(pictures, 1, 6)
    other_weight = ((blur(pictures, 1.3 * side / 96) - level) * uniform(frames, 3, 8) + 0.5).clamp(0, 1)
    pictures = _sometimes(0.55, other_weight, pictures)

    inside_x, inside_y = ((axis - uniform(frames, -0.7, 0.7)).abs() < uniform(frames, 0.05, 0.25) for axis in (x, y))
    pictures = _sometimes(0.15, pictures * ~(inside_x & inside_y), pictures)

    coarse = side * 13 // 24
    pictures = _sometimes(0.35, resize(resize(pictures, coarse), side), pictures)
    grain = sum(
        smooth_noise(pictures, 1, cells) * uniform(frames, 0, most)
        for cells, most in ((coarse, 0.2), (14, 0.12), (3, 0.12))
    )
    pictures = _sometimes(0.5, (pictures * uniform(frames, 0.8, 1.1) + grain).clamp(0, 1), pictures)
    return _sometimes(0.03, 1 - pictures, pictures)


def shake(pictures: Tensor, amount: float) -> Tensor:
    """A slight affine change, so that a generator cannot please its judge with a pattern in exact pixels."""
    x, y = _coordinates(pictures, pictures.shape[-1])
    a, b, c, d, e, f = (uniform(pictures, -amount, amount) for _ in range(6))
    return _sample(pictures, torch.cat([x + a * x + b * y + c, y + d * x + e * y + f], 1))


AUGMENTATIONS = {"strong": strong, "paper": paper, "none": resize}
