"""Paper, silk, stone and wood. Their fibres, flecks and figures are outlines, so vector files have them too."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageColor

from ccsdk.glyph.noise import noise, seeded
from ccsdk.glyph.tracing import Outline, bounds
from ccsdk.layout.page import Page, Panel

_UNITS_A_PAGE = 8  # Marks are sized to the page, so a larger one costs no more.
_TILE, _UNITS_A_TILE = 384, 3.5
# For each layer of a picture's grain: its bumps across and down a tile, and its strength in grey levels.
_GRAIN: dict[str, list[tuple[int, int, float]]] = {
    "rice": [(4, 4, 1.5), (20, 20, 0.9), (130, 130, 0.9), (1, 90, 0.45)],
    "flecked": [(4, 4, 3), (24, 24, 1.5), (130, 130, 1.2)],
    "silk": [(4, 4, 2), (8, 170, 1.8), (170, 8, 1.4)],
    "brocade": [(3, 3, 1.2), (8, 170, 1.2), (170, 8, 0.9)],
    "stone": [(4, 4, 3), (18, 18, 2.5), (70, 70, 2.5), (170, 170, 3)],
    "wood": [(2, 9, 2), (3, 50, 2), (9, 170, 2)],
}


class Patch(NamedTuple):
    """Outlines, in cells, that are filled one by one."""

    outlines: list[Outline]
    colour: str
    opacity: float = 1


def unit_of(page: Page) -> float:
    return (page.width * page.height) ** 0.5 / _UNITS_A_PAGE


def marks(panel: Panel, unit: float, seed: int) -> list[Patch]:
    """What lies in the panel's surface."""
    if panel.material not in _MARKS:
        return []
    scatter = _Scatter(
        panel,
        unit,
        seeded(seed, len(panel.corners), *np.abs(np.rint(9 * np.array(panel.corners).real)).astype(int).tolist()),
    )
    return [patch for patch in _MARKS[panel.material](scatter) if patch.outlines]


def grain(panel: Panel, unit_pixels: float, seed: int) -> Image.Image:
    """A tile of the panel's colour, mottled as its material is."""
    random, side = seeded(seed), min(max(16, round(_UNITS_A_TILE * unit_pixels)), 4 * _TILE)
    levels = np.full((_TILE, _TILE), 128, np.float32)
    for across, down, strength in _GRAIN[panel.material]:
        levels += strength * noise(random, _TILE, across, down)
    how = cv2.INTER_AREA if side < _TILE else cv2.INTER_LINEAR
    tile = Image.fromarray(cv2.convertScaleAbs(cv2.resize(levels, (side, side), interpolation=how)))
    colour = np.array(ImageColor.getrgb(panel.colour))
    # Darker parts are also warmer, as paper ages.
    shades = colour + np.arange(-128, 128)[:, None] * (0.9, 1, 1.25) * (0.5 + 0.5 * colour / colour.max())
    tile.putpalette(shades.clip(0, 255).round().astype(np.uint8).tobytes())
    return tile.convert("RGB")


def has_grain(panel: Panel) -> bool:
    return panel.material in _GRAIN


class _Scatter:
    """Strews shapes, given in units, over a panel. Those that would cross its edge are left out."""

    def __init__(self, panel: Panel, unit: float, random: np.random.RandomState) -> None:
        self.random, self._unit, self._corners = random, unit, np.array(panel.corners)
        self._middle, self._size = bounds([self._corners])
        self.size = self._size / unit

    def count(self, density: float) -> int:
        return round(density * self.size.real * self.size.imag)

    def anywhere(self, shapes: np.ndarray) -> list[Outline]:
        x, y = self.random.uniform(-0.5, 0.5, (2, len(shapes), 1))
        return self.inside(shapes + x * self.size.real + 1j * y * self.size.imag)

    def inside(self, shapes: np.ndarray) -> list[Outline]:
        placed = self._middle + shapes * self._unit
        # A point is inside if an odd number of edges cross its level on its right.
        start, end = (corners - placed[..., None] for corners in (self._corners, np.roll(self._corners, 1)))
        crosses = ((start.imag > 0) != (end.imag > 0)) & (((start.conj() * end).imag > 0) == (end.imag > 0))
        return [[shape] for shape in placed[(crosses.sum(2) % 2).all(1)]]

    def strands(
        self, density: float, length: float, width: float, turn: float = np.pi, bend: float = 0.2
    ) -> list[Outline]:
        """Tapering, and no more than `turn` from level."""
        count = self.count(density)
        lengths = length * self.random.uniform(0.4, 1.6, (count, 1))
        spine = lengths * (np.linspace(-0.5, 0.5, 4) + 1j * self.random.uniform(-bend, bend, (count, 4)))
        shapes = np.hstack([spine[:, :1], spine[:, 1:3] + 0.5j * width, spine[:, 3:], spine[:, 2:0:-1] - 0.5j * width])
        return self.anywhere(shapes * np.exp(1j * self.random.uniform(-turn, turn, (count, 1))))

    def chips(self, density: float, radius: float, sharp: bool = False) -> list[Outline]:
        """Mostly smaller than `radius`, and a few larger."""
        count = self.count(density)
        sizes = radius * self.random.lognormal(-0.6, 0.6, (count, 1)).clip(0, 2.2)
        angles = (
            np.arange(6) * np.pi / 3
            + self.random.uniform(-0.45, 0.45, (count, 6))
            + self.random.uniform(0, 7, (count, 1))
        )
        shapes = sizes * self.random.uniform(0.4, 1.3, (count, 6)) * np.exp(1j * angles)
        return self.anywhere(shapes.repeat(1 + sharp, 1))


def _rice(scatter: _Scatter) -> Iterator[Patch]:
    yield Patch(scatter.strands(3.5, 0.26, 0.006), "#8a6f3c", 0.1)
    yield Patch(scatter.strands(3, 0.3, 0.011), "#ffffff", 0.3)
    yield Patch(scatter.chips(1, 0.009), "#6b5026", 0.3)


def _flecked(scatter: _Scatter) -> Iterator[Patch]:
    yield Patch(scatter.chips(8, 0.03, sharp=True), "#efc868", 0.85)
    yield Patch(scatter.chips(12, 0.015, sharp=True), "#d9a544", 0.7)


def _silk(scatter: _Scatter) -> Iterator[Patch]:
    yield Patch(scatter.strands(4, 0.5, 0.008, 0, 0.002), "#6d5a30", 0.13)
    yield Patch(scatter.strands(4, 0.5, 0.008, 0, 0.002), "#ffffff", 0.22)


def _brocade(scatter: _Scatter) -> Iterator[Patch]:
    """Rows of woven blossoms."""
    pitch, turns = 0.2, np.arange(15)
    blossom = np.where(turns % 3, 0.075, 0.01) * np.exp(
        2j * np.pi * (turns + 1.1 * (turns % 3 - 1.5) * (turns % 3 > 0)) / 15
    )
    rows, columns = (
        np.arange(-reach, reach + 1)
        for reach in (int(scatter.size.imag / pitch / 2), int(scatter.size.real / pitch / 2))
    )
    places = pitch * (columns + 1j * rows[:, None])[(columns + rows[:, None]) % 2 == 0]
    yield Patch(scatter.inside(places[:, None] + blossom), "#ffffff", 0.11)


def _stone(scatter: _Scatter) -> Iterator[Patch]:
    yield Patch(scatter.chips(7, 0.016), "#d8d0bc", 0.5)
    yield Patch(scatter.chips(2, 0.05), "#d8d0bc", 0.1)
    yield Patch(scatter.strands(0.15, 1.1, 0.009, bend=0.08), "#d8d0bc", 0.4)


def _wood(scatter: _Scatter) -> Iterator[Patch]:
    yield Patch(scatter.strands(3, 1.8, 0.012, 0.01, 0.008), "#000000", 0.3)
    yield Patch(scatter.strands(3, 1.4, 0.01, 0.01, 0.008), "#a06c40", 0.12)


_MARKS: dict[str, Callable[[_Scatter], Iterator[Patch]]] = {
    make.__name__[1:]: make for make in (_rice, _flecked, _silk, _brocade, _stone, _wood)
}
