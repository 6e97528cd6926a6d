"""Keeping each job's anchor in step with the settings, and with the notes on a new machine."""

import json
from datetime import datetime

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.schedule import JobState
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import BASELINE_TAKEN, GOAL_PROGRESS, SCHEDULE_HERE
from vault_runner.scheduling.due import first_anchor, next_check
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings


def fingerprint(settings: Settings, job: Job) -> str:
    """Text that changes when the schedule is edited, but not when the machine's zone does."""
    named = job.schedule.model_dump(
        mode="json", exclude=set(job.schedule.model_extra or ()), exclude_defaults=True
    )
    zone = job.schedule.follows_local_time and (job.timezone or settings.options.timezone)
    return json.dumps([named, zone])


def with_anchor(settings: Settings, job: Job, state: JobState, anchor: datetime) -> JobState:
    check_at = next_check(job, settings.zone_of(job), anchor) if job.enabled else None
    return state._replace(anchor=anchor, check_at=check_at)


def sync(services: Services) -> Settings:
    """Bring each job's state in the ledger in line with the settings, and return those. Blocks."""
    ledger = services.ledger
    ownership_term = services.owns_schedule and (services.settings.options.owner_since or True)
    arriving = ownership_term and ledger.values.get(SCHEDULE_HERE) != ownership_term
    noted = []
    if arriving and services.settings.jobs:
        from vault_runner.runs.triggers.noted_runs import restore, runs_in_vault

        noted = runs_in_vault(services)
    with ledger.transaction():
        services.store.reload()  # inside the lock, so that older settings never undo newer ones
        settings, states, now = services.settings, ledger.jobs.all(), services.clock()
        jobs = settings.jobs.values()
        synced = [_synced(ledger, settings, job, states.get(job.id), now) for job in jobs]
        anchors = restore(services, noted) if noted else {}
        for job, state in zip(jobs, synced, strict=True):
            before = states.pop(job.id, None)
            if arriving and before and ledger.values.get(SCHEDULE_HERE) != ownership_term:
                ledger.values.set(
                    BASELINE_TAKEN.of(job.id), None
                )  # the other machine dealt with the past
            if anchor := anchors.get(job.id):
                starts_now = before is None and not (job.created_at or job.last_fired_at)
                state = state._replace(anchor=anchor if starts_now else max(anchor, state.anchor))
            if (state := with_anchor(settings, job, state, state.anchor)) != before:
                ledger.jobs.save(state)
        for absent in states.values():
            if absent.check_at:
                ledger.jobs.save(absent._replace(check_at=None))
        ledger.values.set_if_new(SCHEDULE_HERE, ownership_term)
    return settings


def _synced(
    ledger: Ledger, settings: Settings, job: Job, state: JobState | None, now: datetime
) -> JobState:
    mark = fingerprint(settings, job)
    if state is None:
        anchor = first_anchor(job, settings.zone_of(job), now)
        return JobState(job.id, mark, job.enabled, anchor, None, ledger.runs.last_seq())
    resumed = job.enabled and not state.enabled
    if resumed:
        ledger.values.set(GOAL_PROGRESS.of(job.id), None)
        state = state._replace(cleared=ledger.runs.last_seq())
    if resumed or mark != state.fingerprint:
        what = "Resumed" if resumed else "The schedule was edited"
        ledger.events.decided(job.id, "restarted", f"{what}: slots count from now.")
        ledger.inbox.clear(job.id)
        ledger.values.set(BASELINE_TAKEN.of(job.id), None)
        state = state._replace(anchor=now)
    return state._replace(fingerprint=mark, enabled=job.enabled)
