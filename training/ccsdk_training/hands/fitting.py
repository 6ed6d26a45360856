"""Fine-tunes the writer to one hand.

It starts from the known styles that are most like the hand, and then has the same lesson as in training, critic and
all: pixel losses alone raise SSIM by smudging the strokes.
"""

import copy
from collections.abc import Callable, Mapping
from time import monotonic
from typing import cast

import numpy as np
import torch
from torch import Tensor

from ccsdk.glyph import source_font
from ccsdk.hands.results import USUAL_STEPS
from ccsdk.models.folder import GeneratorModel
from ccsdk_training.checkpoint import load_aid, load_network
from ccsdk_training.data.labels import PADDING, bundled_recognizer
from ccsdk_training.hardware import Hardware
from ccsdk_training.networks.aids import Aligner, Critic
from ccsdk_training.networks.writer import CompactWriter
from ccsdk_training.optimizer import Optimizer
from ccsdk_training.recipes.recipe import Batch
from ccsdk_training.recipes.writing_lesson import WEIGHTS, WritingLesson, alignment_loss, mismatch_of, weighed

_RATES = {"style": 0.02, "scales": 1e-3, "layout": 5e-4, "inker": 2.5e-4}
_CRITIC_RATE, _AVERAGING = 5e-4, 0.04
_THIRD, _REFINEMENTS = 3, 25
_MOST_SECONDS = 140
_PROBES, _NEAREST = 6, 3
_AT_ONCE = 16


class Fitting:
    def __init__(self, base: GeneratorModel, samples: Mapping[str, np.ndarray], seed: int) -> None:
        self._hardware = hardware = Hardware(owns_process=False)
        self._random = np.random.default_rng(seed)
        torch.manual_seed(seed)
        self._chars = list(samples)
        self._real, self._printed = self._tensor(list(samples.values())), self._sources(self._chars)
        self._class_of = {char: index for index, char in enumerate(bundled_recognizer().classes)}
        self._others = np.array(list(filter(source_font.is_han, self._class_of)))

        # Its norm layers keep their statistics: one hand's would undo what the style vector does.
        writer, critic, aligner = (
            cast(CompactWriter, load_network(base)).requires_grad_(),
            Critic(len(base.rows)),
            Aligner(),
        )
        critic.load_state_dict(load_aid(base, "critic"))
        aligner.load_state_dict(load_aid(base, "aligner"))
        self._lesson = WritingLesson(hardware.place(writer), hardware.place(critic), hardware)
        self._fields, self._mismatches = self._aligned(hardware.place(aligner).eval())
        self.row = self._start_near()

    def fit(self, steps: int | None, progress: Callable[[], object]) -> CompactWriter:
        """The writer, whose style `row` is now the hand. With no `steps`, a slow machine takes fewer than usual."""
        lesson, writer = self._lesson, self._lesson.writer
        parts: dict[str, list[torch.nn.Parameter]] = {}
        for name, weights in writer.named_parameters():
            parts.setdefault(_part_of(name, weights), []).append(weights)
        optimizers = [Optimizer(own, self._hardware, _RATES[part], betas=(0.5, 0.99)) for part, own in parts.items()]
        critic = Optimizer(lesson.critic.parameters(), self._hardware, _CRITIC_RATE, betas=(0.0, 0.99))
        averaged = copy.deepcopy(writer).requires_grad_(False)
        step, started, spent = 0, monotonic(), 0.0
        while spent < 1:
            batch = self._batch()
            paired = batch["sample"][: 2 * _THIRD]
            real = self._real[batch["sample"]]
            generated, losses = lesson.writer_losses(
                batch, real[: len(paired)], self._fields[paired], self._mismatches[paired]
            )
            writer.zero_grad()
            # A person's own joins are part of their hand.
            weighed(losses, WEIGHTS | {"bridging": 0}).backward(inputs=list(writer.parameters()))
            for optimizer in optimizers:
                optimizer.scale_rate(min(1, (step + 1) / 10, 2 * (1 - spent)))
                optimizer.apply()
            critic.step(lesson.critic_loss(real, generated, batch["row"]))
            with torch.no_grad():
                pull = max(_AVERAGING, 3 / (step + 3))
                torch._foreach_lerp_(list(averaged.parameters()), list(writer.parameters()), pull)
            step += 1
            # The first steps are slow on any machine, and must not change the result on one that is quick enough.
            overdue = (monotonic() - started - 10) / (_MOST_SECONDS - 10)
            spent = step / steps if steps else max(step / USUAL_STEPS, overdue)
            progress()
        return averaged.cpu()

    def _batch(self) -> Batch:
        chosen = self._random.choice(len(self._chars), 3 * _THIRD, replace=len(self._chars) < 3 * _THIRD)
        paired, others = chosen[: 2 * _THIRD], self._random.choice(self._others, _THIRD).tolist()
        classes = [self._class_of.get(char, PADDING) for char in [*(self._chars[n] for n in paired), *others]]
        return {
            "sample": self._hardware.tensor(chosen),
            "printed": torch.cat([self._printed[paired.tolist()], self._sources(others)]),
            "class": self._hardware.tensor(classes),
            "row": self._hardware.tensor([self.row] * len(chosen)),
        }

    def _aligned(self, aligner: Aligner) -> tuple[Tensor, Tensor]:
        """The field that lays print over each sample. The aligner has not met this hand, so its answer is refined."""
        fields, mismatches = [], []
        for printed, real in zip(self._printed.split(_AT_ONCE), self._real.split(_AT_ONCE), strict=True):
            with torch.no_grad(), self._hardware.fast_precision():
                field = aligner(printed, real)
            optimiser = torch.optim.Adam([field.requires_grad_()], 0.03)
            for _ in range(_REFINEMENTS):
                optimiser.zero_grad()
                alignment_loss(mismatch_of(aligner.warp(printed, field), real), field).backward()
                optimiser.step()
            fields.append(field.detach())
            mismatches.append(mismatch_of(aligner.warp(printed, fields[-1]), real))
        return torch.cat(fields), torch.cat(mismatches)

    @torch.no_grad()
    def _start_near(self) -> int:
        """Moves the nearest style to the mean of the nearest few, and gives its row."""
        writer, judge = self._lesson.writer, self._lesson.judge
        probes = self._mismatches.argsort()[: 2 * _PROBES : 2]
        placed = writer.warp(self._printed[probes], self._fields[probes])
        distances = []
        with self._hardware.fast_precision():
            wanted = judge(self._real[probes])[1]
            for style in writer.styles.weight:
                maps = judge(writer.ink(placed, style.expand(len(placed), -1)).sigmoid())[1]
                distances.append(
                    sum((ours - its).abs().mean() / its.std() for ours, its in zip(maps, wanted, strict=True))
                )
        nearest = torch.tensor(distances).float().argsort()[:_NEAREST]
        writer.styles.weight[nearest[0]] = writer.styles.weight[nearest].mean(0)
        return int(nearest[0])

    def _sources(self, chars: list[str]) -> Tensor:
        return self._tensor([source_font.source(char).frame for char in chars])

    def _tensor(self, frames: list[np.ndarray]) -> Tensor:
        return self._hardware.tensor(np.stack(frames))[:, None] / 255


def _part_of(name: str, weights: Tensor) -> str:
    """What costs little to change, and cannot learn a sample by heart, changes faster."""
    if name == "styles.weight":
        return "style"
    return "scales" if weights.ndim == 1 or "film" in name else name.partition(".")[0]
