"""Where engines that were built on this machine are kept."""

import hashlib
from pathlib import Path

from ccsdk.files import cache_folder
from ccsdk.model_folder import Model


def path_for(model: Model, engine_role: str) -> Path:
    """Differs for each model, and, through the role, for each system, TensorRT version and GPU architecture."""
    sources = "".join(model.files[role].sha256 for role in ("weights", "fp16") if role in model.files)
    return cache_folder() / f"{model.kind}-{hashlib.sha256(sources.encode()).hexdigest()[:24]}.{engine_role}"
