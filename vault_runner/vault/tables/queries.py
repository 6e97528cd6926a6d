"""Filtering, grouping and summing a table, in exact decimals."""

import operator
import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from vault_runner.errors import Invalid
from vault_runner.vault.query.conditions import Condition, parse_condition
from vault_runner.vault.tables.cells import (
    Number,
    Spelling,
    show,
    text_key,
    to_date,
    to_number,
)
from vault_runner.vault.tables.table import Row, Table

_PERIOD = re.compile(r"(day|month|year)\((.+)\)", re.I)
_ISO_LENGTH = {"year": 4, "month": 7, "day": 10}


class Summary(NamedTuple):
    columns: list[str]
    groups: list[list[str]]
    total: list[str]


def select(table: Table, where: Sequence[str]) -> list[Row]:
    """The rows that meet every condition, such as `amount > 10` or `month(date) = 2026-01`."""
    rows = table.rows
    for text in where:
        keep = _meets(table, rows, parse_condition(text))
        rows = [row for row, kept in zip(rows, keep, strict=True) if kept]
    return rows


def summarise(
    table: Table, rows: list[Row], group_by: Sequence[str], sums: Sequence[str]
) -> Summary:
    """The count of `rows` and the sum of each column in `sums`, by group and in all."""
    labels = [_labels(table, rows, name) for name in group_by]
    columns = [table.column(name) for name in sums]
    numbers = [table.read(column, rows, to_number, "number") for column in columns]
    groups: dict[tuple[str, ...], list[int]] = {}
    for at in range(len(rows) if group_by else 0):
        groups.setdefault(tuple(text_key(column[at]) for column in labels), []).append(at)

    def figures(members: Sequence[int]) -> list[str]:
        return [str(len(members)), *(_sum([column[at] for at in members]) for column in numbers)]

    return Summary(
        [*group_by, "rows", *(f"sum of {name}" for name in sums)],
        [
            [*(column[members[0]] or "(empty)" for column in labels), *figures(members)]
            for _, members in sorted(groups.items())
        ],
        figures(range(len(rows))),
    )


def _meets(table: Table, rows: list[Row], condition: Condition) -> list[bool]:
    wanted: Any
    values: list[Any]
    name, sign, value = condition
    ordered = sign not in ("=", "!=", "~")
    typed = sign != "~" and not _is_period(table, name)
    compare: Callable[[Any, Any], bool] = condition.compare
    if typed and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        if (wanted := to_date(value, Spelling())) is None:
            raise Invalid(f'"{value}" is not a date in the calendar.')
        values = table.read(table.column(name), rows, to_date, "date")
    elif typed and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", value):
        wanted = Decimal(value)
        numbers = table.read(table.column(name), rows, to_number, "number")
        values = [number.value if number else None for number in numbers]
    elif typed and ordered:
        raise Invalid(
            f'"{value}" cannot be compared by {sign}. Give a number like 1234.5, or YYYY-MM-DD.'
        )
    else:
        wanted = text_key(value)
        values = [text_key(label) for label in _labels(table, rows, name)]
        values = [(label or None) if ordered else label for label in values]
    return [compare is operator.ne if v is None else compare(v, wanted) for v in values]


def _is_period(table: Table, name: str) -> re.Match[str] | None:
    is_column = text_key(name) in map(text_key, table.columns)
    return None if is_column else _PERIOD.fullmatch(name.strip())


def _labels(table: Table, rows: list[Row], name: str) -> list[str]:
    if period := _is_period(table, name):
        days: list[date | None] = table.read(table.column(period[2]), rows, to_date, "date")
        return [str(day or "")[: _ISO_LENGTH[period[1].lower()]] for day in days]
    column = table.column(name)
    return [show(row.cells[column]) for row in rows]


def _sum(numbers: list[Number | None]) -> str:
    """Add up numbers, as text. Each unit gets its own sum, so dollars are not added to euros."""
    sums: dict[str, Decimal] = {}
    for value, unit in filter(None, numbers):
        sums[unit] = sums.get(unit, Decimal(0)) + value
    parts = (f"{show(value)} {unit}".strip() for unit, value in sorted(sums.items()))
    return " + ".join(parts) or "(no numbers)"
