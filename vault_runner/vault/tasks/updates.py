"""Completing, cancelling and rescheduling a task. All else on its line keeps its spelling."""

import re
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from vault_runner.errors import Refused
from vault_runner.vault.periodic.moment import format_moment
from vault_runner.vault.syntax.lines import splice
from vault_runner.vault.syntax.task_fields import EMOJI, TaskField, find_fields, without
from vault_runner.vault.tasks.meaning import BLOCK_ID, PLANNED, TaskMeaning
from vault_runner.vault.tasks.recurrence import next_day
from vault_runner.vault.tasks.settings import TaskSettings

_STAMPS = {"DONE": "completion", "CANCELLED": "cancelled"}
_NOT_REPEATED = ("id", "dependsOn", "created", "cancelled", "completion")
_ORDER = list(EMOJI)


class Checkbox(NamedTuple):
    mark: str
    text: str


class TaskUpdate(NamedTuple):
    task: Checkbox
    following: Checkbox | None = None
    """A recurring task's next line."""
    deletes: bool = False
    """Whether the task asks to be deleted once it is done."""


def update_checkbox(
    path: str,
    box: Checkbox,
    status_type: str | None,
    days: Mapping[str, date | None],
    today: date,
    settings: TaskSettings,
) -> TaskUpdate:
    """Set the dates in `days`, where None removes one, and then the status."""
    writer = _Writer(box.text, settings)
    text = box.text
    for name, day in days.items():
        text = writer.set_day(text, name, day)
    task = TaskMeaning(path, box.mark, text, settings)
    if status_type is None or status_type == task.status.type:
        return TaskUpdate(Checkbox(box.mark, text))
    mark = settings.clicked_to(box.mark, status_type) or settings.mark_of(status_type)
    if mark is None:
        raise Refused(f"The Tasks plugin's settings have no status of the type {status_type}.")
    if not task.passes_filter:  # Tasks leaves such a checkbox to Obsidian, which only ticks it
        return TaskUpdate(Checkbox(mark, text))
    for stamped_type, name in _STAMPS.items():
        is_due = stamped_type == status_type and name in settings.stamps and writer.stamps
        text = writer.set_day(text, name, today if is_due else None)
    if status_type != "DONE":
        return TaskUpdate(Checkbox(mark, text))
    following = None
    if task.value("repeat"):
        following = Checkbox(_next_mark(mark, settings), _next_text(task, writer, today))
    deletes = task.value("onCompletion").lower() == "delete"
    return TaskUpdate(Checkbox(mark, text), following, deletes)


class _Writer:
    """Writes dates as a line already does, or else as the settings say."""

    def __init__(self, text: str, settings: TaskSettings) -> None:
        self._settings = settings
        fields = [field for field in self.fields(text) if field.value or field.value_span]
        own = [field for field in fields if field.spelling in ("emoji", "dataview")]
        self.stamps = settings.plugin_on or bool(own)
        self._dataview = own[-1].spelling == "dataview" if own else settings.writes_dataview
        self._round = bool(own) and text[own[-1].span[0]] == "("
        self._gap = " " if own and not text[: own[-1].span[0]].endswith("  ") else "  "
        self._on_board = settings.is_board and not own

    def fields(self, text: str) -> list[TaskField]:
        return find_fields(text, self._settings.styles)

    def set_day(self, text: str, name: str, day: date | None) -> str:
        same = [f for f in self.fields(text) if f.name == name and (f.value or f.value_span)]
        if day is None:
            return without(text, same)
        if not same:
            return self._add(text, name, day)
        return self.move(text, {next((field for field in same if field.value), same[0]): day})

    def move(self, text: str, days: Mapping[TaskField, date]) -> str:
        edits = []
        for field, day in days.items():
            if field.value_span:
                written = format_moment(day, field.date_format, self._settings.styles.locale)
                edits.append((*field.value_span, written))
            else:
                edits.append((*field.span, self._kanban(day)))
        return splice(text, edits)

    def _add(self, text: str, name: str, day: date) -> str:
        if self._on_board and name == "due":
            written = f" {self._kanban(day)}"
        elif self._dataview:
            written = self._gap + ("({}:: {})" if self._round else "[{}:: {}]").format(name, day)
        else:
            written = f" {EMOJI[name][0]} {day}"
        later = [
            field.span[0]
            for field in self.fields(text)
            if field.spelling in ("emoji", "dataview")
            and field.value
            and field.is_at_end
            and _ORDER.index(field.name) > _ORDER.index(name)
        ]
        block_id = BLOCK_ID.search(text)
        at = min(filter(None, later), default=block_id.start() if block_id else len(text))
        at = len(text[:at].rstrip())
        return text[:at] + written + re.sub(r"^(?=\S)", " ", text[at:])

    def _kanban(self, day: date) -> str:
        styles = self._settings.styles
        pattern = (*styles.kanban_formats, "YYYY-MM-DD")[0]
        return f"{styles.kanban_trigger}{{{format_moment(day, pattern, styles.locale)}}}"


def _next_text(task: TaskMeaning, writer: _Writer, today: date) -> str:
    settings, rule = task.settings, task.value("repeat")
    if odd := [field for field in task.fields if field.name in PLANNED and _is_no_date(field)]:
        raise Refused(
            f'The task repeats "{rule}", but its {odd[0].name} date is not a date, so there is no '
            "next one. It was left as it is. Correct the date first."
        )
    order = ("due", "start", "scheduled") if settings.next_drops_scheduled else PLANNED
    counted_from = next((name for name in order if task.day(name)), "")
    reference = date.fromisoformat(task.day(counted_from) or "") if counted_from else None
    following = next_day(rule, reference, today)
    text = task.text
    if reference:
        dated = [field for field in task.fields if field.name in PLANNED and field.value]
        step = following - reference
        text = writer.move(text, {field: date.fromisoformat(field.value) + step for field in dated})
        if not dated:  # it was scheduled by its note's name, which does not move
            text = writer.set_day(text, "scheduled", following)
    dropped = [*_NOT_REPEATED]
    if settings.next_drops_scheduled and counted_from != "scheduled":
        dropped.append("scheduled")
    text = BLOCK_ID.sub("", without(text, (f for f in writer.fields(text) if f.name in dropped)))
    return writer.set_day(text, "created", today) if "created" in settings.stamps else text


def _is_no_date(field: TaskField) -> bool:
    return not field.value and field.value_span is not None


def _next_mark(done: str, settings: TaskSettings) -> str:
    """The first status to do that follows `done`, else the first in progress, else a space."""
    return settings.clicked_to(done, "TODO") or settings.clicked_to(done, "IN_PROGRESS") or " "
