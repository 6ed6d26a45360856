"""Smooth random fields, for ink, stone and paper."""

import cv2
import numpy as np


def seeded(*seed: int) -> np.random.RandomState:
    """NumPy promises that RandomState's numbers will never change, so a seed keeps its picture."""
    return np.random.RandomState(np.random.PCG64(list(seed)))


def noise(random: np.random.RandomState, side: int, across: int, down: int | None = None) -> np.ndarray:
    """Square, with so many bumps each way and a spread of about 1. It tiles with no seam."""
    if side > 64 and max(across, down or across) < 16:  # Enlarging linearly is several times quicker.
        return cv2.resize(noise(random, 64, across, down), (side, side))
    knots = random.standard_normal((down or across, across)).astype(np.float32)
    zooms = side / across, side / len(knots)
    wrapped = cv2.copyMakeBorder(knots, 1, 2, 1, 2, cv2.BORDER_WRAP)
    left, top = (round(1.5 * zoom - 0.5) for zoom in zooms)  # Where the first knot falls.
    return cv2.resize(wrapped, None, None, *zooms, cv2.INTER_CUBIC)[top : top + side, left : left + side]
