"""Readings as ALTO 4.3 and as PAGE 2019. Chinese has no spaces, so a line is one word, of many glyphs."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Comment, Element, ElementTree, SubElement, indent, tostring

from ccsdk.reading.page.results import PageCharacter, Transcript
from ccsdk.support.terminal import printable

_ALTO, _PAGE = (
    "http://www.loc.gov/standards/alto/ns-v4#",
    "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15",
)
_ALTO_DIRECTIONS = {"columns": "ttb", "rows": "ltr", "rows-leftwards": "rtl"}
_PAGE_DIRECTIONS = {"columns": "top-to-bottom", "rows": "left-to-right", "rows-leftwards": "right-to-left"}
_PAGE_ROLES = {"text": "paragraph", "title": "heading", "signature": "credit", "note": "marginalia"}


def write_alto(file: IO[bytes], pages: Sequence[Transcript], comment: str) -> None:
    """A page at a time, so that a book's whole tree is never in memory."""
    about = Element("Description")
    SubElement(about, "MeasurementUnit").text = "pixel"
    if len({page.file for page in pages}) == 1 and pages[0].file:
        SubElement(SubElement(about, "sourceImageInformation"), "fileName").text = _name(pages[0])
    file.write(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<!--{comment}-->\n<alto xmlns="{_ALTO}" SCHEMAVERSION="4.3">'.encode()
    )
    file.write(tostring(about, "utf-8") + b"<Layout>\n")
    for number, page in enumerate(pages, 1):
        indent(element := _alto_page(page, number), " ")
        file.write(tostring(element, "utf-8") + b"\n")
    file.write(b"</Layout></alto>\n")


def _alto_page(page: Transcript, number: int) -> Element:
    def placed(parent: Element, tag: str, characters: Iterable[PageCharacter], **attributes: str) -> Element:
        left, top, right, bottom = _round(characters)
        box = {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
        return SubElement(parent, tag, attributes | {name: str(value) for name, value in box.items()})

    size = {"WIDTH": str(page.size[0]), "HEIGHT": str(page.size[1])}
    root = Element("Page", size, ID=f"page{number}", PHYSICAL_IMG_NR=str(number))
    space = SubElement(root, "PrintSpace", size, HPOS="0", VPOS="0")
    for block in page.blocks:
        lines, name = page.columns[block.start : block.stop], f"page{number}_block{block.start}"
        about = {"ID": name, "LANG": "zh", "BASEDIRECTION": _ALTO_DIRECTIONS[block.direction]}
        region = placed(
            space, "TextBlock", (c for line in lines for c in line), **about, ROTATION=str(-page.rotation % 360)
        )
        for line in lines:
            word = placed(placed(region, "TextLine", line), "String", line, CONTENT=_text(line), WC=_least(line))
            for character in line:
                glyph = placed(word, "Glyph", [character], CONTENT=character.char, GC=_least([character]))
                for other in character.candidates[1:]:
                    SubElement(glyph, "Variant", CONTENT=other.char, VC=f"{other.confidence:.4f}")
    return root


def write_page_xml(file: IO[bytes], page: Transcript, comment: str) -> None:
    def placed(parent: Element, tag: str, name: str, characters: Iterable[PageCharacter], **attributes: str) -> Element:
        left, top, right, bottom = _round(characters)
        element = SubElement(parent, tag, attributes, id=name)
        SubElement(element, "Coords", points=f"{left},{top} {right},{top} {right},{bottom} {left},{bottom}")
        return element

    def say(parent: Element, text: str, **attributes: str) -> None:
        SubElement(SubElement(parent, "TextEquiv", attributes), "Unicode").text = text

    root, now = Element("PcGts", xmlns=_PAGE), datetime.now(UTC).isoformat(timespec="seconds")
    root.append(Comment(comment))
    about = SubElement(root, "Metadata")
    for tag, text in (("Creator", "ccsdk"), ("Created", now), ("LastChange", now)):
        SubElement(about, tag).text = text
    size = {"imageWidth": str(page.size[0]), "imageHeight": str(page.size[1])}
    # PAGE's angle is clockwise, and no more than a half turn.
    sheet = SubElement(
        root, "Page", size, imageFilename=_name(page), orientation=str(180 - (page.rotation + 180) % 360)
    )
    order = SubElement(SubElement(sheet, "ReadingOrder"), "OrderedGroup", id="order") if page.blocks else sheet
    for index, block in enumerate(page.blocks):
        lines = page.columns[block.start : block.stop]
        SubElement(order, "RegionRefIndexed", index=str(index), regionRef=f"block{index}")
        roles = {character.role for line in lines for character in line}
        ways = {
            "readingDirection": _PAGE_DIRECTIONS[block.direction],
            "type": _PAGE_ROLES[roles.pop() if len(roles) == 1 else "text"],
        }
        ways["textLineOrder"] = "right-to-left" if block.direction == "columns" else "top-to-bottom"
        region = placed(sheet, "TextRegion", f"block{index}", (c for line in lines for c in line), **ways)
        for number, line in enumerate(lines, block.start):
            word = placed(element := placed(region, "TextLine", f"line{number}", line), "Word", f"word{number}", line)
            for place, character in enumerate(line):
                glyph = placed(word, "Glyph", f"glyph{number}_{place}", [character])
                for rank, candidate in enumerate(character.candidates, 1):
                    say(glyph, candidate.char, index=str(rank), conf=f"{candidate.confidence:.4f}")
            for parent in (word, element):
                say(parent, _text(line), conf=_least(line))
        say(region, "\n".join(map(_text, lines)))
    indent(root, " ")
    ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _round(characters: Iterable[PageCharacter]) -> tuple[int, int, int, int]:
    lefts, tops, rights, bottoms = zip(*(character.box for character in characters), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _text(line: Iterable[PageCharacter]) -> str:
    return "".join(character.char for character in line)


def _least(line: Iterable[PageCharacter]) -> str:
    return f"{min(character.confidence for character in line):.4f}"


def _name(page: Transcript) -> str:
    """Without its folder, which is nobody else's business."""
    return printable(Path(page.file or "").name)
