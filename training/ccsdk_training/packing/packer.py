"""Chooses a hand's glyphs, and gives each its characters, its size and its outline."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ccsdk.glyph import source_font
from ccsdk.glyph.pack import PackedGlyph, PackNotes, packed
from ccsdk.glyph.shapes import Shape
from ccsdk.models.folder import Style
from ccsdk_training.packing.forms import FormReader, Labelling, alike, named_form, shared_with, stands_in_for
from ccsdk_training.packing.joining import joined
from ccsdk_training.packing.scans import Scan

_LEAST_CHANCE_IN_A_FONT = 0.05
_FAR, _FAR_FOR_A_SECOND, _THIN = 0.55, 0.3, 0.12  # From the hand's weight, as logs.
_SIMPLE = 5  # The outline of 三, in ems.
_DETAIL = 0.8  # More would trace the scans' noise.
_MOST_FORMS, _USES_FOR_A_SECOND = 3, 100
_SEAL_HEIGHT, _SEAL_LEVEL, _SMALLEST_SEAL = 1.06, 0.27, 0.55


@dataclass(frozen=True)
class Hand:
    style: Style
    credit: str
    licence: str
    labelling: Labelling
    is_font: bool = False
    """A font's labels are seldom wrong, so its glyph stays if the recogniser finds the label plausible."""
    shown: str = ""
    """In seal script, the forms that simplified labels turn out to be pictures of."""
    unsure: str = ""
    """Labels to leave out."""


class Candidate(NamedTuple):
    form: str
    chance: float
    shape: Shape


class Packer:
    def __init__(self, hand: Hand, reader: FormReader, usage: Mapping[str, int]) -> None:
        """`usage` counts the characters of traditional texts."""
        self._hand, self._reader, self._usage = hand, reader, usage
        self._is_seal = hand.style.script == "seal"
        self.left_out: Counter[str] = Counter()

    def pack(self, pictures: Iterable[tuple[str, bytes]]) -> bytes:
        """Each picture comes after its label."""
        found = [self._candidate(label, picture) for label, picture in dict.fromkeys(pictures)]
        self.left_out.update(cause for cause in found if isinstance(cause, str))
        candidates = [candidate for candidate in found if isinstance(candidate, Candidate)]
        lengths, weights = np.log([(candidate.shape.length, candidate.shape.weight) for candidate in candidates]).T
        # Common characters count for more, as they do on a page.
        often = np.sqrt([1 + self._usage.get(candidate.form, 0) for candidate in candidates])
        power, width = np.polyfit(lengths, weights, 1, w=np.sqrt(often))
        weight = float(np.exp(np.average(weights, weights=often)))
        excess = weights - (width + power * lengths)
        sized = (c._replace(shape=self._sized(c.shape, weight, e)) for c, e in zip(candidates, excess, strict=True))
        chosen = self._chosen(zip(sized, excess, strict=True), weight)
        own = {char for candidate in chosen for char in self._characters(candidate.form)}
        glyphs = [
            PackedGlyph(
                self._characters(form) + self._stood_in_for(form, own), shape.traced(_DETAIL, corners=False).contours
            )
            for form, _, shape in chosen
        ]
        notes = PackNotes(self._hand.credit, self._hand.licence, weight, (float(np.exp(width)), float(power)))
        joins = self._joins(chosen, {char for glyph in glyphs for char in glyph.chars}, notes)
        return packed(glyphs + joins, replace(notes, joined="".join(glyph.chars for glyph in joins)))

    def _joins(self, chosen: Iterable[Candidate], own: Container[str], notes: PackNotes) -> list[PackedGlyph]:
        if self._hand.style.script != "cursive":
            return []
        wanted = [char for char in self._reader.classes if char not in own and source_font.is_han(char)]
        joins = []
        for char, frame in joined(((form, shape.frame()) for form, _, shape in chosen), wanted, self._reader):
            if scan := Scan.of_ink(frame):
                shape = scan.shape(*source_font.source(char)[1:]).matched(notes.weight, notes.law)
                joins.append(PackedGlyph(char, shape.traced(_DETAIL, corners=False).contours))
        return joins

    def _candidate(self, label: str, picture: bytes) -> Candidate | str:
        """Or why it is left out."""
        hand, scan = self._hand, Scan.of(picture)
        if not scan or scan.damaged:
            return "damaged"
        if label in hand.unsure or not source_font.is_han(label):
            return "not read as its label"
        if self._is_seal:
            shape = scan.shape(0, 0, _SEAL_HEIGHT, _SEAL_LEVEL)
            return Candidate(named_form(label, hand.shown, self._usage), 1, shape)
        chance, leads, form = self._reader.read(scan.frame(), label, hand.labelling)
        if not (leads or (hand.is_font and chance >= _LEAST_CHANCE_IN_A_FONT)):
            return "not read as its label"
        if form is None and hand.style.script == "cursive" and len(self._characters(label)) > 1:
            form = label  # It stands for both in any case.
        # A running radical is much like a simplified one, so a simplified hand's 饭 cannot be trusted to be 飯.
        if form is None or (hand.labelling == "simplified" and form not in alike(label)):
            return "of an unsure form"
        _, x, y, extent = source_font.source(form)
        return Candidate(form, chance, scan.shape(x, y, extent))

    def _chosen(self, candidates: Iterable[tuple[Candidate, float]], weight: float) -> list[Candidate]:
        """For each character, those nearest to the hand's weight, or to what it gives so few strokes: 一 is heavy."""
        by_form, chosen = defaultdict(list), []
        for candidate, excess in candidates:
            off = min(abs(np.log(candidate.shape.weight / weight)), abs(excess))
            by_form[alike(candidate.form)].append((off, candidate))
        for forms, own in sorted(by_form.items()):
            own.sort(key=lambda each: each[0] - 0.3 * each[1].chance)
            kept = [candidate for n, (off, candidate) in enumerate(own) if off < (_FAR_FOR_A_SECOND if n else _FAR)]
            most = _MOST_FORMS if sum(self._usage.get(form, 0) for form in forms) >= _USES_FOR_A_SECOND else 1
            self.left_out["far from the hand's weight"] += len(own) - len(kept)
            self.left_out["spare"] += len(kept[most:])
            chosen += kept[:most]
        return chosen

    def _sized(self, shape: Shape, weight: float, excess: float) -> Shape:
        if self._is_seal:  # Its line is even, so a heavy one is a short glyph that the picture has enlarged.
            return shape._replace(side=shape.side * min(1, max(_SMALLEST_SEAL, 1.1 * weight / shape.weight)))
        if excess > _FAR and shape.length < _SIMPLE:  # The picture has enlarged it, and it has no hairline to break.
            return shape.widened(shape.weight * np.expm1(-excess)).sized(weight)
        return (shape.thickened(np.exp(-_THIN - excess)) if excess < -_THIN else shape).sized(weight)

    def _characters(self, form: str) -> str:
        shares = self._hand.style.script in ("cursive", "seal")
        return "".join(filter(source_font.is_han, shared_with(form, self._usage) if shares else alike(form)))

    def _stood_in_for(self, form: str, own: Container[str]) -> str:
        others = stands_in_for(form, self._hand.style.script) if self._hand.labelling != "simplified" else ""
        return "".join(char for char in others if char not in own and source_font.is_han(char))
