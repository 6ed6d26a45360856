import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ccsdk.api.requests import WriteRequest
from ccsdk.backends.tensorrt.library import RTX, TensorRt
from ccsdk.models.folder import BUNDLE, MANIFEST, read_models
from ccsdk.support.destinations import FileFormat


def ink(image):
    return np.asarray(image) < 128


def overlap(one, other):
    return (ink(one) & ink(other)).sum() / (ink(one) | ink(other)).sum()


def box(image):
    return image.point(lambda level: level < 128).getbbox()


def laid_out(text, **layout):
    return WriteRequest(text, FileFormat("svg"), **layout).job.pages


def slanted(image):
    return image.transform(image.size, Image.AFFINE, (1, 0.25, -image.width / 8, 0, 1, 0), Image.BICUBIC, fillcolor=255)


def bundle_copy(folder, kinds=("generator", "recognizer"), roles=None, change=None):
    """A model folder with some of the bundle's models and files, its manifest passed through `change`."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = json.loads((BUNDLE / MANIFEST).read_bytes())
    manifest = {key: value for key, value in manifest.items() if key == "format" or key in kinds}
    for kind in kinds:
        files = manifest[kind]["files"] = {r: f for r, f in manifest[kind]["files"].items() if not roles or r in roles}
        if roles and kind == "generator":  # Its packs stay behind.
            styles = [style for style in manifest[kind]["styles"] if style.pop("sources", None) != ["pack"]]
            manifest[kind]["styles"] = styles
        for file in files.values():
            (folder / file["name"]).write_bytes((BUNDLE / file["name"]).read_bytes())
    if change:
        change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))
    return folder


def build_for_every_target(folder):
    targets = set(re.findall(r"`(sm\d+)`", (Path(__file__).parents[1] / "docs" / "export.md").read_text("utf-8")))
    assert "sm75" in targets
    assert all(TensorRt(RTX).build(model, target) for model in read_models(folder).values() for target in targets)


def python(code, without=()):
    """Runs code in a new process in which the given packages are not installed."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({list(without)!r}))\n"
    return subprocess.run([sys.executable, "-c", hide + code], capture_output=True, encoding="utf-8", check=False)


def needs(available, what):
    """Skips a test for want of a tool, except in CI, which installs them all."""
    return pytest.mark.skipif(not available and not os.environ.get("CCSDK_REQUIRE_TOOLS"), reason=f"needs {what}")
