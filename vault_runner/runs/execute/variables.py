"""The `{{variables}}` of a job's prompt, steps and output, and their values in one run."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from vault_runner.agent.prompt import fill, variables_in
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.job_state.thread import period_start
from vault_runner.runs.memo_keys import LAST_SUCCESS
from vault_runner.vault.paths import note_title
from vault_runner.vault.periodic.notes import PeriodicNotes
from vault_runner.vault.periodic.periods import Period


def _since(run: ActiveRun) -> str:
    last = run.recall(LAST_SUCCESS)
    since = datetime.fromisoformat(last).astimezone(run.now.tzinfo) if last else period_start(run)
    return f"{since:%Y-%m-%d %H:%M}"


def _periodic_note(period: Period, run: ActiveRun) -> str:
    return PeriodicNotes(run.services.vault, period).path(run.now.date())


PERIODIC_NOTES: dict[str, Period] = {"daily_note": "day", "weekly_note": "week"}
_VALUES: dict[str, Callable[[ActiveRun], str]] = {
    "date": lambda run: f"{run.now:%Y-%m-%d}",
    "time": lambda run: f"{run.now:%H:%M}",
    "weekday": lambda run: f"{run.now:%A}",
    "year": lambda run: f"{run.now:%Y}",
    "month": lambda run: f"{run.now:%m}",
    "since": _since,
    "period": lambda run: f"{_since(run)} to {run.now:%Y-%m-%d %H:%M}",
    **{name: partial(_periodic_note, period) for name, period in PERIODIC_NOTES.items()},
}
VARIABLES = tuple(_VALUES)
NOTE_VARIABLES = ("note", "title")
"""With `forEach`: the path and the name of the note in hand."""


def filled(run: ActiveRun, value: Any, note: str | None = None) -> Any:
    """Text, or JSON with text anywhere in it, with the variables filled in. Blocks."""
    if isinstance(value, dict):
        return {key: filled(run, each, note) for key, each in value.items()}
    if isinstance(value, list):
        return [filled(run, each, note) for each in value]
    if not (isinstance(value, str) and "{{" in value):
        return value
    values = {name: _VALUES[name](run) for name in variables_in(value) if name in _VALUES}
    if note:
        values |= {"note": note, "title": note_title(note)}
    return fill(value, values)
