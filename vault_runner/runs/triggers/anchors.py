"""Keeping each job's anchor in step with the settings, and with the notes on a new machine."""

import json
from datetime import datetime

from vault_runner.runs.ledger.memos import HOST
from vault_runner.runs.ledger.schedule import JobState
from vault_runner.runs.services import Services
from vault_runner.scheduling.due import first_anchor, next_check
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings

BASELINE = "baseline"
_SCHEDULE_HERE = "schedule_here"


def fingerprint(settings: Settings, job: Job) -> str:
    """Changes when the schedule is edited, and not when the machine travels to another zone."""
    named = job.schedule.model_dump(
        mode="json", exclude=set(job.schedule.model_extra or ()), exclude_defaults=True
    )
    on_local_time = job.schedule.kind in ("daily", "cron", "one_shot")
    return json.dumps([named, on_local_time and (job.timezone or settings.options.timezone)])


def with_anchor(settings: Settings, job: Job, state: JobState, anchor: datetime) -> JobState:
    check_at = next_check(job, settings.zone_of(job), anchor) if job.enabled else None
    return state._replace(anchor=anchor, check_at=check_at)


def sync(services: Services) -> Settings:
    """Returns the settings that the ledger now agrees with. Blocks."""
    ledger = services.ledger
    ownership_term = services.owns_schedule and (services.settings.options.owner_since or True)
    arriving = ownership_term and ledger.memos.get(HOST, _SCHEDULE_HERE) != ownership_term
    attempts = {}
    if arriving and services.settings.jobs:
        from vault_runner.runs.triggers.anchor_recovery import last_attempts

        attempts = last_attempts(services.vault)
    with ledger.transaction():
        services.store.reload()  # inside the lock, so that older settings never undo newer ones
        settings, states, now = services.settings, ledger.jobs.all(), services.clock()
        for job in settings.jobs.values():
            before = states.pop(job.id, None)
            state = _synced(services, job, before, now)
            if arriving and before and ledger.memos.get(HOST, _SCHEDULE_HERE) != ownership_term:
                services.remember(job.id, BASELINE, None)  # the other machine dealt with the past
            if job.id in attempts:
                from vault_runner.runs.triggers.anchor_recovery import restore

                anchor = restore(services, job, attempts[job.id])
                starts_now = before is None and not (job.created_at or job.last_fired_at)
                state = state._replace(anchor=anchor if starts_now else max(anchor, state.anchor))
            if (state := with_anchor(settings, job, state, state.anchor)) != before:
                ledger.jobs.save(state)
        for absent in states.values():
            if absent.check_at:
                ledger.jobs.save(absent._replace(check_at=None))
        ledger.memos.set_if_new(HOST, _SCHEDULE_HERE, ownership_term)
    return settings


def _synced(services: Services, job: Job, state: JobState | None, now: datetime) -> JobState:
    ledger, settings = services.ledger, services.settings
    mark = fingerprint(settings, job)
    if state is None:
        anchor = first_anchor(job, settings.zone_of(job), now)
        return JobState(job.id, mark, job.enabled, anchor, None, ledger.runs.last_seq())
    resumed = job.enabled and not state.enabled
    if resumed:
        from vault_runner.runs.job_state.goals import PROGRESS

        services.remember(job.id, PROGRESS, None)
        state = state._replace(cleared=ledger.runs.last_seq())
    if resumed or mark != state.fingerprint:
        what = "Resumed" if resumed else "The schedule was edited"
        ledger.events.decided(job.id, "restarted", f"{what}: slots count from now.")
        ledger.inbox.clear(job.id)
        services.remember(job.id, BASELINE, None)
        state = state._replace(anchor=now)
    return state._replace(fingerprint=mark, enabled=job.enabled)
