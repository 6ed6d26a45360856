"""Several sources as one table of labelled frames, and how to draw from it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ccsdk.errors import InputError
from ccsdk.reading.page.words import frequency
from ccsdk.support.terminal import Say
from ccsdk_training.data.cache import FrameFile, Index, decoded, gather
from ccsdk_training.data.labels import fold
from ccsdk_training.data.sources import FONT_SUFFIXES, Source

_TRADITIONAL_SHARE = 0.15
_PICTURES_OF_A_LISTING = 3  # For each character. The masters' collections have a second form of a few.


class Dataset:
    """Each array has an entry for each picture."""

    def __init__(self, sources: Sequence[Source], report: Say = print) -> None:
        self.sources = sources
        self.files: list[FrameFile] = []
        columns: list[dict[str, np.ndarray]] = []
        for number, source in enumerate(sources):
            file, index = decoded(source.path)
            table = _table(source, index)
            report(_summary(source, table, index))
            if not len(table["row"]):
                raise InputError(
                    f"{str(source.path)!r} has no usable picture; see `ccsdk-train --help` for the layouts"
                )
            self.files.append(file)
            columns.append(table | {"source": np.full(len(table["row"]), number)})
        joined = {name: np.concatenate([table[name] for table in columns]) for name in columns[0]}
        self.source, self.row = joined["source"], joined["row"]
        """Which file the frame is in, and where."""
        self.labels, self.styles, self.variants, self.parts = (joined[n] for n in ("label", "style", "variant", "part"))
        self.exact = joined["exact"]
        """Whether the label is the written form. If not, the picture may be any form in the label's group."""

    def __len__(self) -> int:
        return len(self.labels)

    def fingerprint(self) -> str:
        """Changes with the labels, the styles, their order or the shares."""
        shares = repr([source.share for source in self.sources]).encode()
        styles = np.unique(self.styles, return_inverse=True)[1]
        return hashlib.sha256(self.class_names().tobytes() + styles.tobytes() + shares).hexdigest()

    def frames(self, pictures: np.ndarray) -> np.ndarray:
        return gather(self.files, self.row[pictures], self.source[pictures])

    def split(self, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Masks for training and for validation, the same whatever the run's seed.

        A source's own split is kept, and its test part never used. Elsewhere `share` of each class is held out, but a
        class with fewer than three pictures is only trained on.
        """
        validation = self.parts == "validation"
        for number in range(len(self.sources)):
            here = np.flatnonzero((self.source == number) & (self.parts != "test"))
            if validation[here].any():
                continue
            random = np.random.default_rng(0)
            here = random.permutation(here)
            _, classes, sizes = np.unique(self.class_names()[here], return_inverse=True, return_counts=True)
            quota = np.where(
                sizes < 3, 0, np.minimum(sizes - 1, (sizes * share + random.random(len(sizes))).astype(int))
            )
            order = classes.argsort(kind="stable")
            rank = np.arange(len(here)) - (sizes.cumsum() - sizes)[classes[order]]
            within_quota = rank < quota[classes[order]]
            held_out = here[order[within_quota]]
            validation[held_out] = True
        return ~validation & (self.parts != "test"), validation

    def class_names(self) -> np.ndarray:
        """The label, and its variant's number."""
        return np.char.add(self.labels, self.variants.astype("U3"))

    def commonness(self) -> np.ndarray:
        """How common each picture's character is, up to 1. All 1 in a style whose own counts already tell that."""
        chars, char_of = np.unique(self.labels, return_inverse=True)
        counts = np.exp([frequency(fold(char)) for char in chars.tolist()])
        style_of = np.unique(self.styles, return_inverse=True)[1] * len(self.sources) + self.source
        distinct = np.bincount(np.unique(style_of * len(chars) + char_of) // len(chars))
        lists_each_once = np.bincount(style_of) < _PICTURES_OF_A_LISTING * distinct
        return np.where(lists_each_once[style_of], counts[char_of] / counts.max(), 1)

    def with_shares(self, weights: np.ndarray) -> np.ndarray:
        """Rescales weights so that each source is drawn as often as its share says.

        Sources without one divide what is left, in proportion to their weights.
        """
        totals = np.bincount(self.source, weights, len(self.sources))
        shares = np.array([source.share or 0.0 for source in self.sources])
        if not totals.all():
            raise InputError(f"nothing in {str(self.sources[int(totals.argmin())].path)!r} is left to train on")
        if (free := shares == 0).any():
            if shares.sum() >= 1:
                raise InputError("the shares leave nothing for the sources that have none: keep their sum below 1")
            shares[free] = (1 - shares.sum()) * totals[free] / totals[free].sum()
        return weights * (shares / totals)[self.source]


class Sampler:
    """Draws positions in proportion to their weights."""

    def __init__(self, weights: np.ndarray) -> None:
        self._positions = np.flatnonzero(weights)
        self._cumulative = weights[self._positions].cumsum()

    def __call__(self, random: np.random.Generator, count: int) -> np.ndarray:
        return self._positions[self._cumulative.searchsorted(random.random(count) * self._cumulative[-1])]


def _table(source: Source, index: Index) -> dict[str, np.ndarray]:
    styles, variants = np.array(index.styles, str), np.array(index.variants, int)
    if unknown := set(source.styles) - set(index.styles):
        raise InputError(f"{str(source.path)!r} has no style {min(unknown)!r}; it has {', '.join(np.unique(styles))}")
    # Many collections give a traditional glyph its simplified label. One that often does not can be believed.
    unfolded = np.array([fold(label) != label for label in index.labels], bool)
    careful = [style for style in np.unique(styles) if unfolded[styles == style].mean() > _TRADITIONAL_SHARE]
    table = {
        "row": np.arange(len(styles)),
        "label": np.array(index.labels, "U1"),
        "style": styles,
        "variant": variants,
        "part": np.array(index.parts, str),
        "exact": np.isin(styles, careful) | unfolded | (variants > 0) | _is_font(source.path),
    }
    chosen = np.isin(styles, source.styles or styles[:0], invert=not source.styles)
    return {name: column[chosen] for name, column in table.items()}


def _is_font(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in FONT_SUFFIXES


def _summary(source: Source, table: dict[str, np.ndarray], index: Index) -> str:
    lines = [f"{source.path.name!r}: {len(table['row']):,} pictures of {len(set(table['label'])):,} characters"]
    for cause, cases in index.skipped.items():
        shown = [case for case, _ in Counter(cases).most_common(3)]
        lines.append(f"  left out {len(cases):,} {cause}: {'; '.join(shown)}{'; ...' if len(set(cases)) > 3 else ''}")
    return "\n".join(lines)
