"""The one language of `where` and `if`: reading a condition, and testing rows against it."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import compress
from typing import Any, NamedTuple

from vault_runner.errors import Invalid
from vault_runner.rows.column import Column, comparable, nearest_field
from vault_runner.rows.dates import EXAMPLES, Dates, Span
from vault_runner.rows.rows import Rows, text_of
from vault_runner.vault.paths import name_key, path_key

Written = str | Mapping[str, Sequence[str]]
"""A condition as a job holds it: its text, or `{"any": [texts]}`."""
MAX_CONDITIONS = 100
_SIGN = re.compile(r"==|!=|!~|<=|>=|[=<>~]")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_TIME = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(:[0-5]\d)?")
_LIKE_A_DATE = re.compile(r"\d{4}-\d\d-\d\d|[-+]\d+ ?[a-zA-Z]+")
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Condition(NamedTuple):
    name: str
    sign: str
    value: str
    is_quoted: bool = False
    """The value is text, whatever it looks like."""

    def __str__(self) -> str:
        return f"{self.name} {self.sign} " + (f'"{self.value}"' if self.is_quoted else self.value)


def parse_condition(text: str) -> Condition:
    masked = re.sub(r"\{\{.*?\}\}", lambda found: "_" * len(found[0]), text)
    sign = _SIGN.search(masked) or re.search(r"(?i)(?<=\s)in(?=\s)(?!.*\sin\s)", masked)
    if not sign or not (name := text[: sign.start()].strip()):
        raise Invalid(
            f'"{text}" is not a condition. Write a name, one of = != < <= > >= ~ (contains) !~ in, '
            "and a value."
        )
    value = text[sign.end() :].strip()
    if not text[sign.end() : sign.end() + 1].isspace() and _SIGN.match(value):
        raise Invalid(f'"{text}" has two signs. Use one of = != < <= > >= ~ !~ in.')
    is_quoted = len(value) > 1 and value[0] + value[-1] in ('""', "''", "“”")
    value = value[1:-1] if is_quoted else value
    return Condition(name, sign[0].replace("==", "=").lower(), value, is_quoted)


def parse_conditions(written: Iterable[Written]) -> list[list[Condition]]:
    """All must hold, and each holds if any of its conditions does."""
    parsed = []
    for each in written:
        if isinstance(each, str):
            parsed.append([parse_condition(each)])
        elif list(each) == ["any"] and each["any"] and not isinstance(each["any"], str):
            parsed.append(list(map(parse_condition, each["any"])))
        else:
            raise Invalid(f'{text_of(each)} is not a condition. For "or", write {{"any": [...]}}.')
    if sum(map(len, parsed)) > MAX_CONDITIONS:
        raise Invalid(f"There are more than {MAX_CONDITIONS} conditions.")
    return parsed


def check_conditions(written: Iterable[Written], dates: Dates, ranked: Sequence[str] = ()) -> None:
    """Raise Invalid for a condition that no row could be tested against."""
    for choices in parse_conditions(written):
        for condition in choices:
            if condition.value.lower() not in ranked:
                _wanted(condition, dates)


def where(rows: Rows, written: Iterable[Written], dates: Dates) -> Rows:
    """The rows that meet every condition. One that cannot be tested is left out, and named."""
    for choices in parse_conditions(written):
        remarks: list[str] = []
        verdicts = [_verdicts(rows, each, dates, remarks) for each in choices]
        kept = verdicts[0] if len(verdicts) == 1 else map(any, zip(*verdicts, strict=True))
        rows = rows.keeping(list(compress(rows.rows, kept)), *remarks)
    return rows


def _verdicts(rows: Rows, condition: Condition, dates: Dates, remarks: list[str]) -> list[bool]:
    column = Column(rows, condition.name, dates)
    has_any = column.having(column.distinct) if condition.sign[0] == "!" else []
    if not (condition.value or condition.is_quoted) and condition.sign in ("=", "!="):
        if not (column.exists or nearest_field(rows, column.name)):
            column.remarks.clear()  # it may well be that no row has it yet
        verdicts = has_any or list(_lacking(column))
    elif condition.sign[0] == "!":
        equal, tested = _matching(column, condition._replace(sign=condition.sign[1]), dates)
        pairs = zip(column.having(tested), column.having(equal), strict=True)
        verdicts = [is_tested and not is_equal for is_tested, is_equal in pairs]
    else:
        verdicts = column.having(_matching(column, condition, dates)[0])
    remarks += column.remarks
    return verdicts


def _lacking(column: Column) -> Iterator[bool]:
    """A note whose properties cannot be read is never taken to lack one."""
    for row, has_any in zip(column.rows, column.having(column.distinct), strict=True):
        yield not (has_any or getattr(row, "is_unread", False))


def _matching(column: Column, condition: Condition, dates: Dates) -> tuple[set[Any], set[Any]]:
    """The values that meet the condition, and all those that could be tested."""
    sign, text = condition.sign, condition.value
    if name_key(column.name).rpartition(".")[2] == "tags":
        text = text.lstrip("#")
    if sign == "~":
        part = path_key(text)
        found = {value for value in column.distinct if part and part in path_key(text_of(value))}
        return found, set(column.distinct)
    if ranks := column.rows.ranks.get(name_key(column.name)):
        if sign == "in" or text.lower() not in ranks:
            raise Invalid(f"Compare a {column.name} with one of: {', '.join(ranks)}.")
        wanted: Any = ranks.index(text.lower())
        read: Mapping[Any, Any] = {value: ranks.index(value) for value in column.distinct}
    elif isinstance(wanted := _wanted(condition, dates), Span):
        return _on_days(column, sign, wanted, text)
    elif isinstance(wanted, Decimal):
        read = column.numbers()
    elif isinstance(wanted, tuple):
        read = {v: time for v in column.distinct if (time := _time_of_day(text_of(v)))}
        column.name_unread({v for v in column.distinct if v not in read}, "time of day")
    else:
        wanted, read = comparable(text), column.texts()
    compare = _COMPARE[sign]
    return {value for value, each in read.items() if compare(each, wanted)}, set(read)


def _on_days(column: Column, sign: str, span: Span, text: str) -> tuple[set[Any], set[Any]]:
    is_a_word = sign == "=" and text[0].isalpha()  # `list = today` may well mean that word
    days = column.days(strictly=not is_a_word)
    first, last = span

    def order(day: str, bound: str) -> int:
        """A time of day is on its date, and a date in its month."""
        day, bound = day[: len(bound)], bound[: len(day)]
        return (day > bound) - (day < bound)

    if sign in ("=", "in"):
        found = {v for v, day in days.items() if order(day, first) >= 0 >= order(day, last)}
    else:
        bound, compare = first if sign in ("<", ">=") else last, _COMPARE[sign]
        found = {value for value, day in days.items() if compare(order(day, bound), 0)}
    if is_a_word:
        found |= {value for value, key in column.texts().items() if key == comparable(text)}
    return found, set(column.distinct if is_a_word else days)


def _wanted(condition: Condition, dates: Dates) -> Span | Decimal | tuple[int, int] | str:
    """What the condition's value is: days, a number, a time of day, or text."""
    _, sign, text, is_quoted = condition
    takes_text = sign in ("=", "!=", "~", "!~")
    if sign in ("~", "!~") or (takes_text and is_quoted):
        return text
    if span := dates.span(text):
        return span
    if sign == "in" and re.fullmatch(r"\d{4}", text):
        return Span(f"{text}-01-01", f"{text}-12-31")
    if sign != "in" and _NUMBER.fullmatch(text):
        return Decimal(text)
    if sign != "in" and (time := _time_of_day(text)):
        return time
    if takes_text and not _LIKE_A_DATE.fullmatch(text):
        return text
    kind = "a date" if takes_text or sign == "in" else "a number like 1234.5, or a date"
    raise Invalid(f'In "{condition}", "{text}" is not {kind} like {EXAMPLES}.')


def _time_of_day(text: str) -> tuple[int, int] | None:
    return (int(found[1]), int(found[2])) if (found := _TIME.fullmatch(text.strip())) else None
