"""What a composed page is written on, and what has happened to it since: stains, cracks, seals and a camera."""

import cv2
import numpy as np

from ccsdk.pictures.framing import ink_box
from ccsdk_training.data.clutter import photograph

Colour = tuple[int, int, int]

# How often, the paper, the ink, and the colour of any ruling.
_SURFACES: tuple[tuple[float, Colour, Colour, Colour], ...] = (
    (0.16, (240, 238, 232), (25, 25, 30), (200, 60, 50)),
    (0.24, (205, 180, 135), (40, 32, 26), (90, 70, 50)),
    (0.08, (150, 115, 75), (35, 28, 22), (70, 50, 35)),
    (0.09, (200, 40, 35), (25, 18, 18), (230, 190, 90)),
    (0.03, (180, 25, 30), (235, 200, 90), (235, 200, 90)),
    (0.04, (45, 28, 20), (215, 175, 85), (215, 175, 85)),
    (0.24, (35, 33, 32), (205, 198, 180), (190, 185, 170)),
    (0.03, (25, 35, 80), (220, 190, 110), (220, 190, 110)),
    (0.06, (238, 236, 230), (35, 55, 150), (140, 160, 200)),
    (0.03, (235, 228, 210), (185, 45, 35), (185, 45, 35)),
)
_SEAL, _GOLD = (185, 50, 40), (235, 195, 100)


def on_surface(
    random: np.random.Generator,
    ink: np.ndarray,
    ruling: np.ndarray,
    size: float,
    frames: list[np.ndarray],
    framed: bool,
) -> tuple[np.ndarray, bool]:
    """The picture, and whether its ink is the lighter. Seals are cut from `frames`."""
    surface = _SURFACES[random.choice(len(_SURFACES), p=[surface[0] for surface in _SURFACES])]
    paper, pen, rule = (np.clip(random.normal(colour, 7) + random.normal(0, 12), 0, 255) for colour in surface[1:])
    light_ink, shape = bool(pen.sum() > paper.sum()), ink.shape

    cover = ink / np.float32(255) * (1 - random.uniform(0, 0.45) * _noise(random, shape, size / 2).clip(0, 1))
    if random.random() < (0.5 if light_ink else 0.2):
        cover = _eaten(random, cover, size)
    if random.random() < (0.8 if light_ink else 0.15):
        cover = _worn(random, cover, size, light_ink)
    pixels = np.empty((*shape, 3), np.float32)
    pixels[:] = paper
    _paint(pixels, ruling / np.float32(255), rule)
    if not light_ink and paper[0] > 2 * paper[1] and random.random() < 0.5:  # A couplet's flecks of gold.
        _paint(pixels, (3 * (_noise(random, shape, size / 12) - random.uniform(1.8, 2.6))).clip(0, 1), np.array(_GOLD))
    if random.random() < (0.25 if light_ink else 0.05):
        _carve(random, pixels, cover, size)
    _paint(pixels, cover, pen)
    if frames and random.random() < 0.45:
        for _ in range(1 + random.poisson(ink.size / size**2 / random.choice([25, 80]))):
            _seal(random, pixels, size, [frames[n] for n in random.integers(len(frames), size=4)], light_ink)
    if framed and random.random() < 0.25:
        _surround(random, pixels, ink)

    stains = sum(
        _noise(random, shape, cell * size) * random.uniform(0, most)
        for cell, most in ((4, 0.14), (0.6, 0.05), (0.06, 0.06))
    )
    pixels += (pixels + 40) * np.float32(stains)[..., None] * (random.random() < 0.85)  # type: ignore[index]
    return _photographed(random, pixels, size), light_ink


def _noise(random: np.random.Generator, shape: tuple[int, ...], cell: float) -> np.ndarray:
    coarse = random.standard_normal([2 + int(side / max(1, cell)) for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _paint(pixels: np.ndarray, cover: np.ndarray, colour: np.ndarray) -> None:
    if cover.any():
        cv2.blendLinear(pixels, np.full_like(pixels, colour), 1 - cover, cover, pixels)


def _eaten(random: np.random.Generator, cover: np.ndarray, size: float) -> np.ndarray:
    """Grain eats into the strokes, more in some patches than in others."""
    soundness = _noise(random, cover.shape, size * random.uniform(0.03, 0.1)) + 0.5 * _noise(random, cover.shape, size)
    remaining = (0.5 + random.uniform(0.6, 2) * (soundness + random.uniform(0.3, 1.2))).clip(random.uniform(0, 0.5), 1)
    return cover * remaining.astype(np.float32)


def _carve(random: np.random.Generator, pixels: np.ndarray, cover: np.ndarray, size: float) -> None:
    """A plaque's wood has a grain, and its raised characters cast a shadow."""
    shift = np.column_stack([np.eye(2), random.normal(0, 0.04 * size, 2)])
    shadow = cv2.blur(cv2.warpAffine(cover, shift, cover.shape[::-1]), (2, 2)) * random.uniform(0.3, 0.8)
    grain = cv2.resize(random.standard_normal((len(cover) // 2, 4), np.float32), cover.shape[::-1])
    pixels *= (1 - shadow + random.uniform(0, 0.12) * grain)[..., None]


def _worn(random: np.random.Generator, cover: np.ndarray, size: float, rubbing: bool) -> np.ndarray:
    """Pits and cracks in a stone take the colour of its strokes, and so do foxing and folds on paper."""
    patches = _noise(random, cover.shape, 2 * size) * 0.35
    pits = _noise(random, cover.shape, size * random.uniform(0.03, 0.14)) + patches - random.uniform(1.7, 3)
    cracks = np.zeros(cover.shape, np.uint8)
    for _ in range(random.poisson(0.5 + cover.size / size**2 / 80)):
        heading = random.uniform(0, 7) + random.normal(0, random.uniform(0.02, 0.4), random.integers(8, 50)).cumsum()
        path = random.uniform(0, cover.shape[::-1]) + (
            np.stack([np.cos(heading), np.sin(heading)], 1) * size / 4
        ).cumsum(0)
        thickness = max(1, round(size * random.uniform(0.01, 0.05)))
        cv2.polylines(cracks, [path.astype(np.int32)], False, int(random.integers(100, 256)), thickness, cv2.LINE_AA)
    damage = np.maximum((3 * pits).clip(0, 1), cracks / np.float32(255))
    return np.maximum(cover, damage * np.float32(random.uniform(0.5, 1) if rubbing else random.uniform(0.2, 0.6)))


def _seal(
    random: np.random.Generator, pixels: np.ndarray, size: float, frames: list[np.ndarray], on_dark: bool
) -> None:
    side = max(6, round(size * np.exp(random.uniform(-0.6, 1.35))))
    width, height = min(round(side * random.choice([1, 1, 0.55])), pixels.shape[1]), min(side, pixels.shape[0])
    x, y = (random.integers(1 + whole - part) for whole, part in zip(pixels.shape[1::-1], (width, height), strict=True))
    cut = [cv2.resize(ink_box(frame).cut(frame) if frame.max() > 127 else frame, (48, 48)) for frame in frames]
    tiled = np.block([cut[:2], cut[2:]])
    stamp = cv2.resize(
        np.pad(cv2.dilate(tiled, np.ones((2, 2), np.uint8)), 8), (width, height), interpolation=cv2.INTER_AREA
    )
    if random.random() < 0.4:
        stamp = cv2.bitwise_not(stamp)
    elif random.random() < 0.85:
        cv2.rectangle(stamp, (0, 0), (width - 1, height - 1), 255, max(1, side // 12))
    else:
        cv2.ellipse(stamp, ((width / 2, height / 2), (width - 1, height - 1), 0), 255, max(1, side // 24))
    # Old paste fades to brown or orange, and a poor scan makes it dull.
    tint = _SEAL + random.normal(0, 15, 3) + random.uniform(0, 1) * np.array([random.uniform(-70, 20), 30, 15])
    area, red = pixels[y : y + height, x : x + width], tint.astype(np.float32)
    # Seal paste tints paper and leaves black ink black; on a rubbing it lies on top.
    area += (
        stamp[..., None]
        / np.float32(255)
        * random.uniform(0.4, 1)
        * ((red if on_dark else np.minimum(area, red)) - area)
    )


def _surround(random: np.random.Generator, pixels: np.ndarray, ink: np.ndarray) -> None:
    """A mount or a table, wherever the writing leaves room."""
    scene = cv2.resize(photograph(random), ink.shape[::-1])[..., None]
    scene = (
        random.uniform(30, 220)
        + random.normal(0, 20, 3)
        + scene * random.choice([6, 25, 90]) * random.uniform(0.7, 1, 3)
    )
    x, y, width, height = ink_box(ink)
    left, top, right, bottom = np.array([x, y, x + width, y + height]) + random.integers(1, 20, 4) * [-1, -1, 1, 1]
    outside = np.ones(ink.shape, bool)
    outside[max(0, top) : bottom, max(0, left) : right] = not width
    pixels[outside] = scene[outside]


def _photographed(random: np.random.Generator, pixels: np.ndarray, size: float) -> np.ndarray:
    if random.random() < 0.25:
        shadow = np.tanh(_noise(random, pixels.shape[:2], 8 * size) * random.uniform(1, 12))
        pixels *= (1 - random.uniform(0.05, 0.25) * (1 + shadow))[..., None]
    picture: np.ndarray = (
        cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.2, 0.45 + size / 100)).clip(0, 255).astype(np.uint8)
    )
    if random.random() < 0.12:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return picture
