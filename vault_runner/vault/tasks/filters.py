"""Conditions on a task, such as `priority >= high` or `done >= -7d`."""

from collections.abc import Callable
from datetime import date

from vault_runner.errors import Invalid
from vault_runner.vault.paths import path_key
from vault_runner.vault.query.conditions import Condition
from vault_runner.vault.syntax.task_fields import DATES
from vault_runner.vault.tasks.meaning import PLANNED, TaskMeaning

_LEVELS = ("lowest", "low", "normal", "medium", "high", "highest")
_ALIASES = {"done": "completion", "starts": "start", "recurrence": "repeat", "description": "text"}
_TEXTS: dict[str, Callable[[TaskMeaning], str]] = {
    "text": lambda task: task.description,
    "status": lambda task: task.status.name,
    "repeat": lambda task: task.value("repeat"),
}


class TaskFilter:
    """`day_of` reads the condition's date, which may be relative to the run's day."""

    def __init__(self, condition: Condition, day_of: Callable[[str], date]) -> None:
        self._condition = condition
        self.name = _ALIASES.get(condition.name.lower(), condition.name.lower())
        self._wanted = path_key(condition.value)
        self._is_date = self.name in (*DATES, "happens")
        if self._is_date and self._wanted and condition.sign != "~":
            self._wanted = day_of(condition.value).isoformat()
        elif self.name == "priority":
            self._wanted = "normal" if self._wanted in ("", "none") else self._wanted
            if self._wanted not in _LEVELS or condition.sign == "~":
                raise Invalid(f"Compare a priority with one of: {', '.join(_LEVELS)}.")
        elif not self._is_date and self.name not in _TEXTS:
            raise Invalid(
                f'A task has no "{condition.name}". It has due, scheduled, start, happens, '
                "created, done, cancelled, priority, repeat, status and text."
            )

    def holds(self, task: TaskMeaning) -> bool:
        compare = self._condition.compare
        if self.name == "priority":
            return compare(_LEVELS.index(task.priority), _LEVELS.index(self._wanted))
        if not self._is_date:
            return compare(path_key(_TEXTS[self.name](task)), self._wanted)
        days = [day for day in self._days(task) if day]
        if self._condition.sign == "!=":
            return self._wanted not in (days or [""])
        return any(compare(day, self._wanted) for day in days) or not (days or self._wanted)

    def cannot_tell(self, task: TaskMeaning) -> bool:
        """Whether the task fails only for a date that is not one."""
        return self._is_date and "" in self._days(task) and not self.holds(task)

    def _days(self, task: TaskMeaning) -> list[str | None]:
        names = PLANNED if self.name == "happens" else (self.name,)
        return [task.day(name) for name in names]
