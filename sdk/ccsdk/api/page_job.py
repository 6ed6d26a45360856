"""Text that is laid out as pages, and then drawn with a pen."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import count, groupby, islice, repeat
from operator import methodcaller

from PIL import Image

from ccsdk.errors import InputError
from ccsdk.glyph.letter import Letter
from ccsdk.glyph.report import Report
from ccsdk.glyph.shapes import AnyShape, Traced
from ccsdk.glyph.source_font import is_han
from ccsdk.glyph.stroke_order import has_strokes
from ccsdk.glyph.tracing import Outline
from ccsdk.layout import brushwork, rhythm
from ccsdk.layout.choices import by_position
from ccsdk.layout.options import GRIDS, PAPER_SIZES, PLAIN, Layout, seal_text, sides_of
from ccsdk.layout.page import Art, Page, Run
from ccsdk.layout.presets import arrange
from ccsdk.layout.text import in_script
from ccsdk.output import raster
from ccsdk.output.saving import OutputFile, spool
from ccsdk.support import limits
from ccsdk.support.destinations import WRITING, mark
from ccsdk.support.forms.scripts import leaning
from ccsdk.writing.pen import Pen

USUAL_SIZE = 256
_PRINT_DPI = 300


class PageJob:
    """Making one raises if the text cannot be laid out. `extension` names the format, if there are to be files."""

    def __init__(
        self, text: str, size: int | None, layout: Layout, seed: int | None, extension: str | None = None
    ) -> None:
        text, self.layout, self._ambiguous = _converted(text, _for_format(layout, extension))
        self.extension, self.pages = extension, _arranged(text, self.layout, extension)
        if layout.brush:
            self.pages = brushwork.toned(self.pages, seed or 0, layout.material == "stone")
        written = "".join(run.text for run in self._runs() if not run.printed)
        self._takes = {place: int(take) for place, take in by_position("takes", layout.takes, written).items()}
        first = self.pages[0]
        if size is None and self.layout.sheet:
            size = min(max(round(_PRINT_DPI * first.millimetres / 25.4), limits.MIN_SIZE), limits.MAX_SIZE)
        self.size = size or USUAL_SIZE * (2 if layout.preset == "seal" else 1)
        self.pixels = 0
        """The bytes of a page, as a picture."""
        self._tile = sides_of(layout.tile) if layout.tile else None
        if extension == "pdf":
            from ccsdk.output.pdf import check_pages

            check_pages(self.pages, self._tile)
        elif extension != "svg":
            width, height = first.pixels(self.size)
            mode = raster.mode_of(self.pages[-1])
            self.pixels = width * height * len(mode)
            limits.check_pixels(self.pixels)
            if extension:
                raster.check_format(extension, (width, height), mode)

    def __len__(self) -> int:
        return sum(map(len, self.pages))

    def chars(self) -> Iterator[str]:
        """Those that the style has to write."""
        return (char for run in self._runs() if not run.printed for char in run.text)

    def images(self, pen: Pen, art: Art) -> Iterator[Image.Image]:
        for page, image in zip(self.pages, self._drawn(pen, art), strict=True):
            yield self._report(pen, [page]).noted_on(image)

    def files(self, pen: Pen, art: Art) -> Iterator[OutputFile]:
        assert self.extension
        comment = mark(WRITING, len(self.pages))
        if self.extension in raster.FORMATS:
            physical = self.layout.sheet or self.layout.character_size or self.layout.preset
            dpi = self.size * 25.4 / self.pages[0].millimetres if physical else None
            encode = partial(raster.encode, dpi=dpi, comment=comment)
            files = (spool(partial(encode, image, self.extension)) for image in self._drawn(pen, art))
        else:
            from ccsdk.output.pdf import write_pdf
            from ccsdk.output.svg import write_svg

            pages, outlines = [replace(page, art=art) for page in self.pages], self._outlines(pen)
            if self.extension == "pdf":
                file = spool(partial(write_pdf, pages=pages, outlines=outlines, tile=self._tile))
                yield OutputFile(0, 1, file, self._report(pen, self.pages))
                return
            write = partial(write_svg, outlines=outlines, comment=comment, animated=self.layout.preset == "strokes")
            files = (spool(partial(write, page=page)) for page in pages)
        for number, file in enumerate(files):
            yield OutputFile(number, len(self.pages), file, self._report(pen, self.pages[number : number + 1]))

    def _report(self, pen: Pen, pages: list[Page]) -> Report:
        report, teaches = pen.report(), self.layout.preset == "practice" and self.layout.aids
        if not (self._ambiguous or teaches):
            return report
        shown = dict.fromkeys(char for page in pages for run in page.runs if not run.printed for char in run.text)
        lacking = "".join(char for char in shown if teaches and is_han(char) and not has_strokes(char))
        ambiguous = "".join(char for char in self._ambiguous if char in shown or char in self.layout.seal)
        return replace(report, ambiguous=ambiguous, no_strokes=lacking)

    def _drawn(self, pen: Pen, art: Art) -> Iterator[Image.Image]:
        if self._has_rhythm(pen):
            glyphs = (Traced(outline).inked(self.size) for outline in self._outlines(pen))
        else:
            inked = self._draw(pen, methodcaller("inked", self.size), self.size)
            glyphs = (chosen for _, chosen in self._paired(inked))
        return (raster.draw_page(replace(page, art=art), self.size, glyphs) for page in self.pages)

    def _outlines(self, pen: Pen) -> Iterator[Outline]:
        pairs = self._paired(self._draw(pen, methodcaller("outline")))
        for run in self._runs():
            usual, chosen = zip(*islice(pairs, len(run.text)), strict=True)
            flows = self._has_rhythm(pen) and run.vertical and not run.printed and len(run.text) > 1
            yield from rhythm.spaced(run, usual, chosen) if flows else chosen

    def _has_rhythm(self, pen: Pen) -> bool:
        """A couplet's characters answer one another across the door, so they keep to their cells."""
        layout, flowing = self.layout, pen.style.about.script in ("running", "cursive")
        return (
            flowing and layout.rhythm and layout.vertical and layout.guides not in GRIDS and layout.preset != "couplet"
        )

    def _runs(self) -> Iterator[Run]:
        return (run for page in self.pages for run in page.runs)

    def _with_takes(self) -> Iterator[tuple[int, Letter, int]]:
        """Each letter, after its page's number."""
        places = count()
        for number, page in enumerate(self.pages):
            for letter in page.letters():
                yield number, letter, 0 if letter.printed else self._takes.get(next(places), 0)

    def _letters(self) -> Iterator[tuple[int, Letter]]:
        """One for which a take was chosen comes twice: the usual glyph still decides where its neighbours go."""
        for number, letter, take in self._with_takes():
            yield number, letter
            if take:
                yield number, letter._replace(take=take)

    def _draw[Drawn](self, pen: Pen, finish: Callable[[AnyShape], Drawn], size: int = 1) -> Iterator[Drawn]:
        """Where repeats do not vary, as on a practice sheet, a page's row of them is drawn once."""
        if self.layout.vary:
            yield from pen.draw((letter for _, letter in self._letters()), finish, size)
            return
        glyphs = pen.draw((letter for (_, letter), _ in groupby(self._letters())), finish, size)
        for glyph, (_, same) in zip(glyphs, groupby(self._letters()), strict=True):
            for copy, _ in enumerate(same):
                if copy and pen.progress:
                    pen.progress()
                yield glyph

    def _paired[Drawn](self, glyphs: Iterator[Drawn]) -> Iterator[tuple[Drawn, Drawn]]:
        """For each letter, the usual glyph and the chosen one."""
        takes = (take for *_, take in self._with_takes()) if self._takes else repeat(0)
        for glyph, take in zip(glyphs, takes, strict=False):
            yield glyph, next(glyphs) if take else glyph


def _for_format(layout: Layout, extension: str | None) -> Layout:
    if layout.tile and extension != "pdf":
        raise InputError("tile is for a PDF")
    if layout.preset == "strokes" and extension != "svg":
        raise InputError("stroke order is animated, so it needs an SVG; the preset 'practice' shows it on paper")
    return replace(layout, apart=bool(layout.tile or not layout.sheet)) if extension == "pdf" else layout


def _converted(text: str, layout: Layout) -> tuple[str, Layout, str]:
    """The text and its inscriptions in the forms asked for, and the forms that were a close choice."""
    if not (layout.convert or layout.preset):
        return text, layout, ""
    parts = [in_script(part, layout.convert) for part in (text, layout.title, layout.signature, layout.seal)]
    text, title, signature, seal = (part for part, _ in parts)
    if layout.preset == "seal":
        seal = seal_text("text", text.strip() or "?")
    if layout.preset == "practice" and not layout.region:
        layout = replace(
            layout, region="taiwan" if layout.convert == "traditional" or leaning(text) > 0 else "mainland"
        )
    ambiguous = "".join(dict.fromkeys("".join(close for _, close in parts)))
    return text, replace(layout, title=title, signature=signature, seal=seal), ambiguous


@cache
def _plain_square() -> Page:
    """Every Han character is laid out alike."""
    return arrange("永", PLAIN)[0]


def _arranged(text: str, layout: Layout, extension: str | None) -> list[Page]:
    if layout is PLAIN and len(text) == 1 and is_han(text):  # The commonest call of all.
        square = _plain_square()
        return [replace(square, runs=[square.runs[0]._replace(text=text)])]
    pages = arrange(text, layout)
    first = pages[0]
    if len(text) == 1 and first.height == 1 and first.width != 1 and not layout.inscribed:
        return [first.padded((1 - first.width) / 2, 0, (1 - first.width) / 2, 0)]  # A square, whatever its width.
    if extension == "pdf" and not (
        layout.preset or layout.sheet or layout.character_size or layout.lines or layout.tile
    ):
        width, height = PAPER_SIZES["a4"]
        if max(first.width, first.height) * first.millimetres > height:
            return arrange(text, replace(layout, paper_size=f"{width}x{height}"))
    return pages
