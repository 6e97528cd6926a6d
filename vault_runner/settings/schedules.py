"""The kinds of schedule that a job can have."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from cronsim import CronSim, CronSimError
from pydantic import BeforeValidator, Field, field_validator, model_validator

from vault_runner.settings.fields import (
    AnyCase,
    Count,
    Instant,
    IsGlob,
    SettingsModel,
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

EVENT_SUBJECTS = {
    "note_created": "path",
    "note_changed": "path",
    "run_finished": "job",
    "signal": "name",
}
"""For each event, the key that says what it listens to."""

Minutes = Annotated[int, Field(ge=5, le=10080)]


class ScheduleKind(SettingsModel):
    """Its class variables are all that the rest of the code needs to know about a kind."""

    calls_model: ClassVar[bool] = True
    takes_worker: ClassVar[bool] = True
    """Whether its runs count toward `maxConcurrentRuns`."""
    follows_local_time: ClassVar[bool] = False
    """Whether its slots move when the job's time zone is edited."""


class Repeating(ScheduleKind):
    """A kind whose slots are a fixed number of minutes apart."""

    opening_words: ClassVar[str] = "Every"

    kind: str
    minutes: Minutes


class Daily(ScheduleKind):
    follows_local_time = True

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


class Interval(Repeating):
    kind: Literal["interval"]


class Heartbeat(Repeating):
    calls_model = False
    takes_worker = False  # it reports on stuck runs, so it must run when they hold every worker
    opening_words = "Heartbeat every"

    kind: Literal["heartbeat"]
    stale_minutes: Count | None = None
    """How long `watch`ed notes may go unchanged. Defaults to `minutes`."""


class Cron(ScheduleKind):
    follows_local_time = True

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


class OneShot(ScheduleKind):
    follows_local_time = True

    kind: Literal["one_shot"]
    at: Instant


class Manual(ScheduleKind):
    kind: Literal["manual"]


class OnEvent(ScheduleKind):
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

    @property
    def is_about_notes(self) -> bool:
        return EVENT_SUBJECTS[self.on] == "path"

    @property
    def subject(self) -> str:
        """The path, job or signal that it listens to."""
        return getattr(self, EVENT_SUBJECTS[self.on]) or ""

    @model_validator(mode="after")
    def _has_its_subject(self) -> Self:
        if not self.subject:
            raise ValueError(f'an event on {self.on} needs "{EVENT_SUBJECTS[self.on]}"')
        return self


def _kind_in_any_case(schedule: Any) -> Any:
    if isinstance(schedule, dict) and isinstance(schedule.get("kind"), str):
        return schedule | {"kind": lowered(schedule["kind"]).replace("-", "_")}
    return schedule


_AnyKind = Daily | Interval | Cron | OneShot | Manual | OnEvent | Heartbeat
Schedule = Annotated[_AnyKind, Field(discriminator="kind"), BeforeValidator(_kind_in_any_case)]
KINDS = [get_args(each.model_fields["kind"].annotation)[0] for each in get_args(_AnyKind)]
