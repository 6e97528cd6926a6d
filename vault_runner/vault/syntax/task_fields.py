"""The dates, priority and rule on a task's line, in each plugin's spelling, and their places."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from vault_runner.vault.periodic.locales import ENGLISH, DateLocale
from vault_runner.vault.periodic.moment import parse_moment
from vault_runner.vault.syntax.markdown import Reading

Spelling = Literal["emoji", "dataview", "kanban", "reminder"]

EMOJI = {
    "id": "🆔",
    "dependsOn": "⛔",
    "priority": "🔺⏫🔼🔽⏬",
    "repeat": "🔁",
    "onCompletion": "🏁",
    "created": "➕",
    "start": "🛫",
    "scheduled": "⏳⌛",
    "due": "📅📆🗓",
    "cancelled": "❌",
    "completion": "✅",
}
"""By each field's Dataview name, in the order that Tasks writes them."""
DATES = ("created", "start", "scheduled", "due", "cancelled", "completion")
PRIORITIES = ("highest", "high", "medium", "low", "lowest")
ISO_DAY = "YYYY-MM-DD"

NO_BREAK_SPACES = "\xa0\u2007\u202f"

_SPACES = f" \t{NO_BREAK_SPACES}"
_NO_BREAK_SPACE = re.compile(f"[{NO_BREAK_SPACES}]")
_READ_BY_DATAVIEW = ("due", "scheduled", "start", "priority")
"""In brackets, these count anywhere on the line."""
_DAY = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)"
_TIME = r"(?:[T ]\d\d?:\d\d(?::\d\d)?)?"
_ID = r"[A-Za-z0-9_-]+"
_VALUES = {
    "id": rf"(?P<value>{_ID})",
    "dependsOn": rf"(?P<value>{_ID}(?: *, *{_ID})*)",
    "repeat": r"(?P<value>[A-Za-z0-9](?:[A-Za-z0-9, !]*[A-Za-z0-9!])?)",
    "onCompletion": r"(?P<value>(?i:keep|delete))\b",
} | dict.fromkeys(DATES, rf"(?:\[\[)?(?P<value>{_DAY})(?:\]\])?{_TIME}")
_AFTER_MARK = {name: re.compile(rf"[ \t]*+{value}") for name, value in _VALUES.items()}
_BY_EMOJI = {emoji: name for name, each in EMOJI.items() for emoji in each}
_BY_KEY = {name.lower(): name for name in EMOJI}
_EMOJI = re.compile(rf"([{''.join(_BY_EMOJI)}])\ufe0f?")
_KEY = rf"({'|'.join(EMOJI)}) ?::"
_INLINE = re.compile(
    rf"[\[(] *{_KEY} *+(?:\[\[)?(?P<value>[^\[\]()]*?)(?:\]\])? *+[\])](?:,(?= |$))?|\b{_KEY}", re.I
)
_REMINDER = re.compile(r"\(@(?:\[\[)?(?P<value>[^()\[\]]{1,60}+)(?:\]\][^()]{0,12})?\)")
_ALARM = re.compile(rf"⏰\ufe0f? *(?P<value>{_DAY}){_TIME}")
_WIKILINK = re.compile(r"\[\[(?!\d{4}-\d\d-\d\d\]\])[^\[\]]*\]\]")

# Tags and a block id
_ALLOWED_AFTER = re.compile(r"""(?<!\S)(?:\#[^\s!@#$%^&*(),.?":{}|<>]+|\^[A-Za-z0-9-]+\s*$)""")
# Any Dataview field, Kanban's time, and comments
_ADDED_AFTER = re.compile(
    r"[\[(][^\[\]():]{1,100}::(?:\[\[[^\[\]]*+\]\]|[^\[\]()])*+[\])],?|@@\{[^{}]{1,20}\}"
    r"|%%.{0,500}?%%|<!--.{0,500}?-->"
)


class DateStyles(NamedTuple):
    """How the Kanban and Reminder plugins are set to write dates."""

    kanban_trigger: str = "@"
    kanban_formats: tuple[str, ...] = ()
    reminder_formats: tuple[str, ...] = ()
    locale: DateLocale = ENGLISH


class TaskField(NamedTuple):
    name: str
    value: str
    """A date is YYYY-MM-DD, or empty if what is written is not one."""
    spelling: Spelling
    span: tuple[int, int]
    value_span: tuple[int, int] | None
    """None if it is not clear where the value ends."""
    date_format: str = ISO_DAY
    is_at_end: bool = True


_USUAL_STYLES = DateStyles()


def find_fields(text: str, styles: DateStyles = _USUAL_STYLES) -> list[TaskField]:
    """The fields in a task's text. Those of Tasks come first, so that their dates count.

    As in Tasks, its own count only at the end of the line. A due date in mid-sentence is given
    with no value and no place for one, so that it can be reported.
    """
    if text.isascii() and "::" not in text and not {"@", styles.kanban_trigger[0]} & set(text):
        return []
    masked = Reading(f"x{text}").masked[1:] if re.search("[`%$<]", text) else text
    plain = _WIKILINK.sub(lambda link: "\0" * len(link[0]), masked)
    plain = _NO_BREAK_SPACE.sub(" ", plain)
    own = sorted([*_emoji_fields(plain), *_inline_fields(plain)], key=lambda field: field.span)
    others = [*_kanban_dates(masked, styles), *_reminders(masked, styles)]
    return [*_that_count(text, own, others), *others] if own else others


def value_in(fields: Iterable[TaskField], name: str) -> str:
    return next((field.value for field in fields if field.name == name and field.value), "")


def date_in(fields: list[TaskField], name: str) -> str | None:
    """None with no such date, and empty when one is given but is not a date."""
    return value_in(fields, name) if any(field.name == name for field in fields) else None


def without(text: str, fields: Iterable[TaskField]) -> str:
    """`text` with these fields, and the space before each, taken out."""
    for start, end in sorted((field.span for field in fields), reverse=True):
        text = text[:start].rstrip(_SPACES) + text[end:]
    return text.strip()


def _that_count(text: str, own: list[TaskField], others: list[TaskField]) -> Iterator[TaskField]:
    spans = [field.span for field in own if field.value_span]
    spans += (found.span() for found in _ALLOWED_AFTER.finditer(text))
    strict_end = _start_of_ending(text, spans)
    # What other plugins add is no sentence either. But a line is deleted only if Tasks would.
    spans += [*(field.span for field in others), *(m.span() for m in _ADDED_AFTER.finditer(text))]
    end = _start_of_ending(text, spans)
    for field in own:
        start = field.span[0]
        if start >= (strict_end if field.name == "onCompletion" else end):
            yield field
        elif text[start] in "[(" and field.name in _READ_BY_DATAVIEW:
            yield field._replace(is_at_end=False)
        elif field.name == "due":
            yield field._replace(value="", value_span=None, is_at_end=False)


def _start_of_ending(text: str, spans: list[tuple[int, int]]) -> int:
    """The place from which `text` holds only these spans, and spaces."""
    place = len(text)
    for start, end in sorted(spans, key=lambda span: -span[1]):
        if text[end:place].strip(_SPACES):
            break
        place = min(place, start)
    return place


def _emoji_fields(text: str) -> Iterator[TaskField]:
    for mark in _EMOJI.finditer(text):
        name = _BY_EMOJI[mark[1]]
        if name == "priority":
            level = PRIORITIES[EMOJI[name].index(mark[1])]
            yield TaskField(name, level, "emoji", mark.span(), mark.span())
        elif field := _after_mark(text, mark, name, "emoji"):
            yield field


def _inline_fields(text: str) -> Iterator[TaskField]:
    for found in _INLINE.finditer(text) if "::" in text else ():
        name = _BY_KEY[(found[1] or found[3]).lower()]
        if not found[1]:
            if name in DATES and (field := _after_mark(text, found, name, "dataview")):
                yield field
            continue
        value, (start, end) = found["value"], found.span("value")
        if name in DATES:
            day = re.match(_DAY, value)
            value, end = _iso(value), start + day.end() if day else end
        elif name == "priority" and (value := value.lower()) not in PRIORITIES:
            continue
        yield TaskField(name, value, "dataview", found.span(), (start, end))


def _after_mark(text: str, mark: re.Match[str], name: str, spelling: Spelling) -> TaskField | None:
    found = _AFTER_MARK[name].match(text, mark.end())
    if not found:  # People also use the emoji as pictures, but `📅 soon` is worth reporting.
        return TaskField(name, "", spelling, mark.span(), None) if name == "due" else None
    value = _iso(found["value"]) if name in DATES else found["value"]
    if name not in DATES and not value.lower().startswith("every") and not mark.start():
        return None
    return TaskField(name, value, spelling, (mark.start(), found.end()), found.span("value"))


def _kanban_dates(text: str, styles: DateStyles) -> Iterator[TaskField]:
    if styles.kanban_trigger not in text:
        return
    inside = r"\{([^{}]{1,60})\}|\[\[([^\[\]]{1,60})\]\]|\[([^\[\]]{1,60})\]\([^()]*\)"
    for found in re.finditer(rf"(?<!\S){re.escape(styles.kanban_trigger)}(?:{inside})", text):
        group = found.lastindex or 1
        day, pattern = _in_formats(found[group], styles.kanban_formats, styles.locale)
        if day or (group == 1 and re.search(r"\d", found[1])):  # `@[[Ines]]` is a person
            # The target of a Markdown link would have to change with the date.
            value_span = found.span(group) if group < 3 else None
            yield TaskField("due", day, "kanban", found.span(), value_span, pattern)


def _reminders(text: str, styles: DateStyles) -> Iterator[TaskField]:
    for found in (*_ALARM.finditer(text), *_REMINDER.finditer(text)):
        start = found.start("value")
        written = re.sub(r"[T ]+\d\d?:\d\d.*", "", found["value"]).rstrip()
        day, pattern = _in_formats(written, styles.reminder_formats, styles.locale)
        if day or re.match(_DAY, written):
            value_span = (start, start + len(written))
            yield TaskField("due", day, "reminder", found.span(), value_span, pattern)


def _in_formats(text: str, patterns: tuple[str, ...], locale: DateLocale) -> tuple[str, str]:
    for pattern in patterns:
        if when := parse_moment(text.strip(), pattern, locale):
            return when.date().isoformat(), pattern
    day = _iso(text.strip())
    return day, ISO_DAY if day or not patterns else patterns[0]


def _iso(text: str) -> str:
    found = re.match(_DAY, text)
    try:
        return date(*map(int, found.groups())).isoformat() if found else ""
    except ValueError:
        return ""
