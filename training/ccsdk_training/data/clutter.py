"""Pictures of things that are not Han characters, from which a recogniser learns to be unsure."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ccsdk.errors import PictureError
from ccsdk.glyph import source_font
from ccsdk.pictures import fit, load, views

_SIDE = 128
# Only those that no character resembles: - is 一, and + is 十.
_PUNCTUATION, _LATIN = "？！（）《》〈〉【】「」『』“”；：，。、〔〕…", "?!()[]{}%&@$*45689ABDGKMNQRSVWabdefghkmnpqsvwy"
_SHARE_OF_MARKS = 0.3


def clutter_frames(count: int, seed: int) -> Iterator[np.ndarray]:
    """Made-up photographs, prepared as any picture would be; and punctuation, digits and Latin."""
    return islice(_endless_frames(np.random.default_rng(seed)), count)


def _endless_frames(random: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        if random.random() < _SHARE_OF_MARKS:
            yield mark(random)
        with suppress(PictureError):
            yield from (view.frame for view in islice(views(load(photograph(random))), 2))


def mark(random: np.random.Generator) -> np.ndarray:
    char = str(random.choice(list(_PUNCTUATION if random.random() < 0.5 else _LATIN)))
    if char in _LATIN and random.random() < 0.5:
        canvas = Image.new("L", (200, 200))
        ImageDraw.Draw(canvas).text((100, 100), char, 255, ImageFont.load_default(160), "mm")
        ink = np.asarray(canvas)
    else:
        ink = source_font.printed(char, 160).ink
    skew = np.eye(2) + random.uniform(-0.1, 0.1, (2, 2))
    return fit(cv2.warpAffine(ink, np.column_stack([skew, (60, 60)]), (300, 300)))


def photograph(random: np.random.Generator) -> np.ndarray:
    """Overlapping objects and stripes on a fractal texture, which has much the statistics of a real scene."""
    scene: np.ndarray = np.zeros((_SIDE, _SIDE), np.float32)
    for _ in range(random.choice([0, 0, 2, 5, 15, 60])):
        centre, tone = random.uniform(0, _SIDE, 2), random.normal()
        size = _SIDE * np.exp(random.uniform(-3, -0.3) + random.uniform(-0.6, 0.6, 2))
        shape = (centre.tolist(), size.tolist(), random.uniform(0, 180))
        if random.random() < 0.5:
            cv2.ellipse(scene, shape, tone, -1)
        else:
            cv2.fillConvexPoly(scene, cv2.boxPoints(shape).astype(np.int32), tone)
    if random.random() < 0.15:
        scene += _stripes(random) + random.choice([0, 1]) * _stripes(random)
    scene += _texture(random) * random.uniform(0.05, 0.7)
    scene = cv2.GaussianBlur(scene, (0, 0), random.uniform(0.3, 1.5))
    return np.tanh((scene - scene.mean()) / scene.std() * random.uniform(0.2, 1.2) + random.uniform(-0.7, 0.7))


def _texture(random: np.random.Generator) -> np.ndarray:
    scales = [3, 4, 6, 8, 12, 16, 32, 64, 128]
    chosen = scales if random.random() < 0.6 else [random.choice(scales)]
    slope = random.uniform(0, 1.4)
    layers = [
        cv2.resize(random.standard_normal((n, n), np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC) / n**slope
        for n in chosen
    ]
    texture = np.sum(layers, axis=0)
    return texture / texture.std()


def _stripes(random: np.random.Generator) -> np.ndarray:
    y, x = np.mgrid[:_SIDE, :_SIDE] / _SIDE
    angle = random.choice([0, np.pi / 2, random.uniform(0, np.pi)]) + random.normal(0, 0.1)
    wave = np.sin((x * np.cos(angle) + y * np.sin(angle)) * random.uniform(15, 70) + random.uniform(0, 7))
    return np.tanh(4 * (wave - random.uniform(-0.9, 0.9)))
