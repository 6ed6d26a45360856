"""A font's proof sheet: what needs a look comes first, beside its printed form, and then every glyph."""

from collections.abc import Iterable, Iterator

from ccsdk.glyph import source_font
from ccsdk.glyph.report import Report
from ccsdk.layout.page import Page, Run
from ccsdk.layout.text import width

_CELL_MM, _COLUMNS, _ROWS, _PITCH = 8.75, 21, 26, 1.18
_WIDTH, _HEIGHT = 210 / _CELL_MM, 297 / _CELL_MM
_BLACK, _RED, _GREY = "#000000", "#c8231d", "#8a8a8a"


def proof_pages(family: str, chars: str, report: Report) -> list[Page]:
    rows = [_label("".join(char if source_font.has(char) else "□" for char in family), _BLACK)]
    for heading, listed, colour in (
        ("Doubtful, each beside its printed form", report.doubtful, _RED),
        ("Redrawn closer to print", report.redrawn, _BLACK),
    ):
        if listed:
            rows += [[], _label(f"{heading}: {len(listed):,}"), *_beside_print(listed, colour)]
    mixed = len(report.generated) < sum(map(source_font.is_han, chars))
    generated = report.generated.translate(dict.fromkeys(map(ord, report.unchecked))) if mixed else ""
    apart = {*report.unchecked, *generated}
    others = "".join(char for char in chars if char not in apart and not char.isspace())
    sections = {
        "Unchecked": report.unchecked,
        "Generated": generated,
        "Other glyphs" if apart else "All glyphs": others,
    }
    for heading, listed in sections.items():
        if listed:
            rows += [[], _label(f"{heading}: {len(listed):,}")]
            rows += [[Run(row, [1] * len(row), 0, 0, False, _BLACK)] for row in _parts(listed, _COLUMNS)]
    return [_page(rows[start : start + _ROWS]) for start in range(0, len(rows), _ROWS)]


def _page(rows: Iterable[list[Run]]) -> Page:
    left, top = (_WIDTH - _COLUMNS) / 2, (_HEIGHT - (_ROWS - 1) * _PITCH) / 2
    runs = [run._replace(x=left + run.x, y=top + n * _PITCH) for n, row in enumerate(rows) for run in row]
    return Page(_WIDTH, _HEIGHT, _CELL_MM, "#ffffff", runs)


def _label(text: str, colour: str = _GREY) -> list[Run]:
    return [Run(text, list(map(width, text)), 0, 0, False, colour, printed=True)]


def _beside_print(chars: str, colour: str) -> Iterator[list[Run]]:
    for row in _parts(chars, 9):
        yield [
            Run(char, [1], 2.375 * n + is_print, 0, False, _GREY if is_print else colour, printed=is_print)
            for n, char in enumerate(row)
            for is_print in (False, True)
        ]


def _parts(text: str, length: int) -> Iterator[str]:
    return (text[start : start + length] for start in range(0, len(text), length))
