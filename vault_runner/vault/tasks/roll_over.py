"""Which of a note's open tasks go on to the next note, and how they are written there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_runner.errors import Invalid
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.sections import find_heading
from vault_runner.vault.syntax.tasks import ListItem, last_line, list_items
from vault_runner.vault.tasks.settings import TaskSettings

_FORWARDED = ">"


class OpenTask(NamedTuple):
    """An open task, with all that is nested in it."""

    item: ListItem
    source: str
    """Its lines as the note has them."""
    content: str
    """Its lines as a list item of its own, outside any quote or other item."""
    headings: tuple[str, ...]
    """The headings that it lies under, outermost first."""


def open_tasks(text: str, settings: TaskSettings) -> Iterator[OpenTask]:
    """The outermost open tasks. One that is forwarded or cancelled is passed over whole."""
    note, lines, passed = Reading(text), text.split("\n"), 0
    for item in list_items(note):
        if item.line <= passed or not item.mark or not item.text:
            continue
        status = settings.status(item.mark)
        if item.mark == _FORWARDED or status.type == "CANCELLED":
            passed = last_line(lines, item)
        elif status.is_open and settings.global_filter in item.text:
            passed = last_line(lines, item)
            own = lines[item.line - 1 : passed]
            above = [path for path in note.heading_paths if path[-1].line < item.line]
            headings = tuple(heading.title for heading in above[-1]) if above else ()
            yield OpenTask(item, "\n".join(own), _outdented(own, item), headings)


def all_items(text: str) -> set[str]:
    """Each list item of a note, in the form of `OpenTask.content`."""
    lines = text.split("\n")
    return {
        _outdented(lines[item.line - 1 : last_line(lines, item)], item)
        for item in list_items(Reading(text))
    }


def same_heading(task: OpenTask, target: Reading) -> str:
    """The innermost of the task's headings that `target` has too, or "" if it has none."""
    for depth in range(len(task.headings), 0, -1):
        for first in range(depth - 1, -1, -1):
            name = "#".join(task.headings[first:depth])
            try:
                if name and find_heading(target, name):
                    return name
            except Invalid:  # several have that name, and a longer path may tell them apart
                continue
    return ""


def _outdented(lines: list[str], item: ListItem) -> str:
    quotes = re.compile(rf"(?:[ \t]*> ?){{{item.quotes}}}")
    inside = [quotes.sub("", line, count=1) for line in lines]
    return "\n".join(_without_indent(line, item.indent) for line in inside)


def _without_indent(line: str, width: int) -> str:
    cut = 0
    while line[cut : cut + 1] in (" ", "\t", "\xa0") and len(line[:cut].expandtabs(4)) < width:
        cut += 1
    return " " * (len(line[:cut].expandtabs(4)) - width) + line[cut:]
