"""Flaws that show at large sizes, and that the critic lets pass. Each gives a number for each glyph."""

from torch import Tensor
from torch.nn import functional

from ccsdk_training.augment import blur

_CORNER = 0.16  # In radians a pixel.
_PLAIN_OUTLINE, _DENSE_OUTLINE = 1350, 1750  # In pixels: about those of 德 and 鬱.
_WIDEST_GAP = 8
_PEN_LINE, _BRUSH_LINE = 3.8, 4.4  # Mean widths, in pixels.
_PIXELS = (1, 2, 3)


def wobble(logits: Tensor) -> Tensor:
    """How far the outline turns, in radians a pixel. A steady curve turns no further than it must, so what can be
    saved is the turning to and fro."""
    ink = blur((2 * logits).sigmoid(), 1)
    x, y = ((ink.roll(-1, axis) - ink.roll(1, axis)) / 2 for axis in (3, 2))
    xx, yy = (ink.roll(-1, axis) + ink.roll(1, axis) - 2 * ink for axis in (3, 2))
    xy = (x.roll(-1, 2) - x.roll(1, 2)) / 2
    x, y = x.detach(), y.detach()
    steepness = x.hypot(y)
    turning = ((xx * y.square() - 2 * xy * x * y + yy * x.square()) / (steepness.square() + 1e-3)).abs()
    # Sharp turns are left alone, or it would pay to drop dots and fill holes.
    return turning.minimum(_CORNER * steepness).sum(_PIXELS) / steepness.sum(_PIXELS).clamp(min=100)


def clogging(logits: Tensor, placed: Tensor) -> Tensor:
    """How far a dense character's ink fills the narrow gaps of the warped print, or leaves its strokes.

    A hand keeps such a character legible by shortening it. A warp cannot, so the writer must use a finer line.
    """
    closed = -_spread(-_spread(placed, _WIDEST_GAP // 2), _WIDEST_GAP // 2)
    gaps, cores = (closed - _spread(placed, 1)).relu(), -_spread(-placed, 1)
    density = _ramp(_outline(placed), _PLAIN_OUTLINE, _DENSE_OUTLINE)
    return (_inked(logits, gaps) + _inked(-logits, cores)) * density


def bridging(logits: Tensor, placed: Tensor) -> Tensor:
    """How far a pen's line crosses the middle of a gap between two strokes of the warped print.

    Pen samples that were thinned from brushwork join wherever the brush touched, which a real pen would not.
    """
    soft = blur(placed, 1.2)
    across, down = (soft.roll(2, axis).minimum(soft.roll(-2, axis)) for axis in (3, 2))
    middles = _ramp(across.maximum(down) - soft, 0, 0.05) * (1 - 2 * placed).relu()
    ink = (logits > 0).float()
    return _inked(logits, middles) * _ramp(2 * ink.sum(_PIXELS) / _outline(ink).clamp(min=1), _BRUSH_LINE, _PEN_LINE)


def _inked(logits: Tensor, where: Tensor) -> Tensor:
    return (functional.softplus(logits) * where).sum(_PIXELS) / where.sum(_PIXELS).clamp(min=200)


def _ramp(values: Tensor, zero: float, one: float) -> Tensor:
    return ((values - zero) / (one - zero)).clamp(0, 1)


def _outline(ink: Tensor) -> Tensor:
    return ink.diff(dim=2).abs().sum(_PIXELS) + ink.diff(dim=3).abs().sum(_PIXELS)


def _spread(ink: Tensor, reach: int) -> Tensor:
    wide = functional.max_pool2d(ink, (1, 2 * reach + 1), 1, (0, reach))
    return functional.max_pool2d(wide, (2 * reach + 1, 1), 1, (reach, 0))
