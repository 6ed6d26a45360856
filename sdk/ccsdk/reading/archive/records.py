"""A reading as JSON, and back. `docs/formats.md` describes the format."""

import json
import os
from dataclasses import asdict, replace
from math import isfinite
from pathlib import Path
from typing import Any, get_args

from ccsdk.errors import InputError
from ccsdk.reading.archive.correcting import corrected
from ccsdk.reading.page.options import Direction
from ccsdk.reading.page.results import Block, Difference, Match, PageCharacter, Role, Transcript
from ccsdk.reading.recognizer import Candidate
from ccsdk.support.destinations import mark
from ccsdk.support.limits import MAX_PAGES, MAX_PICTURE_BYTES
from ccsdk.support.options import one_of, whole_number

FORMAT = 1
KIND = "reading"


def record_of(page: Transcript) -> dict[str, Any]:
    fields = asdict(page)
    place = {"file": fields.pop("file")} | ({"page": page.page} if fields.pop("page") else {})
    return place | {"text": page.text} | fields | {"format": FORMAT, "generator": mark(KIND)}


def read_records(path: Path) -> list[Transcript]:
    try:
        with path.open("rb") as file:
            pages = transcripts_of(file.read(MAX_PICTURE_BYTES + 1), repr(str(path)))
    except OSError as error:
        raise InputError(f"cannot read {str(path)!r}: {error.strerror}") from error
    return [replace(page, file=_found(page.file, path.parent)) if page.file else page for page in pages]


def transcripts_of(content: bytes, name: str) -> list[Transcript]:
    """Pages that could not be read are left out. Changes that were made by hand become corrections."""
    try:
        records = json.loads(content)
        if not isinstance(records, list) or len(records) > MAX_PAGES:
            raise InputError(f"it must be a list of up to {MAX_PAGES:,} pages")
        return [_transcript(record) for record in records if "error" not in record]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise InputError(f"{name} is not a reading: {error!r:.200}") from error


def _found(file: str, folder: Path) -> str:
    """A picture may have been moved with its reading."""
    return next(filter(os.path.exists, map(str, (file, folder / file, folder / Path(file).name))), file)


def _transcript(record: dict[str, Any]) -> Transcript:
    """An earlier release wrote only `file`, `text`, `direction` and `columns`."""
    if record.get("format", FORMAT) != FORMAT:
        raise InputError(f"it has format {record['format']!r:.20}, not {FORMAT}: upgrade ccsdk")
    columns = [list(map(_character, column)) for column in record["columns"]]
    direction: Any = one_of("direction", record["direction"], get_args(Direction))
    blocks = [Block(**block) for block in record.get("blocks", [])]
    if [n for block in blocks for n in range(len(columns))[block.start : block.stop]] != list(range(len(columns))):
        blocks = [Block(direction, 0, len(columns))]
    matches = [
        Match(**match | {"differences": [Difference(**each) for each in match["differences"]]})
        for match in record.get("matches", [])
    ]
    width, height = (whole_number("size", side, 0, 2**31) for side in record.get("size", (0, 0)))
    rotation = 90 * (whole_number("rotation", record.get("rotation", 0), 0, 270) // 90)
    file, number = record.get("file"), record.get("page")
    origin = file and str(file), number and whole_number("page", number, 1, MAX_PAGES)
    page = Transcript(direction, columns, blocks, matches, (width, height), rotation, *origin)
    return corrected(page, changes) if (changes := _changes(record, page)) else page


def _character(record: dict[str, Any]) -> PageCharacter:
    candidates = [Candidate(str(each["char"]), float(each["confidence"])) for each in record["candidates"]]
    left, top, right, bottom = (whole_number("a box's edge", edge, 0, 2**31) for edge in record["box"])
    role: Any = one_of("role", record.get("role", "text"), get_args(Role))
    if not (len(candidates[0].char) == 1 and candidates[0].char.isprintable() and isfinite(candidates[0].confidence)):
        raise InputError("a candidate must be one character, with a confidence")
    flags = bool(record.get("settled")), bool(record.get("corrected"))
    return PageCharacter(
        candidates[0].char, candidates[0].confidence, candidates, (left, top, right, bottom), role, *flags
    )


def _changes(record: dict[str, Any], page: Transcript) -> dict[tuple[int, int], str]:
    """Made in a character's `char`, or in the page's `text`."""
    in_columns = [[character["char"] for character in column] for column in record["columns"]]
    lines = record.get("text", page.text).splitlines()
    if lines in (page.text.splitlines(), list(map("".join, in_columns))):
        lines = page.text.splitlines()
    if list(map(len, lines)) != list(map(len, page.columns)):
        raise InputError("its text has gained or lost characters; to do that, change a `char` to several, or to none")
    changes: dict[tuple[int, int], str] = {}
    for number, column in enumerate(page.columns):
        for index, character in enumerate(column):
            if len(new := {in_columns[number][index], lines[number][index]} - {character.char}) > 1:
                raise InputError(f"its text and its columns disagree, in line {number + 1}")
            changes |= {(number, index): new.pop()} if new else {}
    return changes
