"""Template sheets, filled in and photographed."""

import io

import cv2
import numpy as np
import pypdfium2
from PIL import Image

from ccsdk.hands.template import BOX, box_corner

SCALE = 12  # Pixels to a millimetre.


def filled(pdf, page, frames, random, pen=(25, 25, 60), sizes=(0.75, 0.95)):
    """`frames` has a frame, or None, for each box."""
    paper = np.array(pypdfium2.PdfDocument(pdf)[page].render(SCALE * 25.4 / 72).to_pil().convert("RGB"), np.float32)
    for index, frame in enumerate(frames):
        if frame is not None:
            side = round(BOX * SCALE * random.uniform(*sizes))
            x, y = (round((place + BOX / 2 + random.uniform(-1, 1)) * SCALE - side / 2) for place in box_corner(index))
            cover = cv2.resize(frame, (side, side), interpolation=cv2.INTER_CUBIC)[..., None] / np.float32(255)
            area = paper[y : y + side, x : x + side]
            area += cover * (np.array(pen, np.float32) - area)
    return paper.astype(np.uint8)


def photographed(sheet, random, turns=0, size=(3000, 4000)):
    """As a JPEG: curled, tilted, on a table, in warm light with a shadow across it, a little soft and grainy."""
    (height, width), (across, down) = sheet.shape[:2], size
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    curl = 1.5 * SCALE * np.sin(np.pi * y / height) * np.sin(np.pi * (0.2 + 0.6 * x / width))
    sheet = cv2.remap(sheet, x + curl, y + curl / 2, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
    placed = (0.1 + 0.8 * corners + random.uniform(-0.07, 0.07, (4, 2))) * size
    view = cv2.getPerspectiveTransform(corners * np.float32((width, height)), np.float32(placed))
    photo = cv2.warpPerspective(cv2.GaussianBlur(sheet, (0, 0), 1), view, size, borderValue=(120, 85, 55))

    u, v = np.meshgrid(np.linspace(0, 1, 100, dtype=np.float32), np.linspace(0, 1, 100, dtype=np.float32))
    light = (0.95 - 0.25 * v) * (1 - 0.45 / (1 + np.exp(-80 * (u + 0.5 * v - random.uniform(0.6, 1)))))
    lit = photo * cv2.resize(light.astype(np.float32), size)[..., None] * np.float32((1, 0.95, 0.84))
    grainy = lit + 4 * random.standard_normal((down, across, 1), np.float32)
    file = io.BytesIO()
    Image.fromarray(np.rot90(grainy.clip(0, 255).astype(np.uint8), turns)).save(file, "JPEG", quality=85)
    return file.getvalue()
