"""The many-style writer: its data, its styles, and the aligner that it learns beside."""

from pathlib import Path
from typing import cast

import numpy as np
from safetensors.torch import load_file
from torch import Tensor

from ccsdk.models.folder import GeneratorModel
from ccsdk_training.checkpoint import inherit, load_aid
from ccsdk_training.data.dataset import Sampler
from ccsdk_training.data.labels import PADDING, bundled_recognizer, spellings
from ccsdk_training.networks.aids import Aligner, Critic
from ccsdk_training.networks.writer import KNOTS, SIDE, CompactWriter
from ccsdk_training.optimizer import Optimizer
from ccsdk_training.recipes.generator import GeneratorRecipe
from ccsdk_training.recipes.recipe import Batch, Losses, Review, Weights
from ccsdk_training.recipes.writing_lesson import (
    WEIGHTS,
    WritingLesson,
    alignment_loss,
    mismatch_of,
    sharpened,
    weighed,
)

_RARE_CHARACTER, _DENSE_CHARACTER = 0.25, 6
_LONG_SPELLING = 11
_PACE_OF_STYLES_ALONE = 30


class CompactWriterRecipe(GeneratorRecipe):
    def build(self) -> None:
        super().build()
        options, data, hardware = self.options, self.data, self.hardware
        old = cast(GeneratorModel | None, self.starting_model("generator", "compact-writer"))
        self._model = self._describe_model(old)
        rows = self._model.rows
        self._row_of = np.array([rows.index(s) if s in rows else -1 for s in np.unique(data.styles)])[
            np.unique(data.styles, return_inverse=True)[1]
        ]
        sizes = np.bincount(self._row_of[self.usable], minlength=len(rows)).clip(1)
        self._draw = Sampler(data.with_shares(self.usable / sizes[self._row_of]))  # Each style equally often.
        known = {char: index for index, char in enumerate(bundled_recognizer().classes)}
        classes = np.array([known.get(char, PADDING) for char in self.chars])
        self._class_of = hardware.tensor(classes)
        dense = np.array([len(spellings().get(char, "")) >= _LONG_SPELLING for char in self.chars])
        often = np.where(classes >= 0, 1, _RARE_CHARACTER) * np.where(dense, _DENSE_CHARACTER, 1)
        self._draw_char = Sampler(self.char_is_seen * often)

        self._writer, self._aligner, self._critic = CompactWriter(len(rows)), Aligner(), Critic(len(rows))
        if old:
            weights, kept = load_file(old.path("weights")), [n if n < len(old.rows) else -1 for n in range(len(rows))]
            self._writer.styles.weight.data[:] = weights["styles.weight"].float().mean(0)  # For a new style.
            inherit(self._writer, weights, {"styles.": kept})
            inherit(self._aligner, load_aid(old, "aligner"))
            inherit(self._critic, load_aid(old, "critic"), {"styles.": kept})
        self.hold(self._writer, aligner=self._aligner, critic=self._critic)
        self._lesson = WritingLesson(self._writer, self._critic, hardware)
        rate = options.learning_rate
        if options.styles_only:  # With no decay, a row that the data lacks stays as it was.
            self._writer.eval().requires_grad_(False).styles.requires_grad_(True)
        pace, decay = (_PACE_OF_STYLES_ALONE, 0) if options.styles_only else (1, 0.01)
        self.optimizers = {
            "aligner": Optimizer(self._aligner.parameters(), hardware, rate, decay=0.01),
            "writer": Optimizer(
                self._writer.parameters(), hardware, pace * rate, betas=(0.5, 0.99), decay=decay, clip=5, muon=True
            ),
            "critic": Optimizer(self._critic.parameters(), hardware, rate, betas=(0.0, 0.99)),
        }

    def _describe_model(self, old: GeneratorModel | None) -> GeneratorModel:
        """Only the data's styles are offered, if the others drift. Those that were offered keep their names."""
        before = old.rows if old else []
        rows = before + [name for name in self.style_names if name not in before]
        offered = {old.rows[old.row_of(style.name)]: style for style in old.generated_styles} if old else {}
        names = [name for name in self.style_names if name in offered or name not in before] or self.style_names
        if self.options.styles_only:
            names = list(dict.fromkeys([*offered, *self.style_names]))
        # A new style takes its name from an old one's alias.
        styles = {
            n: offered[n] if n in offered and offered[n].name not in set(names) - {n} else self.describe(n)
            for n in names
        }
        return GeneratorModel(
            folder=Path(),
            architecture="compact-writer",
            options={"styles": len(rows)},
            side=SIDE,
            knots=KNOTS,
            rows=rows,
            styles=list(styles.values()),
            aliases={style.name: row for row, style in styles.items() if style.name != row},
        )

    def batch(self, random: np.random.Generator) -> Batch:
        third = -(-self.options.batch_size // 3)
        chosen = self._draw(random, 3 * third)
        chars = np.concatenate([self.char_of[chosen[: 2 * third]], self._draw_char(random, third)])
        places = self.hardware.tensor(chars)
        return {
            "real": self.pictures(chosen),
            "printed": self.printed(chars),
            "class": self._class_of[places],
            **({"spelling": self.spellings[places]} if self.options.radical_weight else {}),
            "row": self.hardware.tensor(self._row_of[chosen]),
        }

    def step(self, batch: Batch) -> Losses:
        real = sharpened(batch["real"])
        paired = 2 * len(real) // 3
        field, mismatch = self._train_aligner(batch["printed"][:paired], real[:paired])
        generated, losses = self._lesson.writer_losses(batch, real[:paired], field, mismatch)
        self.optimizers["writer"].step(weighed(losses, WEIGHTS | {"radical": self.options.radical_weight}))
        self.optimizers["critic"].step(criticism := self._lesson.critic_loss(real, generated, batch["row"]))
        return losses | {"alignment": mismatch.mean(), "critic": criticism}

    def _train_aligner(self, printed: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        with self.hardware.fast_precision():
            field = self._aligner(printed, real)
        mismatch = mismatch_of(self._aligner.warp(printed, field), real)
        self.optimizers["aligner"].step(alignment_loss(mismatch, field))
        return field.detach(), mismatch.detach()

    def write(self, printed: Tensor, style: str) -> Tensor:
        writer = cast(CompactWriter, self.networks["averaged"])
        vectors = writer.styles.weight[self._model.rows.index(style)].expand(len(printed), -1)
        return writer(printed, vectors, printed.new_zeros(len(printed), 2, KNOTS, KNOTS)).sigmoid()

    def review(self) -> Review:
        saved = Weights(self._model, self.networks["averaged"].state_dict(), self.aids("aligner", "critic"))
        shown = [self._model.rows[self._model.row_of(style.name)] for style in self._model.styles]
        shown = [row for row in shown if row in self.style_names]
        return Review([saved], {}, self.sample_sheet(shown))
