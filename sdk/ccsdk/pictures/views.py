"""The ways to see a picture as a framed glyph, likeliest first.

A clean scan has one. Pixels alone cannot tell a white sheet on a dark table from a bold 回, so a doubtful picture has
several, and the recogniser settles it.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL import Image

from ccsdk.errors import BlankPictureError
from ccsdk.pictures.captions import without_caption
from ccsdk.pictures.framing import Box, fit, solid
from ccsdk.pictures.ink import Paper, Scene, clarity, rim_share
from ccsdk.pictures.loading import LoadedPicture, Picture, Region, load
from ccsdk.pictures.locating import locate
from ccsdk.pictures.sheets import find_sheet, sheet_alone

SECOND_GUESS = 0.7
"""The greatest weight of any view but the first."""

_WORKING_SIDE, _LARGEST_WORKING_SIDE = 128, 500
_ENOUGH_DETAIL = 60  # A glyph of fewer pixels is worth a closer look.
_SMALLEST_GLYPH = 8


class View(NamedTuple):
    frame: np.ndarray
    weight: float
    """What a reading of this view is worth beside an equally confident one of the first."""
    clarity: float
    """1 for ink on paper, down to 0.1 for the continuous tones of a photograph. It scales the confidence."""


def views(picture: LoadedPicture) -> Iterator[View]:
    """Yields at least one view, each made only when it is asked for, or raises for a blank picture."""
    return filter(None, view_steps(picture))


def view_steps(picture: LoadedPicture) -> Iterator[View | None]:
    """As `views`, with None after each step of the work.

    Small pictures are done a quarter sooner if all take each step in turn, while its code is in the processor's cache.
    """
    # Large pictures are searched in more detail, since their glyph may be a small part of them.
    reduction = max(1, min(8, picture.extent // _WORKING_SIDE), picture.extent // _LARGEST_WORKING_SIDE)
    weight = 1.0
    for glyph in _glyphs(picture, reduction):
        yield None
        if glyph and glyph[1].extent >= _SMALLEST_GLYPH:
            frame = fit(*glyph)
            yield None
            yield View(frame, weight, clarity(glyph[0]))
            weight = SECOND_GUESS
    if weight == 1:
        raise BlankPictureError(f"{picture.name}: it is blank, or its writing is too faint or too small to read")


def prepare(picture: Picture | LoadedPicture) -> np.ndarray:
    """The likeliest view of a picture: 128 x 128 bytes, ink 255 on 0."""
    return next(views(load(picture))).frame


def _glyphs(picture: LoadedPicture, reduction: int, cropped: bool = False) -> Iterator[tuple[np.ndarray, Box] | None]:
    pixels = picture.pixels(reduction)
    yield None
    if not cropped and (rest := without_caption(pixels)):
        yield from _glyphs(LoadedPicture(picture.name, Image.fromarray(picture.pixels(1, rest))), reduction, True)
    yield None
    scene = Scene(pixels)
    yield None
    if (corners := find_sheet(scene)) is not None:
        for _, _, ink in islice(_inks(sheet_alone(picture, corners)), 1):
            yield ink, locate(ink)
    yield None
    for light, paper, ink in _inks(scene):
        yield None
        box = locate(ink)
        if reduction == 1 or not 0 < box.extent < _ENOUGH_DETAIL:
            yield ink, box
            continue
        closer = Scene(picture.pixels(max(1, box.extent * reduction // _WORKING_SIDE), _surroundings(box, *ink.shape)))
        detailed = closer.ink(light, Paper.SHADED if paper is Paper.EVEN and not closer.two_tone else paper)
        if detailed is not None:
            yield detailed, locate(detailed)


def _inks(scene: Scene) -> Iterator[tuple[bool, Paper, np.ndarray]]:
    likelier = scene.light_ink()
    for light in (likelier, not likelier):
        for paper in (Paper.EVEN if scene.two_tone else Paper.SHADED, Paper.SURROUNDED):
            ink = scene.ink(light, paper)
            if ink is None:
                break
            yield light, paper, ink
            if rim_share(solid(ink)) < (0.12 if scene.two_tone else 0.03):
                break
        if not scene.polarity_in_doubt:
            return


def _surroundings(box: Box, height: int, width: int) -> Region:
    """Wide enough to take in thin strokes that the coarse search missed."""
    margin = 3 + box.extent / 2
    left, top = max(0, box.x - margin), max(0, box.y - margin)
    right, bottom = min(width, box.x + box.width + margin), min(height, box.y + box.height + margin)
    return left / width, top / height, right / width, bottom / height
