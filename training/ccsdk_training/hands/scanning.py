"""From a photo of a filled sheet to a clean frame for each box that has writing in it."""

from collections import defaultdict

import cv2
import numpy as np

from ccsdk.errors import PictureError
from ccsdk.hands.template import (
    A_SHEET,
    BOX,
    COLUMNS,
    PAPER,
    ROWS,
    Sheet,
    box_corner,
    marker_corners,
    marker_dictionary,
)
from ccsdk.pictures.framing import fit
from ccsdk.pictures.loading import LoadedPicture
from ccsdk.pictures.locating import locate

_SCALE = 10  # Pixels to a millimetre, once the sheet is straight.
_COARSEST = 2.5  # The same, in the photo.
_SEARCH_SIDES = (1600, 2600, 1000)
_SIDE, _REACH, _DRIFT = round(BOX * _SCALE), 9, 40
_FAINTEST_INK = 0.16
_LARGEST_DUST, _SMALLEST_GLYPH = 9, 25  # An area, and a length.


def scan(picture: LoadedPicture) -> dict[Sheet, dict[str, np.ndarray]]:
    """Each sheet in the picture. One is found if three of its four corner markers are."""
    sheets = {}
    for sheet, (found, known) in _markers(picture).items():
        to_photo = cv2.findHomography(known * _SCALE, found)[0]
        detail = np.sqrt(cv2.contourArea(cv2.convexHull(found)) / cv2.contourArea(cv2.convexHull(known)))
        if detail < _COARSEST:
            raise PictureError(f"{picture.name}: the sheet is too small in it; it needs about 1,500 pixels of height")
        darkness = _darkness(_straightened(picture, to_photo, detail))
        sheets[sheet] = _frames(sheet.chars, _boxes(darkness))
    if not sheets:
        raise PictureError(
            f"{picture.name}: found no sheet from `ccsdk template`; the four corner markers must be sharp and in view"
        )
    return sheets


def _markers(picture: LoadedPicture) -> dict[Sheet, tuple[np.ndarray, np.ndarray]]:
    """For each sheet, its markers' corners in the picture's pixels, and on the paper in millimetres."""
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMax, settings.cornerRefinementMethod = 53, cv2.aruco.CORNER_REFINE_SUBPIX
    detector, grey = cv2.aruco.ArucoDetector(marker_dictionary(), settings), np.asarray(picture.image().convert("L"))
    found: dict[Sheet | None, dict[int, np.ndarray]] = defaultdict(dict)
    for side in _SEARCH_SIDES:
        zoom = min(1, side / picture.extent)
        size = [max(1, round(length * zoom)) for length in grey.shape[::-1]]
        corners, numbers, _ = detector.detectMarkers(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))
        for points, number in zip(corners, [] if numbers is None else list(map(int, numbers.flat)), strict=True):
            found[Sheet.of_marker(number)].setdefault(number, (points[0] + 0.5) / zoom - 0.5)
        if found and all(len(markers) == 4 for markers in found.values()):
            break
    return {
        sheet: (np.concatenate(list(markers.values())), np.concatenate(list(map(marker_corners, markers)), dtype="f4"))
        for sheet, markers in found.items()
        if sheet and len(markers) >= 3
    }


def _straightened(picture: LoadedPicture, to_photo: np.ndarray, detail: float) -> np.ndarray:
    reduction = max(1, int(detail / _SCALE))
    return cv2.warpPerspective(
        picture.pixels(reduction),
        np.diag([1 / reduction, 1 / reduction, 1]) @ to_photo,
        (PAPER[0] * _SCALE, PAPER[1] * _SCALE),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _darkness(pixels: np.ndarray) -> np.ndarray:
    """From 0 for the paper, whatever light it is in, to 1. A coloured pen counts in the channel where it is darkest."""
    pixels = cv2.GaussianBlur(pixels, (3, 3), 0.7)
    paper = cv2.morphologyEx(cv2.blur(pixels, (5, 5)), cv2.MORPH_CLOSE, np.ones((51, 51), np.uint8))
    shares = np.atleast_3d(pixels / (paper + np.float32(1)))
    darkness = 1 - (shares.min(2) + shares.mean(2)) / 2
    return darkness - np.median(darkness[::8, ::8])


def _boxes(darkness: np.ndarray) -> list[np.ndarray]:
    """Each box, and a little round it. Paper curls, so each is looked for near where the markers put it."""
    outline = cv2.rectangle(np.zeros((_SIDE + 2 * _REACH,) * 2, np.float32), (_REACH,) * 2, (_REACH + _SIDE,) * 2, 1, 3)
    corners = np.rint(np.array(list(map(box_corner, range(A_SHEET)))) * _SCALE).astype(int) - _REACH
    faint, shifts = darkness.clip(0, 0.15), np.zeros((A_SHEET, 2), np.float32)
    for shift, (x, y) in zip(shifts, corners, strict=True):
        around = faint[y - _DRIFT : y + len(outline) + _DRIFT, x - _DRIFT : x + len(outline) + _DRIFT]
        _, match, _, place = cv2.minMaxLoc(cv2.matchTemplate(around, outline, cv2.TM_CCOEFF_NORMED))
        shift[:] = np.subtract(place, _DRIFT) if match > 0.12 else 0
    usual = np.dstack([cv2.medianBlur(axis.reshape(ROWS, COLUMNS).copy(), 3) for axis in shifts.T]).reshape(-1, 2)
    shifts = np.where(np.abs(shifts - usual) > 8, usual, shifts)
    return [darkness[y : y + len(outline), x : x + len(outline)] for x, y in corners + shifts.astype(int)]


def _frames(chars: str, boxes: list[np.ndarray]) -> dict[str, np.ndarray]:
    inner = (slice(2 * _REACH, -2 * _REACH),) * 2
    darkest = [float(np.sort(box[inner], None)[-60]) for box in boxes]
    # Writing on the other side of the paper shows through, but is far paler than the pen.
    least = max(_FAINTEST_INK, 0.45 * float(np.sort(darkest)[-5]))
    frames = {char: _frame(box, peak) for char, box, peak in zip(chars, boxes, darkest, strict=True) if peak > least}
    return {char: frame for char, frame in frames.items() if frame is not None}


def _frame(box: np.ndarray, peak: float) -> np.ndarray | None:
    inside = np.zeros(box.shape, bool)
    inside[2 * _REACH : -2 * _REACH, 2 * _REACH : -2 * _REACH] = True
    pen = float(np.percentile(box[inside & (box > peak / 2)], 65))
    edge = 2 * _REACH
    sides = (box[:edge], box[-edge:], box.T[:edge], box.T[-edge:])
    line = sorted(np.median(side.max(0)) for side in sides)[1]  # Strokes may lie along the other two.
    # A stroke may cross the box's line if the line is pale enough to be told from it. A photocopy's is not.
    outside = (box - line) * pen / (pen - line) if line < 0.5 * pen else 0
    ink = (np.where(inside, box, outside) / pen - 0.22) / 0.56
    _, marks, sizes, _ = cv2.connectedComponentsWithStats((ink > 0.5).view(np.uint8))
    within = np.bincount(marks[inside], minlength=len(sizes))
    kept = (within > _LARGEST_DUST) & (within > 0.3 * sizes[:, cv2.CC_STAT_AREA])
    kept[0] = False
    clean = (
        255 * ink.clip(0, 1) * cv2.dilate(kept.take(marks.astype(int)).view(np.uint8), np.ones((3, 3), np.uint8))
    ).astype(np.uint8)
    place = locate(clean)
    return fit(clean, place) if place.extent >= _SMALLEST_GLYPH else None
