"""The instants that a schedule names. All results are in UTC."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from cronsim import CronSim

from vault_runner.settings.schedules import Cron, Daily, OneShot, Repeating, Schedule

_MINUTE = timedelta(minutes=1)


def in_utc(instant: datetime, zone: ZoneInfo) -> datetime:
    """A saved instant, which is in `zone` when it has no offset of its own."""
    return (instant if instant.tzinfo else instant.replace(tzinfo=zone)).astimezone(UTC)


def slots_after(schedule: Schedule, zone: ZoneInfo, anchor: datetime) -> Iterator[datetime]:
    """Every slot later than `anchor`, in order. An interval's grid starts at the anchor."""
    anchor = anchor.astimezone(UTC)
    match schedule:
        case Repeating():
            while True:
                anchor += schedule.minutes * _MINUTE
                yield anchor
        case Daily() | Cron():
            while slot := _cron_slot(schedule.cron, zone, anchor):
                yield (anchor := slot)
        case OneShot() if in_utc(schedule.at, zone) > anchor:
            yield in_utc(schedule.at, zone)


@lru_cache(256)  # one card, or one due-check, asks the same several times
def _cron_slot(cron: str, zone: ZoneInfo, after: datetime) -> datetime | None:
    # Asked from inside the hour that DST repeats, cronsim can name a past instant.
    slots = (local.astimezone(UTC) for local in CronSim(cron, after.astimezone(zone)))
    return next((slot for slot in slots if slot > after), None)


def next_slot(schedule: Schedule, zone: ZoneInfo, anchor: datetime) -> datetime | None:
    return next(slots_after(schedule, zone, anchor), None)


def latest_slot(
    schedule: Schedule, zone: ZoneInfo, anchor: datetime, now: datetime
) -> datetime | None:
    """The last slot after `anchor` and not after `now`, without visiting those before it."""
    latest = next_slot(schedule, zone, anchor)
    if latest is None or latest > now:
        return None
    if isinstance(schedule, Repeating):
        period = schedule.minutes * _MINUTE
        return latest + (now - latest) // period * period
    # cronsim skips a fire when it walks backward through DST, so look forward from ever earlier
    # points, then halve the stretch that is left. No slot lies after `bound` and before now.
    bound, reach = now.astimezone(UTC), timedelta()
    while (following := next_slot(schedule, zone, latest)) and following <= now:
        reach = min(reach * 4, bound - following) or following - latest
        probe = max(bound - reach, following + (bound - following) / 2)
        found = next_slot(schedule, zone, probe)
        latest, bound = (found, bound) if found and found <= now else (following, probe)
    return latest
