"""Tools that find notes across the vault."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

from pydantic import Field

from vault_runner.errors import Invalid
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import (
    Listing,
    day_of,
    fitting,
    more_from,
    page,
    unread,
    view_of,
)
from vault_runner.vault.index import STAGED_MTIME_NS, Record
from vault_runner.vault.index.records import texts_of
from vault_runner.vault.paths import is_note
from vault_runner.vault.query.conditions import parse_condition
from vault_runner.vault.query.filters import has_property, has_tag

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class SearchArguments(Listing):
    query: str
    limit: int = Field(20, ge=1)


class ListArguments(Listing):
    where: list[str] = Field(
        [], description='Property conditions like "status = open", with = != < <= > >= ~ (contains)'
    )
    tag: str = ""
    changed_since: str = Field("", description="YYYY-MM-DD, or an age like 24h or 7d")
    changed_before: str = ""
    show: list[str] = Field([], description="Properties to show")
    attachments: bool = Field(False, description="Also files that are not notes")


@tool(SearchArguments, "vault", "read")
def search_notes(given: SearchArguments, context: ToolContext) -> str:
    """Find notes that have all the words or "phrases" of a query. Gives path:line: excerpt."""
    view = view_of(context, given.folder, given.include_hidden)
    hits = context.index.search(given.query, min(given.limit, 100) + 1, given.offset, view)
    lines = fitting(f"{h.path}:{h.line}: {h.excerpt}" for h in hits[: min(given.limit, 100)])
    if len(lines) < len(hits):
        lines.append(more_from(given.offset + len(lines)))
    nothing = "No more notes." if given.offset else "No note has all of these words."
    return ("\n".join(lines) or nothing) + unread(context.index.files(view, only_unreadable=True))


@tool(ListArguments, "vault", "read")
def list_notes(given: ListArguments, context: ToolContext) -> str:
    """List and count the notes under a folder, filtered by property, tag or change time."""
    conditions = [parse_condition(text) for text in given.where]
    notes = context.index.files(view_of(context, given.folder, given.include_hidden))
    notes = [note for note in notes if given.attachments or is_note(note.path)]
    if given.changed_since:
        since = _instant_ns(given.changed_since, context)
        notes = [note for note in notes if note.mtime_ns >= since]
    if given.changed_before:
        before = _instant_ns(given.changed_before, context)
        notes = [note for note in notes if note.mtime_ns < before]
    timed = bool(given.changed_since or given.changed_before)
    if timed:
        notes.sort(key=lambda note: -note.mtime_ns)
    warning = unread(notes, properties_matter=bool(conditions or given.tag or given.show))
    notes = [note for note in notes if not given.tag or has_tag(note.tags(), given.tag)]
    for condition in conditions:
        notes = [note for note in notes if has_property(note, condition)]
    lines = [_describe(note, given.show, context if timed else None) for note in notes]
    listed = page(lines, given.offset, "files" if given.attachments else "notes")
    overview = _folders(notes, given.folder) if listed.count("\n") < len(notes) else ""
    return listed + (overview if not given.offset else "") + warning


def _describe(note: Record, show: list[str], timed: ToolContext | None) -> str:
    details = [f"{name}: {', '.join(texts_of(note.properties(), name))}" for name in show]
    if timed and note.mtime_ns == STAGED_MTIME_NS:
        details.append("changed in this run")
    elif timed:
        changed = datetime.fromtimestamp(max(note.mtime_ns, 0) / 1e9, timed.now.tzinfo)
        details.append(f"changed {changed:%Y-%m-%d %H:%M}")
    return " | ".join([note.path, *(" ".join(detail.split()) for detail in details)])


def _folders(notes: list[Record], folder: str) -> str:
    """A line that names the largest subfolders, since one page of a long list shows few."""
    depth = len([part for part in folder.split("/") if part]) + 1
    paths = (note.path.split("/") for note in notes)
    counts = Counter("/".join(parts[:depth]) for parts in paths if len(parts) > depth)
    listed = ", ".join(f"{name} ({count})" for name, count in counts.most_common(50))
    return f"\nLargest folders: {listed}" if listed else ""


def _instant_ns(text: str, context: ToolContext) -> float:
    if age := re.fullmatch(r"-?(\d{1,4}) ?([mhdw])", text.strip()):
        instant = context.now.astimezone(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
        return instant.timestamp() * 1e9
    with suppress(ValueError):
        instant = datetime.fromisoformat(text.strip())
        return instant.replace(tzinfo=instant.tzinfo or context.now.tzinfo).timestamp() * 1e9
    try:
        return datetime.combine(day_of(text, context), time(), context.now.tzinfo).timestamp() * 1e9
    except Invalid as error:
        raise Invalid(f'"{text}" is not a time. Give YYYY-MM-DD, or an age like 7d.') from error
