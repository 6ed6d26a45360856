"""Pictures to characters, with the probabilities of a character's variant forms summed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from ccsdk.backends.contract import OUTPUT, Network
from ccsdk.backends.ranking import MOST_RANKED, RANKING, Ranker
from ccsdk.errors import PictureError
from ccsdk.models.folder import RecognizerModel
from ccsdk.pictures import LoadedPicture, Picture, View, load, network_bytes, network_input, views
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
    ranking: np.ndarray
    """For each of the likeliest groups of forms: its number, its calibrated probability, and each form's own."""
    confidence: float
    """The first's probability."""


class Recognizer:
    def __init__(self, model: RecognizerModel, network: Network) -> None:
        self.model, self._network, self._ranker = model, network, Ranker(model)
        self._groups = self._ranker.groups
        number = {group: index for index, group in enumerate(self._groups)}
        self._group_of = {form: number[group] for form, group in zip(model.classes, model.groups, strict=True)}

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
        count = max((batch[index].options.top_k for index in first), default=1)
        for index, scores in zip(first, self.score(list(first.values()), count), strict=True):
            try:
                answers[index] = self._settled(scores, remaining.pop(index), batch[index].options)
            except PictureError as error:
                answers[index] = error
        return [answers[index] for index in range(len(batch))]

    def score(self, seen: Sequence[View], count: int = 1) -> list[Scores]:
        """For each view, its `count` likeliest groups."""
        rankings = self._rankings([view.frame for view in seen], count)
        if any(view.clarity < 1 for view in seen):
            rankings[..., 1:] *= np.array([view.clarity for view in seen], np.float32)[:, None, None]
        return list(map(Scores, rankings, rankings[:, 0, 1].tolist()))

    def knows(self, char: str) -> bool:
        return char in self._group_of

    def chances(self, chars: Sequence[str], frames: Sequence[np.ndarray]) -> list[tuple[float, float]]:
        """For each frame, the probability of its character in any form, and that of the likeliest character.

        A character that is not among the 64 likeliest has none.
        """
        rankings = self._rankings(frames, MOST_RANKED)
        own = rankings[..., 0] == np.array([self._group_of[char] for char in chars])[:, None]
        return list(zip((rankings[..., 1] * own).sum(1).tolist(), rankings[:, 0, 1].tolist(), strict=True))

    def answer(self, scores: Scores, options: ReadingOptions) -> Recognition:
        candidates, classes, members = [], self.model.classes, self.model.members
        for number, chance, *forms in scores.ranking[: options.top_k].tolist():
            outputs = members[group := self._groups[int(number)]]
            likeliest = outputs[forms.index(max(forms[: len(outputs)]))]
            candidates.append(Candidate(spelt_alone(classes[likeliest], group, options.form), min(1.0, chance)))
        return Recognition(candidates[0].char, candidates[0].confidence, candidates)

    def ranked(self, scores: Scores, top_k: int) -> list[tuple[str, float, dict[str, float]]]:
        """The likeliest groups, each with its probability and that of each written form in it.

        A group can join 發 and 髮, which only the picture parts.
        """
        ranked = []
        for number, chance, *forms in scores.ranking[:top_k].tolist():
            outputs = self.model.members[group := self._groups[int(number)]]
            by_chance = sorted(zip(forms, outputs, strict=False))  # Where a character repeats, its likeliest stays.
            ranked.append((group, min(1.0, chance), {self.model.classes[output]: own for own, output in by_chance}))
        return ranked

    def _rankings(self, frames: Sequence[np.ndarray], count: int) -> np.ndarray:
        if not frames:
            return np.zeros((0, 1, 2), np.float32)
        # Floats always get the logits, from which any number of groups can be ranked.
        image = (network_bytes if count <= MOST_RANKED else network_input)(frames, self.model.side)
        outputs = self._network.run({"image": image})
        return outputs[RANKING][:, :count] if RANKING in outputs else self._ranker.rank(outputs[OUTPUT], count)

    def _read_alone(self, picture: LoadedPicture, task: PictureTask) -> Recognition:
        ways = views(picture)
        return self._settled(self.score([next(ways)], task.options.top_k)[0], ways, task.options)

    def _settled(self, best: Scores, others: Iterator[View], options: ReadingOptions) -> Recognition:
        worth = best.confidence
        # No other view could beat a confident reading, so most pictures never have one made.
        while worth < SECOND_GUESS and (view := next(others, None)):
            (scores,) = self.score([view], options.top_k)
            if view.weight * scores.confidence > worth:
                best, worth = scores, view.weight * scores.confidence
        return self.answer(best, options)


def pooled(readings: Sequence[Scores]) -> Scores:
    """The mean of several readings of one character, in which the surer count for more."""
    rows = np.array([scores.ranking for scores in readings])
    weights = np.array([scores.confidence for scores in readings])
    groups, places = np.unique(rows[..., 0].ravel(), return_inverse=True)
    ranking = np.zeros((len(groups), rows.shape[2]))
    np.add.at(ranking, places, (rows * (weights / weights.sum())[:, None, None]).reshape(len(places), -1))
    ranking[:, 0] = groups
    ranking = ranking[np.argsort(-ranking[:, 1], kind="stable")[: rows.shape[1]]]
    return Scores(ranking, float(ranking[0, 1]))
