"""From the letters of a job to its finished glyphs: which variation each gets, who draws it, and what was found."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from ccsdk import shapes, source_font
from ccsdk.proofreading import Proofreader, Report, Verdict
from ccsdk.shapes import Shape
from ccsdk.writing import Hand, Variation

Finished = TypeVar("Finished")


class Letter(NamedTuple):
    char: str
    turned: bool = False
    printed: bool = False
    """Whether it is a label, which is set in the source font and never given to a pen."""
    own: bool = False
    """Whether to use the hand's own sample of it, if there is one."""


class Order(NamedTuple):
    """One glyph to be made."""

    letter: Letter
    hand: Hand
    variation: Variation
    check: bool
    finish: Callable[[Shape], Any]
    """Inks or traces it, on the thread that drew it."""


class Made(NamedTuple):
    char: str
    finished: Any
    verdict: Verdict


def fill(batch: Sequence[Order], proofreader: Callable[[], Proofreader]) -> list[Made]:
    """Han characters go through their network together; the rest come from the source font."""
    drawn: dict[int, tuple[Shape, Verdict]] = {}
    together = defaultdict(list)
    for index, ((char, _, _, own), hand, _, check, _) in enumerate(batch):
        if not source_font.is_han(char):
            drawn[index] = shapes.printed(char, hand.weight), None
        elif own and char in hand.samples:
            shape = Shape.of_sample(hand.samples[char], source_font.source(char))
            drawn[index] = shape.evened(hand.weight), proofreader().verdict(char, shape) if check else None
        else:
            together[hand.writer, check].append(index)
    for (writer, check), indices in together.items():
        letters, hands, variations, *_ = zip(*(batch[index] for index in indices), strict=True)
        chars = [letter.char for letter in letters]
        written = writer.write(chars, [hand.vector for hand in hands], variations)
        written = [shape.evened(hand.weight) for shape, hand in zip(written, hands, strict=True)]
        judged = proofreader().proofread(chars, written, hands, variations) if check else [(s, None) for s in written]
        drawn.update(zip(indices, judged, strict=True))
    return [_finished(order, *drawn[index]) for index, order in enumerate(batch)]


def _finished(order: Order, shape: Shape, verdict: Verdict) -> Made:
    return Made(order.letter.char, order.finish(shape.turned() if order.letter.turned else shape), verdict)


class Pen:
    """Draws one job. `send` takes orders and the side of their cells, and gives back what they made, in order."""

    def __init__(
        self,
        hand: Hand,
        send: Callable[[Iterator[Order], int], Iterator[Made]],
        *,
        seed: int | None = None,
        vary: bool = False,
        check: bool = True,
        progress: Callable[[], object] | None = None,
    ) -> None:
        self.hand, self._send = hand, send
        self._seed, self._vary, self._check, self._progress = seed, vary, check, progress
        self._seen: Counter[str] = Counter()
        self._verdicts: list[tuple[str, Verdict]] = []

    def draw(self, letters: Iterable[Letter], finish: Callable[[Shape], Finished], size: int = 1) -> Iterator[Finished]:
        orders = (Order(letter, self.hand, self._variation(letter.char), self._check, finish) for letter in letters)
        for char, finished, verdict in self._send(orders, size):
            if verdict:
                self._verdicts.append((char, verdict))
            if self._progress:
                self._progress()
            yield finished

    def report(self) -> Report:
        """On the glyphs that have been taken since the last report."""
        verdicts, self._verdicts = self._verdicts, []
        return Report.of(verdicts)

    def _variation(self, char: str) -> Variation:
        """It depends only on the seed, the character, and how often that has come before."""
        before = self._seen[char] if self._vary else 0
        self._seen[char] += 1
        if self._seed is None:
            return (ord(char), before, 0, 0, 1) if before else None
        return ord(char), before, self._seed
