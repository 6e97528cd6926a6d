"""Rows as a preview shows them: a few as a table, and the fields and values that they have."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.host.previews.types import FieldKind, RowsPreview
from vault_runner.rows.column import Column, inner_field
from vault_runner.rows.conditions import parse_conditions
from vault_runner.rows.dates import Dates
from vault_runner.rows.rows import Row, Rows, field_of, items_of, text_of
from vault_runner.settings.job_work import JobStep

_SHOWN_ROWS, _SHOWN_FIELDS, _CELL_CHARACTERS, _TEXT_CHARACTERS = 6, 5, 120, 600
_MOST_FIELDS, _MOST_VALUES, _SAMPLE = 300, 100, 200
_USUAL_FIELDS = (
    ("text", "due", "note.file.name"),
    ("file.name", "passage"),
    ("file.name", "file.folder", "file.mtime"),
    ("path", "change", "time"),
    ("path", "target", "likely"),
    ("title", "date", "link"),
)
"""The first set that the rows have in full is shown, unless the step names its own."""
_WHOLE_NUMBER = re.compile(r"\d+")


def preview_of_rows(
    step: JobStep, found: Rows, kept: Rows, values_of: Sequence[str], dates: Dates
) -> RowsPreview:
    """`found` is what the tool gave, and `kept` what the step's keys left of it. Blocks."""
    fields = _fields(found, dates)
    is_grouped = bool(step.group_by or step.sum)
    is_text = kept.is_text or kept.is_chatter or (not kept and not is_grouped)
    columns = [*step.group_by, "count", *step.sum] if is_grouped else _columns(step, fields)
    text = text_of(kept.rows[0].get("text")) if kept.is_text and kept else kept.empty or ""
    return RowsPreview(
        noun=found.noun,
        found=len(found),
        kept=len(kept),
        is_grouped=is_grouped,
        text=_cut(text, _TEXT_CHARACTERS) if is_text else "",
        columns=[] if is_text else columns,
        cells=[] if is_text else _cells(kept, columns),
        fields=fields,
        values={name: _values(found, name, dates) for name in values_of if name in fields},
        remarks=list(kept.remarks),
    )


def _columns(step: JobStep, fields: Mapping[str, FieldKind]) -> list[str]:
    if step.columns:
        return list(step.columns)
    plain = [name for name in fields if "." not in name]
    usual = next((each for each in _USUAL_FIELDS if fields.keys() >= set(each)), plain)
    tested = (each.name for choices in parse_conditions(step.where) for each in choices)
    named = (inner_field(name.removeprefix("-")) for name in (*tested, *step.sort, *step.changed))
    first = [*usual[:1], *(name for name in named if name in fields)]
    if set(first) <= set(usual):
        first = []
    return list(dict.fromkeys([*first, *usual]))[:_SHOWN_FIELDS]


def _cells(rows: Rows, columns: Sequence[str]) -> list[list[str]]:
    return [
        [_cut(" ".join(text_of(field_of(row, name)).split()), _CELL_CHARACTERS) for name in columns]
        for row in rows.rows[:_SHOWN_ROWS]
    ]


def _cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[: characters - 1]}…"


def _fields(rows: Rows, dates: Dates) -> dict[str, FieldKind]:
    """The commonest first. Only a sample of the rows is searched for nested fields."""
    every = rows.rows if rows.source is None else rows.source
    step = len(every) // _SAMPLE + 1
    samples: dict[str, list[Any]] = defaultdict(list, {name: [] for name in rows.fields})
    nested: set[str] = set()
    for place, row in enumerate(every):
        if place % step == 0 or isinstance(row, dict):
            for name, value in _flat(row, "", 3 if place % step == 0 else 1):
                if isinstance(value, Mapping):
                    nested.add(name)
                else:
                    samples[name].extend(items_of(value))
    names = [name for name in samples if name not in nested]
    if not rows.fields and rows.note:
        names.sort(key=lambda name: -len(samples[name]))
    return {name: _kind(rows, name, samples[name][:20], dates) for name in names[:_MOST_FIELDS]}


def _flat(row: Row, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name, value in row.items() if depth else ():
        yield f"{prefix}{name}", value
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.", depth - 1)


def _kind(rows: Rows, name: str, sample: Sequence[Any], dates: Dates) -> FieldKind:
    """By what most of its values are, as a condition would read them."""
    if name in rows.ranks:
        return "rank"
    few = Rows([{"it": value} for value in sample], spelling=rows.spelling)
    column = Column(few, "it", dates)
    half = len(column.distinct) / 2
    with suppress(Invalid):  # a table's cells that could be read in two ways
        days = [v for v in column.days(strictly=False) if not _WHOLE_NUMBER.fullmatch(text_of(v))]
        if len(column.numbers(strictly=False)) > half:
            return "number"
        if len(days) > half:
            return "date"
    return "text"


def _values(rows: Rows, name: str, dates: Dates) -> list[tuple[str, int]]:
    """Each with the number of rows that have it, the commonest first."""
    values = Column(rows, name, dates).values
    counts = Counter(text_of(each) for value in values for each in items_of(value))
    if ranks := rows.ranks.get(name):
        return [(rank, counts[rank]) for rank in reversed(ranks)]
    common = counts.most_common(_MOST_VALUES)
    return [(text, count) for text, count in common if len(text) < 200 and "\n" not in text]
