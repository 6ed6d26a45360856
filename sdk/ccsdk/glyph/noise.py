"""Smooth random fields, for ink, stone and paper."""

import cv2
import numpy as np


def seeded(*seed: int) -> np.random.RandomState:
    """NumPy promises that RandomState's numbers will never change, so a seed keeps its picture."""
    return np.random.RandomState(np.random.PCG64(list(seed)))


def noise(random: np.random.RandomState, side: int, across: int, down: int | None = None) -> np.ndarray:
    """Square, with so many bumps each way and a spread of about 1. It tiles with no seam."""
    knots = random.standard_normal((down or across, across)).astype(np.float32)
    zoom = np.diag([across / side, len(knots) / side, 0])[:2]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    if side > 64 and max(knots.shape) < 16:  # Enlarging is ten times quicker than warping.
        return cv2.resize(cv2.warpAffine(knots, zoom * side / 64, (64, 64), None, flags, cv2.BORDER_WRAP), (side, side))
    return cv2.warpAffine(knots, zoom, (side, side), None, flags, cv2.BORDER_WRAP)
