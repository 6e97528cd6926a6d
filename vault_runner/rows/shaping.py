"""Putting rows in order, in groups with exact sums, and telling one from another."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.rows.column import Amount, Column, comparable, no_such_field, raw_values
from vault_runner.rows.dates import Dates
from vault_runner.rows.rows import Row, Rows, items_of, text_of
from vault_runner.vault.paths import name_key

RANDOM = "random"
NO_VALUE = "(empty)"
_BETWEEN = "\x1f"


def sorted_by(rows: Rows, fields: Sequence[str], dates: Dates) -> Rows:
    """`-field` is descending. Rows that lack a field come last, and equal ones keep their order."""
    order, remarks = list(range(len(rows))), list[str]()
    for name in reversed(fields):
        if name == RANDOM:
            random.Random(dates.now.isoformat()).shuffle(order)
            continue
        column = Column(rows, name.removeprefix("-"), dates)
        places = _places(column, is_descending=name.startswith("-"))
        order.sort(key=places.__getitem__)
        remarks += column.remarks
    return rows.keeping(list(map(rows.rows.__getitem__, order)), *remarks)


def _places(column: Column, is_descending: bool) -> list[int]:
    """Each row's rank. Numbers and dates go by their worth, and any other text comes after them."""
    worth: dict[Any, Any]
    if ranks := column.rows.ranks.get(name_key(column.name)):
        worth = {value: ranks.index(value) for value in column.distinct}
    elif len(worth := column.numbers(strictly=False)) < len(column.distinct):
        worth = max(worth, column.days(strictly=False), key=len)
    texts = {value: comparable(value) for value in column.distinct if value not in worth}
    place: dict[Any, int] = {}
    for part in (worth, texts):
        ordered = sorted(set(part.values()), reverse=is_descending)
        rank = dict(zip(ordered, range(len(place), len(place) + len(ordered)), strict=True))
        place.update(zip(part, map(rank.__getitem__, part.values()), strict=True))
    last = len(place)
    if column.has_lists:
        lists = (value for value in set(column.values) if type(value) is tuple)
        place |= {value: min(map(place.__getitem__, value)) for value in lists}
    return [place.get(value, last) for value in column.values]


def grouped(
    rows: Rows, by: Sequence[str], sums: Sequence[str], dates: Dates, keep_order: bool = False
) -> Rows:
    """A row for each group, with its values, `group`, `count`, each sum and its `rows`.

    With nothing to group by, all rows are one group. Groups are in the order of their values, or
    with `keep_order` in that of their first rows.
    """
    columns, summed = ([Column(rows, name, dates) for name in each] for each in (by, sums))
    numbers = [column.numbers() for column in summed]
    groups: list[Row] = []
    for values, places in _members(columns, len(rows)):
        group: dict[str, Any] = dict(zip(by, values, strict=True))
        group["group"] = ", ".join(text_of(value) or NO_VALUE for value in values)
        group["count"] = len(places)
        for name, column, read in zip(sums, summed, numbers, strict=True):
            group[name] = _sum(column, read, places)
        members = rows.keeping(list(map(rows.rows.__getitem__, places)))
        groups.append(group | {"rows": replace(members, remarks=())})
    remarks = [remark for column in (*columns, *summed) for remark in column.remarks]
    result = Rows(
        groups,
        "groups",
        label=lambda group: group["group"] or "all",
        key=lambda group: comparable(group["group"]),
        columns=[*by, "count", *sums] if sums else (),
        fields=list(dict.fromkeys([*by, "group", "count", *sums, "rows"])),
        ranks=rows.ranks,
        remarks=tuple(dict.fromkeys([*rows.remarks, *remarks])),
        empty=rows.empty or f"No {rows.noun}.",
    )
    return result if keep_order else sorted_by(result, by, dates)


def total(rows: Rows, name: str, dates: Dates) -> tuple[Decimal | str | None, list[str]]:
    """The sum of a field, and what was left out of it."""
    column = Column(rows, name, dates)
    return _sum(column, column.numbers(), range(len(rows))), column.remarks


def _members(columns: list[Column], count: int) -> list[tuple[tuple[Any, ...], list[int]]]:
    """Each group's values as its first row spells them, and the places of its rows."""
    if not columns:
        return [((), list(range(count)))] if count else []
    alike = defaultdict(list)
    for at, values in enumerate(zip(*(column.values for column in columns), strict=True)):
        alike[values].append(at)
    groups: dict[tuple[str, ...], tuple[tuple[Any, ...], list[int]]] = {}
    for values, places in alike.items():
        choices = ({comparable(v): v for v in items_of(value) or [None]} for value in values)
        for choice in product(*(each.items() for each in choices)):
            keys, spelt = zip(*choice, strict=True)
            groups.setdefault(keys, (spelt, []))[1].extend(places)
    return [(spelt, sorted(places)) for spelt, places in groups.values()]


def _sum(column: Column, read: dict[Any, Decimal], places: Sequence[int]) -> Decimal | str | None:
    """Each unit gets its own sum, so dollars are not added to euros."""
    values = list(map(column.values.__getitem__, places))
    if column.has_lists:
        values = [item for value in values for item in items_of(value)]
    if not column.units:
        numbers = [read[value] for value in values if value in read]
        return sum(numbers, Decimal(0)) if numbers else None
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for value in values:
        if value in read:
            sums[column.units.get(value, "")] += read[value]
    amounts = [_with_unit(number, unit) for unit, number in sorted(sums.items())]
    return " + ".join(map(text_of, amounts)) if amounts[1:] else amounts[0] if amounts else None


def _with_unit(number: Decimal, unit: str) -> Decimal:
    if not unit:
        return number
    amount = Amount(number)
    amount.unit = unit
    return amount


def keys_of(rows: Rows, fields: Sequence[str] = ()) -> list[str]:
    """What identifies each row: these fields, or else the source's own key, or the whole row."""
    if fields:
        keys = versions_of(rows, fields)
        if _BETWEEN * (len(fields) - 1) not in keys:
            return keys
        # Or all the rows that lack a key would be one, and only the first would ever be new.
        pairs = zip(keys, keys_of(rows), strict=True)
        return [key if key.strip(_BETWEEN) else _BETWEEN + own for key, own in pairs]
    if rows.key:
        return numbered_repeats(list(map(rows.key, rows.rows)))
    return numbered_repeats(list(map(_whole_row, rows.rows)))


def _whole_row(row: Row) -> str:
    """It is the same when the fields come in another order, or an empty one is added."""
    return _BETWEEN.join(sorted(f"{k}={text}" for k, v in row.items() if (text := text_of(v))))


def numbered_repeats(keys: list[str]) -> list[str]:
    """Two rows that are alike, such as two coffees on one day, are still two."""
    if len(set(keys)) == len(keys):
        return keys
    seen: Counter[str] = Counter()
    numbered = []
    for key in keys:
        seen[key] += 1
        numbered.append(key if seen[key] == 1 else f"{key}{_BETWEEN}{seen[key]}")
    return numbered


def versions_of(rows: Rows, fields: Sequence[str]) -> list[str]:
    """These fields of each row, as one text."""
    columns = []
    for name in fields:
        values, exists = raw_values(rows, name)
        if not exists:
            raise Invalid(no_such_field(rows, name))
        columns.append(values if set(map(type, values)) <= {str} else list(map(text_of, values)))
    return columns[0] if len(columns) == 1 else list(map(_BETWEEN.join, zip(*columns, strict=True)))
