"""Two flaws that show at large sizes, and that the critic lets pass. Each gives a number for each glyph."""

from torch import Tensor
from torch.nn import functional

from ccsdk_training.augment import blur

_CORNER = 0.16  # In radians a pixel.
_PLAIN_OUTLINE, _DENSE_OUTLINE = 1350, 1750  # In pixels: about those of 德 and 鬱.
_WIDEST_GAP = 8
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
    filled, left = (
        (functional.softplus(wrong) * where).sum(_PIXELS) / where.sum(_PIXELS).clamp(min=200)
        for wrong, where in ((logits, gaps), (-logits, cores))
    )
    outline = placed.diff(dim=2).abs().sum(_PIXELS) + placed.diff(dim=3).abs().sum(_PIXELS)
    return (filled + left) * ((outline - _PLAIN_OUTLINE) / (_DENSE_OUTLINE - _PLAIN_OUTLINE)).clamp(0, 1)


def _spread(ink: Tensor, reach: int) -> Tensor:
    wide = functional.max_pool2d(ink, (1, 2 * reach + 1), 1, (0, reach))
    return functional.max_pool2d(wide, (2 * reach + 1, 1), 1, (reach, 0))
