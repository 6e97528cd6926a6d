"""Conditions such as `status = done` or `amount >= 10`, on properties and on table columns."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from vault_runner.errors import Invalid

_SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "~": operator.contains,
}


class Condition(NamedTuple):
    name: str
    sign: str
    value: str

    @property
    def compare(self) -> Callable[[Any, Any], bool]:
        """The sign's operator, to be called as `compare(found, wanted)`."""
        return _SIGNS[self.sign]


def parse_condition(text: str) -> Condition:
    parts = [part.strip() for part in re.split(f"(==|{'|'.join(_SIGNS)})", text, maxsplit=1)]
    if len(parts) < 3 or not parts[0]:
        raise Invalid(
            f'"{text}" is not a condition. Write a name, one of = != < <= > >= ~ (contains), '
            "and a value."
        )
    name, sign, value = parts
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    return Condition(name, sign.replace("==", "="), value)
