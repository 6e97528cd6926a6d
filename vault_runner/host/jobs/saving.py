"""Adding, changing and deleting a job. Commands, the page and approved proposals all use these."""

import asyncio
from collections.abc import Iterable
from datetime import datetime

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Invalid, Refused
from vault_runner.host.runtime import Runtime
from vault_runner.runs.approval_requests import JobChange
from vault_runner.runs.json_views import iso
from vault_runner.runs.services import Services
from vault_runner.scheduling.due import completion
from vault_runner.scheduling.phrases import parse_when
from vault_runner.settings import edits
from vault_runner.settings.edits import SavedJson, job_from
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings
from vault_runner.settings.store import SettingsStore, merge_patch

_TIMING = ("schedule", "endsAt", "enabled")


def add_job(services: Services, saved: SavedJson) -> Job:
    """Save a new job, unless it would never run. Blocks."""
    settings, ledger, now = services.settings, services.ledger, services.clock()
    new = {"createdAt": iso(now, settings.zone)} | saved
    refuse_the_past(settings, job_from(new), now)

    def has_history(id: str) -> bool:
        # A dry run before saving is this job's own, and no earlier job's.
        return bool(ledger.runs.page({"job_id": id, "purpose": "job"}, None, None, None, 1))

    return edits.add_job(services.store, new, has_history, ledger.forget_job)


def change_job(
    store: SettingsStore,
    id: str,
    patch: SavedJson,
    now: datetime,
    expected: SavedJson | None = None,
) -> Job:
    """Apply `patch`, unless a key in `expected` has another value by now. Blocks."""

    def check(job: Job) -> None:
        before = edits.saved_job(store.current, id)
        refuse_edited(key for key, value in (expected or {}).items() if before.get(key) != value)
        if merge_patch(before, {key: patch[key] for key in _TIMING if key in patch}) != before:
            refuse_the_past(store.current, job, now)

    return edits.change_job(store, id, patch, check)


async def delete_job(runtime: Runtime, id: str, approval_id: str | None = None) -> None:
    """Remove the job, stop all that runs for it, and withdraw all that waits but `approval_id`.

    Its run notes and history stay.
    """
    from vault_runner.runs.finish.decide_approval import withdraw  # it loads every tool

    services, job_id = runtime.services, (await runtime.refresh()).entry(id).id
    await asyncio.to_thread(edits.delete_job, services.store, job_id)
    for run in services.ledger.runs.open():
        if run.job_id == job_id and run.ended_at is None:
            await runtime.runner.end(run, RunFailed("Its job was deleted.", fault="stopped"))
    if job_id not in (await runtime.refresh()).entries:  # a duplicate may have taken its id
        for approval in services.ledger.approvals.waiting():
            if approval.job_id == job_id and approval.id != approval_id:
                await withdraw(services, approval, "The job was deleted.")
        await services.ledger.write(services.ledger.forget_job, job_id, is_long=True)


def revert_change(store: SettingsStore, id: str, change: JobChange, now: datetime) -> Job:
    """Take back a change, unless what it set has been edited since. Blocks."""
    saved, after = edits.saved_job(store.current, id), change["after"]
    again = merge_patch(saved, after)
    refuse_edited(key for key in after if again.get(key) != saved.get(key))
    patch = _opposite(after, change["before"])
    if "schedule" in patch:  # the change may have replaced it whole
        patch["schedule"] |= change["before"]["schedule"]
    return change_job(store, id, patch, now, {key: saved.get(key) for key in after})


def _opposite(patch: SavedJson, before: SavedJson) -> SavedJson:
    return {
        key: _opposite(value, before[key])
        if isinstance(value, dict) and isinstance(before.get(key), dict)
        else before.get(key)
        for key, value in patch.items()
    }


def refuse_edited(keys: Iterable[str]) -> None:
    if edited := ", ".join(keys):
        raise Refused(f"The job's {edited} has been edited since. Nothing was changed.")


def with_schedule(
    settings: Settings, now: datetime, saved: SavedJson, zone_name: str | None = None
) -> SavedJson:
    """`saved`, with a schedule that was given in words read into its object."""
    if not isinstance(words := saved.get("schedule"), str):
        return saved
    zone = {"timezone": saved.get("timezone", zone_name)}
    stand_in = job_from(
        {"name": saved.get("name") or "New", "prompt": "-", "schedule": {"kind": "manual"}} | zone
    )
    try:
        schedule = parse_when(words, now.astimezone(settings.zone_of(stand_in)))
    except Invalid as error:
        raise Invalid(str(error), {"schedule": str(error)}) from None
    return saved | {"schedule": schedule}


def refuse_the_past(settings: Settings, job: Job, now: datetime) -> None:
    if job.enabled and (reason := completion(job, settings.zone_of(job), now, now)):
        key = "schedule.at" if job.schedule.kind == "one_shot" and not job.ends_at else "endsAt"
        raise Invalid(
            f'Job "{job.name}" would never run. {reason} Give a later `{key}`.',
            {key: "is in the past"},
        )
