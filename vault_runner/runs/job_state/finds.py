"""The days on which a job found something, and whether it has found nothing for unusually long."""

from datetime import date, datetime, time
from itertools import pairwise
from zoneinfo import ZoneInfo

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.value_keys import FOUND_ON
from vault_runner.scheduling.describe import counted
from vault_runner.scheduling.due import upcoming
from vault_runner.settings.jobs import Job

_DAYS_KEPT = 12
_TIMES_THE_USUAL = 3
_LEAST_DAYS = 7
_DAYS_WITH_NO_HABIT = 30
_LEAST_SLOTS = 3


def days_after(days: list[str] | None, today: date, has_found: bool) -> list[str]:
    """What to remember after a run. Its first day counts, as the start of what is known."""
    is_new = not days or (has_found and days[-1] != str(today))
    return [*(days or ()), *[str(today)] * is_new][-_DAYS_KEPT:]


def long_idle(ledger: Ledger, job: Job, zone: ZoneInfo, now: datetime) -> str | None:
    """A sentence, if it is three times its longest gap since the job last found anything."""
    if not job.enabled or job.schedule.kind in ("manual", "one_shot", "heartbeat"):
        return None
    days = [*map(date.fromisoformat, ledger.values.get(FOUND_ON.of(job.id)) or ())]
    if not days:  # such as a job that no note has ever started
        last = ledger.runs.last_ended(job.id)
        if not (start := last.started_at if last else job.created_at):
            return None
        days = [start.astimezone(zone).date()]
    gaps, idle = (
        [(b - a).days for a, b in pairwise(days)],
        (now.astimezone(zone).date() - days[-1]).days,
    )
    has_habit = len(gaps) >= 3
    usual = max(gaps, default=0)
    if idle <= max(_TIMES_THE_USUAL * usual, _LEAST_DAYS if has_habit else _DAYS_WITH_NO_HABIT):
        return None
    since = datetime.combine(days[-1], time.max, zone)
    slots = upcoming(job, zone, since, _LEAST_SLOTS)
    if slots and slots[-1] > now:  # it has had too few chances
        return None
    before = f" Before that, its longest gap was {counted(usual, 'day')}." if has_habit else ""
    return (
        f"It has found nothing for {idle:,} days.{before} Check that it looks in the right place."
    )
