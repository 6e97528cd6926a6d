"""The part of a form that turns what people promised in a note into tasks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from vault_runner.agent.side_question import AskAside, SideQuestion
from vault_runner.runs.forms.fields import FormField, FurtherQuestions, Subject, object_of
from vault_runner.runs.forms.quotes import QUOTED_SHARE, SENTENCE_END, is_quoted_from
from vault_runner.scheduling.due_words import due_day
from vault_runner.tools.base import Nothing, ToolContext
from vault_runner.vault.index.query import fold
from vault_runner.vault.paths import note_title
from vault_runner.vault.syntax.markdown import body_start
from vault_runner.vault.syntax.properties import read_properties
from vault_runner.vault.syntax.sections import linked_part
from vault_runner.vault.syntax.tasks import find_tasks

_MOST_TASKS = 20
_CLAUSE_END = re.compile(r"[.!?;,。，\n]|\band\b")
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
_KIND_OF_LINE = SideQuestion(
    "Classify each line of someone's notes. A promise is work that someone still has to do.",
    (
        ("Max fixed the printer on Monday.", "already done"),
        ("Eva agreed to order the chairs.", "promise"),
        ("The budget is tight this year.", "fact or opinion"),
        ("Sam: draft the invitation", "promise"),
        ("We considered a newsletter and dropped it.", "idea not taken up"),
        ("The lease ends soon, so Jo is viewing flats on Monday.", "promise"),
        ("Reviewed the plan together.", "already done"),
        ("Kim is going to look into the noise, if there is time.", "promise"),
        ("Al to get quotes for the roof, low priority", "promise"),
        ("Pia is away until May.", "fact or opinion"),
        ("To do: water the seedlings", "promise"),
        ("One day we might open a second shop.", "idea not taken up"),
        ("Noor can bring the projector next time.", "promise"),
        ("Prices will probably rise.", "fact or opinion"),
        ("Ed would like a new logo, but that has to wait.", "idea not taken up"),
        ("I'll check with the plumber.", "promise"),
        ("Me: plan a menu", "promise"),
        ("We need to call the bank by Friday.", "promise"),
    ),
    ("promise", "already done", "fact or opinion", "idea not taken up"),
)
_SMALL_WORDS = {"a", "an", "the", "to", "for", "of", "in", "on", "by", "and", "will"}
_SPEAKS_OF_ONESELF = re.compile(
    r"\W*(?:I|we|me)\b|.*\bI(?:'ll| will| promised| need| have to)\b", re.I
)
_NOT_NAMES = {"i", "me", "we", "you", "they", "someone"}


def tasks_field(context: ToolContext, subject: Subject, heading: str) -> FormField:
    """Adds the tasks under `heading` of the note itself, but for those that are there already."""
    path, title = subject.path, heading.strip("# ")
    text = context.staging.read_text(path)
    there = [task.text for task in find_tasks(linked_part(text, title) or "")]

    def apply(tasks: list[str]) -> str:
        if not tasks:
            return Nothing("no new tasks") if there else "no tasks"
        content = "\n".join(f"- [ ] {task}" for task in tasks)
        context.staging.apply("add_tasks", path, {"content": content, "heading": heading})
        return f"{len(tasks)} for {title}: {'; '.join(tasks)}"

    field = found_tasks_field("tasks", subject._replace(text=text), context, there)
    return field._replace(apply=apply)


def found_tasks_field(
    name: str, subject: Subject, context: ToolContext, known: Sequence[str] = ()
) -> FormField:
    """Its value is the text of each task, with its due date."""
    text = subject.text

    async def confirm(answer: Any, further: FurtherQuestions) -> list[dict[str, Any]]:
        """A small model lists every sentence, or too few, but judges a single one well."""
        verdicts, kept = dict[str, bool](), list[dict[str, Any]]()
        for task in answer:
            for quote in _sentences_of(task, text):
                found = task | {"quote": quote}
                if any(_is_told_by(each, found) for each in known):
                    break
                if quote and quote not in verdicts:
                    verdicts[quote] = await _is_a_promise(quote, text, further.ask)
                if verdicts.get(quote, True):
                    kept += [found] * (not any(_is_the_same(each, found) for each in kept))
                    break
        return kept

    def lines(answer: Any) -> list[str]:
        written = _written_on(subject.path, text) or context.now.date()
        return list(filter(None, dict.fromkeys(_line(each, text, written) for each in answer)))

    def said(tasks: list[str]) -> str:
        return f"{name}: {'; '.join(tasks) or 'none'}"

    # A small model may repeat its last task for as long as there is room.
    room = sum(bool(part.strip()) for part in _CLAUSE_END.split(text[body_start(text) :]))
    schema = {"type": "array", "items": _TASK, "maxItems": min(_MOST_TASKS, max(room, 3))}
    return FormField(name, schema, _QUESTION, said, confirm=confirm, value=lines)


def _sentences_of(task: dict[str, Any], note: str) -> list[str]:
    """Those that may hold the promise. A small model often quotes a neighbour in its place."""
    action, quote = _stems(f"{task['who']} {task['what']}"), str(task["quote"])
    if not quote:
        return [quote]
    sentences = (each.strip("-* \t") for each in SENTENCE_END.split(note))
    shared = {each: len(action & _stems(each)) for each in sentences}
    others = [e for e, n in shared.items() if 2 * n >= len(action) > 1 and not _overlap(e, quote)]
    others = sorted(others, key=lambda each: -shared[each])[:2]
    return [quote, *others] if _stems(task["what"]) & _stems(quote) else others or [quote]


def _overlap(one: str, other: str) -> bool:
    return is_quoted_from(one, other) or is_quoted_from(other, one)


def _is_the_same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """One sentence may also hold two promises."""
    fewer, more = sorted((_stems(one["what"]), _stems(other["what"])), key=len)
    return (one["quote"], one["who"]) == (other["quote"], other["who"]) and fewer <= more


def _is_told_by(task: str, found: dict[str, Any]) -> bool:
    """Whether a task that is in the note is this promise. A model words it anew each time."""
    own = _stems(re.sub(r"[📅⏳🛫✅➕].*", "", task)) - _stems(found["who"])
    told = _stems(f"{found['quote']} {found['what']}")
    return bool(own) and len(own & told) > 0.6 * len(own)


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", fold(text))
    return {word[:4] for word in words if word not in _SMALL_WORDS}


def _line(task: dict[str, Any], note: str, written: date) -> str:
    """The task's text. A name or a deadline that is not in the note is left out."""
    who, what, when = (
        " ".join(str(task.get(key) or "").split()) for key in ("who", "what", "when")
    )
    if not what:
        return ""
    is_a_name = is_quoted_from(who, note) and who.casefold() not in _NOT_NAMES
    line = _rest_of_line(str(task.get("quote") or ""), note)
    is_a_name &= is_quoted_from(who, line) or not _SPEAKS_OF_ONESELF.match(line)
    what = re.sub(r"(?i)^will ", "", what)
    if is_a_name and not what.casefold().startswith(who.casefold()):
        what = f"{who}: {what}"
    due = due_day(when, written, line)
    return what.rstrip(".") + (f" 📅 {due}" if due else "")


def _rest_of_line(quote: str, note: str) -> str:
    """Where a promise's deadline can be: a date further up is that of something else."""
    if (at := note.find(quote)) < 0 or not quote:
        return note
    start = SENTENCE_END.split(note[:at])[-1]
    return start + quote + note[at + len(quote) :].partition("\n")[0]


async def _is_a_promise(quote: str, note: str, ask: AskAside) -> bool:
    """A checkbox says so itself. A model may change a word or two as it copies."""
    bare = re.sub(r"^\W*\[.\]", "", quote)
    if boxes := [task.status for task in find_tasks(note) if is_quoted_from(bare, task.text)]:
        return "open" in boxes
    words, note = re.findall(r"\w+", quote.casefold()), note.casefold()
    is_in_note = sum(word in note for word in words) >= QUOTED_SHARE * len(words)
    return is_in_note and await ask(_KIND_OF_LINE, quote) == "promise"


def _written_on(path: str, text: str) -> date | None:
    """The day that "tomorrow" counts from: in the note's `date`, its name, or its `created`."""
    properties = read_properties(text)
    for source in (properties.get("date"), note_title(path), properties.get("created")):
        if day := _ISO_DAY.search(str(source)):
            with suppress(ValueError):
                return date.fromisoformat(day[0])
    return None
