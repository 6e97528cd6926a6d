"""Operations on what a job remembers of its notes, rows and feed entries."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import datetime

from typing_extensions import TypedDict

from vault_runner.errors import Refused
from vault_runner.host.runtime import Operations
from vault_runner.runs.json_views import iso
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.items import RETRIES, MemoryState, Remembered
from vault_runner.runs.memory import by_hand
from vault_runner.runs.memory.sources import DECLINED
from vault_runner.runs.request import RunRequest
from vault_runner.runs.triggers.file_events import note_event
from vault_runner.settings.jobs import Job


class RememberedItem(TypedDict):
    name: str
    """A note's path, or a row's label."""
    state: MemoryState
    at: str | None
    error: str | None
    tries_left: int | None
    """For one that failed."""
    run_id: str | None


class JobMemory(TypedDict):
    is_in_use: bool
    """Whether the job remembers anything, or has a source that it would."""
    counts: dict[MemoryState, int]
    """Of the items that are still in their source."""
    items: list[RememberedItem]
    """The latest of each state, the failed ones first."""
    declined_edits: list[str]
    old_notes: int
    """How many notes a run with `old_notes` would go through."""


_ORDER: tuple[MemoryState, ...] = ("failed", "waiting", "due", "declined", "done", "skipped")


class MemoryOperations(Operations):
    """`items` are names as `get` gives them. Those that change the memory return it."""

    async def get(self, id: str, state: MemoryState | None = None, limit: int = 20) -> JobMemory:
        """What the job remembers: up to `limit` items of each state, or of one."""
        job = (await self._runtime.refresh()).job(id)
        return await asyncio.to_thread(self._memory, job, (state,) if state else _ORDER, limit)

    async def retry(self, id: str, items: Sequence[str] = ()) -> JobMemory:
        """Have the next run take the failed items, or these of them."""
        return await self._change(id, by_hand.retry, items)

    async def skip(self, id: str, items: Sequence[str] = ()) -> JobMemory:
        """Give up on the failed items, or on these of them."""
        return await self._change(id, by_hand.skip, items)

    async def forget(self, id: str, items: Sequence[str] = ()) -> JobMemory:
        """Forget these items, or all, so that they are new again. Declined edits go with them."""
        return await self._change(id, by_hand.forget, items)

    async def start_from_now(self, id: str) -> JobMemory:
        """Read the job's sources, with no model and no edits, and pass over all that they hold."""
        settings = await self._runtime.start()
        job = self._idle(settings.job(id))
        request = RunRequest.of(settings, job, purpose="dry_run", starts_from_now=True)
        (await self._runtime.runner.run_to_end(request)).outcome.succeeded()
        return await self.get(job.id)

    async def _change(
        self, id: str, change: Callable[[Ledger, str, Sequence[str]], None], items: Sequence[str]
    ) -> JobMemory:
        job = self._idle((await self._runtime.refresh()).job(id))
        await self._ledger.write(change, self._ledger, job.id, items, durable=True, is_long=True)
        return await self.get(job.id)

    def _idle(self, job: Job) -> Job:
        if (active := self._ledger.runs.active(job.id)) and active.status != "waiting":
            raise Refused(f'Job "{job.name}" is running (run {active.id}). Wait, or stop it.')
        return job

    def _memory(self, job: Job, states: Sequence[MemoryState], limit: int) -> JobMemory:
        table, zone = self._ledger.items, self._services.settings.zone_of(job)

        def view(row: Remembered) -> RememberedItem:
            return RememberedItem(
                name=row.name,
                state=row.state,
                at=iso(datetime.fromtimestamp(row.at, zone), zone) if row.at else None,
                error=row.error or None,
                tries_left=max(0, RETRIES + 1 - row.tries) if row.state == "failed" else None,
                run_id=row.run_id or None,
            )

        rows = [row for state in states for row in table.latest(job.id, state, limit, DECLINED)]
        edits = sorted(table.of_source(job.id, DECLINED), key=lambda row: -row.at)
        counts = table.counts(job.id, DECLINED)
        has_new_steps = any({"new", "changed"} & step.model_fields_set for step in job.steps)
        return JobMemory(
            is_in_use=bool(counts or edits or job.watch or note_event(job) or has_new_steps),
            counts={state: counts[state] for state in _ORDER if state in counts},
            items=list({(row.name, row.place, row.state): view(row) for row in rows}.values()),
            declined_edits=list(dict.fromkeys(row.label for row in edits))[:limit],
            old_notes=by_hand.count_old_notes(self._services, job),
        )
