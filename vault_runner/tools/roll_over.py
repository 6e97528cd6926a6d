"""The tool that moves open tasks from the last daily note to today's."""

import re
from collections.abc import Callable

from vault_runner.rows.rows import Rows
from vault_runner.scheduling.describe import counted
from vault_runner.tools.base import Arguments, Nothing, ToolContext, tool
from vault_runner.tools.new_notes import todays_note
from vault_runner.tools.read.shared import every_path, with_remarks
from vault_runner.vault.index import View
from vault_runner.vault.periodic.notes import PeriodicNotes
from vault_runner.vault.syntax.links import LinkResolver, find_links
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.tasks.roll_over import OpenTask, all_items, open_tasks, same_heading
from vault_runner.vault.tasks.settings import task_settings

_BLOCK_ID = re.compile(r"\s(\^[A-Za-z0-9-]+)[ \t]*$", re.M)
_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\]")


class _RollOver(Arguments):
    heading: str | None = None


@tool(_RollOver, "vault", "write")
def roll_over_tasks(given: _RollOver, context: ToolContext) -> Rows | str:
    """Move the last daily note's open tasks to today's."""
    staging, today = context.staging, context.now.date()
    notes = PeriodicNotes(context.vault, "day", staging.staged())
    if not (earlier := notes.before(today)):
        return Nothing("There is no earlier daily note.")
    source = staging.locate(earlier[0])
    tasks = list(open_tasks(staging.read_text(source), task_settings(context.vault)))
    why_it_stays = _ties(source, notes.path(today), context)
    reasons = {task: why_it_stays(task) for task in tasks}
    left = [f'Left there, as {why}: "{task.item.text}"' for task, why in reasons.items() if why]
    if not (moving := [task for task in tasks if not reasons[task]]):
        return with_remarks(Nothing(f'"{source}" has no open tasks to move.'), *left)
    count = counted(len(moving), "open task")
    with staging.together(f"Roll over {count} from {source}"):
        target = todays_note(context)
        _add(moving, source, target, (given.heading or "").strip(), context)
        removed = [(task.item.line, task.source) for task in moving]
        staging.apply("remove_tasks", source, {"tasks": removed})
    what = f'{count} from "{source}" to "{target}"'
    reply = staging.reply(f"move {what}", f"Moved {what}.")
    return with_remarks("\n".join([reply, *(f"- {task.item.text}" for task in moving)]), *left)


def _add(
    tasks: list[OpenTask], source: str, target: str, heading: str, context: ToolContext
) -> None:
    text = context.staging.read_text(target)
    there, reading = all_items(text), Reading(text)
    by_heading: dict[str, list[str]] = {}
    for task in tasks:
        if task.content not in there:
            by_heading.setdefault(heading or same_heading(task, reading), []).append(task.content)
    # Code that was in the note before the run is the user's own, and moving it adds none.
    saved = context.vault.read_text(source) if (context.vault.root / source).is_file() else ""
    for name in sorted(by_heading, key=bool, reverse=True):
        arguments = {"content": "\n".join(by_heading[name]), "heading": name}
        context.staging.apply("add_tasks", target, arguments, template=saved)


def _ties(source: str, target: str, context: ToolContext) -> Callable[[OpenTask], str]:
    """A function that says why moving a task would break something, or else ""."""
    resolver = LinkResolver([*every_path(context), target])

    def is_linked(block: str) -> bool:
        return any(
            link.subpath.lower() == block.lower()
            and resolver.resolve(link.target, note.path) == source
            for note in context.index.files(View((), True, context.staging.staged()))
            for link in note.links()
        )

    def reason(task: OpenTask) -> str:
        if _FOOTNOTE.search(Reading(task.content).masked):
            return "it has a footnote"
        if any(map(is_linked, _BLOCK_ID.findall(task.content))):
            return "a note links to its block id"
        for link in find_links(task.content):
            if resolver.resolve(link.target, source) != resolver.resolve(link.target, target):
                return "its link would lead elsewhere from today's note"
        return ""

    return reason
