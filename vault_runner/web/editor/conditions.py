"""Conditions as rows of pick lists: a field, a test and a value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from vault_runner.errors import Invalid
from vault_runner.rows.conditions import Written, parse_condition

_WITH_NO_VALUE = {"empty": "=", "filled": "!="}
_ANNIVERSARY = re.compile(r"anniversary\((.+)\)")


class ConditionRow(BaseModel):
    field: str = ""
    test: str = "="
    """A sign, or `empty`, `filled` or `returns`."""
    value: str = ""
    joins: Literal["and", "or"] = "and"
    """How it goes with the row above."""
    unread: str | None = None
    """The whole of one that could not be taken apart."""

    @property
    def takes_value(self) -> bool:
        return self.test not in _WITH_NO_VALUE

    @property
    def lacks(self) -> str | None:
        """The part that has yet to be chosen."""
        if self.unread is not None:
            return None
        return (
            "field" if not self.field else "value" if self.takes_value and not self.value else None
        )

    def __str__(self) -> str:
        if self.unread is not None:
            return self.unread
        if self.test == "returns":
            return f"anniversary({self.field}) <= {self.value}"
        if not self.takes_value:
            return f"{self.field} {_WITH_NO_VALUE[self.test]}"
        return f"{self.field} {self.test} {self.value}"


def condition_rows(written: Iterable[Written]) -> list[ConditionRow]:
    return [
        _row(text).model_copy(update={"joins": "or" if place else "and"})
        for each in written
        for place, text in enumerate([each] if isinstance(each, str) else each["any"])
    ]


def written_conditions(rows: Sequence[ConditionRow]) -> list[Written]:
    """Rows that are not finished are left out. `unfinished` names them."""
    groups: list[list[str]] = []
    for row in rows:
        if row.joins == "and" or not groups:
            groups.append([])
        groups[-1] += [] if row.lacks else [str(row)]
    return [{"any": group} if group[1:] else group[0] for group in groups if group]


def unfinished(key: str, rows: Sequence[ConditionRow]) -> Iterator[tuple[str, str]]:
    for place, row in enumerate(rows):
        if row.lacks:
            yield f"{key}.{place}.{row.lacks}", "Finish this condition, or remove it."


def _row(text: str) -> ConditionRow:
    try:
        name, sign, value, is_quoted = parse_condition(text)
    except Invalid:
        return ConditionRow(unread=text)
    if not (value or is_quoted):
        test = next((test for test, its in _WITH_NO_VALUE.items() if its == sign), None)
        return ConditionRow(field=name, test=test) if test else ConditionRow(unread=text)
    if sign == "<=" and (inner := _ANNIVERSARY.fullmatch(name)):
        name, sign = inner[1], "returns"
    return ConditionRow(field=name, test=sign, value=f'"{value}"' if is_quoted else value)
