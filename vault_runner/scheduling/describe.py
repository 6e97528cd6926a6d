"""Schedules and spans of time, in words."""

from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from vault_runner.scheduling.slots import in_utc
from vault_runner.settings.schedules import (
    Cron,
    Daily,
    Manual,
    OneShot,
    OnEvent,
    Repeating,
    Schedule,
)


def describe(schedule: Schedule, zone: ZoneInfo, followed: str | None = None) -> str:
    """`followed` is the name of the job that it runs after, which the schedule may give by id."""
    match schedule:
        case Daily():
            return f"Daily at {schedule.time}"
        case Repeating():
            return f"{schedule.opening_words} {_period(schedule.minutes)}"
        case Cron():
            return CronSim(schedule.cron, datetime(2000, 1, 1, tzinfo=zone)).explain()
        case OneShot():
            return f"Once, on {moment(in_utc(schedule.at, zone), zone)}"
        case Manual():
            return "Only when run by hand"
        case OnEvent():
            return {
                "note_created": f"When a note is created in {schedule.path}",
                "note_changed": f"When a note changes in {schedule.path}",
                "run_finished": f'After each run of "{followed or schedule.job}"',
                "signal": f'On the signal "{schedule.name}"',
            }[schedule.on]


def moment(instant: datetime, zone: ZoneInfo) -> str:
    return f"{instant.astimezone(zone):%a %Y-%m-%d %H:%M}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def frequency(per_day: float) -> str:
    """A daily average over four weeks, in the unit that suits it."""
    if per_day * 7 < 1:
        return "less than one run a week"
    rate, unit = (per_day, "day") if per_day >= 1 else (per_day * 7, "week")
    return f"{round(rate, 1):g} run{'s' * (round(rate, 1) != 1)} a {unit}"


def _period(minutes: int) -> str:
    for unit, size in (("week", 10080), ("day", 1440), ("hour", 60)):
        if minutes % size == 0:
            return unit if minutes == size else counted(minutes // size, unit)
    return counted(minutes, "minute")
