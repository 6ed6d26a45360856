"""Averages a network with one that was trained on from it, which keeps much of what each is good at.

The result has the first one's classes or styles. A recogniser then needs calibrating.

usage: python tools/average_weights.py BEFORE AFTER OUT SHARE_OF_AFTER
"""

import sys
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file

from ccsdk.models.folder import MANIFEST, read_models, write_manifest
from ccsdk_training.checkpoint import save_weights

out = Path(sys.argv[3]).absolute()
if (out / MANIFEST).exists():
    sys.exit(f"{sys.argv[3]!r} holds a model already")
(after,) = read_models(sys.argv[2]).values()
before = read_models(sys.argv[1])[after.kind]
rows = [after.classes.index(char) for char in before.classes] if after.kind == "recognizer" else []
share, means = float(sys.argv[4]), []
for role in filter(before.files.__contains__, ("weights", "aids")):
    old, new = (load_file(model.path(role)) for model in (before, after))
    new = {key: tensor[rows] if key.startswith("classify.") else tensor for key, tensor in new.items()}
    means.append(
        {key: t.float().lerp(new[key].float(), share) if t.is_floating_point() else t for key, t in old.items()}
    )
write_manifest(out, [save_weights(replace(before, folder=out), *means)])
