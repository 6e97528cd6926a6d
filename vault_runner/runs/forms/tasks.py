"""The part of a form that turns what people promised in a note into tasks."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.runs.forms.fields import FormField
from vault_runner.scheduling.due_words import due_day
from vault_runner.tools.base import ToolContext
from vault_runner.vault.paths import note_title
from vault_runner.vault.syntax.properties import read_properties
from vault_runner.vault.syntax.sections import linked_part
from vault_runner.vault.syntax.tasks import find_tasks

_MOST_TASKS = 20
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TASK = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("who", "what", "when")},
    "required": ["who", "what", "when"],
    "additionalProperties": False,
}
_QUESTION = (
    "one entry for each thing that someone is still to do, and none for facts, decisions or what "
    'is done. "who" is their name, "what" is the action, and "when" is the deadline in the note\'s '
    'own words, or "" if it gives none'
)


def tasks_field(context: ToolContext, path: str, heading: str) -> FormField | None:
    """None if the section has tasks already, as the model would add them again in other words."""
    text = context.staging.read_text(path)
    if find_tasks(linked_part(text, heading.strip("# ")) or ""):
        return None

    def apply(answer: Any) -> str:
        if not (isinstance(answer, list) and all(isinstance(each, dict) for each in answer)):
            raise Invalid("The model's answer for the tasks is not a list of tasks.")
        written = _written_on(path, text) or context.now.date()
        lines = dict.fromkeys(_line(each, text, written) for each in answer[:_MOST_TASKS])
        if not (tasks := list(filter(None, lines))):
            return "no tasks"
        content = "\n".join(f"- [ ] {task}" for task in tasks)
        context.staging.apply("add_tasks", path, {"content": content, "heading": heading})
        return f"{len(tasks)} for {heading.strip('# ')}: {'; '.join(tasks)}"

    schema = {"type": "array", "items": _TASK, "maxItems": _MOST_TASKS}
    return FormField("tasks", schema, _QUESTION, apply)


def _line(task: dict[str, Any], note: str, written: date) -> str:
    """The task's text. A name or a deadline that is not in the note is left out."""
    who, what, when = (
        " ".join(str(task.get(key) or "").split()) for key in ("who", "what", "when")
    )
    if not what:
        return ""
    if _is_in(who, note) and not what.casefold().startswith(who.casefold()):
        what = f"{who}: {what}"
    due = due_day(when, written, note)
    return what.rstrip(".") + (f" 📅 {due}" if due else "")


def _is_in(words: str, text: str) -> bool:
    return bool(words and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text, re.I))


def _written_on(path: str, text: str) -> date | None:
    """The day that "tomorrow" counts from: in the note's `date`, its name, or its `created`."""
    properties = read_properties(text)
    for source in (properties.get("date"), note_title(path), properties.get("created")):
        if day := _ISO_DAY.search(str(source)):
            with suppress(ValueError):
                return date.fromisoformat(day[0])
    return None
