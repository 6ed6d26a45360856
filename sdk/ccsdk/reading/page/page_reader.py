"""From a picture of a page to its text."""

from functools import partial

import numpy as np

from ccsdk.pictures.loading import LoadedPicture
from ccsdk.reading.page import context
from ccsdk.reading.page.boxes import BoxReading, read_boxes
from ccsdk.reading.page.choosing import LEAST_WORTH, until_texture, without_rivals, without_strays
from ccsdk.reading.page.detection import Detector, Pyramid, Spread
from ccsdk.reading.page.direction import ordered
from ccsdk.reading.page.options import PageOptions
from ccsdk.reading.page.results import PageCharacter, PageReading
from ccsdk.reading.page.spelling import agreeing
from ccsdk.reading.recognizer import Candidate, Recognizer
from ccsdk.support.forms.conversion import spelt, spelt_alone


def read_page(
    picture: LoadedPicture, options: PageOptions, detector: Detector, reader: Recognizer, spread: Spread
) -> PageReading:
    pyramid = Pyramid(picture.pixels(1))
    found = detector.find(pyramid, spread)
    likely = found.only(found.scores > LEAST_WORTH)
    proposals = zip(*likely.only(np.argsort(-likely.scores, kind="stable")), strict=True)
    reads = until_texture(spread(partial(read_boxes, pyramid, reader, options), proposals))
    if not (chosen := without_strays(without_rivals(list(reads)))):
        return PageReading(options.direction or "columns", [])
    direction, lines = ordered(chosen, options.direction)
    in_order = [chosen[index] for line in lines for index in line]
    if options.context:
        chances = context.reranked([list(zip(read.groups, read.chances, strict=True)) for read in in_order])
        in_order = list(map(_reranked, in_order, chances))
    written = agreeing([read.forms[0] for read in in_order])
    text = spelt(written, "".join(read.groups[0] for read in in_order), options.form)
    characters = map(partial(_character, options), in_order, text)
    return PageReading(direction, [[next(characters) for _ in line] for line in lines])


def _reranked(read: BoxReading, chances: list[float]) -> BoxReading:
    order = sorted(range(len(chances)), key=lambda n: -chances[n])
    groups, forms = [read.groups[n] for n in order], [read.forms[n] for n in order]
    return BoxReading(read.box, read.score, groups, [chances[n] for n in order], forms)


def _character(options: PageOptions, read: BoxReading, char: str) -> PageCharacter:
    candidates = [Candidate(char, read.chances[0])]
    for group, chance, forms in list(zip(read.groups, read.chances, read.forms, strict=True))[1 : options.top_k]:
        candidates.append(Candidate(spelt_alone(max(forms, key=forms.__getitem__), group, options.form), chance))
    left, top, right, bottom = np.rint(read.box + np.array([-0.49, -0.49, 0.49, 0.49])).astype(int).tolist()
    return PageCharacter(char, read.chances[0], candidates, (left, top, right, bottom))
