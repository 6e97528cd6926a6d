"""What a tool returns: rows with named fields, and how to tell, name and show each of them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from vault_runner.errors import Invalid
from vault_runner.vault.paths import name_key

if TYPE_CHECKING:
    from vault_runner.vault.tables.cells import Spelling

Row = Mapping[str, Any]
MAX_JSON_ROWS = 200_000
_LABELS = ("title", "name", "text", "summary", "path", "id")


class KnownPath(str):
    """A path that code found in the vault. Unlike other values, it may name folders."""


class Markdown(str):
    """Text that code has laid out, and whose values it has made safe already."""


@dataclass(frozen=True)
class Rows:
    rows: Sequence[Row]
    noun: str = "rows"
    """What they are, in the plural."""
    key: Callable[[Row], str] | None = None
    """What identifies a row from one run to the next. None is the whole row."""
    label: Callable[[Row], str] | None = None
    """A few words that name a row to people. None is its title, name or first value."""
    line: Callable[[Row, bool], str] | None = None
    """A row as an entry of a list, for people if True and else for a model. None is its fields."""
    section: Callable[[Row], str] | None = None
    """A line that stands above each stretch of rows for which it is the same, such as a day."""
    note: Callable[[Row], str] | None = None
    """The path of the note that a row is, if the rows are notes."""
    part_of: Callable[[Row], str] | None = None
    """The path of the note that holds a row. The key is then that path, a newline, and the rest."""
    columns: Sequence[str] = ()
    """The fields to show as a table, and not as a list."""
    fields: Sequence[str] = ()
    """All the fields that there are, if the source knows them. Any other is then refused."""
    ranks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values, from the lowest up, of each field whose words have an order."""
    spelling: Spelling | None = None
    """For a table, whose cells are typed by hand: what the user said of its numbers and dates."""
    source: Sequence[Row] | None = None
    """The rows before any were left out. They settle how a column is spelt."""
    remarks: Sequence[str] = ()
    """What was left out or could not be read. It goes to the model and to the run note."""
    heading: str | None = ""
    """What a model reads first, in place of the number of rows. None is neither."""
    totals: str = ""
    """A line below the rows, which holds only while none is left out."""
    hint: str = ""
    """What a model reads last, if it has not been shown all of the rows."""
    empty: str | None = None
    """What to say when there are none, in place of "No …."."""
    offset: int | None = None
    """Where a model's page starts: a row, or with `is_text` a character.

    None is for a tool that takes no `offset`, and so is never said to have a next page.
    """
    next_offset: int | None = None
    """Where to go on, if the source was read only as far as was asked and has more."""
    is_text: bool = False
    """There is one row, and it has only the field `text`."""
    item: Callable[[Row], Any] | None = None
    """A row's `SourceItem`, if the tool itself has left out the rows that the job is done with."""
    is_chatter: bool = False
    """It only says what the call did, and so is not for a job's `output`."""
    spellings: dict[str, Spelling] = field(default_factory=dict, compare=False)
    """How each column of a table is spelt, once that has been worked out."""
    image: bytes | None = None
    """A JPEG that a model is shown with the text."""

    @classmethod
    def of_text(cls, text: str, **rest: Any) -> Rows:
        return cls([{"text": text}], "texts", is_text=True, **rest)

    @classmethod
    def of_json(cls, data: Any, nested: str = "", **rest: Any) -> Rows:
        """An array gives rows, and an object one. `nested` names an array inside it, with dots."""
        if nested and (data := field_of(outer := data, nested)) is None:
            has = ", ".join(list(outer)[:20]) if isinstance(outer, dict) else ""
            raise Invalid(f'The JSON has no "{nested}". Its fields: {has or "none"}.')
        items = data if isinstance(data, list) else [data]
        if len(items) > MAX_JSON_ROWS:
            raise Invalid(f"The JSON has {len(items):,} rows, and the limit is {MAX_JSON_ROWS:,}.")
        rows = [each if isinstance(each, dict) else {"value": each} for each in items]
        if all(row.get("id") is not None for row in rows):
            rest.setdefault("key", lambda row: text_of(row["id"]))
        return cls(rows, **rest)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, part: slice) -> Rows:
        """For a template's `rows[:5]`."""
        return replace(self, rows=self.rows[part])

    def keeping(self, rows: Sequence[Row], *remarks: str) -> Rows:
        """The same source, with only these rows or in another order."""
        source = self.rows if self.source is None else self.source
        heading = self.heading if len(rows) == len(self.rows) else self.heading and ""
        said = tuple(dict.fromkeys(filter(None, (*self.remarks, *remarks))))
        return replace(self, rows=rows, source=source, remarks=said, totals="", heading=heading)

    def label_of(self, row: Row) -> str:
        if self.label:
            return self.label(row)
        values = (*(row.get(name) for name in _LABELS), *row.values())
        text = " ".join(next(filter(None, map(text_of, values)), "(empty)").split())
        return text if len(text) <= 80 else f"{text[:79]}…"


class LazyRow(Mapping[str, Any]):
    """A row whose fields are worked out from `subject` when they are asked for."""

    __slots__ = ("_readers", "subject")

    def __init__(self, subject: Any, readers: Mapping[str, Callable[[Any], Any]]) -> None:
        self.subject, self._readers = subject, readers

    def __getitem__(self, name: str) -> Any:
        return self._readers[name](self.subject)

    def __contains__(self, name: object) -> bool:
        return name in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)


def field_of(value: Any, name: str) -> Any:
    """A field, in any case, or None. Dots reach nested fields, and those of each item of a list."""
    if isinstance(value, Rows):
        if name == "count":
            return len(value)
        return field_of(value.rows[0] if value.is_text and value else list(value), name)
    if isinstance(value, list):
        found = (field_of(each, name) for each in value)
        return [item for each in found for item in items_of(each)] or None
    if not isinstance(value, Mapping):
        return None
    if name in value:
        return value[name]
    head, dot, rest = name.partition(".")
    if dot and head in value:
        return field_of(value[head], rest)
    keys = {name_key(key): key for key in value}
    if name_key(name) in keys:
        return value[keys[name_key(name)]]
    return field_of(value[keys[name_key(head)]], rest) if dot and name_key(head) in keys else None


def items_of(value: Any) -> list[Any]:
    """A list's items, or the one value, without any that are blank."""
    items = value if isinstance(value, list | tuple | Rows) else (value,)
    return [item for item in items if item is not None and item != ""]


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return f"{value:.15g}"
    if type(value) is Decimal:
        return f"{value:f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00").removesuffix(":00")
    if isinstance(value, list | tuple | Rows):
        return ", ".join(map(text_of, items_of(value)))
    if isinstance(value, Mapping):
        return json.dumps(dict(value), ensure_ascii=False, default=text_of)
    return value.isoformat() if isinstance(value, date) else str(value)
