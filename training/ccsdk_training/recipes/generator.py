"""What the two generator recipes share: pairs of printed and written glyphs, and a sheet of unseen characters."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ccsdk.errors import InputError
from ccsdk.glyph import source_font
from ccsdk.models.folder import Style
from ccsdk_training.data import cache
from ccsdk_training.data.forms import written_forms
from ccsdk_training.data.labels import is_unseen, spelling_table
from ccsdk_training.evaluation.sheets import sheet
from ccsdk_training.hardware import FrameStore
from ccsdk_training.recipes.recipe import Recipe

_SHEET_COLUMNS, _SHEET_STYLES = 12, 6


class GeneratorRecipe(Recipe):
    def build(self) -> None:
        data, hardware = self.data, self.hardware
        self.chars = source_font.han_characters()
        """All that can be printed. Characters go by their position here."""
        position = {char: index for index, char in enumerate(self.chars)}
        self.char_of = np.array([position.get(form, -1) for form in written_forms(data).tolist()])
        self.char_is_seen = np.array([not is_unseen(char) for char in self.chars])
        self._printable = (self.char_of >= 0) & (data.parts != "test")
        self.usable = self._printable & self.char_is_seen[self.char_of]
        if not self.usable.any():
            raise InputError("no picture is left to train on: each character is unseen, or not in the source font")
        self.style_names: list[str] = np.unique(data.styles[self.usable]).tolist()
        self.spellings = hardware.tensor(spelling_table(self.chars))
        self._printed = FrameStore([cache.printed_frames(self.chars)], hardware)

    @abstractmethod
    def write(self, printed: Tensor, style: str) -> Tensor:
        """Glyphs from 0 to 1, as the saved weights would make them."""

    def printed(self, chars: np.ndarray) -> Tensor:
        return self._printed.take(chars)

    def describe(self, style: str) -> Style:
        source = self.data.sources[self.data.source[(self.data.styles == style).argmax()]]
        return Style(style, "unknown", source.path.name, "that of its source")

    @torch.no_grad()
    def sample_sheet(self, styles: Sequence[str]) -> Image.Image:
        rows: dict[str, Tensor] = {}
        for style in styles[:_SHEET_STYLES]:
            own = np.random.default_rng(0).permutation(np.flatnonzero(self._printable & (self.data.styles == style)))
            shown = own[self.usable[own].argsort(kind="stable")][:_SHEET_COLUMNS]  # Unseen ones first.
            printed = self.printed(self.char_of[shown])
            rows |= {f"{style}: source": printed, f"{style}: generated": self.write(printed, style)}
            rows |= {f"{style}: real": self.pictures(shown)}
        return sheet({name: glyphs[:, 0].float().cpu().numpy() for name, glyphs in rows.items()})
