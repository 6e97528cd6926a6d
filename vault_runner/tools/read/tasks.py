"""The tool that finds tasks across the vault."""

from typing import Literal

from pydantic import Field

from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import (
    Listing,
    day_of,
    page,
    unread,
    view_of,
)
from vault_runner.vault.query.filters import tagged
from vault_runner.vault.syntax.tasks import Task


class ListTasks(Listing):
    status: Literal["open", "done", "cancelled", "all"] = "open"
    due_from: str = ""
    due_by: str = Field("", description="YYYY-MM-DD, today, or days from today like +7d")
    tag: str = ""


@tool(ListTasks, "vault", "read")
def list_tasks(given: ListTasks, context: ToolContext) -> str:
    """List and count checkbox tasks with path:line, soonest due first."""
    first, last = (str(day_of(d, context)) if d else "" for d in (given.due_from, given.due_by))
    notes = context.index.files(view_of(context, given.folder, given.include_hidden))
    tasks = [
        (note.path, task)
        for note in notes
        for task in note.tasks()
        if given.status in ("all", task.status) and (not given.tag or tagged(note, task, given.tag))
    ]
    warning = unread(notes)
    if first or last:
        if odd := [f"{path}:{task.line}" for path, task in tasks if task.due == ""]:
            warning += f"\nLeft out: {len(odd)} whose due date is not a date: {', '.join(odd[:5])}"
        tasks = [(path, t) for path, t in tasks if t.due and first <= t.due <= (last or t.due)]
    tasks.sort(key=lambda found: (not found[1].due, found[1].due or ""))
    lines = [f"{path}:{task.line}: {_state(task, context)} {task.text}" for path, task in tasks]
    noun = "tasks" if given.status == "all" else f"{given.status} tasks"
    return page(lines, given.offset, noun) + warning


def _state(task: Task, context: ToolContext) -> str:
    if not task.due:
        return f"[{task.status}]"
    late = task.status == "open" and task.due < context.now.date().isoformat()
    return f"[{'overdue' if late else task.status}, due {task.due}]"
