"""Results, as the commands print them."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ccsdk.api.engine import Engine
from ccsdk.api.requests import FontRequest, WriteRequest
from ccsdk.errors import PictureError
from ccsdk.glyph.report import Report
from ccsdk.output.saving import save_files
from ccsdk.reading.page.results import Transcript
from ccsdk.support.terminal import printable, progress_bar


def json_line(record: dict[str, object], first: bool, last: bool) -> str:
    """A line of a JSON list that is printed as it is made."""
    return f"{'[' if first else ' '}{json.dumps(record, ensure_ascii=False)}{']' if last else ','}"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())


def named_fault(path: Path, error: PictureError) -> PictureError:
    return PictureError(f"{str(path)!r}: the folder holds no pictures") if path.is_dir() else error


def show_report(report: Report) -> None:
    """The files on standard output, and what a user should know of their glyphs on standard error."""
    for path in report.files:
        print(printable(str(path)))
    for chars, finding, most in (
        (report.missing, "left out, since the hand never wrote them", 20),
        (report.generated, "generated, since the hand never wrote them", 20),
        (report.no_strokes, "with no stroke data", 20),
        (report.redrawn, "redrawn closer to print", 20),
        (report.unchecked, "too rare to check", 20),
        (report.ambiguous, "converted by a close choice", None),
        (report.doubtful, "doubtful, so look at them", None),
    ):
        if chars:
            print(f"ccsdk: {len(chars):,} {finding}: {chars[:most]}{'…' * (chars[:most] != chars)}", file=sys.stderr)


def reading_notes(page: Transcript) -> list[str]:
    notes = []
    for match in page.matches:
        name = ", ".join(filter(None, dict.fromkeys((match.title, match.author, match.book))))
        settled = sum(character.settled for character in page.characters[match.start : match.stop])
        differences = " ".join(f"{each.page or '-'}/{each.book or '-'}" for each in match.differences[:20])
        differs = f"; {len(match.differences):,} differ, as page/book: {differences}" if differences else ""
        notes.append(printable(f"copies {name or 'the expected text'}; {settled:,} settled by it{differs}"))
    if doubtful := sum(character.doubtful for character in page.characters):
        notes.append(f"{doubtful:,} of {len(page.characters):,} characters are doubtful")
    return notes


def save_with_progress(engine: Engine, request: WriteRequest | FontRequest, unit: str) -> None:
    with progress_bar(len(request.job), unit) as bar:
        request.progress = bar.update
        report = save_files(engine.run(request), request.out)
    # Where the style has no real glyphs, to list the generated ones would only repeat the text.
    has_real = request.real and engine.models.styles.load(request.style, request.suited_style).pack
    show_report(report if has_real else replace(report, generated=""))
