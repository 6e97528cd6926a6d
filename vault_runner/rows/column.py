"""One field of every row, read as text, numbers or dates. Each distinct value is read once."""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from vault_runner.errors import Invalid
from vault_runner.rows.dates import Dates
from vault_runner.rows.rows import Row, Rows, field_of, items_of, text_of
from vault_runner.vault.index.records import value_key
from vault_runner.vault.paths import name_key
from vault_runner.vault.tables.cells import Ambiguous, Spelling, spelling_of, to_date, to_number

T = TypeVar("T")
_FUNCTIONS: dict[str, Callable[[date, Dates], Any]] = {
    "day": lambda day, _: str(day),
    "week": lambda day, dates: str(dates.locale.start_of_week(day)),
    "month": lambda day, _: str(day)[:7],
    "quarter": lambda day, _: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day, _: day.year,
    "weekday": lambda day, _: f"{day:%A}",
    "anniversary": lambda day, dates: str(dates.anniversary(day)),
}
_CALL = re.compile(rf"({'|'.join(_FUNCTIONS)}) ?\((.+)\)", re.I)
_SIMPLE = {str, int, float, Decimal, date, datetime, type(None)}
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]{1,2})?").fullmatch
_ISO = re.compile(r"(?:\[\[(?:[^\]|]*/)?)?(\d{4}-\d\d(?:-\d\d([ T]\d\d:\d\d[^\]|]*)?)?)(?:.*\]\])?")
_NAMED = 5


class Amount(Decimal):
    """A number that is shown with its unit."""

    unit = ""

    def __str__(self) -> str:
        return f"{self:f} {self.unit}"


def comparable(value: Any) -> str:
    """Text as it is compared: `[[Books]]` is `books`, in any spacing and Unicode form."""
    return value_key(" ".join(unicodedata.normalize("NFKC", text_of(value)).split()))


def inner_field(name: str) -> str:
    """`birthday`, of `anniversary(birthday)` or of itself."""
    return call[2].strip() if (call := _CALL.fullmatch(name)) else name


def raw_values(rows: Rows, name: str) -> tuple[list[Any], bool]:
    """The field of each row as it is, and whether the source has such a field at all."""
    every = rows.rows if rows.source is None else rows.source
    known = rows.fields or set().union(*(every or rows.rows))
    spellings = [key for key in known if name_key(key) == name_key(name)]
    if len(spellings) == 1:
        [key] = spellings
        return [row.get(key) for row in rows.rows], True
    head = name_key(name.partition(".")[0])
    if not (spellings or any(name_key(key) == head for key in known)):
        if rows.fields:
            raise Invalid(" ".join([no_such_field(rows, name), *rows.remarks]))
        return [None] * len(rows), not every
    values = [field_of(row, name) for row in rows.rows]
    return values, bool(spellings) or not every or any(field_of(r, name) is not None for r in every)


def no_such_field(rows: Rows, name: str) -> str:
    said = f'None of the {rows.noun} has "{name}".'
    if close := nearest_field(rows, name):
        said += f' Did you mean "{close}"?'
    return f"{said} They have: {', '.join(rows.fields)}." if rows.fields else said


def nearest_field(rows: Rows, name: str) -> str | None:
    known = {name_key(each): each for each in field_names(rows)}
    close = get_close_matches(name_key(name), known, n=1, cutoff=0.7)
    return known[close[0]] if close else None


def field_names(rows: Rows) -> list[str]:
    """The fields of the source, the nested ones with dots."""
    every = rows.rows if rows.source is None else rows.source
    found = dict.fromkeys(rows.fields or (key for row in every for key in row))
    for row in every[:50]:
        found |= dict.fromkeys(_nested(row, "", 3))
    return list(found)


def _nested(row: Row, prefix: str, depth: int) -> Iterable[str]:
    for key, value in row.items() if depth else ():
        yield prefix + key
        if isinstance(value, Mapping):
            yield from _nested(value, f"{prefix}{key}.", depth - 1)


class Column:
    """`values` has one for each row: None for a blank, and a tuple for a list."""

    values: list[Any]
    exists: bool
    has_lists: bool

    def __init__(self, rows: Rows, name: str, dates: Dates) -> None:
        self.rows, self.name, self._dates = rows, name.strip().strip("\"'`"), dates
        self.remarks: list[str] = []
        self.units: dict[Hashable, str] = {}
        """Of the values that `numbers` has read, those that have a unit."""
        call = _CALL.fullmatch(self.name)
        if call and name_key(self.name) not in map(name_key, rows.fields):
            inner = Column(rows, call[2], dates)
            self.values, self.exists = inner._through(_FUNCTIONS[call[1].lower()]), inner.exists
            self.remarks = inner.remarks
            self.has_lists = inner.has_lists
            return
        values, self.exists = raw_values(rows, self.name)
        self.has_lists = not set(map(type, values)) <= _SIMPLE
        self.values = list(map(_hashable, values)) if self.has_lists else values
        if not self.exists:
            self.remarks.append(no_such_field(rows, self.name))

    @cached_property
    def distinct(self) -> Collection[Any]:
        """The values, and the items of lists, that are not blank."""
        found = set(self.values)
        if self.has_lists:
            found = {item for value in found for item in items_of(value)}
        return found - {None, ""}

    def having(self, wanted: Collection[Any]) -> list[bool]:
        """For each row, whether its value or any item of its list is one of these."""
        if self.has_lists:
            lists = (v for v in set(self.values) if type(v) is tuple)
            wanted = {*wanted, *(v for v in lists if any(item in wanted for item in v))}
        return [value in wanted for value in self.values]

    def texts(self) -> dict[Any, str]:
        return {value: comparable(value) for value in self.distinct}

    def numbers(self, *, strictly: bool = True) -> dict[Any, Decimal]:
        """The values that are numbers. Unless `strictly`, the others pass without a remark."""
        found = {v: Decimal(v) for v in self.distinct if type(v) is str and _PLAIN_NUMBER(v)}
        if len(found) < len(self.distinct):
            found |= self._read([v for v in self.distinct if v not in found], self._number)
        return self._checked(found, "number") if strictly else found

    def days(self, *, strictly: bool = True) -> dict[Any, str]:
        """The values that are dates, as a Span holds them."""
        found = self._read(self.distinct, self._day)
        return self._checked(found, "date") if strictly else found

    def name_unread(self, unread: Collection[Any], kind: str) -> None:
        if unread and (count := sum(flags := self.having(unread))):
            odd = islice((at for at, flag in enumerate(flags) if flag), _NAMED)
            named = ", ".join(
                f'{self.rows.label_of(self.rows.rows[at])} "{text_of(self.values[at])[:40]}"'
                for at in odd
            )
            self.remarks.append(f"Left out: {count:,} with no {kind} in {self.name} ({named}).")

    def _checked(self, found: dict[Any, T], kind: str) -> dict[Any, T]:
        if len(found) < len(self.distinct):
            self.name_unread({value for value in self.distinct if value not in found}, kind)
        return found

    def _read(self, values: Iterable[Any], read: Callable[[Any], T | None]) -> dict[Any, T]:
        found, unsure = {}, {}
        for value in values:
            try:
                if (result := read(value)) is not None:
                    found[value] = result
            except Ambiguous as error:
                unsure[value] = error
        if unsure and self.rows.spelling:  # `read_table` has an argument that settles it
            at = next(at for at, value in enumerate(self.values) if value in unsure)
            label = self.rows.label_of(self.rows.rows[at])
            raise Invalid(f"In {label}, {self.name}: {unsure[self.values[at]]}.")
        return found

    @cached_property
    def _spelling(self) -> Spelling:
        rows = self.rows
        if rows.spelling is None:
            return Spelling(".")
        if self.name not in rows.spellings:
            every = rows.rows if rows.source is None else rows.source
            cells = (field_of(row, self.name) or "" for row in every)
            rows.spellings[self.name] = spelling_of(cells, rows.spelling)
        return rows.spellings[self.name]

    def _number(self, value: Any) -> Decimal | None:
        if isinstance(value, int | float | Decimal):
            number = Decimal(str(value)) if isinstance(value, float) else Decimal(value)
            return number if number.is_finite() else None
        if not (isinstance(value, str) and (found := to_number(value, self._spelling))):
            return None
        if found.unit:
            self.units[value] = found.unit
        return found.value

    def _day(self, value: Any) -> str | None:
        if isinstance(value, date):
            return self._dates.local(value) if isinstance(value, datetime) else str(value)
        if iso := _ISO.fullmatch(text := text_of(value).strip()):
            with suppress(ValueError, OverflowError):
                if iso[2]:
                    return self._dates.local(datetime.fromisoformat(iso[1]))
                date.fromisoformat(f"{iso[1]}-01"[:10])
                return iso[1]
        if self.rows.spelling is None and text.replace(".", "", 1).isdigit():
            return None  # a count of days is a date only in a spreadsheet
        return str(day) if (day := to_date(text, self._spelling)) else None

    def _through(self, function: Callable[[date, Dates], Any]) -> list[Any]:
        results = {
            value: function(date.fromisoformat(f"{day}-01"[:10]), self._dates)
            for value, day in self.days().items()
        }
        if not self.has_lists:
            return list(map(results.get, self.values))
        return [_hashable([results.get(each) for each in items_of(v)]) for v in self.values]


def _hashable(value: Any) -> Any:
    if type(value) in _SIMPLE or isinstance(value, Decimal):
        return value
    if not isinstance(value, Sequence | Rows) or isinstance(value, str):
        return text_of(value)
    items = [item if type(item) in _SIMPLE else text_of(item) for item in items_of(value)]
    return tuple(items) if items[1:] else items[0] if items else None
