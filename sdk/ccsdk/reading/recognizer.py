"""Pictures to characters, with the probabilities of a character's variant forms summed."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from operator import itemgetter
from typing import Annotated, NamedTuple

import numpy as np

from ccsdk.backends.contract import OUTPUT, Network
from ccsdk.backends.ranking import MOST_RANKED, RANKING, Ranker
from ccsdk.errors import PictureError
from ccsdk.models.folder import RecognizerModel
from ccsdk.pictures import LoadedPicture, Picture, View, load, network_bytes, network_input
from ccsdk.pictures.large import LARGE, within_memory
from ccsdk.pictures.views import SECOND_GUESS, view_steps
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
        self._spellings = cache(partial(_spellings, model, self._groups))
        self._written = cache(partial(_written, model, self._groups))

    def read(self, batch: Sequence[PictureTask]) -> list[Recognition | PictureError]:
        """An answer for each task. A bad picture's is its error, and spoils no other."""
        answers: dict[int, Recognition | PictureError] = {}
        small: dict[int, LoadedPicture] = {}
        for index, task in enumerate(batch):
            try:
                picture = load(task.picture, task.name)
            except PictureError as error:
                answers[index] = error
                continue
            if picture.area > LARGE:
                answers |= within_memory(picture, partial(self._read_together, {index: picture}, batch))
            else:
                small[index] = picture
        answers |= self._read_together(small, batch)
        return [answers[index] for index in range(len(batch))]

    def score(self, seen: Sequence[View], count: int = 1) -> list[Scores]:
        """For each view, its `count` likeliest groups."""
        rankings = self._rankings([view.frame for view in seen], count)
        if any(view.clarity < 1 for view in seen):
            rankings = rankings.copy()
            rankings[..., 1:] *= np.array([view.clarity for view in seen], np.float32)[:, None, None]
        return list(map(Scores, rankings, rankings[:, 0, 1].tolist(), strict=True))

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
        candidates = []
        for row in scores.ranking[: options.top_k].tolist():
            chars = self._spellings(int(row[0]), options.form)
            char = chars[row.index(max(row[2 : 2 + len(chars)]), 2) - 2] if len(chars) > 1 else chars[0]
            candidates.append(Candidate(char, row[1] if row[1] < 1 else 1.0))
        return Recognition(candidates[0].char, candidates[0].confidence, candidates)

    def ranked(self, scores: Scores, top_k: int) -> list[tuple[str, float, dict[str, float]]]:
        """The likeliest groups, each with its probability and that of each written form in it.

        A group can join 發 and 髮, which only the picture parts.
        """
        ranked = []
        for row in scores.ranking[:top_k].tolist():
            chars = self._written(number := int(row[0]))
            # Where a character repeats in a group, its likeliest stays.
            forms = sorted(zip(chars, row[2:], strict=False), key=itemgetter(1)) if chars[1:] else [(chars, row[2])]
            ranked.append((self._groups[number], min(1.0, row[1]), dict(forms)))
        return ranked

    def _rankings(self, frames: Sequence[np.ndarray], count: int) -> np.ndarray:
        if not frames:
            return np.zeros((0, 1, 2), np.float32)
        # Floats always get the logits, from which any number of groups can be ranked.
        image = (network_bytes if count <= MOST_RANKED else network_input)(frames, self.model.side)
        outputs = self._network.run({"image": image})
        return outputs[RANKING][:, :count] if RANKING in outputs else self._ranker.rank(outputs[OUTPUT], count)

    def _read_together(
        self, pictures: dict[int, LoadedPicture], tasks: Sequence[PictureTask]
    ) -> dict[int, Recognition | PictureError]:
        """In rounds, each with one more view of every picture that is still in doubt."""
        count = max((tasks[index].options.top_k for index in pictures), default=1)
        doubtful = {index: view_steps(picture) for index, picture in pictures.items()}
        best: dict[int, tuple[float, Scores]] = {}
        errors: dict[int, PictureError] = {}
        while seen := _next_views(doubtful, errors):
            for (index, view), scores in zip(seen.items(), self.score([*seen.values()], count), strict=True):
                if index not in best or view.weight * scores.confidence > best[index][0]:
                    best[index] = view.weight * scores.confidence, scores
            # No other view could beat a confident reading, so most pictures never have one made.
            doubtful = {index: doubtful[index] for index in seen if best[index][0] < SECOND_GUESS}
        return {index: errors.get(index) or self.answer(best[index][1], tasks[index].options) for index in pictures}


def _written(model: RecognizerModel, groups: list[str], number: int) -> str:
    """Each form in the group of that number."""
    return "".join(model.classes[output] for output in model.members[groups[number]])


def _spellings(model: RecognizerModel, groups: list[str], number: int, form: Form) -> list[str]:
    """The answer for each of those."""
    return [spelt_alone(char, groups[number], form) for char in _written(model, groups, number)]


def _next_views(pictures: dict[int, Iterator[View | None]], errors: dict[int, PictureError]) -> dict[int, View]:
    """That of each picture that has one more. All take their steps in turn."""
    seen, waiting = {}, deque(pictures.items())
    while waiting:
        index, steps = waiting.popleft()
        try:
            if view := next(steps):
                seen[index] = view
            else:
                waiting.append((index, steps))
        except StopIteration:
            continue
        except PictureError as error:
            errors[index] = error
    return seen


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
