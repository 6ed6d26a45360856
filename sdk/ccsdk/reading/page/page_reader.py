"""From a picture of a page to its text."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice

import numpy as np

from ccsdk.pictures.loading import LoadedPicture
from ccsdk.reading.page.blocks import BlockLines, blocks_of, with_spares
from ccsdk.reading.page.boxes import BoxReading, Proposal, read_boxes
from ccsdk.reading.page.choosing import chosen_and_spare, until_texture
from ccsdk.reading.page.detection import Detector, Pyramid, Spread
from ccsdk.reading.page.library import Library, classics, folding_for, own_library
from ccsdk.reading.page.matching import Alignment
from ccsdk.reading.page.options import PageOptions
from ccsdk.reading.page.results import Block, Difference, Match, PageCharacter, Role, Transcript
from ccsdk.reading.page.rotation import MOST_TRIED, is_plainly_upright, rotation_of, turned_box
from ccsdk.reading.page.settling import Settled, settled
from ccsdk.reading.page.spelling import agreeing
from ccsdk.reading.page.splitting import with_splits
from ccsdk.reading.recognizer import Candidate, Recognizer
from ccsdk.support.forms.conversion import spelt, spelt_alone


def read_page(
    picture: LoadedPicture, options: PageOptions, detector: Detector, reader: Recognizer, spread: Spread
) -> Transcript:
    pyramid = Pyramid(pixels := picture.pixels(1))
    size, proposals = pyramid.size, _proposals(pyramid, detector, spread)
    read = partial(spread, partial(read_boxes, pyramid, reader, options))
    first, rotation = list(read(proposals[:MOST_TRIED])), 0
    if not is_plainly_upright(first):
        (rotation,) = spread(partial(rotation_of, pyramid, reader), [proposals[:MOST_TRIED]])
    if rotation:
        pyramid = Pyramid(np.ascontiguousarray(np.rot90(pixels, rotation // 90)))
        read = partial(spread, partial(read_boxes, pyramid, reader, options))
        first, proposals = [], _proposals(pyramid, detector, spread)
    chosen, spares = chosen_and_spare(list(until_texture(chain(first, read(proposals[len(first) :])))))
    if not chosen:
        return Transcript(options.direction or "columns", [], size=size)

    chosen = with_splits(chosen, pyramid, read)
    reads, blocks = chosen + spares, blocks_of(chosen, options.direction)
    if options.context:
        blocks = list(_with_spares(blocks, reads, len(chosen)))
    order = [(index, role) for block in blocks for line in block.lines for index, role in line]
    results: Sequence[Settled | None] = [Settled(reads[index]) for index, _ in order]
    found: list[Alignment] = []
    if options.context:
        is_spare = [index >= len(chosen) for index, _ in order]
        results, found = settled([reads[index] for index, _ in order], is_spare, _libraries(options, reader))

    kept = [(each, role) for each, (_, role) in zip(results, order, strict=True) if each]
    written = agreeing([each.read.forms[0] for each, _ in kept]) if kept else ""
    text = spelt(written, "".join(each.read.groups[0] for each, _ in kept), options.form)
    made = (_character(*each, char, options, pyramid.size, rotation) for each, char in zip(kept, text, strict=True))
    characters = [next(made) if each else None for each in results]
    columns, parts = _grouped(blocks, characters)
    direction = max(parts, key=lambda part: sum(map(len, columns[part.start : part.stop])), default=blocks[0]).direction
    return Transcript(direction, columns, parts, _matches(found, results, characters), size, rotation)


def _proposals(pyramid: Pyramid, detector: Detector, spread: Spread) -> list[Proposal]:
    """The likeliest first."""
    found = detector.find(pyramid, spread)
    return list(zip(*found.only(np.argsort(-found.scores, kind="stable")), strict=True))


def _with_spares(blocks: list[BlockLines], reads: list[BoxReading], first: int) -> Iterator[BlockLines]:
    free = set(range(first, len(reads)))
    for block in blocks:
        yield (block := with_spares(block, reads, sorted(free)))
        free -= {index for line in block.lines for index, _ in line}


def _libraries(options: PageOptions, reader: Recognizer) -> list[Library]:
    folding = folding_for(reader.model.classes, reader.model.groups)
    own = ({"": options.expected} if options.expected else {}) | dict(options.library or {})  # type: ignore[arg-type]
    return [*([own_library(own, folding)] if own else []), classics(folding)]


def _character(
    result: Settled, role: Role, char: str, options: PageOptions, size: tuple[int, int], rotation: int
) -> PageCharacter:
    read, candidates = result.read, [Candidate(char, result.read.chances[0])]
    for group, chance, forms in islice(zip(read.groups, read.chances, read.forms, strict=True), 1, options.top_k):
        candidates.append(Candidate(spelt_alone(max(forms, key=forms.__getitem__), group, options.form), chance))
    box = turned_box(
        tuple(np.rint(read.box + np.array([-0.49, -0.49, 0.49, 0.49])).astype(int).tolist()), size, -rotation
    )
    return PageCharacter(char, read.chances[0], candidates, box, role, result.by_match)


def _grouped(
    blocks: list[BlockLines], characters: list[PageCharacter | None]
) -> tuple[list[list[PageCharacter]], list[Block]]:
    """Without the lines and blocks that turned out to be all junk."""
    remaining, columns, parts = iter(characters), list[list[PageCharacter]](), []
    for block in blocks:
        start = len(columns)
        columns += filter(None, [list(filter(None, islice(remaining, len(line)))) for line in block.lines])
        parts += [Block(block.direction, start, len(columns))] * (len(columns) > start)
    return columns, parts


def _matches(
    found: list[Alignment], results: Sequence[Settled | None], characters: list[PageCharacter | None]
) -> list[Match]:
    before, matches = [0, *accumulate(map(bool, results))], list[Match]()
    for each in found:
        start, differences = before[each.boxes.start], []
        position = start
        for box, place in each.pairs:
            result, character = (None, None) if box is None else (results[box], characters[box])
            if (result.read.groups[0] if result else "") != ("" if place is None else each.folded[place]):
                book = "" if place is None else each.passage[place]
                differences.append(Difference(position, character.char if character else "", book))
            position += bool(result)
        match = Match(*each.text, each.passage, start, position, differences)
        # A long page is matched a window at a time.
        if matches and (last := matches[-1]).stop == start and (last.title, last.author, last.book) == each.text:
            matches[-1] = Match(
                *each.text, last.passage + each.passage, last.start, position, last.differences + differences
            )
        else:
            matches.append(match)
    return matches
