"""The tool that finds tasks across the vault."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from pydantic import Field

from vault_runner.errors import VaultRunnerError
from vault_runner.tools.base import Nothing, ToolContext, tool
from vault_runner.tools.read.shared import (
    PAGE_ITEMS,
    Listing,
    day_of,
    link_to,
    page,
    unread,
    view_of,
)
from vault_runner.vault.index import Record
from vault_runner.vault.query.conditions import Condition, parse_condition
from vault_runner.vault.query.filters import tagged
from vault_runner.vault.syntax.task_fields import PRIORITIES
from vault_runner.vault.syntax.tasks import Task
from vault_runner.vault.tasks.filters import TaskFilter
from vault_runner.vault.tasks.meaning import TaskMeaning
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
    where: list[str] = Field([], description="Like priority >= high, done >= -7d")


class _Found(NamedTuple):
    note: Record
    task: Task
    meaning: TaskMeaning

    @property
    def place(self) -> str:
        return f"{link_to(self.note.path)} line {self.task.line}"


@tool(ListTasks, "vault", "read")
def list_tasks(given: ListTasks, context: ToolContext) -> str:
    """List and count checkbox tasks."""
    filters, settings = _filters(given, context), task_settings(context.vault)
    notes = context.index.files(view_of(context, given.folder, given.include_hidden))
    every = [found for note in notes for found in _tasks_in(note, settings, context)]
    asked = [
        found
        for found in every
        if _has_status(found.meaning, given.status)
        and (not given.tag or tagged(found.note, found.task, given.tag))
        and all(f.holds(found.meaning) or f.cannot_tell(found.meaning) for f in filters)
    ]
    tasks = [found for found in asked if found.meaning.passes_filter]
    listed = [found for found in tasks if all(f.holds(found.meaning) for f in filters)]
    by_due = bool(given.due_from or given.due_by)
    listed.sort(key=lambda found: _order(found.meaning, by_due))
    lines = _lines(listed, given.offset, every, context)
    noun = "tasks" if given.status == "all" else f"{given.status.replace('_', '-')} tasks"
    remarks = [unread(notes).strip()]
    if odd := [t.place for t in tasks if any(f.cannot_tell(t.meaning) for f in filters)]:
        remarks.append(f"Left out: {len(odd)} whose date is not a date: {', '.join(odd[:5])}")
    if filtered := len(asked) - len(tasks):
        remarks.append(f"Left out: {filtered} without the global filter `{settings.global_filter}`")
    text = "\n\n".join(filter(None, [page(lines, given.offset, noun), *remarks]))
    return text if listed or odd else Nothing(text)


def _filters(given: ListTasks, context: ToolContext) -> list[TaskFilter]:
    named = [
        Condition("due", ">=", given.due_from),
        Condition("due", "<=", given.due_by),
        Condition("happens", "<=", given.happens_by),
    ]
    conditions = [each for each in named if each.value] + list(map(parse_condition, given.where))
    return [TaskFilter(each, lambda text: day_of(text, context)) for each in conditions]


def _tasks_in(note: Record, settings: TaskSettings, context: ToolContext) -> Iterator[_Found]:
    tasks = note.tasks()
    properties = note.properties() if tasks else {}
    if "curtis" in properties:  # a run note or the jobs note, which only quote tasks
        return
    if "kanban-plugin" in properties:
        with suppress(VaultRunnerError):  # it has gone since it was indexed
            text = context.staging.staged().get(note.path) or context.vault.read_text(note.path)
            settings = settings.for_board(text)
    for task in tasks:
        meaning = TaskMeaning(note.path, task.mark, task.text, settings)
        is_archived = settings.archive_line is not None and task.line > settings.archive_line
        if meaning.status.type != "NON_TASK" and not (is_archived and meaning.status.is_open):
            yield _Found(note, task, meaning)


def _has_status(task: TaskMeaning, wanted: str) -> bool:
    if wanted == "open":
        return task.status.is_open
    return wanted in ("all", task.status.type.lower())


def _order(task: TaskMeaning, by_due: bool) -> tuple[bool, str, int]:
    day = task.day("due") if by_due else task.happens
    return not day, day or "", _RANKS.index(task.priority)


def _lines(
    listed: list[_Found], offset: int, every: list[_Found], context: ToolContext
) -> list[str]:
    """A line for each task. Only those that can be on the page are worked out."""
    lines, shown = [""] * len(listed), listed[offset : offset + PAGE_ITEMS]
    open_ids = set()
    if any(found.meaning.value("dependsOn") for found in shown):
        open_ids = {found.meaning.value("id") for found in every if found.meaning.status.is_open}
    for index, found in enumerate(shown, offset):
        details = list(_details(found, open_ids - {""}, context.now.date().isoformat()))
        lines[index] = f"- {found.place}: {found.meaning.description} ({', '.join(details)})"
        if context.for_people:
            details = [*(each for each in details if each != "open"), link_to(found.note.path)]
            lines[index] = f"- {found.meaning.description} ({', '.join(details)})"
        seen = context.task_lines.setdefault(found.note.path, {})
        seen[found.task.line] = (found.task.line, found.task.text)
    return lines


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
