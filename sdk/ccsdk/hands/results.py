"""What learning a hand gives. The training package makes it, and `learn` hands it on."""

from dataclasses import dataclass
from pathlib import Path

USUAL_STEPS = 280


@dataclass(frozen=True)
class Learnt:
    style: Path
    sheet: Path
    """A picture that sets real against generated, on samples that were kept aside."""
    characters: str
    """Those whose samples the style holds."""
    misread: dict[str, str]
    """What a sample read as, if that was another character. Where the reading was a sure one, it was left out."""
    notes: list[str]
    """A line for each sheet that was read, and for whatever was passed over."""
