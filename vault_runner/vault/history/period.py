"""The net change of each note over a period, worked out from the recorded changes."""

import sqlite3
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from vault_runner.vault.history import database
from vault_runner.vault.privacy.rule import NONE, Labels, Privacy
from vault_runner.vault.privacy.visibility import Visibility
from vault_runner.vault.syntax.lines import hunks

Verb = Literal["created", "edited", "moved", "deleted", "saved"]


class Line(NamedTuple):
    sign: Literal["+", "-"]
    text: str
    job: str | None
    """The job that added or removed it, if one did."""


class NoteChange(NamedTuple):
    path: str
    """Where the note was at the end of the period, or when it was deleted."""
    verb: Verb
    """`saved` is a note whose time lies in the period, where the history does not reach."""
    at: float
    source: str | None = None
    lines: tuple[Line, ...] = ()
    """Blank lines are left out."""
    jobs: tuple[str, ...] = ()
    only_jobs: bool = False
    has_new_text: bool = True
    earliest: float | None = None
    """Set when the note was not looked at between this time and the period's start."""


class Period(NamedTuple):
    changes: list[NoteChange]
    """The latest first."""
    began: float
    """The history is whole from this time on."""
    copied: int
    """How many notes are left out, since their time is only that of a clone or a sync."""


class _Revision(NamedTuple):
    note: int
    at: float
    earliest: float
    job: str | None
    source: str | None
    target: str | None
    undo: str


def read_period(
    db: sqlite3.Connection,
    since: float,
    until: float,
    wanted: Callable[[str], bool],
    visibility: Visibility | None = None,
) -> Period:
    [began] = db.execute("SELECT began FROM state").fetchone()
    rows = db.execute(
        f"SELECT {', '.join(_Revision._fields)} FROM changes WHERE at >= ? ORDER BY note, id DESC",
        (since,),
    )
    found: dict[int, NoteChange] = {}
    for note, group in groupby(map(_Revision._make, rows), key=lambda revision: revision.note):
        text, revisions = database.text_of(db, note) or "", list(group)
        change = _net(text, [*revisions], since, until, wanted)
        if change and (
            not visibility
            or visibility.lists(change.path, _labels(visibility.privacy, text, revisions))
        ):
            found[note] = change
    copied = 0
    for note, path, changed, is_copy in db.execute(
        "SELECT id, path, changed, copied FROM notes WHERE changed >= ? AND changed < ? "
        "AND changed <= ? AND id IN (SELECT id FROM texts) "
        "AND id NOT IN (SELECT note FROM changes WHERE at = changed)",
        (since, until, began),
    ):
        if note not in found and wanted(path) and (not visibility or visibility.may_see(path)):
            if is_copy:
                copied += 1
            else:
                found[note] = NoteChange(path, "saved", changed)
    return Period(sorted(found.values(), key=lambda each: (-each.at, each.path)), began, copied)


def _labels(privacy: Privacy, text: str, revisions: list[_Revision]) -> Labels:
    """Those that a note had before or after any of its revisions, which come latest first."""
    found = NONE
    for revision in revisions if privacy.is_in_use else ():
        found |= privacy.labels(revision.target, text) if revision.target else NONE
        text = database.undone(text, revision.undo)
        found |= privacy.labels(revision.source, text) if revision.source else NONE
    return found


def _net(
    text: str, revisions: list[_Revision], since: float, until: float, wanted: Callable[[str], bool]
) -> NoteChange | None:
    """What one note's revisions, latest first, come to. `text` is the note as it is now."""
    while revisions and revisions[0].at >= until:
        text = database.undone(text, revisions.pop(0).undo)
    if not revisions:
        return None
    first, last = revisions[-1], revisions[0]
    path = last.target or last.source
    if not path or not any(end and wanted(end) for end in (first.source, last.target)):
        return None
    after, made_by = text, dict[tuple[str, str], str | None]()
    jobs = tuple(dict.fromkeys(revision.job for revision in reversed(revisions) if revision.job))
    for revision in revisions:
        earlier = database.undone(text, revision.undo)
        if jobs:
            made_by = dict.fromkeys(_differences(earlier, text), revision.job) | made_by
        text = earlier
    if first.source == last.target and text == after:
        return None
    return NoteChange(
        path,
        _verb(first.source, last.target),
        last.at,
        first.source,
        tuple(Line(*line, made_by.get(line)) for line in _differences(text, after)),
        jobs,
        only_jobs=all(revision.job for revision in revisions),
        has_new_text=bool(last.target) and (text != after or not first.source),
        earliest=first.earliest if first.earliest < since else None,
    )


def _verb(source: str | None, target: str | None) -> Verb:
    if source and target:
        return "edited" if source == target else "moved"
    return "deleted" if source else "created"


def _differences(before: str, after: str) -> Iterator[tuple[Literal["+", "-"], str]]:
    old, new = ([line for line in text.split("\n") if line.strip()] for text in (before, after))
    for hunk in hunks(old, new):
        yield from (("-", line) for line in old[hunk.start : hunk.end])
        yield from (("+", line) for line in hunk.lines)
