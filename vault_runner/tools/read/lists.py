"""The tool that lists notes, by folder, tag, condition and time of change."""

import math
from collections import Counter
from dataclasses import replace

from pydantic import Field

from vault_runner.rows.conditions import where
from vault_runner.rows.rows import Row, Rows, field_of, text_of
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.changes import changes_in, missing_history
from vault_runner.tools.read.note_rows import note_rows, path_of
from vault_runner.tools.read.shared import (
    Conditions,
    Listing,
    instant_of,
    link_to,
    local_time,
    unread,
    view_of,
)
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.index import STAGED_MTIME_NS, Record, View
from vault_runner.vault.index.records import has_tag
from vault_runner.vault.paths import is_note


class ListArguments(Listing):
    where: Conditions = Field([], description='Like "status = open", with = != < <= > >= ~')
    tag: str = ""
    changed_since: str = Field("", description="Date, or age like 7d")
    changed_before: Unlisted[str] = ""
    show: list[str] = Field([], description="Properties")
    attachments: bool = False


@tool(ListArguments, "vault", "read")
def list_notes(given: ListArguments, context: ToolContext) -> Rows:
    """List and count notes."""
    found = select_notes(given, context)
    return replace(found, offset=given.offset, hint=_folders(found, given.folder))


def select_notes(given: ListArguments, context: ToolContext) -> Rows:
    """Every note that matches. `status =` and `tags =` select those with none."""
    view = view_of(context, given.folder, given.include_hidden)
    notes = [note for note in context.index.files(view) if given.attachments or is_note(note.path)]
    remarks = [
        unread(
            notes, properties_matter=bool(given.where or given.tag or given.show or context.is_step)
        ),
    ]
    notes = [note for note in notes if not given.tag or has_tag(note.tags(), given.tag)]
    changed: dict[str, float] = {}
    if given.changed_since or given.changed_before:
        changed, missing = _changes(given, notes, view, context)
        notes = sorted((n for n in notes if n.path in changed), key=lambda n: -changed[n.path])
        remarks.append(missing)

    def line(row: Row, for_people: bool) -> str:
        details = [f"{name}: {text_of(field_of(row, name))}" for name in given.show]
        if (at := changed.get(path := path_of(row))) is not None:
            details.append(
                f"changed {'in this run' if at == math.inf else local_time(at, context)}"
            )
        details = [" ".join(detail.split()) for detail in details]
        if for_people:
            return f"- {link_to(path)}" + (f" ({'; '.join(details)})" if details else "")
        return " | ".join([path, *details])

    rows = note_rows(notes, context, noun="files" if given.attachments else "notes", line=line)
    return where(rows.keeping(rows.rows, *remarks), given.where, context.dates)


def _changes(
    given: ListArguments, notes: list[Record], view: View, context: ToolContext
) -> tuple[dict[str, float], str]:
    """When each note in the period last changed, and a remark if the history is too short.

    It goes by the history, or by its own time for a file that the history does not follow.
    """
    since = instant_of(given.changed_since, context) if given.changed_since else -math.inf
    before = instant_of(given.changed_before, context) if given.changed_before else None
    followed, missing = context.index.history.last_changed(), ""
    if given.changed_since:
        period = changes_in(context, view, since)
        recent = {change.path for change in period.changes if change.has_new_text}
        followed = {path: at if path in recent else -math.inf for path, at in followed.items()}
        missing = missing_history(period, since, context)
    changed = {}
    for note in notes:
        staged = note.mtime_ns == STAGED_MTIME_NS
        at = math.inf if staged else followed.get(note.path, note.mtime_ns / 1e9)
        if at >= since and (before is None or at < before):
            changed[note.path] = at
    return changed, missing


def _folders(notes: Rows, folder: str) -> str:
    """A line that names the largest subfolders, since one page of a long list shows few."""
    depth = len([part for part in folder.split("/") if part]) + 1
    paths = (path_of(row).split("/") for row in notes)
    counts = Counter("/".join(parts[:depth]) for parts in paths if len(parts) > depth)
    listed = ", ".join(f"{name} ({count})" for name, count in counts.most_common(50))
    return f"Largest folders: {listed}" if listed else ""
