"""Composes pages from single glyphs, as a hand would have written them."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ccsdk.glyph import source_font
from ccsdk.pictures.framing import ink_box
from ccsdk_training.data.surfaces import on_surface

Glyphs = Iterator[tuple[np.ndarray, str]]
"""Frames and their labels, in reading order."""

_MARKS, _UPRIGHT, _IN_COLUMNS = "，，，。。。、：；！？？4A8", "（）《》「」“”", "︵︶︽︾﹁﹂﹃﹄"


class ComposedPage(NamedTuple):
    pixels: np.ndarray
    boxes: np.ndarray
    """Left, top, right and bottom of each character, in reading order."""
    lines: list[str]
    light_ink: bool
    vertical: bool


def compose(
    random: np.random.Generator, glyphs: Glyphs, size: float, width: int, height: int, cropped: bool = False
) -> ComposedPage:
    """`size` is a usual character's, in pixels. The writing of a `cropped` page may run off its edges."""
    vertical, on_grid = random.random() < 0.75, random.random() < 0.2
    gap = (
        random.uniform(0.05, 0.6)
        if on_grid
        else random.choice([-0.05, 0, 0.08, 0.15, 0.3, 0.5]) * random.uniform(0.3, 1.3)
    )
    pitch = size * (1 + gap if on_grid else random.uniform(1.05, 1.75) + gap / 2)
    unevenness = random.uniform(0, 0.1) if on_grid else random.uniform(0.04, 0.28)
    joining = 0 if on_grid or not vertical else random.choice([0, 0.15, 0.5])
    least = random.uniform(0.2, 0.5)  # The room that 一 takes.
    punctuation = 0.14 * (cropped and random.random() < 0.22)
    margins = size * random.uniform(0.5, 1.5, 4)
    if cropped:
        margins = np.where(
            random.random(4) < 0.7, -random.uniform(0.2, 1.3, 4) * size, random.uniform(0, 0.5, 4) * width
        )
    length, depth = (height, width) if vertical else (width, height)
    lean = 0 if on_grid else random.normal(0, 0.025)
    spare = 0 if cropped else (abs(lean) + 0.04) * min(length, depth)

    ink, boxes, lines, rules = np.zeros((height, width), np.uint8), [], [], []
    frames = [next(glyphs)[0] for _ in range(4 * cropped)]
    for across in np.arange(margins[0] + spare + size / 2, depth - margins[1] - spare - size / 2, pitch):
        along, line, last_end = margins[2] + spare, "", None
        end = length - margins[3] - spare
        end -= (not on_grid and random.random() < 0.15) * random.uniform(0, 0.7) * (end - along)
        own_lean, scale = lean + (not on_grid) * random.normal(0, 0.008), random.choice([1, 0.55], p=[0.96, 0.04])
        rules.append(across + pitch / 2)
        while along + size < end:
            if random.random() < punctuation:
                glyph, label = _mark(random, size, vertical), ""
            else:
                frame, label = next(glyphs)
                frames.append(frame)
                glyph = _sized(random, frame, size * (1 if on_grid else scale), unevenness)
            extent = glyph.shape[not vertical]
            room = pitch if on_grid else max(extent, least * size * scale) + size * (gap + random.normal(0, 0.06))
            drift = own_lean * (along - length / 2) + size * unevenness * random.normal(0, 0.35)
            middle = (depth - across - drift, along + room / 2) if vertical else (along + room / 2, across + drift)
            box = _stamp(ink, glyph, *middle)
            if last_end and label and random.random() < joining:
                _join(random, ink, last_end, _extremity(glyph, box, 0), size)
            last_end = _extremity(glyph, box, -1)
            boxes += [box] * len(label)
            along, line = along + room, line + label
        lines += [line] * bool(line)

    ruling = _ruling(random, ink.shape, rules, vertical, pitch, margins[2] + spare if on_grid else None)
    view = _view(random, width, height, 0.06 if cropped else 0.03)
    writing, ruling = (cv2.warpPerspective(layer, view, (width, height)) for layer in (ink, ruling))
    pixels, light_ink = on_surface(random, writing, ruling, size, frames, framed=cropped)
    return ComposedPage(pixels, _moved(np.array(boxes, float).reshape(-1, 4), view), lines, light_ink, vertical)


def _sized(random: np.random.Generator, frame: np.ndarray, size: float, unevenness: float) -> np.ndarray:
    box = ink_box(frame)
    if not box.extent:
        return np.zeros((1, 1), np.uint8)
    side = size * np.exp(unevenness * random.normal()).clip(0.55, 1.7)
    stretch = np.exp(random.normal(0, unevenness / 2))
    shape = (
        max(2, round(box.width / box.extent * side / stretch)),
        max(2, round(box.height / box.extent * side * stretch)),
    )
    # Scans carry their paper's grain, which would outline each glyph's box.
    clean = cv2.addWeighted(box.cut(frame), 1.8, box.cut(frame), 0, -100)
    return cv2.resize(clean, shape, interpolation=cv2.INTER_AREA if side < box.extent else cv2.INTER_LINEAR)


def _mark(random: np.random.Generator, size: float, vertical: bool) -> np.ndarray:
    char = str(random.choice(list(_MARKS + (_IN_COLUMNS if vertical else _UPRIGHT))))
    mark = np.ascontiguousarray(np.rot90(source_font.printed(char, 320).ink, -(vertical and char.isascii())))
    return cv2.resize(
        mark, [max(1, round(side * size / 380)) for side in mark.shape[::-1]], interpolation=cv2.INTER_AREA
    )


def _stamp(ink: np.ndarray, glyph: np.ndarray, x: float, y: float) -> tuple[int, int, int, int]:
    left, top = round(x - glyph.shape[1] / 2), round(y - glyph.shape[0] / 2)
    right, bottom = left + glyph.shape[1], top + glyph.shape[0]
    area = ink[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
    np.maximum(area, glyph[max(0, -top) :, max(0, -left) :][: area.shape[0], : area.shape[1]], out=area)
    return left, top, right, bottom


def _extremity(glyph: np.ndarray, box: tuple[int, int, int, int], row: int) -> tuple[int, int]:
    """Where its ink meets the top or the bottom of its box."""
    return box[0] + int(glyph[row].argmax()), box[1] + row % len(glyph)


def _join(
    random: np.random.Generator, ink: np.ndarray, start: tuple[int, int], end: tuple[int, int], size: float
) -> None:
    """The brush did not leave the paper."""
    bend, along = np.add(start, end) / 2 + random.normal(0, 0.12 * size, 2), np.linspace(0, 1, 9)[:, None]
    curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * np.array(end)
    thickness = size * random.uniform(0.012, 0.05)
    cv2.polylines(ink, [curve.astype(np.int32)], False, min(255, 255 * thickness), max(1, int(thickness)), cv2.LINE_AA)


def _ruling(
    random: np.random.Generator,
    shape: tuple[int, ...],
    rules: list[float],
    vertical: bool,
    pitch: float,
    first: float | None,
) -> np.ndarray:
    """Lines between the columns; and, from `first` along them, those of a grid."""
    length, depth = shape if vertical else shape[::-1]
    layer = np.zeros((depth, length), np.uint8)
    if rules and random.random() < (0.25 if first is None else 0.6):
        thickness, level = max(1, round(pitch * random.uniform(0.008, 0.03))), int(random.integers(90, 256))
        step = pitch / random.choice([1, 2]) if first is not None else pitch
        for place in np.arange(rules[0] - pitch, rules[-1] + 1, step).astype(int).tolist():
            cv2.line(layer, (0, place), (length, place), level if step == pitch else level // 2, thickness)
        for place in [] if first is None else np.arange(first, length, step).astype(int).tolist():
            cv2.line(layer, (place, 0), (place, depth), level if step == pitch else level // 2, thickness)
    return np.ascontiguousarray(layer.T[:, ::-1]) if vertical else layer


def _view(random: np.random.Generator, width: int, height: int, most: float) -> np.ndarray:
    """From a camera that is not quite square to the page, or from a scanner that is."""
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    moves = random.uniform(-most, most, (4, 2)) * min(width, height) * (random.random() < 0.5)
    return cv2.getPerspectiveTransform(corners, (corners + moves).astype(np.float32))


def _moved(boxes: np.ndarray, view: np.ndarray) -> np.ndarray:
    if not len(boxes):
        return boxes
    left, top, right, bottom = boxes.T
    x, y = (left + right) / 2, (top + bottom) / 2
    middles = cv2.perspectiveTransform(
        np.array([(left, y), (x, top), (right, y), (x, bottom)]).transpose(2, 0, 1).copy(), view
    )
    return middles[:, range(4), [0, 1, 0, 1]]
