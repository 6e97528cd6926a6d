"""The tool that reads a spreadsheet and does its arithmetic."""

from dataclasses import replace
from typing import Any, Literal, cast

from pydantic import Field

from vault_runner.errors import NotFound
from vault_runner.rows.conditions import where
from vault_runner.rows.rows import Rows, text_of
from vault_runner.rows.shaping import grouped
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import Conditions, Paged, find_file
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.tables import Spelling, Table, open_table
from vault_runner.vault.tables.guessing import likely_summary


class ReadTable(Paged):
    path: str
    where: Conditions = Field([], description='Like "date >= 2026-01-31"')
    group_by: list[str] = Field([], description="Columns, or month(column)")
    sum: list[str] = Field([])
    summary: bool = Field(False, description="Guess group_by and sum")
    sheet: str = ""
    header_row: Unlisted[int] = Field(0, ge=0)
    decimal: Unlisted[Literal["auto", ".", ","]] = "auto"
    dates: Unlisted[Literal["auto", "dmy", "mdy", "ymd"]] = "auto"


def _has_tables(context: ToolContext) -> bool:
    return context.index.endings.may_have(".csv", ".tsv", ".txt", ".xlsx", ".xlsm")


@tool(ReadTable, "vault", "read", needs=_has_tables)
def read_table(given: ReadTable, context: ToolContext) -> Rows:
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
    group_by, sums = given.group_by, given.sum
    if given.summary:
        group_by, sums = likely_summary(table, group_by, sums)
    rows = where(table_rows(table), given.where, context.dates)
    if given.summary or group_by or sums:
        rows = _summary(rows, group_by, sums, context)
    return replace(rows, offset=given.offset)


class _TableRow(dict[str, Any]):
    __slots__ = ("number",)
    number: int


def table_rows(table: Table) -> Rows:
    rows = [_TableRow(zip(table.columns, each.cells, strict=True)) for each in table.rows]
    for row, each in zip(rows, table.rows, strict=True):
        row.number = each.number
    return Rows(
        rows,
        label=lambda row: f"row {cast(_TableRow, row).number}",
        columns=table.columns,
        fields=table.columns,
        spelling=table.spelling,
        remarks=tuple(dict.fromkeys(table.remarks)),
    )


def _summary(rows: Rows, group_by: list[str], sums: list[str], context: ToolContext) -> Rows:
    groups = replace(
        grouped(rows, group_by, sums, context.dates), columns=[*group_by, "count", *sums]
    )
    if not (group_by and rows):
        return groups
    [whole] = grouped(rows, [], sums, context.dates)
    figures = ", ".join(f"{name} = {text_of(whole[name])}" for name in ("count", *sums))
    return replace(groups, totals=f"In all: {figures}")
