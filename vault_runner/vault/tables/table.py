"""Finding the table in a grid: its header, its data, and the rows around them that are neither."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from vault_runner.errors import Invalid
from vault_runner.vault.tables.cells import (
    Ambiguous,
    Cell,
    Spelling,
    is_amount_or_date,
    show,
    spelling_of,
    text_key,
)
from vault_runner.vault.tables.grids import MAX_CELLS, read_grid

T = TypeVar("T")

_TOTAL = re.compile(
    r"((grand |sub[- ]?)?totals?|sum|(zwischen|gesamt)?summe|gesamt|totale|totaal|somme|合計|合计"
    r"|итого):?"
)
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\W]*")
_UNIT = re.compile(
    r"[(\[].{1,12}[)\]]|(in )?([A-Z]{3}|[^\w\s]|°[CF]|[kcmµn]?([gmlsWVAJ]|Wh|Pa|Hz)[23²³]?(/\w+)?)"
    r"|(?i:h|hrs?|hours|min|minutes|sec|days|pcs|lbs?|oz|ft|mi|mph|kcal|bpm|ppm|bar|units?|[ymd./-]{6,10})"
)
_DIVIDER = re.compile(r":?[-=]{3,}:?")
_YEAR_OR_MONTH = re.compile(r"(19|20)\d\d(-\d\d(-01)?)?")


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: list[Cell]


@dataclass
class Table:
    path: str
    columns: list[str]
    rows: list[Row]
    spelling: Spelling
    remarks: list[str] = field(default_factory=list)
    """What was chosen or left out on the way, which the reader of any result must be told."""

    def column(self, name: str) -> int:
        keys = [text_key(column) for column in self.columns]
        key = text_key(name).strip("\"'`")
        if key not in keys:
            raise Invalid(
                f'"{self.path}" has no column "{name}". Its columns: {", ".join(self.columns)}. '
                + " ".join([*self.remarks, "If those are not the headings, set header_row."])
            )
        return keys.index(key)

    def read(
        self, column: int, rows: list[Row], convert: Callable[[Cell, Spelling], T | None], kind: str
    ) -> list[T | None]:
        """Convert a column's cell in each of `rows`. Those that fail are noted in `remarks`."""
        name = self.columns[column]
        spelling = spelling_of((row.cells[column] for row in self.rows), self.spelling)
        values: list[T | None] = []
        for row in rows:
            try:
                values.append(convert(row.cells[column], spelling))
            except Ambiguous as error:
                raise Invalid(f'"{self.path}", row {row.number}, {name}: {error}.') from error
        if odd := [row for row, value in zip(rows, values, strict=True) if value is None]:
            examples = (f'row {row.number} "{show(row.cells[column])[:40]}"' for row in odd[:5])
            self.remarks.append(
                f"Not counted: {len(odd)} with no {kind} in {name} ({', '.join(examples)})."
            )
        return values


def open_table(
    path: str, data: bytes, spelling: Spelling, *, sheet: str = "", header_row: int = 0
) -> Table:
    grid, remarks = read_grid(path, data, sheet)
    rows = [Row(n, cells) for n, cells in enumerate(grid, 1) if n >= header_row and _filled(cells)]
    if not rows:
        raise Invalid(f'"{path}" is empty' + (f" from row {header_row} on." if header_row else "."))
    header = rows[0] if header_row else _header(path, rows[:40])
    below = [row for row in rows if row.number > header.number]
    if header not in rows:
        remarks.append(
            "No row looks like a header, so the columns are numbered and the data starts in row "
            f"{below[0].number} (header_row changes that)."
        )
    elif header is not rows[0]:
        remarks.append(f"Row {header.number} is taken as the header (header_row changes that).")
    if dividers := {
        row.number for row in below if all(map(_DIVIDER.fullmatch, _filled(row.cells)))
    }:
        remarks.append(f"Left out as dividers: row {', '.join(map(str, sorted(dividers)[:20]))}.")
        below = [row for row in below if row.number not in dividers]
    if header in rows and below[1:] and _holds_units(below[0], below[1:20]):
        units = below.pop(0)
        remarks.append(
            f"Left out as units: row {units.number} ({', '.join(_filled(units.cells))})."
        )
    body, totals = [], []
    for row in _that_fit(path, header, below, remarks):
        if _is_total(row):
            totals.append(str(row.number))
        elif row.cells != header.cells:  # repeated on each page of a printed report
            body.append(row)
    if totals:
        remarks.append(f"Left out as the table's own totals: row {', '.join(totals[:20])}.")
    if len(body) * len(header.cells) > MAX_CELLS:
        raise Invalid(f'"{path}" spans more than the limit of {MAX_CELLS:,} cells. Split it.')
    for row in body:
        row.cells.extend([""] * (len(header.cells) - len(row.cells)))
    used = [i for i in range(len(header.cells)) if any(r.cells[i] != "" for r in (header, *body))]
    names = _distinct([" ".join(show(header.cells[i]).split()) or f"column {i + 1}" for i in used])
    body = [Row(row.number, [row.cells[i] for i in used]) for row in body]
    return Table(path, names, body, spelling, remarks)


def _that_fit(path: str, header: Row, rows: list[Row], remarks: list[str]) -> list[Row]:
    """A row with a cell too many has its figures in the wrong columns, so it cannot count."""
    long = {row.number: None for row in rows if _filled(row.cells[len(header.cells) :])}
    mend = "Put quotes around cells that hold the separator"
    if 2 * len(long) > len(rows):
        raise Invalid(
            f'"{path}", row {min(long)}, has more cells than the header in row {header.number}, '
            f"as most rows do. {mend}, or set header_row."
        )
    if long:
        numbers = ", ".join(map(str, [*long][:20]))
        remarks.append(
            f"Not counted: {len(long)} with more cells than the header (row {numbers}). {mend}."
        )
    return [row for row in rows if row.number not in long]


def _header(path: str, rows: list[Row]) -> Row:
    """Find the header: the first row of labels that is as wide as the data.

    Titles and export details above it are narrower, and so are skipped. If the data comes first,
    the header is an empty row above it.
    """
    widths = sorted(len(_filled(row.cells)) for row in rows)
    usual = widths[round((len(widths) - 1) * 3 / 4)]
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        labels = _filled(row.cells)
        # The corner above a column of row labels is often empty.
        width = len(labels) + (row.cells[0] == "" and len(labels) > 1)
        if following and width < len(below := _filled(following.cells)):
            if len(labels) == 1 or following.number > row.number + 1 or not _has_figures(below):
                continue
            width += 1  # a column that nobody named
        if width >= usual:
            if not _has_figures(labels):
                return row
            if following and following.number == row.number + 1:
                break
    if first := next(
        (
            row
            for row in rows
            if len(_filled(row.cells)) >= usual - 1 and _has_figures(_filled(row.cells))
        ),
        None,
    ):
        return Row(first.number - 1, [""] * len(first.cells))
    raise Invalid(
        f'"{path}" has no row that looks like a header. Set header_row to its number, or add one.'
    )


def _filled(cells: list[Cell]) -> list[str]:
    return [show(cell) for cell in cells if cell != ""]


def _has_figures(texts: list[str]) -> bool:
    figures = (text for text in texts if _FIGURE.fullmatch(text) or is_amount_or_date(text))
    return not all(map(_YEAR_OR_MONTH.fullmatch, figures))


def _holds_units(row: Row, data: list[Row]) -> bool:
    """Whether `row` has only units, such as `kg` or `(EUR)`, and one of them is above figures."""
    return all(map(_UNIT.fullmatch, _filled(row.cells))) and any(
        cell not in ("", "-", "?") and _has_figures(_filled(other.cells[column : column + 1]))
        for column, cell in enumerate(row.cells)
        for other in data
    )


def _is_total(row: Row) -> bool:
    labels = [
        cell for cell in row.cells if isinstance(cell, str) and _TOTAL.fullmatch(cell.lower())
    ]
    # Beside a date or other words, "Total" is data, such as the name of the fuel company.
    return bool(labels) and not any(
        re.search(r"^[^\W\d]{4}|^\D+$|\d[-/.]\d\d?[-/.]\d", text)
        for text in _filled(row.cells)
        if text != labels[0]
    )


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[key := text_key(name)] += 1
        result.append(name if seen[key] == 1 else f"{name} {seen[key]}")
    return result
