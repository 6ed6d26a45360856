"""Practice sheets, and one character's stroke order."""

from collections.abc import Iterator
from dataclasses import replace

from ccsdk.errors import InputError, TextError
from ccsdk.glyph.source_font import is_han
from ccsdk.glyph.stroke_order import has_strokes, strokes_of
from ccsdk.layout.flow import check_page_count, flow, sized
from ccsdk.layout.options import Layout
from ccsdk.layout.page import Bar, Page, Panel, Run, StrokeSteps
from ccsdk.layout.pinyin import readings
from ccsdk.layout.presets.work import punctuated
from ccsdk.layout.text import width
from ccsdk.support.limits import MAX_CHARACTERS

_PALE, _GREY = "#cfcfcf", "#555555"
_BAND = 0.56  # Beside each line, for its pinyin and its strokes.
_HEADER_MM, _SHARE_OF_SHEET = 12, 0.06
_WORDS = {
    "mainland": {"name": "姓名", "date": "日期", "none": "无笔顺数据", "whose": ""},
    "taiwan": {"name": "姓名", "date": "日期", "none": "無筆順資料", "whose": "筆順依大陸規範"},
}


def practice(text: str, layout: Layout) -> list[Page]:
    """A line for each character: the model, then pale copies to trace, then empty cells."""
    chars, band = "".join(punctuated(text, layout).split()), max(_BAND, layout.line_spacing) * layout.aids
    layout = replace(layout, line_spacing=band or layout.line_spacing)
    (across, down), cell = layout.sheet or (0, 0), sized(layout).character_size or 1
    header = min(_HEADER_MM, _SHARE_OF_SHEET * min(across, down)) * bool(layout.aids or layout.title)
    top, right = (
        header + _BAND * cell * (layout.aids and not layout.vertical),
        _BAND * cell * (layout.aids and layout.vertical),
    )
    rest = sized(replace(layout, paper_size=f"{across - right}x{down - top}", title="", material=""))
    check_page_count(len(chars) / (rest.lines or 1))
    copies, cell = max(1, round(0.6 * (rest.wrap or 1))), rest.character_size or 1
    if len(chars) * copies > MAX_CHARACTERS:
        raise InputError(f"with its copies, that is more than {MAX_CHARACTERS:,} characters; lower wrap")
    pinyin = readings(text, layout.pinyin) if layout.aids else iter(())
    pages = [page.padded(0, top / cell, right / cell, 0) for page in flow("\n".join(c * copies for c in chars), rest)]
    return [_headed(_lesson(page, pinyin, rest), header / cell, layout) for page in pages]


def strokes(text: str, layout: Layout) -> list[Page]:
    if len(text) != 1:
        raise TextError(f"stroke order is shown for one character at a time, not {len(text):,}")
    if not has_strokes(text):
        raise TextError(f"there is no stroke data for {text} (U+{ord(text):04X})")
    return flow(text, replace(layout.uninscribed(), wrap=1, lines=1))


def _lesson(page: Page, pinyin: Iterator[str], layout: Layout) -> Page:
    lesson = replace(page, runs=[], stroke_steps=[])
    for run in page.runs:
        if run.role != "text":
            lesson.runs.append(run)
            continue
        start = complex(run.x, run.y) + run.heading * run.steps[0]
        copies = run._replace(text=run.text[1:], steps=run.steps[1:], x=start.real, y=start.imag, colour=_PALE)
        lesson.runs.extend([run._replace(text=run.text[0], steps=run.steps[:1]), *[copies] * bool(copies.text)])
        if layout.aids and is_han(run.text[0]):
            _add_aids(lesson, run, next(pinyin), layout)
    return lesson


def _add_aids(page: Page, run: Run, reading: str, layout: Layout) -> None:
    """The pinyin is beside the model, and the strokes beside the other cells."""
    char, cells = run.text[0], layout.wrap or 1
    start = complex(run.x, run.y) + (0.5 + 0.45 * _BAND) * (1 if run.vertical else -1j)
    own = min(1, cells / 2)
    room, after = cells - own, start + run.heading * own
    page.runs.extend(_label(reading, start + run.heading * own / 2, 0.38, 0.8 * _BAND if run.vertical else own))
    if count := len(strokes_of(char)):
        page.stroke_steps.append(StrokeSteps(char, after.real, after.imag, min(0.44, room / count), run.heading))
    else:
        words, length = _WORDS[layout.region or "mainland"]["none"], min(room, 1.6)
        page.runs.extend(_label(words, after + run.heading * length / 2, 0.3, length, run.vertical))


def _headed(page: Page, height: float, layout: Layout) -> Page:
    """With the title, and lines for a name and a date."""
    if layout.material:
        page = replace(page, panels=[Panel.filling(0, 0, page.width, page.height, layout.paper, layout.material)])
    edge, words = min(page.width, page.height) / 14, _WORDS[layout.region or "mainland"]
    y, part = 0.5 * edge + height / 2, (page.width - 2 * edge) / 4
    if layout.margin is not None:
        y = height / 2
    scale = min(0.6 * height, 1.9 * part / sum(map(width, layout.title or " ")))
    steps = [scale * width(char) for char in layout.title]
    runs = [Run(layout.title, steps, edge, y, False, layout.ink, role="title", scale=scale)] * bool(steps)
    bars, small = [], min(0.4 * height, part / 8)
    for number, word in enumerate(("name", "date") * layout.aids, 2):
        left = edge + number * part + 0.5 * small
        runs += _label(words[word], complex(left + small, y), small, part)
        bars.append(Bar(left + 2.2 * small, y + small / 2, left + part - small / 2, y + small / 2, small / 30, _GREY))
    note = _label(words["whose"], complex(page.width - edge - 3 * small, y + height / 2 - small / 4), small / 2, part)
    return replace(page, runs=runs + note * layout.aids + page.runs, bars=page.bars + bars)


def _label(text: str, middle: complex, scale: float, room: float, vertical: bool = False) -> list[Run]:
    """Shrunk if it is longer than `room`."""
    if not text:
        return []
    scale = min(scale, room / sum(map(width, text)))
    steps = [scale * width(char) for char in text]
    start = middle - sum(steps) / 2 * (1j if vertical else 1)
    return [Run(text, steps, start.real, start.imag, vertical, _GREY, printed=True, role="label", scale=scale)]
