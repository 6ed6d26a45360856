"""Builds a model folder to one side, so that a failed export changes nothing."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ccsdk.errors import ModelError
from ccsdk.models.folder import BUNDLE, MANIFEST, Model, pack_role, read_models, write_manifest
from ccsdk.support.files import scratch_folder
from ccsdk.support.terminal import Say
from ccsdk_training.checkpoint import weights_name

CHECKPOINT = ("weights", "aids")


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.models: dict[str, Model] = {}
        """What the destination gets, by kind."""

    def adopt(self, model: Model, roles: Iterable[str]) -> Model:
        """The model, with a copy of these of its files here."""
        roles = [*roles, *map(pack_role, getattr(model, "sources", ()))]
        files = {role: model.files[role] for role in roles if role in model.files}
        for role in files:
            # A run numbers its weights by step. Once exported, graphs may point at them.
            if "golden" not in files and role in CHECKPOINT:
                files[role] = replace(files[role], name=weights_name(model, role))
            shutil.copyfile(model.path(role), self.folder / files[role].name)
        return replace(model, folder=self.folder, files=files)


@contextmanager
def staged(out: Path, incoming: Iterable[Model], report: Say) -> Iterator[Stage]:
    """Yields a stage whose models replace those of their kind in `out`, if the block ends well."""
    present = read_models(out) if (out / MANIFEST).exists() else {}
    displaced = [old for new in incoming if (old := present.get(new.kind)) and _is_displaced(old, new)]
    out.mkdir(parents=True, exist_ok=True)
    with scratch_folder(out) as scratch:
        stage = Stage(scratch)
        yield stage
        before, after = _file_names(present.values()), _file_names((present | stage.models).values())
        if strangers := sorted(name for name in after - before if (out / name).exists()):
            raise ModelError(f"{str(out)!r} has {strangers[0]!r}, which no manifest lists and this would overwrite")
        for old in displaced:
            report(f"{old.kind:<10}  the earlier checkpoint is kept in {str(_set_aside(old, out))!r}")
        for name in _file_names(stage.models.values()):
            (stage.folder / name).replace(out / name)
        write_manifest(out, (present | stage.models).values())
        for name in before - after:
            (out / name).unlink(missing_ok=True)


def _is_displaced(old: Model, new: Model) -> bool:
    """Whether the export takes the place of weights that may have no other copy. Raises where that looks a slip."""
    bundled = read_models(BUNDLE).get(old.kind)
    if _checkpoint(old).items() <= _checkpoint(new).items():
        return False
    if "golden" not in old.files and _checkpoint(old).get("weights") != _checkpoint(new).get("weights"):
        raise ModelError(f"{str(old.folder)!r} holds another {old.kind} checkpoint, which this would overwrite")
    if bundled and _checkpoint(old).items() <= _checkpoint(bundled).items():
        return False
    if new.folder == BUNDLE:
        raise ModelError(
            f"{str(old.folder)!r} holds a {old.kind} of yours, which the bundled one would overwrite; "
            "name the RUN to export, or choose another --out"
        )
    return True


def _checkpoint(model: Model) -> dict[str, str]:
    return {role: model.files[role].sha256 for role in CHECKPOINT if role in model.files}


def _set_aside(model: Model, out: Path) -> Path:
    folder = out / "replaced" / f"{model.kind}-{model.files['weights'].sha256[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    write_manifest(folder, [Stage(folder).adopt(model, CHECKPOINT)])
    return folder


def _file_names(models: Iterable[Model]) -> set[str]:
    return {file.name for model in models for file in model.files.values()}
