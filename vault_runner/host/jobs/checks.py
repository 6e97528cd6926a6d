"""The one check of a job that is about to be saved, previewed or proposed."""

import asyncio
from dataclasses import replace

from vault_runner.host.jobs.saving import refuse_the_past
from vault_runner.host.runtime import Runtime
from vault_runner.host.save_checks import check_save
from vault_runner.settings.edits import SavedJson, job_from, patched_job
from vault_runner.settings.jobs import Job

_TIMING = ("schedule", "ends_at", "enabled")
_TOOLS = ("steps", "tools", "for_each", "form", "then", "output")


async def check_job(runtime: Runtime, job: Job, before: Job | None = None) -> None:
    """Raise Invalid, with the key at fault, for what would keep the job from doing its work.

    `before` is the job as it is saved. Its faults do not stand in the way of other changes.
    """
    services, settings = runtime.services, runtime.services.settings

    def changes(*keys: str) -> bool:
        return before is None or any(getattr(job, key) != getattr(before, key) for key in keys)

    if changes(*_TIMING):
        refuse_the_past(settings, job, services.clock())
    if before is None and job.id in settings.entries:  # saving gives it another id
        job = job.model_copy(update={"id": f"{job.id}~new"})
    with_job = replace(settings, entries=settings.entries | {job.id: job})
    await asyncio.to_thread(check_save, services.vault, settings, with_job)
    if changes("changes", *_TOOLS) and job.names_tools:
        from vault_runner.host.jobs.tool_checks import check_tools  # it loads every tool

        await check_tools(runtime, job)


async def check_change(runtime: Runtime, id: str, patch: SavedJson) -> Job:
    """The same for a change to a saved job. Returns the job as it would be."""
    settings = runtime.services.settings
    job = job_from(patched_job(settings, id, patch))
    await check_job(runtime, job, settings.jobs.get(settings.entry(id).id))
    return job
