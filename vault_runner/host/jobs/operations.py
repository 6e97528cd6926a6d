"""Operations on jobs."""

import asyncio
import builtins
from typing import Any

from vault_runner.agent.gate import DEFAULT_ASSISTANT
from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.host.jobs.cards import JobCard, cards_of
from vault_runner.host.jobs.check import check_change, check_job
from vault_runner.host.jobs.saving import (
    add_job,
    change_job,
    delete_job,
    with_schedule,
)
from vault_runner.host.runtime import Operations, Runtime
from vault_runner.runs.execute.budget import end_cool_downs
from vault_runner.runs.json_views import RunView
from vault_runner.runs.request import RunRequest
from vault_runner.runs.value_keys import ALLOWED_TOOLS
from vault_runner.settings import edits
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.jobs import Job

_NOT_SETTINGS = (JobCard.__annotations__.keys() | {"allowed_tools"}) - {
    "id",
    "name",
    "description",
    "enabled",
}


class JobOperations(Operations):
    """Wherever a job is given, its `schedule` may be words, such as "weekdays at 8:30"."""

    async def list(self) -> builtins.list[JobCard]:
        return await cards_of(self._runtime, (await self._runtime.refresh()).entries.values())

    async def get(self, id: str) -> dict[str, Any]:
        """The job's settings and its card in one object, which `change` takes back as it is."""

        settings = await self._runtime.refresh()
        entry = settings.entry(id)
        allowed = {"allowed_tools": self._ledger.values.get(ALLOWED_TOOLS.of(entry.id)) or []}
        [card] = await cards_of(self._runtime, [entry])
        return {
            **card,
            **edits.saved_job(settings, entry.id),
            **allowed,
            "id": entry.id,
        }

    async def saved(self, id: str) -> SavedJson:
        """The job as it stands in data.json, valid or not."""
        return edits.saved_job(await self._runtime.refresh(), id)

    async def add(self, job: SavedJson) -> dict[str, Any]:
        await checked_job(self._runtime, job)
        added = await asyncio.to_thread(add_job, self._services, settings_in(self._runtime, job))
        return await self.get(added.id)

    async def change(self, id: str, patch: SavedJson) -> dict[str, Any]:
        """`patch` is merged in, and null removes a key."""
        settings = await self._runtime.refresh()
        patch = settings_in(self._runtime, patch, edits.saved_job(settings, id))
        await check_change(self._runtime, id, patch)
        store, now = self._services.store, self._services.clock()
        changed = await asyncio.to_thread(change_job, store, id, patch, now)
        if any(each.kind == "job_change" for each in self._ledger.approvals.waiting()):
            from vault_runner.runs.finish.decide_approval import withdraw_outdated

            await withdraw_outdated(self._services, changed.id)
        return await self.get(changed.id)

    async def pause(self, id: str) -> dict[str, Any]:
        entry = (await self._runtime.refresh()).job(id)
        if entry.enabled:
            await self._ledger.write(
                self._ledger.events.decided, entry.id, "paused", "Paused by hand."
            )
            await asyncio.to_thread(
                edits.stop_job, self._services.store, entry.id, "paused", "Paused by hand."
            )
        return await self.get(entry.id)

    async def resume(self, id: str) -> dict[str, Any]:
        """Slots count from now, and so do the errors that would pause it again."""
        return await self.change(id, {"enabled": True})

    async def delete(self, id: str) -> None:
        """Its run notes and its history stay."""
        await delete_job(self._runtime, id)

    async def run(self, id: str, dry_run: bool = False, old_notes: bool = False) -> RunView:
        """Start a run now. `runs.wait` gives its result.

        With `old_notes` it is for the notes that were there before the job, and its edits wait.
        """
        settings = await self._runtime.start()
        self._services.vault.check_present()
        job = settings.job(id)
        if old_notes and not (job.watched_globs or job.schedule.kind == "event"):
            raise Invalid(
                f'Job "{job.name}" has no old notes: no notes start it, and it watches none.'
            )
        if dry_run:
            request = RunRequest.of(settings, job, purpose="dry_run", old_notes=old_notes)
            return self._runtime.view(await self._runtime.runner.submit(request))
        await self._runtime.runner.recover()
        return self._runtime.view(
            await self._runtime.scheduler.run_now(job, self._runtime.plugins.depth.get(), old_notes)
        )

    async def stop(self, id: str) -> RunView:
        """Stop the job's run, in whichever process it is."""
        entry = (await self._runtime.start()).entry(id)
        active = self._ledger.runs.active(entry.id)
        if not active or not await self._runtime.runner.stop(active):
            raise Refused(f'Job "{entry.name}" is not running.')
        return self._runtime.view(active.id)

    async def errors(self, id: str) -> builtins.list[RunView]:
        """The runs that have failed since the job's last success, newest first."""
        entry = (await self._runtime.refresh()).entry(id)
        count = min(self._ledger.runs.streak(entry.id, 0).errors, 50)
        return [self._runtime.view(run.id) for run in self._ledger.runs.failures(entry.id, count)]

    async def revoke_tool(self, id: str, tool: str) -> None:
        """Take back an "always allow"."""

        entry = (await self._runtime.refresh()).entry(id)
        allowed = self._ledger.values.get(ALLOWED_TOOLS.of(entry.id)) or []
        if tool not in allowed:
            known = ", ".join(allowed) or "nothing"
            raise NotFound(f'"{tool}" is not always allowed for "{entry.name}". It has: {known}.')
        await self._ledger.update(
            ALLOWED_TOOLS.of(entry.id), [name for name in allowed if name != tool]
        )

    async def retry_first_model(self) -> None:
        """Go back to each first-choice model now, instead of after its 30 minutes."""
        await self._ledger.write(end_cool_downs, self._ledger.values)


async def checked_job(runtime: Runtime, saved: SavedJson) -> Job:
    """A job with the id of a saved one is taken as a change to it."""
    settings = await runtime.refresh()
    job = edits.job_from(settings_in(runtime, saved))
    await check_job(runtime, job, settings.jobs.get(str(saved.get("id"))))
    return job


def settings_in(runtime: Runtime, given: SavedJson, before: SavedJson | None = None) -> SavedJson:
    """`given` without the keys of a card, of which only `agent` names a setting."""
    saved = {key: value for key, value in given.items() if key not in _NOT_SETTINGS}
    before = before or {}
    was = before.get("agentName") or None
    agent = None if given.get("agent") == DEFAULT_ASSISTANT else given.get("agent") or None
    if "agent" in given and agent != was:
        if saved.get("agentName", was) not in (was, agent):
            raise Invalid(
                "`agent` and `agentName` name different agents. Give one of them.",
                {"agentName": "differs from `agent`"},
            )
        saved["agentName"] = agent
    settings, now = runtime.services.settings, runtime.services.clock()
    return with_schedule(settings, now, saved, before.get("timezone"))
