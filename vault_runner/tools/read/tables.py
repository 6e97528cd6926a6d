"""The tool that reads a spreadsheet and does its arithmetic."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import Field

from vault_runner.errors import NotFound
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import Paged, find_file, page
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.tables import Spelling, open_table, select, summarise
from vault_runner.vault.tables.cells import show
from vault_runner.vault.tables.guessing import likely_summary


class ReadTable(Paged):
    path: str
    where: list[str] = Field([], description='Like "date >= 2026-01-31"')
    group_by: list[str] = Field([], description="Columns, or month(column)")
    sum: list[str] = Field([])
    summary: bool = Field(False, description="Guess group_by and sum")
    sheet: str = ""
    header_row: Unlisted[int] = Field(0, ge=0)
    decimal: Unlisted[Literal["auto", ".", ","]] = "auto"
    dates: Unlisted[Literal["auto", "dmy", "mdy", "ymd"]] = "auto"


def _has_tables(context: ToolContext) -> bool:
    return context.index.may_have(".csv", ".tsv", ".txt", ".xlsx", ".xlsm")


@tool(ReadTable, "vault", "read", needs=_has_tables)
def read_table(given: ReadTable, context: ToolContext) -> str:
    """Filter, group and sum a CSV or xlsx file."""
    path = find_file(context, given.path)
    staged = context.staging.staged().get(path)
    data = context.vault.read_bytes(path) if staged is None else staged.encode()
    if data is None:
        raise NotFound(f'There is no file "{path}".')
    spelling = Spelling(
        "" if given.decimal == "auto" else given.decimal,
        "" if given.dates == "auto" else given.dates,
    )
    table = open_table(path, data, spelling, sheet=given.sheet, header_row=given.header_row)
    rows = select(table, given.where)
    group_by, sums = given.group_by, given.sum
    if given.summary:
        group_by, sums = likely_summary(table, group_by, sums)
    if not (given.summary or group_by or sums):
        lines = [_line([str(row.number), *map(show, row.cells)]) for row in rows]
        result = _rows(["#", *table.columns], page(lines, given.offset, "rows"), context)
    else:
        summary = summarise(table, rows, group_by, sums)
        totals = zip(summary.columns[len(group_by) :], summary.total, strict=True)
        result = ["In all: " + _line(f"{name} = {figure}" for name, figure in totals)]
        if group_by:
            groups = page([_line(group) for group in summary.groups], given.offset, "groups")
            result += _rows(summary.columns, groups, context)
    return "\n".join([*result, *dict.fromkeys(table.remarks)])


def _rows(columns: Sequence[str], listed: str, context: ToolContext) -> list[str]:
    """A page of rows under its columns. For people it is a Markdown table."""
    _, _, rows = listed.partition("\n")
    if context.for_people and rows:
        return ["", f"| {_line(columns)} |", "| --- " * len(columns) + "|", rows, ""]
    return [f"Columns: {_line(columns)}", listed]


def _line(cells: Iterable[str]) -> str:
    return " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells)
