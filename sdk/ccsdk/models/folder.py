"""Model folders and checkpoints: a versioned `manifest.json` beside the files that it lists.

`docs/formats.md` describes the format.
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from ccsdk.errors import ModelError
from ccsdk.support.files import write_atomically

FORMAT = 1
MANIFEST = "manifest.json"
BUNDLE = Path(__file__).parents[1] / "bundle"
SOURCES = ("pack", "generator")
"""Where a style's glyphs may come from."""


@dataclass(frozen=True)
class Style:
    """A hand that ccsdk writes in."""

    name: str
    script: str
    source: str
    licence: str


@dataclass(frozen=True)
class File:
    name: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls(path.name, hashlib.file_digest(file, "sha256").hexdigest())


@dataclass(frozen=True, kw_only=True)
class Model:
    """What running one network needs, and where its files are."""

    kind: ClassVar[str]
    folder: Path
    architecture: str
    options: dict[str, Any]
    side: int
    files: dict[str, File] = field(default_factory=dict)
    """By role: `weights`, `aids`, `golden`, a graph's precision, and so on."""

    def __post_init__(self) -> None:
        if not (isinstance(self.side, int) and 16 <= self.side <= 1024):
            raise ValueError("side must be from 16 to 1024")
        for file in self.files.values():
            if Path(file.name).name != file.name or file.name in ("", ".."):
                raise ValueError(f"{file.name!r} is not a plain file name")

    def path(self, role: str) -> Path:
        """Where the file with this role is, once its content has been checked."""
        if role not in self.files:
            raise ModelError(
                f"{str(self.folder)!r} has no {role} file for its {self.kind}; `export-onnx` makes a full model folder"
            )
        path = self.folder / self.files[role].name
        try:
            intact = File.of(path) == self.files[role]
        except OSError as error:
            raise ModelError(f"{str(path)!r}: {error.strerror}") from error
        if not intact:
            raise ModelError(f"{str(path)!r} is damaged or was changed: its SHA-256 is not the manifest's")
        return path

    def with_file(self, role: str, path: Path) -> Self:
        return replace(self, files={**self.files, role: File.of(path)})


@dataclass(frozen=True, kw_only=True)
class GeneratorModel(Model):
    kind: ClassVar[str] = "generator"
    knots: int
    rows: list[str]
    """The name of each row of the style table."""
    styles: list[Style]
    """The rows that users are offered."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The row of each style that is offered under another name."""
    sources: dict[str, list[str]] = field(default_factory=dict)
    """By style, where its glyphs come from, in order of preference. By default only from the generator."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.styles or any(self.row_of(style.name) < 0 for style in self.generated_styles):
            raise ValueError("there must be a style, and each that is generated must name a row")

    @property
    def generated_styles(self) -> list[Style]:
        return [style for style in self.styles if "generator" in self.sources_of(style.name)]

    def sources_of(self, style: str) -> list[str]:
        return self.sources.get(style, ["generator"])

    @cached_property
    def style_table(self) -> np.ndarray:
        return np.load(self.path("styles"), allow_pickle=False)

    def row_of(self, style: str) -> int:
        row = self.aliases.get(style, style)
        return self.rows.index(row) if row in self.rows else -1


@dataclass(frozen=True, kw_only=True)
class PrinterModel(GeneratorModel):
    """A generator that runs the other way, from a hand to print."""

    kind: ClassVar[str] = "printer"


@dataclass(frozen=True, kw_only=True)
class RecognizerModel(Model):
    kind: ClassVar[str] = "recognizer"
    classes: str
    """The written form of each output."""
    groups: str
    """The simplified character that each output is a form of."""
    temperature: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < len(self.classes) == len(self.groups) or not self.temperature > 0:
            raise ValueError("classes and groups must be of one length, and the temperature above 0")

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """The outputs in each group."""
        members: dict[str, list[int]] = {}
        for index, group in enumerate(self.groups):
            members.setdefault(group, []).append(index)
        return members

    def likeliest_form(self, group: str, scores: np.ndarray) -> str:
        """The group's written form whose output scores highest."""
        return self.classes[max(self.members[group], key=scores.__getitem__)]


@dataclass(frozen=True, kw_only=True)
class DetectorModel(Model):
    """Finds the characters on a page."""

    kind: ClassVar[str] = "detector"


def pack_role(style: str) -> str:
    return f"pack.{style}"


def read_models(folder: str | os.PathLike[str]) -> dict[str, Model]:
    """The models in a folder, by kind."""
    path = Path(folder).absolute() / MANIFEST
    kinds = {kind.kind: kind for kind in (GeneratorModel, PrinterModel, RecognizerModel, DetectorModel)}
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] != FORMAT:
            raise ModelError(f"{str(path)!r} has format {manifest['format']!r}, not {FORMAT}: upgrade ccsdk")
        _check_known("model", manifest, ["format", *kinds])
        if not kinds.keys() & manifest:
            raise ValueError("it lists no model")
        return {name: _parse(kind, manifest[name], path.parent) for name, kind in kinds.items() if name in manifest}
    except OSError as error:
        raise ModelError(f"{os.fspath(folder)!r} is not a model folder: {MANIFEST}: {error.strerror}") from error
    except NotImplementedError as error:
        raise ModelError(f"{str(path)!r} has {error}, which this release does not know: upgrade ccsdk") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{str(path)!r} is not a valid manifest: {error!r}") from error


def models_in(place: str) -> dict[str, Model]:
    """As `read_models`, for a command line, where the word `bundle` means the bundled models."""
    return read_models(BUNDLE if place == "bundle" else place)


def models_with_bundle(folder: str | os.PathLike[str] | None) -> dict[str, Model]:
    """The folder's models, and the bundle's for any that it lacks."""
    return read_models(BUNDLE) | (read_models(folder) if folder is not None else {})


def write_manifest(folder: Path, models: Iterable[Model]) -> None:
    entries = {model.kind: {k: v for k, v in asdict(model).items() if k != "folder"} for model in models}
    for entry in entries.values():
        # They go in the style's own entry, where a release that does not know of them refuses them.
        sources = entry.pop("sources", {})
        for style in (style for style in entry.get("styles", ()) if style["name"] in sources):
            style["sources"] = sources[style["name"]]
    text = json.dumps({"format": FORMAT, **entries}, ensure_ascii=False, indent=1)
    write_atomically(folder / MANIFEST, f"{text}\n".encode())


def _parse(kind: type[Model], entry: dict[str, Any], folder: Path) -> Model:
    _check_known("key", entry, {item.name for item in fields(kind)} - {"folder", "sources"})
    entry |= {"folder": folder, "files": {role: File(**file) for role, file in entry["files"].items()}}
    if "styles" in entry:
        entry["sources"] = {style["name"]: style.pop("sources") for style in entry["styles"] if "sources" in style}
        _check_known("key", (key for style in entry["styles"] for key in style), [key.name for key in fields(Style)])
        entry["styles"] = [Style(**style) for style in entry["styles"]]
        for style, sources in entry["sources"].items():
            _check_known("source of glyphs", sources, SOURCES)
            if not sources or ("pack" in sources and pack_role(style) not in entry["files"]):
                raise ValueError(f"the style {style!r} has no source of glyphs, or no file for its pack")
    return kind(**entry)


def _check_known(what: str, names: Iterable[str], known: Collection[str]) -> None:
    """To pass over what a later release wrote would be to give other results than its author meant."""
    for name in (name for name in names if name not in known):
        raise NotImplementedError(f"the {what} {name!r:.80}")
