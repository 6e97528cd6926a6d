"""A table's file as rows of cells, before anything is known of headers or numbers."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from vault_runner.errors import Invalid, NotFound
from vault_runner.vault.tables.cells import Cell
from vault_runner.vault.vault import Unreadable

MAX_CELLS = 2_000_000
MAX_UNPACKED_BYTES = 128 * 1024 * 1024
_FENCED = re.compile(r"^(?:```|~~~)[^\n]*\n(.*?)^(?:```|~~~)[`~ ]*$", re.M | re.S)
_FILLED_CELL = re.compile(
    rb'<(?:\w{1,9}:)?c\s[^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>'
)


class Grid(NamedTuple):
    rows: list[list[Cell]]
    remarks: list[str]


def read_grid(path: str, data: bytes, sheet: str) -> Grid:
    extension = path.rpartition(".")[2].lower()
    if extension in ("xlsx", "xlsm"):
        return _workbook(path, data, sheet)
    if extension in ("csv", "tsv", "txt"):
        return _delimited(path, _decoded(data))
    raise Invalid(f'"{path}" is not a table that can be read. Save it as .csv or .xlsx.')


def _decoded(data: bytes) -> str:
    from bs4 import UnicodeDammit

    # It follows a BOM, then tries these in order. Statistical detectors misread short UTF-8 files.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n")


def _delimited(path: str, text: str) -> Grid:
    if "\0" in text:
        raise Unreadable(f'"{path}" is not text, or is UTF-16 with no BOM. Save it as UTF-8.')
    remarks = []
    fenced = _FENCED.search(text)
    if fenced and text.count('"', 0, fenced.start()) % 2 == 0:  # not inside a quoted cell
        text = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
        remarks.append("Left out: the Markdown fence around the table, and all outside it.")
    try:
        if declared := re.match(r'"?sep=([^\w\r\n" ])"?(?=[\r\n])', text, re.I):
            separator, text = declared[1], text[declared.end() :]
        else:
            # csv.Sniffer is misled by title rows and decimal commas. A tie goes to the rarer mark.
            separator = max("\t;,|", key=lambda mark: _even_rows(text[:65536], mark))
    except csv.Error as error:
        raise Unreadable(f'"{path}" is not a CSV file: {error}.') from error
    _check_size(path, text.count(separator) + max(text.count("\n"), text.count("\r")))
    lines = io.StringIO(text, newline=None).readlines()
    rows: list[list[Cell]] = []
    done = 0
    while done < len(lines):
        rest, first = map(lines.__getitem__, range(done, len(lines))), done
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                rows.append([cell.strip() for cell in row])
                done = first + reader.line_num
        except csv.Error as error:
            mended = _with_inner_quotes_doubled(lines[done], separator)
            if mended == lines[done]:
                raise Unreadable(
                    f'"{path}" has a stray or unclosed quote in row {len(rows) + 1} ({error}). '
                    "Mend it, or export the table again."
                ) from error
            lines[done] = mended
    return Grid(rows, remarks)


def _with_inner_quotes_doubled(line: str, separator: str) -> str:
    """Banks write `"for "rent" 7"`. There, only a quote before a separator ends the cell."""
    mark = re.escape(separator)
    return re.sub(
        rf'(?<![^{mark}])( *")(.{{0,2000}}?)" *(?={mark}|$)',
        lambda cell: cell[1] + re.sub('""?', '""', cell[2]) + '"',
        line,
    )


def _even_rows(text: str, separator: str) -> int:
    """How many of the first rows `separator` cuts into the same number of cells."""
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, 100) if len(row) > 1)
    return max(widths.values(), default=0)


def _workbook(path: str, data: bytes, wanted: str) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_workbook_size(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        listed = ", ".join(f'"{name}"' for name in names)
        if wanted:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
        if not names:
            raise NotFound(f'"{path}" has no sheet "{wanted}". Its sheets: {listed}.')
        for name in names:
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=True)).height:
                break
        rows = [[_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ValueError) as error:
        raise Unreadable(
            f'"{path}" is damaged, protected by a password, or not an Excel file ({error}). '
            "Save it again as .xlsx, with no password."
        ) from error
    # A label merged down several rows is stored in the first alone, but stands for them all.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merged = [row for row in rows[top : bottom + 1] if left < len(row)]
        if merged and not isinstance(merged[0][left], Decimal):
            for row in merged[1:]:
                row[left] = merged[0][left]
    several = len(book.sheet_names) > 1
    return Grid(rows, [f'This is sheet "{sheet.name}". Sheets: {listed}.'] if several else [])


def _check_workbook_size(path: str, data: bytes) -> None:
    # Calamine lays a sheet out as a full rectangle, so one far cell can take all the memory.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(item.file_size for item in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable(f'"{path}" unpacks to more than the limit of 128 MB. Split it.')
        for name in archive.namelist():
            if name.endswith(".xml") and (cells := _FILLED_CELL.findall(archive.read(name))):
                width = 0
                for letter in max({column for column, _ in cells}, key=lambda c: (len(c), c)):
                    width = width * 26 + letter - ord("A") + 1
                _check_size(path, width * max(int(row) for _, row in cells))


def _check_size(path: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(f'"{path}" spans more than the limit of {MAX_CELLS:,} cells. Split it.')


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return Decimal(f"{value:.15g}")  # the digits that Excel keeps
    return value if isinstance(value, date) else str(value).strip()
