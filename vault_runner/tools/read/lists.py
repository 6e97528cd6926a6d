"""Tools that find notes across the vault."""

import math
from collections import Counter
from typing import NamedTuple

from pydantic import Field

from vault_runner.tools.base import Nothing, ToolContext, tool
from vault_runner.tools.read.changes import changes_in, missing_history
from vault_runner.tools.read.shared import (
    Listing,
    fitting,
    instant_of,
    link_to,
    local_time,
    more_from,
    page,
    unread,
    view_of,
    with_remarks,
)
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.index import STAGED_MTIME_NS, Hit, Record, View
from vault_runner.vault.paths import is_note
from vault_runner.vault.query.conditions import parse_condition
from vault_runner.vault.query.filters import has_property, has_tag, values_of


class SearchArguments(Listing):
    query: str
    limit: int = Field(20, ge=1)


class ListArguments(Listing):
    where: list[str] = Field([], description='Like "status = open", with = != < <= > >= ~')
    tag: str = ""
    changed_since: str = Field("", description="Date, or age like 7d")
    changed_before: Unlisted[str] = ""
    show: list[str] = Field([], description="Properties")
    attachments: bool = False


class Selection(NamedTuple):
    notes: list[Record]
    changed: dict[str, float]
    """When each last changed, if the arguments ask about that. Infinite for a staged note."""
    remarks: list[str]
    missing_history: str = ""


def select_notes(given: ListArguments, context: ToolContext) -> Selection:
    """Every note that matches, on whatever page. `status =` and `tags =` select those with none."""
    conditions = [parse_condition(text) for text in given.where]
    view = view_of(context, given.folder, given.include_hidden)
    notes = [note for note in context.index.files(view) if given.attachments or is_note(note.path)]
    remarks = [
        unread(notes, properties_matter=bool(conditions or given.tag or given.show)),
        context.index.exclusions().problem,
    ]
    notes = [note for note in notes if not given.tag or has_tag(note.tags(), given.tag)]
    for condition in conditions:
        notes = [note for note in notes if has_property(note, condition)]
    if given.changed_since or given.changed_before:
        return _by_change(given, Selection(notes, {}, remarks), view, context)
    return Selection(notes, {}, remarks)


@tool(SearchArguments, "vault", "read")
def search_notes(given: SearchArguments, context: ToolContext) -> str:
    """Find notes and PDFs with all the words."""
    view = view_of(context, given.folder, given.include_hidden)
    hits = context.index.search(given.query, min(given.limit, 100) + 1, given.offset, view)
    lines = fitting(f"{_place(hit)}: {hit.excerpt}" for hit in hits[: min(given.limit, 100)])
    if len(lines) < len(hits):
        lines.append(more_from(given.offset + len(lines)))
    nothing = Nothing("No more notes." if given.offset else "No note has all of these words.")
    unreadable = context.index.files(view, only_unreadable=True)
    left_out = unread(unreadable, others=context.index.unsearched_pdfs(view))
    return with_remarks("\n".join(lines) or nothing, left_out)


@tool(ListArguments, "vault", "read")
def list_notes(given: ListArguments, context: ToolContext) -> str:
    """List and count notes."""
    notes, changed, remarks, missing = select_notes(given, context)
    lines = [_describe(note, given.show, changed.get(note.path), context) for note in notes]
    listed = page(lines, given.offset, "files" if given.attachments else "notes")
    if missing:  # it qualifies the count, so it stands beside it
        listed = (
            listed.replace("\n", f" ({missing})\n", 1) if notes else Nothing(f"{listed} {missing}")
        )
    is_first_of_many = not given.offset and listed.count("\n") < len(notes)
    is_first_of_many &= not context.for_people
    return with_remarks(listed, _folders(notes, given.folder) if is_first_of_many else "", *remarks)


def _place(hit: Hit) -> str:
    return f"[[{hit.path}#page={hit.page}]]" if hit.page else f"{hit.path}:{hit.line}"


def _by_change(
    given: ListArguments, found: Selection, view: View, context: ToolContext
) -> Selection:
    """Narrow by the history, or by its own time for a file that the history does not follow."""
    since = instant_of(given.changed_since, context) if given.changed_since else -math.inf
    before = instant_of(given.changed_before, context) if given.changed_before else None
    followed = context.index.history.last_changed()
    if given.changed_since:
        period = changes_in(context, view, since)
        recent = {change.path for change in period.changes if change.has_new_text}
        followed = {path: at if path in recent else -math.inf for path, at in followed.items()}
        found = found._replace(missing_history=missing_history(period, since, context))
    changed = {}
    for note in found.notes:
        staged = note.mtime_ns == STAGED_MTIME_NS
        at = math.inf if staged else followed.get(note.path, note.mtime_ns / 1e9)
        if at >= since and (before is None or at < before):
            changed[note.path] = at
    notes = [note for note in found.notes if note.path in changed]
    return found._replace(notes=sorted(notes, key=lambda n: -changed[n.path]), changed=changed)


def _describe(note: Record, show: list[str], changed: float | None, context: ToolContext) -> str:
    details = [f"{name}: {', '.join(values_of(note, name))}" for name in show]
    if changed is not None:
        when = "in this run" if changed == math.inf else local_time(changed, context)
        details.append(f"changed {when}")
    details = [" ".join(detail.split()) for detail in details]
    if context.for_people:
        return f"- {link_to(note.path)}" + (f" ({'; '.join(details)})" if details else "")
    return " | ".join([note.path, *details])


def _folders(notes: list[Record], folder: str) -> str:
    """A line that names the largest subfolders, since one page of a long list shows few."""
    depth = len([part for part in folder.split("/") if part]) + 1
    paths = (note.path.split("/") for note in notes)
    counts = Counter("/".join(parts[:depth]) for parts in paths if len(parts) > depth)
    listed = ", ".join(f"{name} ({count})" for name, count in counts.most_common(50))
    return f"Largest folders: {listed}" if listed else ""
