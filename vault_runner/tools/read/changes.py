"""The tool that says what changed in the vault's notes."""

import math
import posixpath
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from pydantic import Field

from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.rows.rows import KnownPath, Row, Rows
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import (
    Paged,
    in_view,
    instant_of,
    link_to,
    local_time,
    unread,
    view_of,
)
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.history import NoteChange, Period
from vault_runner.vault.index import View
from vault_runner.vault.syntax.properties import body_of

_LINE_CHARACTERS = 300
_FEWEST_LINES = 4
_LINES_IN_ALL = 120
_UNSURE_SECONDS = 3600
_FIELDS = ("path", "link", "folder", "change", "time", "from", "jobs", "added", "removed")


class ListChanges(Paged):
    folder: str = ""
    include_hidden: Unlisted[bool] = False
    since: str = Field("7d", description="Date, or age like 7d")
    until: str = ""
    by: Literal["all", "user", "jobs"] = "all"
    lines: Unlisted[int | None] = Field(None, ge=0)
    """The most lines to show of each note. Unset, the notes share a page's worth."""


def changes_in(context: ToolContext, view: View, since: float, until: float = math.inf) -> Period:
    exclusions, scope = context.index.exclusions(), view_of(context)
    period = context.index.history.period(
        since, until, lambda path: view.has(path, exclusions), view.visibility
    )
    return period._replace(changes=[_within(scope, change) for change in period.changes])


def _within(scope: View, change: NoteChange) -> NoteChange:
    """To a run with a scope, a note that is moved across its edge is created or deleted."""
    if change.source and not in_view(change.source, scope):
        added = tuple(line for line in change.lines if line.sign == "+")
        return change._replace(verb="created", source=None, lines=added, has_new_text=True)
    if change.source and not in_view(change.path, scope):
        return change._replace(verb="deleted", path=change.source, lines=(), has_new_text=False)
    return change


def missing_history(period: Period, since: float, context: ToolContext) -> str:
    """What to say when the history does not reach back to `since`."""
    if period.began <= since:
        return ""
    said = f"There is no history before {local_time(period.began, context)}: until then, only "
    said += "the times of the files are known."
    if period.copied:
        said += f" Left out: {period.copied} notes saved all at once, as by a clone or a sync."
    return said


@tool(ListChanges, "vault", "read")
def list_changes(given: ListChanges, context: ToolContext) -> Rows:
    """List the notes and lines that changed in a period."""
    since = instant_of(given.since, context)
    until = instant_of(given.until, context, end_of_day=True) if given.until else math.inf
    if until <= since:
        raise Invalid(f'The period is empty: "{given.until}" is not after "{given.since}".')
    view = view_of(context, given.folder, given.include_hidden)
    period = changes_in(context, view, since, until)
    changes = list(_made_by(given.by, period.changes))
    remarks = [
        missing_history(period, since, context),
        _unwatched(changes, since, context),
        unread(context.index.files(view, only_unreadable=True)),
    ]
    most = _LINES_IN_ALL // (len(changes) or 1)
    most = max(_FEWEST_LINES, most) if given.lines is None else given.lines
    by_path = {(change.path, change.verb): change for change in changes}

    def line(row: Row, for_people: bool) -> str:
        change = by_path[row["path"], row["change"]]
        if for_people:
            return f"- {_heading(change, context)}"
        return "\n".join([_heading(change, context), *_lines(change, most, context)])

    verbs = ", ".join(f"{n} {verb}" for verb, n in Counter(c.verb for c in changes).items())
    span = f" until {local_time(until, context)}" if given.until else ""
    return Rows(
        [_row(change, context) for change in changes],
        "changes",
        key=lambda row: f"{row['path']}\n{row['time']}",
        label=lambda row: row["link"],
        line=line,
        fields=_FIELDS,
        remarks=list(filter(None, remarks)),
        heading=f"Changed since {local_time(since, context)}{span}: {verbs}",
        empty="No notes changed."
        if period.began <= since
        else "No notes are known to have changed.",
        offset=given.offset,
    )


def _row(change: NoteChange, context: ToolContext) -> Row:
    added, removed = ([line.text for line in change.lines if line.sign == sign] for sign in "+-")
    values = (
        KnownPath(change.path),
        change.path if change.verb == "deleted" else link_to(change.path),
        KnownPath(posixpath.dirname(change.path)),
        change.verb,
        local_time(change.at, context),
        change.source,
        list(change.jobs),
        added,
        removed,
    )
    return dict(zip(_FIELDS, values, strict=True))


def _made_by(who: str, changes: list[NoteChange]) -> Iterator[NoteChange]:
    for change in changes:
        if who == "all" or (not change.jobs if who == "user" else change.only_jobs):
            yield change
        elif change.jobs and not change.only_jobs:
            by_jobs = who == "jobs"
            if lines := tuple(line for line in change.lines if bool(line.job) == by_jobs):
                yield change._replace(lines=lines, jobs=change.jobs * by_jobs, only_jobs=by_jobs)


def _heading(change: NoteChange, context: ToolContext) -> str:
    verb = f"moved from {change.source}" if change.verb == "moved" else change.verb
    name = change.path if change.verb == "deleted" else link_to(change.path)
    parts = [f"{name}: {verb} {local_time(change.at, context)}"]
    if change.jobs:
        names = " and ".join(f'"{job}"' for job in change.jobs)
        parts.append(f"{'' if change.only_jobs else 'partly '}by job {names}")
    if change.verb == "saved":
        parts.append("what changed is not known")
    elif change.lines:
        added = sum(line.sign == "+" for line in change.lines)
        parts.append(f"+{added} -{len(change.lines) - added} lines")
    return ", ".join(parts)


def _lines(change: NoteChange, most: int, context: ToolContext) -> Iterator[str]:
    if change.verb == "saved" and most:
        with suppress(VaultRunnerError):
            if words := " ".join(body_of(context.vault.read_text(change.path))[:2000].split()):
                yield f"  It begins: {_cut(words)}"
    for sign, text, job in change.lines[:most]:
        yield f"  {sign} {_cut(text.strip())}{' (by job)' if job and not change.only_jobs else ''}"
    if 0 < most < len(change.lines):
        yield f"  … and {len(change.lines) - most} more"


def _cut(text: str) -> str:
    return text[:_LINE_CHARACTERS] + "…" * (len(text) > _LINE_CHARACTERS)


def _unwatched(changes: list[NoteChange], since: float, context: ToolContext) -> str:
    early = [c.earliest for c in changes if c.earliest and c.earliest < since - _UNSURE_SECONDS]
    if not early:
        return ""
    return (
        f"The vault was not looked at for a time after {local_time(min(early), context)}, so for "
        f"{len(early)} of these notes, some of the change may date from before the period."
    )
