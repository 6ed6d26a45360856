"""A recogniser's logits to its likeliest groups of forms. A GPU does the same in its graph, and sends back only those.

A ranking is N x groups x (2 + the most forms in a group), in FP32, likeliest first. Each row has the group's number,
its probability, and that of each of its forms. What follows a group's last form means nothing.
"""

import numpy as np

from ccsdk.models.folder import RecognizerModel

RANKING = "ranking"
MOST_RANKED = 64
"""How many groups a graph ranks."""

_FAR_BEHIND = 1e-4  # As a share of the likeliest form's probability.


class Ranker:
    def __init__(self, model: RecognizerModel) -> None:
        # With the largest groups first, those that have a second form, or a third, are a slice.
        self.groups = sorted(model.members, key=lambda group: -len(model.members[group]))
        members = [model.members[group] for group in self.groups]
        self.places = [
            np.array([outputs[place] for outputs in members if place < len(outputs)])
            for place in range(len(members[0]))
        ]
        """The output of each group's first form, then of each second form, and so on."""
        self.outputs = np.zeros((len(members), len(self.places)), np.int64)
        self.is_form = np.zeros(self.outputs.shape, np.float32)
        for place, outputs in enumerate(self.places):
            self.outputs[: len(outputs), place], self.is_form[: len(outputs), place] = outputs, 1
        self.sharpness = np.float32(1 / model.temperature)
        self.in_graph = min(MOST_RANKED, len(members))

    def rank(self, logits: np.ndarray, count: int) -> np.ndarray:
        forms, groups, totals = self._odds(logits)
        ranking = np.zeros((len(logits), min(count, len(self.groups)), 2 + len(self.places)), np.float32)
        for rows, own_forms, own_groups, total in zip(ranking, forms, groups, totals.tolist(), strict=True):
            # Most groups are far behind, and leaving them out is much quicker than ranking them.
            (near,) = (own_groups > _FAR_BEHIND).nonzero()
            if len(near) < len(rows):
                (near,) = (own_groups >= np.partition(own_groups, -len(rows))[-len(rows)]).nonzero()
            top = near[(-own_groups[near]).argsort(kind="stable")[: len(rows)]]  # INT8 logits often tie.
            rows[:, 1], rows[:, 2:] = own_groups[top], own_forms[self.outputs[top]]
            rows /= total
            rows[:, 0] = top
        return ranking

    def agrees(self, ranking: np.ndarray, logits: np.ndarray) -> bool:
        """Whether a graph's ranking is that of its logits. It may order ties as it likes."""
        _, groups, total = self._odds(logits)
        named = np.take_along_axis(groups, ranking[..., 0].astype(int).clip(0, len(self.groups) - 1), 1)
        expected = self.rank(logits, self.in_graph)[..., 1]
        return all(np.allclose(got, expected, 0.02, 1e-6) for got in (ranking[..., 1], named / total[:, None]))

    def _odds(self, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of each form and of each group, and what to divide them by."""
        forms = logits - logits.max(1, keepdims=True)
        forms *= self.sharpness
        groups = np.exp(forms, out=forms).take(self.places[0], 1)
        for outputs in self.places[1:]:
            groups[:, : len(outputs)] += forms.take(outputs, 1)
        return forms, groups, groups.sum(1)
