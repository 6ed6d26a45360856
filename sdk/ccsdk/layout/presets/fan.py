"""The leaf of a folding fan. Its columns point to the pivot, so long ones take turns with short ones."""

import cmath
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import count, cycle, pairwise
from math import cos, radians, sin

import numpy as np

from ccsdk.layout.inscription import placed, signature_lines, title_lines
from ccsdk.layout.lines import Line, set_lines
from ccsdk.layout.options import TRANSPARENT, Layout
from ccsdk.layout.page import Page, Panel
from ccsdk.layout.presets.work import check_length, on_sheet, paper, punctuated, wall
from ccsdk.layout.text import closed_up

_MILLIMETRES = 300  # From the pivot to the rim.
_MOST_CHARACTERS, _MOST_IN_A_ROW = 300, 8
_SPREAD, _USED = radians(136), radians(118)
_HOLLOW, _RIM, _FOLDS = 0.43, 0.05, 30  # The first two are shares of the radius.


def fan(text: str, layout: Layout) -> list[Page]:
    text, layout = closed_up(punctuated(text, layout)), replace(layout, direction="columns")
    check_length(text, _MOST_CHARACTERS, "a fan")
    of_length = cache(lambda long: list(_in_turn(text, long, max(1, round(0.4 * long)), layout)))
    for radius in (2.6 * 1.02**step for step in count()):  # The smallest that holds it all.
        lines = _columns(of_length, len(text), radius, layout)
        is_short = max(line.length for line in lines) <= radius * (1 - _HOLLOW - _RIM)
        if is_short and (angles := _angles(lines, radius * (1 - _RIM), layout))[-1] <= _USED:
            break
    page = Page(2 * radius * sin(_SPREAD / 2), radius * (1 - _HOLLOW * cos(_SPREAD / 2)), 1, wall(layout), [])
    pivot, stretch = complex(page.width / 2, radius), min(_USED / angles[-1], 1.25)
    for line, angle in zip(lines, angles, strict=False):
        turn = stretch * (angles[-1] / 2 - angle)
        runs, stamps = placed(line, pivot - 1j * cmath.rect(radius * (1 - _RIM), turn), layout, turn)
        page.runs.extend(runs)
        page.stamps.extend(stamps)
    page.panels.extend(_leaf(pivot, radius, layout))
    return [on_sheet(page.padded(*[0.04 * radius] * 4), layout, _MILLIMETRES / radius)]


def _columns(of_length: Callable[[int], list[Line]], characters: int, radius: float, layout: Layout) -> list[Line]:
    room, step = radius * (1 - _HOLLOW - 2.4 * _RIM), 1 + layout.spacing
    long = layout.wrap or (1 if characters <= _MOST_IN_A_ROW else max(1, int(room / step)))
    small = min(0.05 * radius, 0.55)
    title, signature = title_lines(layout, room, 1.15 * small), signature_lines(layout, room, small)
    return [*title, *of_length(long), *signature]


def _in_turn(text: str, long: int, short: int, layout: Layout) -> Iterator[Line]:
    for length in cycle((long, short)):
        if not (text := text.lstrip()):
            return
        yield (line := next(set_lines(text, length * (1 + layout.spacing), True, layout.spacing, False)))
        text = text[len(line.text) :]


def _angles(lines: list[Line], reach: float, layout: Layout) -> list[float]:
    """Of each line, and then of the last one's far edge. Two lines are nearest where the shorter one ends."""
    depths = np.array([line.indent + line.length for line in lines])
    widths = np.array([line.thickness for line in lines]) * (1 + max(0, layout.line_spacing))
    apart = (widths + widths[:, None]) / 2 / np.maximum(reach - np.minimum(depths, depths[:, None]), 1e-3)
    halves = apart.diagonal() / 2
    angles = halves.copy()
    for number in range(1, len(lines)):
        angles[number] = max(angles[number], (angles[:number] + apart[number, :number]).max())
    return [*angles.tolist(), float((angles + halves).max())]


def _leaf(pivot: complex, radius: float, layout: Layout) -> list[Panel]:
    """Every other fold is in shadow."""
    rays = -1j * np.exp(1j * np.linspace(-_SPREAD / 2, _SPREAD / 2, _FOLDS + 1))
    outer, inner = ((pivot + reach * rays).tolist() for reach in (radius, _HOLLOW * radius))
    folds = [[outer[a], outer[b], inner[b], inner[a]] for a, b in pairwise(range(_FOLDS + 1))][::2]
    shadows = [Panel(fold, "#4a3410", opacity=0.055) for fold in folds if layout.paper != TRANSPARENT]
    return paper(outer + inner[::-1], layout) + shadows
