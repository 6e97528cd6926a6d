"""What a step's keys do to its rows, in their order. Blocking."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vault_runner.rows.column import no_such_field, raw_values
from vault_runner.rows.conditions import where
from vault_runner.rows.names import Names
from vault_runner.rows.rows import Rows
from vault_runner.rows.shaping import grouped, keys_of, sorted_by, versions_of
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.settings.job_work import JobStep
from vault_runner.tools.items import SourceItem
from vault_runner.vault.paths import name_key

_PLACE = ("path", "url", "folder", "project", "calendar", "sheet")


class Shaped(NamedTuple):
    rows: Rows
    remembered: Sequence[SourceItem]
    """The job's memory has these from the run on, once they are handed on. One for each row."""


def source_of(step: JobStep, earlier: Sequence[JobStep]) -> str:
    """The step's name in the job's memory. It outlasts an edit of its filters, or of its place."""

    def identity(each: JobStep) -> str:
        return json.dumps([each.tool, each.key, [each.arguments.get(name) for name in _PLACE]])

    twins = sum(identity(each) == identity(step) for each in earlier if each.new or each.changed)
    digest = hashlib.sha256(f"{identity(step)}{twins}".encode()).hexdigest()[:12]
    return f"step:{step.tool}:{digest}"


def shape(run: ActiveRun, step: JobStep, source: str, every: Rows, names: Names) -> Shaped:
    dates, rows, items = run.context.dates, every, dict[int, SourceItem]()
    if step.changed:
        items = _changed(run, step, source, every)
        rows = rows.keeping([row for row in rows if id(row) in items])
    rows = where(rows, names.conditions(step.where), dates)
    rows = sorted_by(
        rows, [name for name in step.sort if not _is_of_groups(step, name, rows)], dates
    )
    if every.item and not step.changed:
        items = {id(row): every.item(row) for row in rows}
    elif step.new:
        new = _unfinished(run, step, source, every)
        rows = rows.keeping([row for row in rows.rows if id(row) in new] if new else [])
        items = new if not step.changed else items
    if step.limit:
        rows = rows.keeping(rows.rows[: step.limit])
    if every and not rows and rows.empty is None:  # "No notes." would not be so
        verb = "are new" if step.new or step.changed else "match"
        rows = replace(rows, empty=f"No {rows.noun} {verb}.")
    remembered = [_labelled(items[id(row)], rows) for row in rows.rows] if items else []
    rows = _laid_out(step, rows, run)
    if run.on_rows:
        run.on_rows(step, every, rows)
    return Shaped(rows, remembered)


def items_of_rows(rows: Rows, key: Sequence[str] = (), source: str = "") -> list[SourceItem]:
    """An item for each row. A note is known by its path, so that a rename is followed."""
    if rows.note and not key:
        return [SourceItem(source, path=rows.note(row), row=row) for row in rows.rows]
    pairs = zip(keys_of(rows, key), rows.rows, strict=True)
    if not (rows.part_of and not key):
        return [SourceItem(source, own, "", "", "", row) for own, row in pairs]
    places = ((rows.part_of(row), own, row) for own, row in pairs)
    return [
        SourceItem(source, own.removeprefix(f"{path}\n"), path=path, row=row)
        for path, own, row in places
    ]


def _labelled(item: SourceItem, rows: Rows) -> SourceItem:
    return item if item.label else item._replace(label=rows.label_of(item.row))


def _changed(run: ActiveRun, step: JobStep, source: str, rows: Rows) -> dict[int, SourceItem]:
    """By the `id` of each row. Of rows with the same key, the first counts, as the newest."""
    first: dict[tuple[str, str], SourceItem] = {}
    items, versions = items_of_rows(rows, step.key, source), versions_of(rows, step.changed)
    for item, version in zip(items, versions, strict=True):
        digest = hashlib.sha256(version.encode(errors="replace")).hexdigest()[:16]
        first.setdefault((item.path, item.key), item._replace(version=digest))
    return {id(item.row): item for item in run.memory.changed(source, list(first.values()))}


def _unfinished(run: ActiveRun, step: JobStep, source: str, rows: Rows) -> dict[int, SourceItem]:
    return {
        id(item.row): item
        for item in run.memory.unfinished(source, items_of_rows(rows, step.key, source))
    }


def _is_of_groups(step: JobStep, name: str, rows: Rows) -> bool:
    """`count` in `sort` is that of the groups, unless the rows have one of their own."""
    is_count = bool(step.group_by) and name.removeprefix("-") == "count"
    return is_count and "count" not in map(name_key, rows.fields)


def _laid_out(step: JobStep, rows: Rows, run: ActiveRun) -> Rows:
    of_groups = {name_key(name) for name in (*step.group_by, *step.sum, "group", "count")}
    is_grouped = bool(step.group_by or step.sum)
    is_one_table = is_grouped and (bool(step.sum) or set(map(name_key, step.columns)) <= of_groups)
    if step.columns and not is_one_table:
        rows = _with_columns(rows, step.columns)
    if not is_grouped:
        return rows
    dates = run.context.dates
    groups = grouped(rows, step.group_by, step.sum, dates, keep_order=bool(step.sort))
    groups = sorted_by(
        groups, [n for n in step.sort if name_key(n.lstrip("-")) in of_groups], dates
    )
    return _with_columns(groups, step.columns) if step.columns and is_one_table else groups


def _with_columns(rows: Rows, columns: Sequence[str]) -> Rows:
    lacking = [no_such_field(rows, name) for name in columns if not raw_values(rows, name)[1]]
    return replace(rows, columns=columns, remarks=(*rows.remarks, *lacking))
