"""The tool that completes, cancels or reschedules one task."""

from typing import Literal

from pydantic import Field

from vault_runner.errors import Invalid
from vault_runner.tools.base import Arguments, Nothing, ToolContext, tool
from vault_runner.tools.read.shared import day_of, find_file
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.tasks import ListItem, last_line, list_items
from vault_runner.vault.tasks.meaning import PLANNED
from vault_runner.vault.tasks.settings import task_settings
from vault_runner.vault.tasks.updates import Checkbox, update_checkbox

_TYPES = {"open": "TODO", "in_progress": "IN_PROGRESS", "done": "DONE", "cancelled": "CANCELLED"}
_TASKS_SHOWN = 5
_TaskLines = dict[int, tuple[int, str]]


class _Update(Arguments):
    path: str
    line: int = Field(description="From list_tasks")
    status: Literal["open", "in_progress", "done", "cancelled"] | None = None
    due: str | None = Field(None, description="A date, or none")
    scheduled: str | None = None
    start: Unlisted[str | None] = None


@tool(_Update, "vault", "write")
def update_task(given: _Update, context: ToolContext) -> str:
    """Complete, cancel or reschedule a task."""
    days = {
        name: None if value.strip().lower() == "none" else day_of(value, context)
        for name in PLANNED
        if (value := getattr(given, name))
    }
    if not days and not given.status:
        raise Invalid("Give a status, or a due, scheduled or start date.")
    path = find_file(context, given.path)
    text = context.staging.read_text(path)
    known = context.task_lines.setdefault(path, {})
    tasks = [item for item in list_items(Reading(text)) if item.mark and item.text]
    item = _task_at(given.line, tasks, known, path)
    settings = task_settings(context.vault).for_board(text)
    update = update_checkbox(
        path,
        Checkbox(item.mark, item.text),
        _TYPES[given.status] if given.status else None,
        days,
        context.now.date(),
        settings,
    )
    old = text.split("\n")[item.line - 1]
    # Without their parent, nested lines would turn into code, or into another task's.
    deletes = update.deletes and last_line(text.split("\n"), item) == item.line
    own = [] if deletes else [_line(old, item, update.task)]
    following = [_line(old, item, update.following)] if update.following else []
    new = own + following if settings.next_goes_below else following + own
    if new == [old]:
        return Nothing(f"The task is so already: {old.strip()}")
    context.staging.apply("replace_task", path, {"line": item.line, "old": old, "new": new})
    at = item.line + new.index(own[0]) if own else 0
    _make_room(known, tasks, item.line, len(new) - 1)
    known[given.line] = (at, update.task.text)
    reply = context.staging.reply(f'update a task in "{path}"', f'Updated a task in "{path}".')
    lines = [f"Now: {line.strip()}" for line in own] or ["It was set to be deleted once done."]
    return "\n".join([reply, *lines, *(f"Next: {line.strip()}" for line in following)])


def _task_at(line: int, tasks: list[ListItem], known: _TaskLines, path: str) -> ListItem:
    """The task that the run last saw at `line`, wherever it has moved since."""
    if line not in known:
        if found := next((task for task in tasks if task.line == line), None):
            return found
        near = sorted(sorted(tasks, key=lambda task: abs(task.line - line))[:_TASKS_SHOWN])
        hint = "".join(f"\nLine {task.line}: {task.text}" for task in near)
        raise Invalid(f'Line {line} of "{path}" is not a task.{hint or " The note has none."}')
    now, text = known[line]
    same = [task for task in tasks if task.text == text] if now else []
    same = [task for task in same if task.line == now] or same
    if len(same) != 1:
        raise Invalid(f'The task "{text}" has changed or gone. Call list_tasks again.')
    return same[0]


def _make_room(known: _TaskLines, tasks: list[ListItem], line: int, added: int) -> None:
    """Keep the line numbers that the run has seen good, though lines were added at `line`."""
    followed = {now for now, _ in known.values()}
    for task in tasks:
        if task.line not in followed:
            known.setdefault(task.line, (task.line, task.text))
    known |= {seen: (now + added, text) for seen, (now, text) in known.items() if now > line}


def _line(old: str, item: ListItem, box: Checkbox) -> str:
    """`old` with another mark and text. Its margin, bullet and spaces stay."""
    before, _, after = old[item.text_at :].partition(item.text)
    return f"{old[: item.text_at - 2]}{box.mark}]{before}{box.text}{after}"
