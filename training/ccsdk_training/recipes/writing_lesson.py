"""What the compact writer learns from, whether it is many styles or one new hand.

A hand does not put its strokes where print does, so comparing pixels means nothing until the aligner has laid the
printed glyph over the real one. The writer's layout learns to predict that field, and its inker to ink the result.
A batch is in thirds, which go from the most guided to what the writer meets in use:

1. aligned: warped by the aligner's field, and compared with the real glyph pixel by pixel;
2. predicted: warped by the writer's own field, and compared with the real glyph in a recogniser's features;
3. unpaired: any character, with jitter, and only the critic and the radical constraint to say what is right.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from ccsdk_training.augment import blur, shake, smooth_noise, uniform
from ccsdk_training.data.labels import PADDING
from ccsdk_training.hardware import Hardware
from ccsdk_training.judge import Judge
from ccsdk_training.networks.aids import Critic
from ccsdk_training.networks.writer import KNOTS, CompactWriter
from ccsdk_training.recipes.flaws import bridging, clogging, wobble
from ccsdk_training.recipes.recipe import Batch, Losses, least_squares

WEIGHTS = {
    "layout": 2,
    "pixel": 2,
    "look": 1.5,
    "likeness": 2,
    "overlap": 1.5,
    "reads": 0.03,
    "adversarial": 1,
    "wobble": 8,
    "clogging": 1,
    "bridging": 4,
}


class WritingLesson:
    def __init__(self, writer: CompactWriter, critic: Critic, hardware: Hardware) -> None:
        self.writer, self.critic, self.judge, self._hardware = writer, critic, hardware.place(Judge()), hardware

    def writer_losses(self, batch: Batch, real: Tensor, field: Tensor, mismatch: Tensor) -> tuple[Tensor, Losses]:
        """The generated glyphs, and the losses. `real`, `field` and `mismatch` are for the two paired thirds."""
        third, writer, precision = len(real) // 2, self.writer, self._hardware.fast_precision
        aligned, predicted, unpaired = (slice(n * third, (n + 1) * third) for n in range(3))
        paired, unaligned = slice(2 * third), slice(third, None)
        style = writer.styles(batch["row"])
        with precision():
            layout = writer.layout(batch["printed"], style)
        jitter = smooth_noise(layout[unpaired], 2, 5) * uniform(layout[unpaired], 0, 0.2)
        fields = torch.cat([field[aligned], layout[predicted], layout[unpaired] + jitter]).detach()
        with precision():
            logits = writer.ink(placed := writer.warp(batch["printed"], fields), style)
        generated = logits.sigmoid()
        judged = torch.cat([generated[paired], shake(generated[unpaired], 0.06)])
        with precision():
            reading, maps = self.judge(judged)
            scores = self.critic(generated, batch["row"])
            with torch.no_grad():
                real_maps = self.judge(real)[1]

        near_ink = blur(real, 6, KNOTS)
        near_ink = near_ink / near_ink.mean((2, 3), keepdim=True).clamp(min=1e-3) + 0.2
        fine, middle, coarse = (
            (ours[paired].float() - theirs.float()).abs().mean((1, 2, 3)) / theirs.float().std()
            for ours, theirs in zip(maps, real_maps, strict=True)
        )
        # Where print could not be laid over the hand, the hand has a form of its own: follow it, and spell less.
        freedom = (2.5 * (mismatch[predicted] - 0.15)).clamp(0.15, 1)
        strictness = 1 - 0.8 * torch.cat([freedom, freedom.mean().expand(third)])
        losses = {
            "layout": (functional.smooth_l1_loss(layout[paired], field, beta=0.1, reduction="none") * near_ink).mean()
            + 0.5 * bending(layout),
            "pixel": functional.binary_cross_entropy_with_logits(logits[aligned], real[aligned]),
            "look": (fine + middle + coarse)[aligned].mean(),
            "likeness": ((0.3 * fine + middle + 1.7 * coarse)[predicted] * (0.5 + 1.5 * freedom)).mean(),
            "overlap": _apart(generated[predicted], real[predicted]).mean(),
            "reads": (
                functional.cross_entropy(reading[unaligned], batch["class"][unaligned], reduction="none") * strictness
            ).mean(),
            "adversarial": least_squares(scores, 1),
            "wobble": wobble(logits[unaligned]).mean(),
            "clogging": clogging(logits[unpaired], placed[unpaired]).mean(),
            "bridging": bridging(logits[unaligned], placed[unaligned]).mean(),
        }
        if "spelling" in batch:
            spelling = batch["spelling"][unaligned]
            likelihood = self.judge.decoder(maps[-1][unaligned], spelling).sum(1)
            losses["radical"] = (likelihood / (spelling != PADDING).sum(1).clamp(min=1) * strictness).mean()
        return generated.detach(), losses

    def critic_loss(self, real: Tensor, generated: Tensor, rows: Tensor) -> Tensor:
        shown = slice(len(real) // 6, None)  # Fewer of the aligned glyphs, which are the easiest to get right.
        with self._hardware.fast_precision():
            scores = self.critic(torch.cat([real[shown], generated[shown]]), rows[shown].repeat(2))
        of_real, of_generated = zip(*(score.chunk(2) for score in scores), strict=True)
        return (least_squares(list(of_real), 1) + least_squares(list(of_generated), 0)) / len(scores)


def weighed(losses: Losses, weights: Mapping[str, float]) -> Tensor:
    return torch.stack([weights[name] * loss for name, loss in losses.items()]).sum()


def sharpened(glyphs: Tensor) -> Tensor:
    """Doubles the contrast of a blurred scan, or the writer would learn the blur as part of the style."""
    blurred = glyphs.diff().abs().amax((2, 3), keepdim=True) < 0.7
    return torch.where(blurred, (2 * glyphs - 0.44).clamp(0, 1), glyphs)


def alignment_loss(mismatch: Tensor, field: Tensor) -> Tensor:
    return mismatch.mean() + 0.6 * bending(field)


def mismatch_of(one: Tensor, other: Tensor) -> Tensor:
    """For each pair, at three blurs: the broad ones pull distant strokes together."""
    levels = ((1.5, 64), (3, 32), (6, 16))
    alike = [
        functional.cosine_similarity(blur(one, *level).flatten(1), blur(other, *level).flatten(1)) for level in levels
    ]
    return (1 - torch.stack(alike)).sum(0)


def _apart(one: Tensor, other: Tensor) -> Tensor:
    """Where a stroke's place is in doubt, `mismatch_of` alone would thicken it, and SSIM alone would thin it."""
    mean, other_mean, squares, product = (blur(x, 2, 64) for x in (one, other, one**2 + other**2, one * other))
    mean_squares, mean_product = mean**2 + other_mean**2, mean * other_mean
    tone = (2 * mean_product + 1e-3) / (mean_squares + 1e-3)
    structure = (2 * (product - mean_product) + 3e-3) / (squares - mean_squares + 3e-3)
    return mismatch_of(one, other) + 3 * (1 - (tone * structure).mean((1, 2, 3)))


def bending(field: Tensor) -> Tensor:
    """A thin plate's energy, and a penalty on cells squeezed so far that strokes would vanish."""
    across, down = field.diff(dim=3), field.diff(dim=2)
    energy = (
        across.diff(dim=3).square().mean() + down.diff(dim=2).square().mean() + 2 * across.diff(dim=2).square().mean()
    )
    area = (1 + across[:, 0, 1:]) * (1 + down[:, 1, :, 1:]) - across[:, 1, 1:] * down[:, 0, :, 1:]
    return energy + 4 * (0.35 - area).relu().square().mean()
