"""When a job is due, and how each attempt moves its anchor."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from itertools import islice, takewhile
from typing import Literal
from zoneinfo import ZoneInfo

from vault_runner.scheduling.slots import in_utc, latest_slot, next_slot, slots_after
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import Daily, OneShot, Repeating

ON_TIME = timedelta(minutes=2)
MOST_COUNTED = 500


@dataclass(frozen=True)
class Decision:
    action: Literal["fire", "catch_up", "skip"]
    slot: datetime
    anchor: datetime
    """Where the job's anchor goes."""


def first_anchor(job: Job, zone: ZoneInfo, now: datetime) -> datetime:
    start = job.last_fired_at or job.created_at
    return min(in_utc(start, zone), now) if start else now


def decide(job: Job, zone: ZoneInfo, anchor: datetime, now: datetime) -> Decision | None:
    """What to do about the latest slot that has come, if one has."""
    until = min(now, in_utc(job.ends_at, zone)) if job.ends_at else now
    slot = latest_slot(job.schedule, zone, anchor, until)
    if slot is None:
        return None
    if now - slot <= ON_TIME:
        return Decision("fire", slot, anchor=slot)
    if job.missed_fire_policy == "skip" or until < now:
        return Decision("skip", slot, anchor=slot)
    return Decision("catch_up", slot, anchor=now)


def missed_slots(job: Job, zone: ZoneInfo, anchor: datetime, decision: Decision) -> list[datetime]:
    """The first few hundred of the slots since `anchor` that were not on time."""
    slots = takewhile(lambda slot: slot < decision.slot, slots_after(job.schedule, zone, anchor))
    late = [] if decision.action == "fire" else [decision.slot]
    return [*islice(slots, MOST_COUNTED), *late][:MOST_COUNTED]


def slot_claimed_by_hand(job: Job, zone: ZoneInfo, now: datetime) -> datetime | None:
    """The slot that a manual run claims: a daily job's slot for today, come or not."""
    if not isinstance(job.schedule, Daily):
        return None
    midnight = datetime.combine(now.astimezone(zone).date(), time(), zone).astimezone(UTC)
    return next_slot(job.schedule, zone, midnight - timedelta(seconds=1))


def completion(job: Job, zone: ZoneInfo, anchor: datetime, now: datetime) -> str | None:
    """Why the job has nothing left to do, if that is so."""
    if job.ends_at and in_utc(job.ends_at, zone) <= now:
        return "Its end date has passed."
    if isinstance(job.schedule, OneShot) and in_utc(job.schedule.at, zone) <= anchor:
        return "Its one time has passed."
    return None


def next_check(job: Job, zone: ZoneInfo, anchor: datetime) -> datetime | None:
    """Before this instant, `decide` and `completion` have nothing to say."""
    schedule = job.schedule
    instants = [
        in_utc(schedule.at, zone)
        if isinstance(schedule, OneShot)
        else next_slot(schedule, zone, anchor),
        in_utc(job.ends_at, zone) if job.ends_at else None,
    ]
    return min(filter(None, instants), default=None)


def upcoming(job: Job, zone: ZoneInfo, anchor: datetime, count: int) -> list[datetime]:
    """The job's next slots after `anchor`, in its zone."""
    end = in_utc(job.ends_at, zone) if job.ends_at else None
    slots = takewhile(lambda slot: not end or slot <= end, slots_after(job.schedule, zone, anchor))
    return [slot.astimezone(zone) for slot in islice(slots, count)]


def runs_per_day(job: Job, zone: ZoneInfo, now: datetime) -> float | None:
    """The average over the next four weeks. None for a job that does not repeat on a clock."""
    if isinstance(job.schedule, Repeating):
        return 24 * 60 / job.schedule.minutes
    if job.schedule.kind not in ("daily", "cron"):
        return None
    end = (now.astimezone(zone) + timedelta(days=28)).astimezone(UTC)  # whole local days
    slots = takewhile(lambda slot: slot <= end, slots_after(job.schedule, zone, now))
    return sum(1 for _ in slots) / 28
