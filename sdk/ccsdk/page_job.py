"""A request for pages, checked and laid out, and then drawn with a pen."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from PIL import Image

from ccsdk import arguments, limits
from ccsdk.destinations import WRITING, mark
from ccsdk.errors import InputError
from ccsdk.layout.options import PAPER_SIZES, Layout
from ccsdk.layout.page import Page
from ccsdk.layout.presets import arrange
from ccsdk.layout.text import cleaned, in_script
from ccsdk.output import raster
from ccsdk.output.saving import Product, spool
from ccsdk.pen import Letter, Pen
from ccsdk.proofreading import Report
from ccsdk.shapes import Shape, outline_of

_PRINT_DPI = 300


class PageJob:
    """Making one raises for any bad argument. `extension` names the files' format, if there are to be files."""

    def __init__(
        self,
        text: str,
        size: int | None,
        options: Mapping[str, object],
        extension: str | None = None,
        most_pixels: int = limits.MAX_OUTPUT_PIXELS,
    ) -> None:
        self.layout, self._extension = Layout.of(options), extension
        text, self._ambiguous = in_script(cleaned(arguments.checked_text(text)), self.layout.convert)
        self.pages = _arranged(text, self.layout, extension)
        first = self.pages[0]
        if size is None and self.layout.sheet:
            size = min(max(round(_PRINT_DPI * first.millimetres / 25.4), limits.MIN_SIZE), limits.MAX_SIZE)
        self.size = arguments.checked_size(arguments.USUAL_SIZE if size is None else size)
        self.pixels = 0
        """The bytes of a page, as a picture."""
        if extension == "pdf":
            from ccsdk.output.pdf import check_pages

            check_pages(self.pages)
        elif extension != "svg":
            width, height = first.pixels(self.size)
            mode = raster.mode_of(first)
            self.pixels = width * height * len(mode)
            arguments.check_pixels(self.pixels, most_pixels)
            if extension:
                raster.check_format(extension, (width, height), mode)

    def __len__(self) -> int:
        return sum(map(len, self.pages))

    def check_single(self) -> None:
        if len(self.pages) > 1:
            raise InputError(f"the text takes {len(self.pages):,} pages, and generate gives one; call pages or write")

    def images(self, pen: Pen) -> Iterator[Image.Image]:
        for page, image in zip(self.pages, self._drawn(pen), strict=True):
            yield self._report(pen, [page]).noted_on(image)

    def products(self, pen: Pen) -> Iterator[Product]:
        assert self._extension
        comment = mark(WRITING, len(self.pages))
        if self._extension in raster.FORMATS:
            physical = self.layout.sheet or self.layout.character_size or self.layout.preset
            dpi = self.size * 25.4 / self.pages[0].millimetres if physical else None
            encode = partial(raster.encode, dpi=dpi, comment=comment)
            files = (spool(partial(encode, image, self._extension)) for image in self._drawn(pen))
        else:
            from ccsdk.output.pdf import write_pdf
            from ccsdk.output.svg import write_svg

            outlines = pen.draw(self._letters(), outline_of)
            if self._extension == "pdf":
                file = spool(partial(write_pdf, pages=self.pages, outlines=outlines))
                yield Product(0, 1, file, self._report(pen, self.pages))
                return
            files = (spool(partial(write_svg, page=page, outlines=outlines, comment=comment)) for page in self.pages)
        for number, file in enumerate(files):
            yield Product(number, len(self.pages), file, self._report(pen, self.pages[number : number + 1]))

    def _report(self, pen: Pen, pages: list[Page]) -> Report:
        shown = {char for page in pages for run in page.runs for char in run.text} if self._ambiguous else set()
        return replace(pen.report(), ambiguous="".join(char for char in self._ambiguous if char in shown))

    def _drawn(self, pen: Pen) -> Iterator[Image.Image]:
        glyphs = pen.draw(self._letters(), partial(Shape.inked, cell=self.size), self.size)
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
