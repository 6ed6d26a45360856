"""What a work has besides its text: a title, and a signature with its date and seal."""

from collections.abc import Sequence
from datetime import date

from ccsdk.layout.lines import Line, set_lines
from ccsdk.layout.options import Layout
from ccsdk.layout.page import Run, Stamp

_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
# In the signature's own cells.
_SEAL, _BETWEEN_LINES = 1.3, 0.2


def in_stems_and_branches(day: date) -> str:
    """The lunar year and month, as 丙午仲冬 is the middle month of that year's winter."""
    from borax.calendars.lunardate import LunarDate

    lunar = LunarDate.from_solar(day)
    season, month = divmod(lunar.month - 1, 3)
    return _STEMS[(lunar.year - 4) % 10] + _BRANCHES[(lunar.year - 4) % 12] + "孟仲季"[month] + "春夏秋冬"[season]


def title_lines(layout: Layout, room: float, scale: float) -> list[Line]:
    """From the head of a column, or in the middle of a row."""
    lines = _small_lines(layout.title, room, layout, scale)
    indents = (min(0.1, room - line.length) if layout.vertical else (room - line.length) / 2 for line in lines)
    return [line._replace(role="title", indent=indent) for line, indent in zip(lines, indents, strict=True)]


def signature_lines(layout: Layout, room: float, scale: float) -> list[Line]:
    """A column starts lower than the text, and a row ends with it. The seal comes after the last character."""
    dated = in_stems_and_branches(date.fromisoformat(layout.date)) if layout.date else ""
    text = " ".join(filter(None, (dated, layout.signature)))
    seal = min(_SEAL * scale, 1) * bool(layout.seal)
    drop, after = min(0.12 * room, 1.2), Line(text, [], seal=seal).length
    lines = _small_lines(text, room - drop, layout, scale)
    if lines and lines[-1].length + after > room - drop:
        shares_a_line = room - drop - after >= 2 * scale
        lines = _small_lines(text, room - drop - after, layout, scale) if shares_a_line else [*lines, Line("", [])]
    lines = lines or [Line("", [])] * bool(seal)
    if seal:
        lines[-1] = lines[-1]._replace(seal=seal, scale=scale)
    spare = room - max((line.length for line in lines), default=0)
    if not layout.vertical:
        return [line._replace(role="signature", indent=room - line.length) for line in lines]
    indent = min(spare, drop + (0.4 if text else 0.85) * max(0, spare - drop))
    return [line._replace(role="signature", indent=indent) for line in lines]


def breadth(lines: Sequence[Line]) -> float:
    """Of small lines side by side."""
    return sum(line.thickness + gap_between(line) for line in lines[1:]) + sum(line.thickness for line in lines[:1])


def gap_between(line: Line) -> float:
    return _BETWEEN_LINES * line.scale


def placed(line: Line, start: complex, layout: Layout, angle: float = 0) -> tuple[list[Run], list[Stamp]]:
    """`start` is where a line with no indent would start."""
    options = {"role": line.role, "scale": line.scale, "angle": angle, "leftwards": layout.leftwards}
    run = Run(line.text, line.steps, 0, 0, layout.vertical, layout.ink, **options)  # type: ignore[arg-type]
    first, seal = (start + run.heading * (line.indent + along) for along in (0, line.length - line.seal / 2))
    run = run._replace(x=first.real, y=first.imag)
    return [run] * bool(line.text), [Stamp(seal.real, seal.imag, line.seal, angle)] * bool(line.seal)


def in_columns(lines: Sequence[Line], right: float, top: float, layout: Layout) -> tuple[list[Run], list[Stamp]]:
    """Small lines, leftwards from there."""
    runs, stamps = list[Run](), list[Stamp]()
    for number, line in enumerate(lines):
        own = placed(line, complex(right - breadth(lines[: number + 1]) + line.thickness / 2, top), layout)
        runs, stamps = runs + own[0], stamps + own[1]
    return runs, stamps


def _small_lines(text: str, room: float, layout: Layout, scale: float) -> list[Line]:
    """They break at a space if they can, as between the date and the name."""

    def lines_of(part: str) -> list[Line]:
        return list(set_lines(part, room, layout.vertical, 0, False, scale))

    lines: list[Line] = []
    for paragraph in text.splitlines():
        first, *words = paragraph.split(" ")
        lines += lines_of(first)
        for word in words:
            joined = lines_of(f"{lines[-1].text} {word}")
            lines[-1:] = joined if len(joined) <= len(lines_of(word)) else [lines[-1], *lines_of(word)]
    return lines
