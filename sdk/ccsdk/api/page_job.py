"""Text that is laid out as pages, and then drawn with a pen."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PIL import Image

from ccsdk.glyph.letter import Letter
from ccsdk.glyph.report import Report
from ccsdk.layout.options import PAPER_SIZES, Layout
from ccsdk.layout.page import Page
from ccsdk.layout.presets import arrange
from ccsdk.layout.text import in_script
from ccsdk.output import raster
from ccsdk.output.saving import OutputFile, spool
from ccsdk.support import limits
from ccsdk.support.destinations import WRITING, mark
from ccsdk.writing.pen import Pen

USUAL_SIZE = 256
_PRINT_DPI = 300


class PageJob:
    """Making one raises if the text cannot be laid out. `extension` names the format, if there are to be files."""

    def __init__(self, text: str, size: int | None, layout: Layout, extension: str | None = None) -> None:
        self.layout, self.extension = layout, extension
        text, self._ambiguous = in_script(text, layout.convert)
        self.pages = _arranged(text, self.layout, extension)
        first = self.pages[0]
        if size is None and self.layout.sheet:
            size = min(max(round(_PRINT_DPI * first.millimetres / 25.4), limits.MIN_SIZE), limits.MAX_SIZE)
        self.size = size or USUAL_SIZE
        self.pixels = 0
        """The bytes of a page, as a picture."""
        if extension == "pdf":
            from ccsdk.output.pdf import check_pages

            check_pages(self.pages)
        elif extension != "svg":
            width, height = first.pixels(self.size)
            mode = raster.mode_of(first)
            self.pixels = width * height * len(mode)
            limits.check_pixels(self.pixels)
            if extension:
                raster.check_format(extension, (width, height), mode)

    def __len__(self) -> int:
        return sum(map(len, self.pages))

    def chars(self) -> Iterator[str]:
        return (letter.char for letter in self._letters())

    def images(self, pen: Pen) -> Iterator[Image.Image]:
        for page, image in zip(self.pages, self._drawn(pen), strict=True):
            yield self._report(pen, [page]).noted_on(image)

    def files(self, pen: Pen) -> Iterator[OutputFile]:
        assert self.extension
        comment = mark(WRITING, len(self.pages))
        if self.extension in raster.FORMATS:
            physical = self.layout.sheet or self.layout.character_size or self.layout.preset
            dpi = self.size * 25.4 / self.pages[0].millimetres if physical else None
            encode = partial(raster.encode, dpi=dpi, comment=comment)
            files = (spool(partial(encode, image, self.extension)) for image in self._drawn(pen))
        else:
            from ccsdk.output.pdf import write_pdf
            from ccsdk.output.svg import write_svg

            outlines = pen.draw(self._letters(), lambda shape: shape.outline())
            if self.extension == "pdf":
                file = spool(partial(write_pdf, pages=self.pages, outlines=outlines))
                yield OutputFile(0, 1, file, self._report(pen, self.pages))
                return
            files = (spool(partial(write_svg, page=page, outlines=outlines, comment=comment)) for page in self.pages)
        for number, file in enumerate(files):
            yield OutputFile(number, len(self.pages), file, self._report(pen, self.pages[number : number + 1]))

    def _report(self, pen: Pen, pages: list[Page]) -> Report:
        shown = {char for page in pages for run in page.runs for char in run.text} if self._ambiguous else set()
        return replace(pen.report(), ambiguous="".join(char for char in self._ambiguous if char in shown))

    def _drawn(self, pen: Pen) -> Iterator[Image.Image]:
        glyphs = pen.draw(self._letters(), lambda shape: shape.inked(self.size), self.size)
        return (raster.draw_page(page, self.size, glyphs) for page in self.pages)

    def _letters(self) -> Iterator[Letter]:
        return (letter for page in self.pages for letter in page.letters())


def _arranged(text: str, layout: Layout, extension: str | None) -> list[Page]:
    pages = arrange(text, layout)
    first = pages[0]
    if len(text) == 1 and first.height == 1 and first.width != 1:  # One character gives a square, whatever its width.
        return [first.padded((1 - first.width) / 2, 0, (1 - first.width) / 2, 0)]
    if extension == "pdf" and not (layout.preset or layout.sheet or layout.character_size or layout.lines):
        width, height = PAPER_SIZES["a4"]
        if max(first.width, first.height) * first.millimetres > height:
            return arrange(text, replace(layout, paper_size=f"{width}x{height}"))
    return pages
