"""Tables of small whole numbers, as an `.npz` in which each array's bytes lie in planes, and so pack tightly."""

import io
from pathlib import Path

import numpy as np


def packed_planes(**arrays: np.ndarray) -> bytes:
    planes = {name: values.astype("<u4").view(np.uint8).reshape(-1, 4).T for name, values in arrays.items()}
    used = {
        name: np.ascontiguousarray(own[: np.flatnonzero(own.any(1)).max(initial=0) + 1]) for name, own in planes.items()
    }
    np.savez_compressed(file := io.BytesIO(), **used)  # type: ignore[arg-type]
    return file.getvalue()


def load_planes(path: Path) -> dict[str, np.ndarray]:
    def whole(planes: np.ndarray) -> np.ndarray:
        values = planes[0].astype(np.int16 if len(planes) == 1 else np.int32)
        for number, plane in enumerate(planes[1:], 1):
            values |= plane.astype(np.int32) << 8 * number
        return values

    with np.load(path) as file:
        return {name: whole(file[name]) for name in file}
