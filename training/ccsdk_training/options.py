"""A run's settings, and the presets that fill them in. Importing this loads no torch."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True, kw_only=True)
class Options:
    command: str
    preset: str
    data: list[str] = field(default_factory=list)
    start_from: str | None = None
    steps: int | None
    minutes: float | None = None
    save_minutes: float = 2
    seed: int = 0
    batch_size: int
    learning_rate: float
    side: int
    radical_weight: float = 0

    # Recognisers only.
    augment: str = "paper"
    balance: int = 0
    validation: float = 0
    recombine: float = 0
    coarse: float = 0

    # The paper's generator only.
    width: int = 0


MAY_CHANGE_ON_RESUMING = ("steps", "minutes", "save_minutes")
PAPER_RECOGNIZERS = ("em6", "densenet18", "three-way-em6", "three-way-densenet18")
AUGMENTATIONS = ("strong", "paper", "none")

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
