"""A run's settings, and the presets that fill them in. Importing this loads no torch."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from ccsdk.support.options import Option, Validated, between, number

_AMOUNT = between(0, 10**6, number)
_RECOMBINE = "make this much of each batch from the components of the first source's characters"
_FAVOUR_COMMON = "from a font, or any style that has each character once, draw one by this power of its frequency"
_COARSE = "compact only: a CPU spends this much of the budget, at the start, on smaller pictures"


@dataclass(frozen=True, kw_only=True)
class Options(Validated):
    command: str
    preset: str
    data: list[str] = field(default_factory=list)
    start_from: str | None = None
    side: int
    steps: Annotated[int | None, Option("the budget, in steps", between(1, 10**9), "N")] = None
    minutes: Annotated[float | None, Option("the budget, in minutes", between(0.001, 10**6, number), "M")] = None
    save_minutes: Annotated[float, Option("how often to save (default: {default})", _AMOUNT, "M")] = 2
    seed: Annotated[int, Option("of all that is random", between(0, 2**32), "N")] = 0
    batch_size: Annotated[int, Option("pictures a step, for each process", between(1, 8192), "N")]
    learning_rate: Annotated[float, Option("at its highest", _AMOUNT, "RATE")]
    radical_weight: Annotated[float, Option("0 turns the radical loss off", _AMOUNT, "W")] = 0
    augment: Annotated[Literal["strong", "paper", "none"], Option("how pictures are varied")] = "paper"
    balance: Annotated[int, Option("draw each class as if it had at least N pictures", between(0, 10**6), "N")] = 0
    validation: Annotated[float, Option("how much to hold out", between(0, 0.9, number), "SHARE")] = 0
    recombine: Annotated[float, Option(_RECOMBINE, between(0, 0.8, number), "SHARE")] = 0
    favour_common: Annotated[float, Option(_FAVOUR_COMMON, between(0, 1, number), "POWER")] = 0
    coarse: Annotated[float, Option(_COARSE, between(0, 0.9, number), "SHARE")] = 0
    styles_only: Annotated[bool, Option("compact only: change no weight but the rows of the data's styles")] = False
    width: Annotated[int, Option("paper only: the first layer's channels", between(4, 128), "N")] = 0


OF_EVERY_RUN = ("steps", "minutes", "save_minutes", "seed", "batch_size", "learning_rate", "radical_weight")
OF_ONE_COMMAND = {
    "em6": ("augment", "balance", "validation", "recombine", "favour_common", "coarse"),
    "rcgan": ("styles_only", "width"),
}
MAY_CHANGE_ON_RESUMING = ("steps", "minutes", "save_minutes")
PAPER_RECOGNIZERS = ("em6", "densenet18", "three-way-em6", "three-way-densenet18")

_EM6 = Options(
    command="em6", preset="em6", steps=10_000, batch_size=128, learning_rate=1e-3, side=96, balance=100, validation=0.2
)

PRESETS = {
    "em6": {
        "compact": replace(
            _EM6,
            preset="compact",
            steps=20_000,
            learning_rate=2e-3,
            radical_weight=1,
            augment="strong",
            balance=0,
            validation=0.05,
            favour_common=0.15,
        ),
        **{name: replace(_EM6, preset=name) for name in PAPER_RECOGNIZERS},
    },
    "detector": {
        "compact": Options(
            command="detector", preset="compact", steps=10_000, batch_size=12, learning_rate=3e-3, side=160
        )
    },
    "rcgan": {
        "compact": Options(
            command="rcgan",
            preset="compact",
            steps=20_000,
            batch_size=12,
            learning_rate=1e-3,
            side=128,
            radical_weight=0.1,
        ),
        "paper": Options(
            command="rcgan",
            preset="paper",
            steps=100_000,
            batch_size=1,
            learning_rate=1e-4,
            side=256,
            radical_weight=30,
            width=64,
        ),
    },
}
