"""Finds the character among specks."""

from math import sqrt

import cv2
import numpy as np

from ccsdk.pictures.framing import Box, solid

_MOST_MARKS = 1000  # Any more are dust, and would only cost time.


def locate(ink: np.ndarray) -> Box:
    """The box round the main mark and every mark that is large enough, for its distance, to belong with it."""
    outlines = cv2.findContours(solid(ink), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not outlines:
        return Box(0, 0, 0, 0)
    # Size is by outline and length, not by area, so that a round blot does not outweigh thin writing.
    marks = []
    for line in outlines:
        _, _, width, height = box = cv2.boundingRect(line)
        marks.append((sqrt(len(line) * (width if width > height else height)), box))
    marks.sort(reverse=True)
    (main, (left, top, width, height)), *marks = marks[:_MOST_MARKS]
    right, bottom, longest = left + width, top + height, 1.5 * max(width, height)
    while True:
        apart = []
        for mark in marks:
            size, (x, y, width, height) = mark
            if left <= x and top <= y and x + width <= right and y + height <= bottom:
                continue
            gap = max(x - right, left - x - width, y - bottom, top - y - height)
            # The strokes of 二 and 川 lie a whole length apart, the dots of 心 less, and dust has to be close.
            if gap <= 0 or gap <= min(1.2, 2 * size / main) * min(longest, max(right - left, bottom - top)):
                left, top, right, bottom = min(left, x), min(top, y), max(right, x + width), max(bottom, y + height)
            else:
                apart.append(mark)
        if len(apart) in (0, len(marks)):
            return Box(left, top, right - left, bottom - top)
        marks = apart
