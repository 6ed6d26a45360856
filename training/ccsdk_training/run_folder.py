"""A run's folder: the state to resume from, and the latest checkpoint. A kill at any moment leaves both whole."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from ccsdk.errors import InputError, ModelError
from ccsdk.models.folder import MANIFEST, read_models, write_manifest
from ccsdk.support.files import replacing
from ccsdk_training.checkpoint import save_weights, under
from ccsdk_training.options import MAY_CHANGE_ON_RESUMING, Options
from ccsdk_training.recipes import Recipe
from ccsdk_training.recipes.recipe import Review

STATE, STATE_FORMAT = "state.safetensors", 1


@dataclass
class Position:
    step: int = 0
    seconds: float = 0
    """Spent in steps, over all sittings."""


class RunFolder:
    def __init__(self, path: Path, options: Options) -> None:
        """Raises if the folder holds anything that this run is not the continuation of."""
        self.path, self._options = path, options
        self.position = Position()
        self._data: str | None = None
        if (path / STATE).exists():
            self._read_header()
        elif (path / MANIFEST).exists():
            raise InputError(f"{str(path)!r} holds a model but no run to resume; use it with --from and another --out")

    def restore(self, recipe: Recipe) -> None:
        if not (self.path / STATE).exists():
            return
        self._read_header()  # Again: another run may have gone on while the data was loading.
        if self._data != recipe.data.fingerprint():
            raise InputError(
                f"the data has changed since {str(self.path)!r} began; use it with --from and another --out"
            )
        state = load_file(self.path / STATE)
        recipe.networks.load_state_dict(under("networks", state))
        for name, optimizer in recipe.optimizers.items():  # Format 1 calls them descents.
            optimizer.restore(under(f"descents.{name}", state))

    def has_checkpoint_of_state(self) -> bool:
        """False if a kill came between saving the one and the other."""
        manifest = self.path / MANIFEST
        return manifest.exists() and manifest.stat().st_mtime_ns >= (self.path / STATE).stat().st_mtime_ns

    def save_state(self, recipe: Recipe) -> None:
        state = recipe.networks.state_dict(prefix="networks.")
        for name, optimizer in recipe.optimizers.items():
            state |= {f"descents.{name}.{key}": tensor for key, tensor in optimizer.state().items()}
        header = {
            "format": STATE_FORMAT,
            "options": asdict(self._options),
            "position": asdict(self.position),
            "data": recipe.data.fingerprint(),
        }
        with replacing(self.path / STATE) as scratch:
            save_file(
                {key: tensor.contiguous().cpu() for key, tensor in state.items()}, scratch, {"run": json.dumps(header)}
            )

    def save_checkpoint(self, review: Review) -> None:
        """New weights get new names, so the old manifest stays true until the new one replaces it."""
        before = read_models(self.path).values() if (self.path / MANIFEST).exists() else []
        tag = f"-{self.position.step:07}"
        models = [
            save_weights(replace(model, folder=self.path), weights, aids, tag) for model, weights, aids in review.models
        ]
        write_manifest(self.path, models)
        kept = {file.name for model in models for file in model.files.values()}
        for name in {file.name for model in before for file in model.files.values()} - kept:
            (self.path / name).unlink(missing_ok=True)
        (self.path / "samples").mkdir(exist_ok=True)
        with replacing(self.path / "samples" / f"step{tag}.png") as scratch:
            review.sheet.save(scratch, "PNG")

    def _read_header(self) -> None:
        try:
            with safe_open(self.path / STATE, "pt") as file:
                header = json.loads(file.metadata()["run"])
            if header["format"] != STATE_FORMAT:
                raise ModelError(f"{str(self.path / STATE)!r} has format {header['format']!r}: upgrade ccsdk")
            self.position, self._data, before = Position(**header["position"]), header["data"], header["options"]
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{str(self.path / STATE)!r} is damaged: {error}") from error
        for name, value in asdict(self._options).items():
            # The data is compared by its content, so that it may move.
            if name not in (*MAY_CHANGE_ON_RESUMING, "data") and before.get(name, value) != value:
                raise InputError(
                    f"{str(self.path)!r} was begun with {name.replace('_', ' ')} {before[name]!r}, not {value!r}; "
                    "repeat its command to resume it, or choose another --out"
                )
