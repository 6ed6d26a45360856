"""`ccsdk-train evaluate`: prints the figures, and writes them with their pictures into a folder."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ccsdk.errors import InputError
from ccsdk.glyph import source_font
from ccsdk.models.folder import GeneratorModel, RecognizerModel, models_in
from ccsdk.output.saving import save_beside
from ccsdk.reading.recognizer import Recognizer
from ccsdk.support.destinations import bears, mark
from ccsdk.support.files import write_atomically
from ccsdk.support.terminal import Say, printable
from ccsdk_training.data import Source
from ccsdk_training.data.dataset import Dataset
from ccsdk_training.data.labels import bundled_recognizer, common_unseen, fold
from ccsdk_training.evaluation import recognizer
from ccsdk_training.evaluation.generator import CheckpointWriter, Examiner, likeness
from ccsdk_training.evaluation.inference import open_network
from ccsdk_training.evaluation.sheets import sheet

_SHEET_COLUMNS = 12


class Result(NamedTuple):
    name: str
    figures: dict[str, float]
    picture: Image.Image | None


def evaluate(
    place: str, data: Sequence[str], out: Path, kind: str | None, int8: bool, most: int | None, report: Say
) -> None:
    models, sources = models_in(place), [Source.parse(text) for text in data]
    kind = kind or ("recognizer" if "recognizer" in models else "generator")
    model = models.get(kind)
    if isinstance(model, RecognizerModel):
        results, pictured = recognizer_results(model, sources, int8, most), "confusions"
    elif isinstance(model, GeneratorModel):
        results, pictured = generator_results(model, Dataset(sources, report), int8, most), "sheet"
    else:
        raise InputError(f"{place!r} has no {kind}")
    out.mkdir(parents=True, exist_ok=True)
    entries = []
    for number, (name, figures, picture) in enumerate(results, 1):
        report(printable(name) + "".join(f"\n  {key:<26} {round(value, 4):,}" for key, value in figures.items()))
        # Numbered, since a style's name could be anything.
        file = save_beside(picture, out / f"{pictured}-{number}.png", "evaluation").name if picture else None
        entries.append({"name": name, **figures, "picture": file})
    for older in set(out.glob(f"{pictured}-*.png")) - {out / str(entry["picture"]) for entry in entries}:
        if bears(older, mark("evaluation")):
            older.unlink()
    write_atomically(out / f"{kind}.json", json.dumps(entries, ensure_ascii=False, indent=1).encode())
    if kind == "generator":
        report("Stroke errors are an automatic count that stands in for the paper's count by people.")
    report(f"Wrote {str(out)!r}")


def recognizer_results(
    model: RecognizerModel, sources: Sequence[Source], int8: bool, most: int | None
) -> Iterator[Result]:
    reader = Recognizer(model, open_network(model, int8))
    for source in sources:
        tests = recognizer.held_out(source, most)
        answers = recognizer.read_all(reader, tests)
        yield Result(source.path.name, recognizer.figures(tests, answers), recognizer.confusions(tests, answers))


def generator_results(model: GeneratorModel, data: Dataset, int8: bool, most: int | None) -> Iterator[Result]:
    """Legibility is over the common, unseen characters; likeness over those with a real glyph and only one form."""
    offered = {model.rows[model.row_of(style.name)]: style.name for style in model.generated_styles}
    present = [row for row in offered if row in data.styles]
    if not present and len(offered) > 1:
        raise InputError(f"the data has none of the model's styles: {', '.join(offered)}")
    hand, examiner = CheckpointWriter(model, int8), Examiner()
    chars, forms = list(common_unseen()[:most]), Counter(bundled_recognizer().groups)
    for row in present or offered:
        own = np.flatnonzero(data.styles == row) if present else np.arange(len(data))
        first = dict(zip(data.labels[own[::-1]].tolist(), own[::-1], strict=True))
        written = dict(zip(chars, hand.write(chars, model.rows.index(row)), strict=True))
        figures = {"characters": len(chars), **examiner.correctness(list(written.values()), chars)}
        paired = [char for char in chars if char in first and forms[fold(char)] == 1]
        shown = (paired or chars)[:_SHEET_COLUMNS]
        rows = {
            "source": [source_font.source(char).frame for char in shown],
            "generated": [written[char] for char in shown],
        }
        if paired:
            real = list(data.frames(np.array([first[char] for char in paired])))
            figures |= {"with a real glyph": len(paired), **likeness([written[char] for char in paired], real)}
            figures |= {f"real: {name}": value for name, value in examiner.correctness(real, paired).items()}
            rows["real"] = real[:_SHEET_COLUMNS]
        yield Result(offered[row], figures, sheet({name: np.divide(frames, 255) for name, frames in rows.items()}))
