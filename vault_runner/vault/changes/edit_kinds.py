"""The edits that a step can name, so that it can be made again on a note that has changed.

Stored change sets hold these names and their arguments, so neither may be renamed.
"""

from collections.abc import Callable
from typing import NamedTuple

from vault_runner.vault.changes import own_lines, task_edits, text_edits
from vault_runner.vault.syntax import properties


class EditKind(NamedTuple):
    edit: Callable[..., str]
    """A pure function of a note's plain text and JSON arguments. With no place, raises Invalid."""
    words: str
    """What it does, in the imperative. `{path}` and the arguments' names are filled in."""


EDIT_KINDS: dict[str, EditKind] = {
    "append": EditKind(text_edits.append, "Add to {path}"),
    "replace_once": EditKind(text_edits.replace_once, "Edit {path}"),
    "replace_section": EditKind(text_edits.replace_section, 'Replace "{heading}" in {path}'),
    "put_block": EditKind(own_lines.put_block, "Write the answer in {path}"),
    "put_section": EditKind(text_edits.put_section, "Write the answer in {path}"),
    "set_property": EditKind(properties.set_property, "Set {name} in {path}"),
    "add_to_property": EditKind(properties.add_to_property, "Add to {name} in {path}"),
    "remove_property": EditKind(properties.remove_property, "Remove {name} from {path}"),
    "ensure_note": EditKind(lambda text: text, "Create {path}"),
    "replace_task": EditKind(task_edits.replace_task, "Update a task in {path}"),
    "add_tasks": EditKind(task_edits.add_tasks, "Add tasks to {path}"),
    "remove_tasks": EditKind(task_edits.remove_tasks, "Take tasks out of {path}"),
}
