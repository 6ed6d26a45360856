"""Pictures to characters, with the probabilities of a character's variant forms summed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from ccsdk.backends.contract import OUTPUT, Network
from ccsdk.errors import PictureError
from ccsdk.models.folder import RecognizerModel
from ccsdk.pictures import LoadedPicture, Picture, View, load, network_input, views
from ccsdk.pictures.large import LARGE, within_memory
from ccsdk.pictures.views import SECOND_GUESS
from ccsdk.support.forms.conversion import Form, spelt_alone
from ccsdk.support.limits import MAX_TOP_K
from ccsdk.support.options import Option, Validated, between


@dataclass(frozen=True, slots=True)
class Candidate:
    char: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Recognition:
    """What a picture reads as. `confidence` is the chance, from 0 to 1, that `char` is right."""

    char: str
    confidence: float
    candidates: list[Candidate]
    """The likeliest characters, `char` first."""


USUAL_TOP_K = 5
TOP_K = Option("how many candidates (default: {default})", between(1, MAX_TOP_K), "K", "-k")
FormOption = Annotated[Form, Option("how to spell the answer (default: {default})")]


@dataclass
class ReadingOptions(Validated):
    top_k: Annotated[int, TOP_K] = USUAL_TOP_K
    form: FormOption = "written"


class PictureTask(NamedTuple):
    picture: Picture | LoadedPicture
    name: str
    """What an error calls the picture if it has no file name."""
    options: ReadingOptions


class Scores(NamedTuple):
    forms: np.ndarray
    groups: np.ndarray
    confidence: float


class Recognizer:
    def __init__(self, model: RecognizerModel, network: Network) -> None:
        self.model, self._network = model, network
        self._groups = list(model.members)
        number = {group: index for index, group in enumerate(self._groups)}
        self._group_of = np.array([number[group] for group in model.groups])
        self._group_of_form = dict(zip(model.classes, self._group_of.tolist(), strict=True))

    def read(self, batch: Sequence[PictureTask]) -> list[Recognition | PictureError]:
        """An answer for each task. A bad picture's is its error, and spoils no other."""
        answers: dict[int, Recognition | PictureError] = {}
        remaining: dict[int, Iterator[View]] = {}
        first: dict[int, View] = {}
        for index, task in enumerate(batch):
            try:
                picture = load(task.picture, task.name)
                if picture.area > LARGE:
                    answers[index] = within_memory(picture, partial(self._read_alone, picture, task))
                    continue
                ways = views(picture)
                first[index], remaining[index] = next(ways), ways
            except PictureError as error:
                answers[index] = error
        for index, scores in zip(first, self.score(list(first.values())), strict=True):
            try:
                best = self._best_view(scores, remaining.pop(index))
                answers[index] = self.answer(best, batch[index].options)
            except PictureError as error:
                answers[index] = error
        return [answers[index] for index in range(len(batch))]

    def score(self, seen: Sequence[View]) -> list[Scores]:
        """The calibrated probability of each form, and of each group of forms."""
        if not seen:
            return []
        logits = self._network.run({"image": network_input([view.frame for view in seen], self.model.side)})[OUTPUT]
        forms = np.exp((logits - logits.max(1, keepdims=True)) / self.model.temperature)
        forms *= np.array([[view.clarity] for view in seen], np.float32) / forms.sum(1, keepdims=True)
        groups = [np.bincount(self._group_of, row) for row in forms]
        return [Scores(row, summed, summed.max()) for row, summed in zip(forms, groups, strict=True)]

    def knows(self, char: str) -> bool:
        return char in self._group_of_form

    def chances(self, chars: Sequence[str], frames: Sequence[np.ndarray]) -> list[tuple[float, float]]:
        """For each frame, the probability of its character in any form, and that of the likeliest character."""
        scores = self.score([View(frame, 1, 1) for frame in frames])
        return [(its.groups[self._group_of_form[c]], its.confidence) for c, its in zip(chars, scores, strict=True)]

    def _read_alone(self, picture: LoadedPicture, task: PictureTask) -> Recognition:
        ways = views(picture)
        return self.answer(self._best_view(self.score([next(ways)])[0], ways), task.options)

    def _best_view(self, best: Scores, others: Iterator[View]) -> Scores:
        worth = best.confidence
        # No other view could beat a confident reading, so most pictures never have one made.
        while worth < SECOND_GUESS and (view := next(others, None)):
            (scores,) = self.score([view])
            if view.weight * scores.confidence > worth:
                best, worth = scores, view.weight * scores.confidence
        return best

    def answer(self, scores: Scores, options: ReadingOptions) -> Recognition:
        candidates = [
            Candidate(spelt_alone(self.model.likeliest_form(group, scores.forms), group, options.form), chance)
            for chance, group in self.ranked(scores, options.top_k)
        ]
        return Recognition(candidates[0].char, candidates[0].confidence, candidates)

    def ranked(self, scores: Scores, top_k: int) -> list[tuple[float, str]]:
        """The likeliest groups, each with its probability."""
        # Most groups are far behind, and leaving them out is much quicker than ranking them.
        top = np.flatnonzero(scores.groups > 1e-4 * scores.confidence)
        if len(top) < top_k:
            top = np.arange(len(self._groups))
        if len(top) > top_k:
            top = top[scores.groups[top].argpartition(-top_k)[-top_k:]]
        ranked = sorted(zip(scores.groups[top].tolist(), top.tolist(), strict=True), reverse=True)
        return [(min(1.0, chance), self._groups[group]) for chance, group in ranked]

    def forms(self, scores: Scores, group: str) -> dict[str, float]:
        """The probability of each written form in a group. One can join 發 and 髮, which only the picture parts."""
        outputs = sorted(self.model.members[group], key=scores.forms.__getitem__)
        return {self.model.classes[output]: float(scores.forms[output]) for output in outputs}
