"""List the styles and presets, or draw the styles side by side.

examples:
  ccsdk styles
  ccsdk styles --sheet styles.png --text 春眠不觉晓
"""

import argparse
import json
from dataclasses import astuple
from pathlib import Path

from PIL import Image

from ccsdk.api.engine import Engine
from ccsdk.cli.options import add_engine_options, open_engine
from ccsdk.cli.printing import print_table
from ccsdk.errors import TextError
from ccsdk.output import raster
from ccsdk.output.saving import picture_file, save_files
from ccsdk.support.chinese_names import PRESET_NAMES, STYLE_NAMES, listed, style_record
from ccsdk.support.destinations import Destination
from ccsdk.support.terminal import printable, progress_bar

_LONGEST_SAMPLE = 200
_GAP = "□"  # As an editor marks a character that is lost.
_SIZE, _LABEL_SIZE, _MARGIN = 128, 28, 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sheet", "-o", type=Path, metavar="FILE", help="also write a contact sheet, a row for each style"
    )
    parser.add_argument("--text", default="永和九年惠风和畅", help="what the sheet says (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print a JSON list instead of a table")
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> None:
    engine = open_engine(arguments)
    if arguments.sheet:
        destination = Destination(arguments.sheet, raster.FORMATS)
        save_files([picture_file(contact_sheet(engine, arguments.text), destination)], destination)
    if arguments.json:
        print(json.dumps(list(map(style_record, engine.styles())), ensure_ascii=False, indent=1))
        return
    styles = [(*map(printable, astuple(s)), " ".join(listed(STYLE_NAMES, s.name))) for s in engine.styles()]
    print_table([("name", "script", "source", "licence", "in Chinese"), *styles])
    print()
    print_table([("preset", "in Chinese"), *((name, " ".join(listed(PRESET_NAMES, name))) for name in PRESET_NAMES)])


def contact_sheet(engine: Engine, text: str) -> Image.Image:
    if len(text) > _LONGEST_SAMPLE:
        raise TextError(f"a sheet's text may have {_LONGEST_SAMPLE} characters, not {len(text):,}")
    rows = []
    with progress_bar(len(engine.styles()), "styles") as bar:
        for style in engine.styles():
            gaps = dict.fromkeys(map(ord, engine.models.styles.load(style.name).lacking(text)), _GAP)
            row = engine.generate(text.translate(gaps), style.name, _SIZE)
            rows.append((engine.generate(style.name, size=_LABEL_SIZE), row))
            bar.update()
    indent = max(label.width for label, _ in rows) + 2 * _MARGIN
    sheet = Image.new("L", (indent + rows[0][1].width + _MARGIN, len(rows) * _SIZE + 2 * _MARGIN), 255)
    for number, (label, row) in enumerate(rows):
        top = _MARGIN + number * _SIZE
        sheet.paste(label, (_MARGIN, top + (_SIZE - _LABEL_SIZE) // 2))
        sheet.paste(row, (indent, top))
    return sheet
