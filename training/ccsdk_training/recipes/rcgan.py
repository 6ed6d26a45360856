"""RC-GAN as published: an unpaired, two-way translation between print and one hand, under a radical constraint."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.nn.utils.parametrizations import spectral_norm

from ccsdk.errors import InputError
from ccsdk.models.folder import GeneratorModel, PrinterModel, Style
from ccsdk_training.augment import resize
from ccsdk_training.checkpoint import Tensors, inherit, load_aid, load_network
from ccsdk_training.data.dataset import Sampler
from ccsdk_training.data.labels import tokens
from ccsdk_training.networks.radicals import RadicalDecoder
from ccsdk_training.networks.rcgan import Classifier, Encoder, Generator
from ccsdk_training.networks.writer import KNOTS
from ccsdk_training.optimizer import Optimizer
from ccsdk_training.recipes.generator import GeneratorRecipe
from ccsdk_training.recipes.recipe import Batch, Losses, Review, Weights, least_squares

_WEIGHTS = {"adversarial": 1, "cycle": 10, "reconstruction": 10}
_PRINT = Style("print", "regular", "The LXGW WenKai font", "OFL-1.1")


class Domain(nn.Module):
    """Print's networks, or the hand's. `generator` makes pictures of this domain; the rest read them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder, self.classifier, self.generator = Encoder(width), Classifier(width), Generator(width)
        self.radicals = RadicalDecoder(len(tokens()), channels=2 * width, width=4 * width, attention=2 * width)
        for layer in (*self.encoder.modules(), *self.classifier.modules()):
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer is not self.encoder.mix:
                spectral_norm(layer)

    def judge(self, picture: Tensor) -> tuple[list[Tensor], Tensor]:
        """Real-or-fake scores at three scales, and the encoder's maps."""
        maps, finest = self.encoder(picture)
        return [finest, *self.classifier(maps)], maps

    def draw(self, maps: Tensor) -> Tensor:
        return self.generator(maps).tanh()


class RcGanRecipe(GeneratorRecipe):
    def build(self) -> None:
        super().build()
        options, data, hardware = self.options, self.data, self.hardware
        if len(self.style_names) > 1:
            styles = ", ".join(self.style_names)
            raise InputError(f"the paper's RC-GAN learns one hand; choose one of {styles} with --data 'PATH#STYLE'")
        self._draw = Sampler(data.with_shares(self.usable.astype(float)))
        self.print, self.hand = Domain(options.width), Domain(options.width)
        # Each saved model is one domain's encoder and the other's generator, with the rest of the first as its aids.
        self._directions = ((GeneratorModel, self.print, self.hand), (PrinterModel, self.hand, self.print))
        for kind, source, target in self._directions:
            if old := self.starting_model(kind.kind, "rcgan"):
                if old.options["width"] != options.width:
                    raise InputError(f"{options.start_from!r} has width {old.options['width']}; pass that as --width")
                inherit(source, load_aid(old, "domain"))
                target.generator.load_state_dict(load_network(old).get_submodule("generator").state_dict())
        self.networks = hardware.place(nn.ModuleDict({"print": self.print, "hand": self.hand}))

        def optimizer(*parts: str) -> Optimizer:
            weights = (weight for name, weight in self.networks.named_parameters() if name.split(".")[1] in parts)
            return Optimizer(weights, hardware, options.learning_rate, betas=(0.5, 0.999), decay=1e-4, decoupled=False)

        self.optimizers = {
            "discriminators": optimizer("encoder", "classifier"),
            "generators": optimizer("generator", "radicals"),
        }

    def rate_factor(self, step: int, progress: float) -> float:
        return 1

    def batch(self, random: np.random.Generator) -> Batch:
        written, unrelated = (self._draw(random, self.options.batch_size) for _ in range(2))
        return {
            "print": self.printed(self.char_of[unrelated]),
            "print_char": self.hardware.tensor(self.char_of[unrelated]),
            "hand": self.pictures(written),
            "hand_char": self.hardware.tensor(self.char_of[written]),
        }

    def step(self, batch: Batch) -> Losses:
        return self.train_discriminators(batch) | self.train_generators(batch)

    def train_discriminators(self, batch: Batch) -> Losses:
        """The only step in which the encoders learn."""
        with self.hardware.fast_precision(), parametrize.cached():
            (of_print, print_maps), (of_hand, hand_maps) = (
                self.print.judge(self._real(batch["print"])),
                self.hand.judge(self._real(batch["hand"])),
            )
            with torch.no_grad():
                fake_hand, fake_print = self.hand.draw(print_maps), self.print.draw(hand_maps)
            of_fakes = self.hand.judge(fake_hand)[0] + self.print.judge(fake_print)[0]
        loss = least_squares(of_print + of_hand, 1) + least_squares(of_fakes, 0)
        self.optimizers["discriminators"].step(loss)
        return {"discriminator": loss}

    def train_generators(self, batch: Batch) -> Losses:
        """Gradients pass through the encoders, which stay as they are."""
        with parametrize.cached():
            there = self._translate(self.print, self.hand, self._real(batch["print"]), batch["print_char"])
            back = self._translate(self.hand, self.print, self._real(batch["hand"]), batch["hand_char"])
        losses = {name: there[name] + back[name] for name in there}
        weights = _WEIGHTS | {"radical": self.options.radical_weight}
        self.optimizers["generators"].step(torch.stack([weights[name] * loss for name, loss in losses.items()]).sum())
        return losses

    def _translate(self, source: Domain, target: Domain, real: Tensor, chars: Tensor) -> Losses:
        with self.hardware.fast_precision():
            maps = source.encoder(real)[0].detach()
            scores, generated_maps = target.judge(target.draw(maps))
            cycled, reconstructed = source.draw(torch.cat([generated_maps, maps])).chunk(2)
        losses = {
            "adversarial": least_squares(scores, 1),
            "cycle": functional.l1_loss(cycled, real),
            "reconstruction": functional.l1_loss(reconstructed, real),
        }
        if self.options.radical_weight:  # Without it, this is NICE-GAN.
            losses["radical"] = target.radicals(generated_maps, self.spellings[chars]).sum(1).mean()
        return losses

    def _real(self, frames: Tensor) -> Tensor:
        return 2 * resize(frames, self.options.side) - 1

    def write(self, printed: Tensor, style: str) -> Tensor:
        return (1 + self.hand.draw(self.print.encoder(self._real(printed))[0])) / 2

    def review(self) -> Review:
        self.networks.eval()  # Or spectral norm would take another step of its own.
        styles = (self.describe(self.style_names[0]), _PRINT)
        models = [self._weights(*direction, style) for direction, style in zip(self._directions, styles, strict=True)]
        sheet = self.sample_sheet(self.style_names)
        self.networks.train()
        return Review(models, {}, sheet)

    def _weights(self, kind: type[GeneratorModel], source: Domain, target: Domain, style: Style) -> Weights:
        side, width = self.options.side, self.options.width
        model = kind(
            folder=Path(),
            architecture="rcgan",
            options={"side": side, "width": width},
            side=side,
            knots=KNOTS,
            rows=[style.name],
            styles=[style],
        )
        weights = {
            "styles.weight": torch.zeros(1, 1),
            **_plain(source.encoder),
            **target.generator.state_dict(prefix="generator."),
        }
        aids = {
            key: t for key, t in source.state_dict(prefix="domain.").items() if not key.startswith("domain.generator.")
        }
        return Weights(model, weights, aids)


def _plain(encoder: Encoder) -> Tensors:
    """The encoder's weights with spectral norm applied, as inference wants them."""
    weights = {
        key: tensor for key, tensor in encoder.state_dict(prefix="encoder.").items() if "parametrizations" not in key
    }
    normed = (item for item in encoder.named_modules(prefix="encoder") if parametrize.is_parametrized(item[1]))
    return weights | {f"{name}.weight": torch.as_tensor(layer.weight).detach() for name, layer in normed}
