"""What a task means under the vault's settings: its status, dates, priority and rule."""

import posixpath
import re
from contextlib import suppress
from datetime import date
from functools import cached_property

from vault_runner.vault.paths import is_inside
from vault_runner.vault.periodic.moment import parse_moment
from vault_runner.vault.syntax.task_fields import (
    TaskField,
    date_in,
    find_fields,
    value_in,
    without,
)
from vault_runner.vault.tasks.settings import TaskSettings

PLANNED = ("due", "scheduled", "start")
"""The dates on which a task happens, in the order that a recurrence looks for one."""

BLOCK_ID = re.compile(r"\s+\^[A-Za-z0-9-]+$")
_NAME_DATES = (re.compile(r"(\d{4})-(\d\d)-(\d\d)"), re.compile(r"(\d{4})(\d\d)(\d\d)"))


class TaskMeaning:
    """One checkbox of the note at `path`, with its mark and the text after it."""

    def __init__(self, path: str, mark: str, text: str, settings: TaskSettings) -> None:
        self.path, self.text, self.settings = path, text, settings
        self.status = settings.status(mark)

    @property
    def passes_filter(self) -> bool:
        return self.settings.global_filter in self.text

    @cached_property
    def fields(self) -> list[TaskField]:
        return find_fields(self.text, self.settings.styles)

    @cached_property
    def description(self) -> str:
        """The text without its block id, and without the fields that could be read."""
        return BLOCK_ID.sub("", without(self.text, (f for f in self.fields if f.value)))

    @property
    def priority(self) -> str:
        return self.value("priority") or "normal"

    def value(self, name: str) -> str:
        return value_in(self.fields, name)

    def day(self, name: str) -> str | None:
        """YYYY-MM-DD. None with no such date, and empty when one is given but is not a date."""
        written = date_in(self.fields, name)
        return self._day_in_name if written is None and name == "scheduled" else written

    @cached_property
    def happens(self) -> str | None:
        """The earliest of its due, scheduled and start dates."""
        days = [day for name in PLANNED if (day := self.day(name)) is not None]
        return min(filter(None, days), default="") if days else None

    @cached_property
    def _day_in_name(self) -> str | None:
        settings = self.settings
        if not is_inside(self.path, settings.dated_by_name):
            return None
        if any(field.name in PLANNED for field in self.fields):
            return None
        name = posixpath.basename(self.path)[:-3]
        if when := parse_moment(name, settings.name_format, settings.styles.locale):
            return when.date().isoformat()
        for found in filter(None, (pattern.search(name) for pattern in _NAME_DATES)):
            with suppress(ValueError):
                return date(*map(int, found.groups())).isoformat()
        return None
