"""The tool that finds tasks across the vault."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal, cast

from pydantic import Field

from vault_runner.errors import VaultRunnerError
from vault_runner.rows.conditions import where
from vault_runner.rows.rows import LazyRow, Row, Rows
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.note_rows import NoteRow
from vault_runner.tools.read.shared import Conditions, Listing, day_of, link_to, unread, view_of
from vault_runner.vault.index import Record
from vault_runner.vault.index.records import has_tag, texts_of
from vault_runner.vault.syntax.links import wikilinks
from vault_runner.vault.syntax.markdown import Heading, headings, tags
from vault_runner.vault.syntax.task_fields import PRIORITIES
from vault_runner.vault.syntax.tasks import Task
from vault_runner.vault.tasks.meaning import PLANNED, TaskMeaning
from vault_runner.vault.tasks.settings import TaskSettings, task_settings

_DATE_WORDS = {
    "due": "due",
    "scheduled": "scheduled",
    "start": "starts",
    "completion": "done on",
    "cancelled": "cancelled on",
}
_RANKS = (*PRIORITIES[:3], "normal", *PRIORITIES[3:])
_PARENT_CHARACTERS = 80


class ListTasks(Listing):
    status: Literal["open", "in_progress", "done", "cancelled", "all"] = "open"
    due_from: str = ""
    due_by: str = Field("", description="YYYY-MM-DD, today or +7d")
    happens_by: str = Field("", description="Due, scheduled or starting")
    tag: str = ""
    where: Conditions = Field([], description="Like priority >= high, done >= -7d")


@dataclass(frozen=True)
class _Found:
    note: Record
    task: Task
    meaning: TaskMeaning
    note_row: Callable[[], Row]
    headings: Callable[[], list[Heading]]

    @property
    def place(self) -> str:
        return f"{link_to(self.note.path)} line {self.task.line}"

    def day(self, name: str) -> str | None:
        return "not a date" if (day := self.meaning.day(name)) == "" else day

    def tags(self) -> list[str]:
        """Those on its own line, and in its note's properties."""
        listed = [tag.lstrip("#") for tag in texts_of(self.note.properties(), "tags")]
        return list(dict.fromkeys(tags(self.task.text) + listed))

    def project(self) -> str:
        """Its note's `project`; in a daily note, the first note that it links to; else its note."""
        if named := texts_of(self.note.all_properties(), "project"):
            return named[0]
        link = next((each for each in wikilinks(self.task.text) if each.target), None)
        if link and self.note_row()["file"]["day"]:
            return f"[[{link.target}]]"
        return link_to(self.note.path)

    def heading(self) -> str | None:
        return next((h.title for h in reversed(self.headings()) if h.line < self.task.line), None)


_DAYS = {name: name for name in (*PLANNED, "created", "cancelled", "completion")}
_DAYS |= {"done": "completion", "starts": "start"}
_FIELDS: dict[str, Callable[[_Found], Any]] = {
    **dict.fromkeys(("text", "description"), lambda found: found.meaning.description),
    "status": lambda found: found.meaning.status.name,
    "open": lambda found: found.meaning.status.is_open,
    "project": _Found.project,
    "priority": lambda found: found.meaning.priority,
    "tags": _Found.tags,
    "heading": _Found.heading,
    "line": lambda found: found.task.line,
    **{name: partial(_Found.day, name=own) for name, own in _DAYS.items()},
    "happens": lambda found: sorted(filter(None, map(found.day, PLANNED))),
    **dict.fromkeys(("repeat", "recurrence"), lambda found: found.meaning.value("repeat")),
    "note": lambda found: found.note_row(),
}


@tool(ListTasks, "vault", "read")
def list_tasks(given: ListTasks, context: ToolContext) -> Rows:
    """List and count checkbox tasks."""
    settings = task_settings(context.vault)
    notes = context.index.files(view_of(context, given.folder, given.include_hidden))
    every = [found for note in notes for found in _tasks_in(note, settings, context)]
    asked = [
        found
        for found in every
        if _has_status(found.meaning, given.status)
        and (not given.tag or has_tag(found.tags(), given.tag))
    ]
    bounds = {"due >=": given.due_from, "due <=": given.due_by, "happens <=": given.happens_by}
    conditions = [
        *(
            f"{test} {day_of(day, context, last='<' in test)}"
            for test, day in bounds.items()
            if day
        ),
        *given.where,
    ]

    def matching(tasks: Iterator[_Found]) -> Rows:
        return where(_rows(list(tasks), every, context), conditions, context.dates)

    listed = matching(found for found in asked if found.meaning.passes_filter)
    remarks = [unread(notes)]
    if filtered := len(matching(found for found in asked if not found.meaning.passes_filter)):
        remarks.append(f"Left out: {filtered} without the global filter `{settings.global_filter}`")
    by_due = bool(given.due_from or given.due_by)
    rows = sorted(listed, key=lambda row: _order(_found(row).meaning, by_due))
    for found in map(_found, rows):
        seen = context.task_lines.setdefault(found.note.path, {})
        seen[found.task.line] = (found.task.line, found.task.text)
    noun = "tasks" if given.status == "all" else f"{given.status.replace('_', '-')} tasks"
    empty = f"No {noun} match." if asked and not rows else None
    return replace(listed.keeping(rows, *remarks), noun=noun, offset=given.offset, empty=empty)


def _found(row: Row) -> _Found:
    return cast(_Found, cast(LazyRow, row).subject)


def _rows(tasks: list[_Found], every: list[_Found], context: ToolContext) -> Rows:
    @cache
    def open_ids() -> set[str]:
        return {found.meaning.value("id") for found in every if found.meaning.status.is_open} - {""}

    def line(row: Row, for_people: bool) -> str:
        found = _found(row)
        blocking = open_ids() if found.meaning.value("dependsOn") else set()
        details = list(_details(found, blocking, context.now.date().isoformat()))
        if for_people:
            details = [*(each for each in details if each != "open"), link_to(found.note.path)]
            return f"- {found.meaning.description} ({', '.join(details)})"
        return f"- {found.place}: {found.meaning.description} ({', '.join(details)})"

    return Rows(
        [LazyRow(found, _FIELDS) for found in tasks],
        "tasks",
        key=lambda row: f"{_found(row).note.path}\n{row['text']}",
        label=lambda row: _found(row).place,
        line=line,
        part_of=lambda row: _found(row).note.path,
        fields=list(_FIELDS),
        ranks={"priority": _RANKS[::-1]},
    )


def _tasks_in(note: Record, settings: TaskSettings, context: ToolContext) -> Iterator[_Found]:
    tasks = note.tasks()
    properties = note.properties() if tasks else {}
    if not tasks or "curtis" in properties:  # a run note or the jobs note, which only quote tasks
        return
    if "kanban-plugin" in properties:
        with suppress(VaultRunnerError):  # it has gone since it was indexed
            text = context.staging.staged().get(note.path) or context.vault.read_text(note.path)
            settings = settings.for_board(text)
    note_row, titles = (
        cache(partial(NoteRow, note, context)),
        cache(partial(_headings, note, context)),
    )
    for task in tasks:
        meaning = TaskMeaning(note.path, task.mark, task.text, settings)
        is_archived = settings.archive_line is not None and task.line > settings.archive_line
        if meaning.status.type != "NON_TASK" and not (is_archived and meaning.status.is_open):
            yield _Found(note, task, meaning, note_row, titles)


def _headings(note: Record, context: ToolContext) -> list[Heading]:
    with suppress(VaultRunnerError):  # it has gone since it was indexed
        return headings(context.staging.read_text(note.path))
    return []


def _has_status(task: TaskMeaning, wanted: str) -> bool:
    if wanted == "open":
        return task.status.is_open
    return wanted in ("all", task.status.type.lower())


def _order(task: TaskMeaning, by_due: bool) -> tuple[bool, str, int]:
    day = task.day("due") if by_due else task.happens
    return not day, day or "", _RANKS.index(task.priority)


def _details(found: _Found, open_ids: set[str], today: str) -> Iterator[str]:
    task = found.meaning
    is_late = task.status.is_open and (task.day("due") or today) < today
    if task.status.name != "open" or not is_late:
        yield task.status.name
    if is_late:
        yield "overdue"
    if task.status.is_open and open_ids & set(task.value("dependsOn").replace(" ", "").split(",")):
        yield "blocked"
    yield from (f"{word} {day}" for name, word in _DATE_WORDS.items() if (day := task.day(name)))
    if task.priority != "normal":
        yield f"{task.priority} priority"
    if rule := task.value("repeat"):
        yield f"repeats {rule}"
    if found.task.parent:
        parent = TaskMeaning(task.path, " ", found.task.parent, task.settings).description
        yield f'subtask of "{parent[:_PARENT_CHARACTERS]}"'
