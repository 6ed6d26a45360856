"""RapidOCR's recogniser, as an outside judge of whether a glyph is legible. Nothing is ever trained against it."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from ccsdk.backends.cpu import session_options
from ccsdk.errors import CcsdkError
from ccsdk.support.extras import install_hint
from ccsdk.support.machine import usable_cores
from ccsdk_training.data.labels import fold, is_character

_SIDE = 48


class OutsideReader:
    def __init__(self) -> None:
        package = find_spec("rapidocr")
        if package is None or package.origin is None:
            raise CcsdkError(install_hint("measuring legibility", "train"))
        graph = Path(package.origin).parent / "models" / "PP-OCRv6_rec_small.onnx"
        self._session = onnxruntime.InferenceSession(graph, session_options(usable_cores()), ["CPUExecutionProvider"])
        self._labels = ["", *self._session.get_modelmeta().custom_metadata_map["character"].splitlines()]
        self._han = np.flatnonzero([is_character(label) for label in self._labels])

    def read(self, frame: np.ndarray) -> str:
        """The likeliest Han character at any time step, folded."""
        line = np.zeros((1, 3, _SIDE, 2 * _SIDE), np.float32)  # Its own padding value.
        line[..., :_SIDE] = 1 - cv2.resize(frame, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) / 127.5
        chances = self._session.run(None, {"x": line})[0][0]
        return fold(self._labels[self._han[chances[:, self._han].max(0).argmax()]])

    def share_read_back(self, frames: Sequence[np.ndarray], chars: Sequence[str]) -> float:
        return float(np.mean([self.read(frame) == fold(char) for frame, char in zip(frames, chars, strict=True)]))
