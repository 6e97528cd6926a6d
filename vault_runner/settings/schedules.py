"""The kinds of schedule that a job can have."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from cronsim import CronSim, CronSimError
from pydantic import BeforeValidator, Field, field_validator, model_validator

from vault_runner.settings.fields import (
    AnyCase,
    Count,
    Instant,
    IsGlob,
    Model,
    Text,
    VaultPath,
    lowered,
)

_CRON_NAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}

Minutes = Annotated[int, Field(ge=5, le=10080)]


class Daily(Model):
    kind: Literal["daily"]
    time: str
    """24-hour HH:MM."""

    @field_validator("time", mode="before")
    @classmethod
    def _clock_time(cls, time: Any) -> str:
        match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", str(time).strip())
        if not match:
            raise ValueError(f'"{time}" is not a time of day. Use 24-hour HH:MM, such as 09:00')
        return f"{match[1]:0>2}:{match[2]}"

    @property
    def cron(self) -> str:
        return f"{self.time[3:]} {self.time[:2]} * * *"


class Interval(Model):
    kind: Literal["interval"]
    minutes: Minutes


class Heartbeat(Model):
    kind: Literal["heartbeat"]
    minutes: Minutes
    stale_minutes: Count | None = None
    """How long `watch`ed notes may go unchanged. Defaults to `minutes`."""


class Cron(Model):
    kind: Literal["cron"]
    expression: Text
    """Five fields, or @hourly, @daily, @weekly, @monthly or @yearly."""

    @field_validator("expression")
    @classmethod
    def _can_fire(cls, expression: str) -> str:
        fields = _CRON_NAMES.get(expression.lower(), expression)
        if len(fields.split()) != 5:
            raise ValueError(
                f'"{expression}" does not have five fields (minute, hour, day, month, weekday)'
            )
        try:
            next(CronSim(fields, datetime(2000, 1, 1, tzinfo=UTC)))
        except (CronSimError, StopIteration) as error:
            cause = str(error).lower() or "no date matches"
            raise ValueError(f'"{expression}" can never fire: {cause}') from None
        return " ".join(expression.split())

    @property
    def cron(self) -> str:
        return _CRON_NAMES.get(self.expression.lower(), self.expression)


class OneShot(Model):
    kind: Literal["one_shot"]
    at: Instant


class Manual(Model):
    kind: Literal["manual"]


class OnEvent(Model):
    kind: Literal["event"]
    on: Annotated[Literal["note_created", "note_changed", "run_finished", "signal"], AnyCase]
    path: Annotated[VaultPath, IsGlob] | None = None
    """For note events: a glob, a folder or a note."""
    job: Text | None = None
    """For run_finished: the other job's id or name."""
    name: Text | None = None
    """For signal: the signal's name."""
    settle_seconds: Annotated[int, Field(ge=0, le=3600)] = 15
    """How long notes must have been still before they start a run."""

    @model_validator(mode="after")
    def _has_its_subject(self) -> Self:
        key = {"run_finished": "job", "signal": "name"}.get(self.on, "path")
        if getattr(self, key) is None:
            raise ValueError(f'an event on {self.on} needs "{key}"')
        return self


def _kind_in_any_case(schedule: Any) -> Any:
    if isinstance(schedule, dict) and isinstance(schedule.get("kind"), str):
        return schedule | {"kind": lowered(schedule["kind"]).replace("-", "_")}
    return schedule


Schedule = Annotated[
    Daily | Interval | Cron | OneShot | Manual | OnEvent | Heartbeat,
    Field(discriminator="kind"),
    BeforeValidator(_kind_in_any_case),
]
