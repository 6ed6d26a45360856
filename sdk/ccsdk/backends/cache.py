"""Where the engines and wrapped graphs that were made on this machine are kept."""

import hashlib
import platform
from pathlib import Path

from ccsdk.backends.ranking import MOST_RANKED
from ccsdk.models.folder import Model, RecognizerModel
from ccsdk.support.cache import cache_folder


def path_for(model: Model, role: str) -> Path:
    """Differs for each model, and, through the role, for all else that an engine depends on."""
    sources = "".join(model.files[role].sha256 for role in ("weights", "fp16") if role in model.files)
    sources += "from bytes"  # To be changed whenever `graphs.wrapping` gives another graph.
    if isinstance(model, RecognizerModel):  # Its graph ranks.
        sources += f"{MOST_RANKED} {model.temperature} {model.groups}"
    return cache_folder() / f"{model.kind}-{hashlib.sha256(sources.encode()).hexdigest()[:24]}.{role}"


def kernels_for(engine: Path, device: str) -> Path:
    """TensorRT-RTX's engines are portable, but the kernels that it compiles from them are for one card and system."""
    machine = hashlib.sha256(f"{device} {platform.system()} {platform.machine()}".encode()).hexdigest()[:8]
    return engine.with_suffix(f".{machine}.kernels")
