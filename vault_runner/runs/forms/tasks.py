"""The part of a form that turns what people promised in a note into tasks."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from vault_runner.agent.prompt import tagged
from vault_runner.runs.forms.fields import AskAgain, FormField, object_of
from vault_runner.scheduling.due_words import due_day
from vault_runner.tools.base import ToolContext
from vault_runner.vault.paths import note_title
from vault_runner.vault.syntax.properties import read_properties
from vault_runner.vault.syntax.sections import linked_part
from vault_runner.vault.syntax.tasks import find_tasks

_MOST_TASKS = 20
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TASK = object_of(
    {name: {"type": "string", "default": ""} for name in ("quote", "who", "what", "when")}
)
_QUESTION = (
    "a list of everything that anyone in the note will do, needs to do or offered to do, with or "
    'without a deadline. In each, "quote" is the sentence, copied exactly, "who" is their name, '
    '"what" is the action, and "when" is the deadline in the note\'s own words, or "" if it gives '
    "none"
)
_IS_OPEN = (
    "Is this line about something that a person is going to do, or has to do, in the future? Reply "
    'with one JSON object: "tense" is the tense of its verb, and "answer" is true or false.'
)
_VERDICT = object_of(
    {
        "tense": {"type": "string", "enum": ["past", "present", "future"], "default": "future"},
        "answer": {"type": "boolean"},
    }
)
_NOT_NAMES = {"i", "me", "we", "you", "they", "someone"}


def tasks_field(context: ToolContext, path: str, heading: str) -> FormField | None:
    """None if the section has tasks already, as the model would add them again in other words."""
    text = context.staging.read_text(path)
    if find_tasks(linked_part(text, heading.strip("# ")) or ""):
        return None

    async def confirm(answer: Any, ask: AskAgain) -> list[dict[str, Any]]:
        """A small model lists every sentence, or too few, but judges a single one well."""
        quoted = [(each["quote"], each) for each in answer]
        quotes = dict.fromkeys(quote for quote, _ in quoted if quote)
        wrong = {q for q in quotes if not (_is_quoted_from(q, text) and await _is_open(q, ask))}
        return [each for quote, each in quoted if quote not in wrong]

    def apply(answer: Any) -> str:
        written = _written_on(path, text) or context.now.date()
        lines = dict.fromkeys(_line(each, text, written) for each in answer)
        if not (tasks := list(filter(None, lines))):
            return "no tasks"
        content = "\n".join(f"- [ ] {task}" for task in tasks)
        context.staging.apply("add_tasks", path, {"content": content, "heading": heading})
        return f"{len(tasks)} for {heading.strip('# ')}: {'; '.join(tasks)}"

    schema = {"type": "array", "items": _TASK, "maxItems": _MOST_TASKS}
    return FormField("tasks", schema, _QUESTION, apply, confirm=confirm)


def _line(task: dict[str, Any], note: str, written: date) -> str:
    """The task's text. A name or a deadline that is not in the note is left out."""
    who, what, when = (
        " ".join(str(task.get(key) or "").split()) for key in ("who", "what", "when")
    )
    if not what:
        return ""
    is_a_name = _is_in(who, note) and who.casefold() not in _NOT_NAMES
    if is_a_name and not what.casefold().startswith(who.casefold()):
        what = f"{who}: {what}"
    due = due_day(when, written, note)
    return what.rstrip(".") + (f" 📅 {due}" if due else "")


async def _is_open(quote: str, ask: AskAgain) -> bool:
    """The tense is asked for so that the model attends to it."""
    said = await ask(f"{tagged('note', quote)}\n\n{_IS_OPEN}", _VERDICT)
    return bool(said["answer"])


def _is_quoted_from(quote: str, text: str) -> bool:
    """A model may change a word or two as it copies."""
    words, text = re.findall(r"\w+", quote.casefold()), text.casefold()
    return sum(word in text for word in words) >= 0.8 * len(words)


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
