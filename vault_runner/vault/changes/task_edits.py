"""Edits to a note's tasks. Each finds its place by the text, so it can be made again later."""

from vault_runner.errors import Invalid
from vault_runner.vault.changes import text_edits
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.sections import find_heading
from vault_runner.vault.syntax.tasks import last_line, list_items


def replace_task(text: str, line: int, old: str, new: list[str]) -> str:
    """The lines `new` in place of the task line `old`, which was last seen at `line`."""
    lines = text.split("\n")
    places = [item.line for item in list_items(Reading(text)) if lines[item.line - 1] == old]
    at = _only(places, line, old) - 1
    return "\n".join([*lines[:at], *new, *lines[at + 1 :]])


def remove_tasks(text: str, tasks: list[tuple[int, str]]) -> str:
    """Take out tasks, each given as its line and its text with all that is nested in it."""
    lines = text.split("\n")
    places: dict[str, list[int]] = {}
    for item in list_items(Reading(text)):
        whole = "\n".join(lines[item.line - 1 : last_line(lines, item)])
        places.setdefault(whole, []).append(item.line)
    gone: set[int] = set()
    for line, whole in tasks:
        free = [place for place in places.get(whole, []) if place not in gone]
        first = _only(free, line, whole)
        gone.update(range(first, first + whole.count("\n") + 1))
    kept: list[str] = []
    for number, each in enumerate(lines, 1):
        doubles_a_gap = number - 1 in gone and not each and kept[-1:] == [""]
        if number not in gone and not doubles_a_gap:
            kept.append(each)
    return "\n".join(kept)


def add_tasks(text: str, content: str, heading: str) -> str:
    """Add lines under a heading, which is made if it is missing, or with "" at the end."""
    if heading and not find_heading(Reading(text), heading):
        return text_edits.put_section(text, heading, content)
    return text_edits.append(text, content, heading or None)


def _only(places: list[int], line: int, task: str) -> int:
    if line in places:
        return line
    if len(places) != 1:
        raise Invalid(f'The task "{task.splitlines()[0].strip()}" has changed or moved.')
    return places[0]
