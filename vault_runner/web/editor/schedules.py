"""A schedule as the editor asks for it. Weekdays, weekly and monthly are saved as cron."""

import re
from typing import Any

from pydantic import BaseModel, Field

_UNITS = (1440, 60, 1)
_AT_A_TIME = re.compile(r"(\d\d?) (\d\d?) (\*|\d\d?|L) \* (\*|[0-7](?:-[0-7])?(?:,[0-7])*)")
_OWN_KEYS = {
    "daily": ("time",),
    "cron": ("expression",),
    "one_shot": ("at",),
    "note_created": ("path", "settleSeconds"),
    "note_changed": ("path", "settleSeconds"),
    "run_finished": ("job",),
    "signal": ("name",),
    "heartbeat": ("staleMinutes",),
}
_EVENTS = ("note_created", "note_changed", "run_finished", "signal")


class ScheduleChoice(BaseModel, extra="allow"):
    """It holds the keys of every kind, so that trying another kind loses nothing."""

    kind: str = "daily"
    """A schedule's own kind, an event, `weekdays`, `weekly`, `monthly` or `words`."""
    days: dict[int, bool] = Field(default_factory=lambda: {1: True})
    """Sunday is 0."""
    day: str = "1"
    every: Any = 1
    unit: int = 60
    """In minutes."""
    words: str = ""

    def get(self, key: str) -> Any:
        return (self.model_extra or {}).get(key)

    @property
    def is_about_notes(self) -> bool:
        return self.kind in _EVENTS[:2]


def schedule_choice(saved: Any) -> ScheduleChoice:
    if isinstance(saved, str):
        return ScheduleChoice(kind="words", words=saved, time="09:00")
    given = saved if isinstance(saved, dict) else {}
    kind = str(given.get("kind", "daily")).strip().lower().replace("-", "_")
    own = {key: given[key] for keys in _OWN_KEYS.values() for key in keys if key in given}
    choice: dict[str, Any] = {"time": "09:00", **own, "kind": kind}
    if isinstance(choice["time"], str):
        choice["time"] = choice["time"].strip().zfill(5)
    if kind == "event":
        choice["kind"] = str(given.get("on", _EVENTS[0])).strip().lower()
    elif kind == "cron":
        choice |= _from_cron(str(given.get("expression")))
    elif "minutes" in given:
        minutes = given["minutes"]
        unit = next((u for u in _UNITS if isinstance(minutes, int) and minutes % u == 0), 1)
        choice |= {"every": minutes if unit == 1 else minutes // unit, "unit": unit}
    return ScheduleChoice(**choice)


def saved_schedule(choice: ScheduleChoice) -> str | dict[str, Any]:
    kind = choice.kind
    if kind == "words":
        return choice.words
    if kind in ("weekdays", "weekly", "monthly"):
        hour, _, minute = str(choice.get("time") or ":").partition(":")
        days = "1-5" if kind == "weekdays" else ",".join(map(str, _ticked(choice)))
        rest = f"{choice.day} * *" if kind == "monthly" else f"* * {days}"
        return {"kind": "cron", "expression": f"{_plain(minute)} {_plain(hour)} {rest}"}
    saved: dict[str, Any] = {"kind": "event", "on": kind} if kind in _EVENTS else {"kind": kind}
    if kind in ("interval", "heartbeat"):
        is_number = isinstance(choice.every, int | float)
        saved["minutes"] = round(choice.every * choice.unit) if is_number else choice.every
    own = {key: choice.get(key) for key in _OWN_KEYS.get(kind, ())}
    return saved | {key: value for key, value in own.items() if value is not None}


def schedule_gaps(choice: ScheduleChoice) -> dict[str, str]:
    if choice.kind == "weekly" and not _ticked(choice):
        return {"schedule.days": "Tick at least one day."}
    if choice.kind == "words":
        return {} if choice.words else {"schedule.words": "Say when it runs."}
    is_timed = choice.kind in ("weekdays", "weekly", "monthly")
    [needed, *_] = ("time",) if is_timed else _OWN_KEYS.get(choice.kind, ("",))
    is_missing = needed and choice.kind != "heartbeat" and choice.get(needed) is None
    return {f"schedule.{needed}": "Fill this in, to say when it runs."} if is_missing else {}


def _ticked(choice: ScheduleChoice) -> list[int]:
    return sorted(day for day, is_on in choice.days.items() if is_on)


def _plain(digits: str) -> str:
    return digits[:2].removeprefix("0") or "0"


def _from_cron(expression: str) -> dict[str, Any]:
    """Nothing for an expression that only cron can say."""
    if not (found := _AT_A_TIME.fullmatch(" ".join(expression.split()))):
        return {}
    minute, hour, day, weekdays = found.groups()
    if int(minute) > 59 or int(hour) > 23 or (day == "*") == (weekdays == "*"):
        return {}
    time = f"{hour:0>2}:{minute:0>2}"
    if day != "*":
        return {"kind": "monthly", "time": time, "day": day.lstrip("0")}
    spans = (part.split("-") for part in weekdays.split(","))
    days = {each % 7 for span in spans for each in range(int(span[0]), int(span[-1]) + 1)}
    kind = "weekdays" if days == {1, 2, 3, 4, 5} else "weekly"
    return {"kind": kind, "time": time, "days": dict.fromkeys(days, True)} if days else {}
