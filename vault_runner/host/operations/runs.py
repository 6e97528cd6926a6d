"""Operations on runs: their notes, their history, and taking one back."""

import asyncio
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from vault_runner.errors import NotFound, Refused
from vault_runner.host.runtime import Operations
from vault_runner.runs.approval_views import approval_view
from vault_runner.runs.finish import run_note
from vault_runner.runs.finish.decide_approval import show_withdrawn
from vault_runner.runs.finish.decide_changes import undo_items
from vault_runner.runs.finish.run_note_text import callout, item_lines
from vault_runner.runs.json_views import EventView, RunResult, RunView, event_view
from vault_runner.runs.stored_items import having, items_of_run
from vault_runner.runs.value_keys import PROGRESS
from vault_runner.scheduling.describe import moment
from vault_runner.scheduling.spans import past_instant
from vault_runner.vault.changes.items import Selection, tally


class UndoResult(RunResult):
    undone_in: list[str]
    """The notes that this undo changed."""
    tally: str
    """Such as "Undone 6 of 8"."""


class RunOperations(Operations):
    """`since` and `until` are a span back from now, such as 7d, or a date."""

    async def notes(
        self,
        job: str | None = None,
        status: str | None = None,
        since: str | None = None,
        where: Mapping[str, str] | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[dict[str, Any]]:
        """Run notes by their properties, wherever they are in the vault. Newest first."""
        await self._runtime.refresh()
        return await asyncio.to_thread(
            self._services.index.run_notes,
            {**(where or {}), **({"status": status} if status else {})},
            job=(self._job_id(job),) if job else (),
            since=self._instant(since),
            limit=limit,
            offset=offset,
        )

    async def history(
        self,
        job: str | None = None,
        agent: str | None = None,
        status: str | None = None,
        trigger: str | None = None,
        since: str | None = None,
        until: str | None = None,
        before: int | None = None,
        limit: int = 50,
        changed: bool = False,
    ) -> list[RunView]:
        """Every run in the ledger, with a note or not. For the next page, pass the last `seq`.

        `changed` keeps only the runs that changed notes.
        """
        zone = (await self._runtime.refresh()).zone
        equal = {
            "job_id": job and self._job_id(job),
            "agent": agent,
            "status": status,
            "trigger": trigger,
        }
        given = {column: value or None for column, value in equal.items()}
        runs = self._ledger.runs.page(
            given, self._instant(since), self._instant(until, True), before, limit, changed
        )
        return [self._runtime.view_of(run, zone) for run in runs]

    async def get(self, id: str) -> RunResult:
        if self._ledger.landings.of_run(id) or self._ledger.approvals.of_run(id):
            return await asyncio.to_thread(self._result, id)  # its diffs may be long
        return self._result(id)

    def _result(self, id: str) -> RunResult:
        run = self._ledger.runs.get(id)
        outcome, zone = run.outcome, run.request.zone
        items, approvals = items_of_run(self._ledger, id), self._ledger.approvals.of_run(id)
        landed = having(items, "landed")
        changed = (path for item in landed for path in (*item["paths"], *item["repaired"]))
        return RunResult(
            **self._runtime.view_of(run, zone),
            progress=self._ledger.values.get(PROGRESS.of(id)) if run.status == "running" else None,
            answer=outcome.answer,
            error=outcome.error or None,
            advice=outcome.advice or None,
            remarks=list(outcome.remarks),
            question=outcome.question.text if outcome.question else None,
            changed=list(dict.fromkeys(changed)),
            diff=outcome.diff or "".join(item["diff"] for item in landed or items),
            items=items,
            can_undo=bool(landed),
            undone=bool(items and not landed),
            approvals=[approval_view(self._ledger, each, zone) for each in approvals],
        )

    async def wait(self, id: str) -> RunResult:
        """The run's result, once it has one."""
        await self._runtime.runner.wait(id)
        return await self.get(id)

    async def events(self, id: str, after: int = 0) -> list[EventView]:
        """The run's model turns and tool calls, from the one after `seq` = `after`."""
        zone = self._ledger.runs.get(id).request.zone
        return [event_view(event, zone) for event in self._ledger.events.of_run(id, after)]

    async def decisions(
        self, job: str | None = None, limit: int = 50, before: int | None = None
    ) -> list[EventView]:
        """What the scheduler decided, and why. Newest first, from below the `seq` `before`."""
        zone = (await self._runtime.refresh()).zone
        events = self._ledger.events.decisions(job and self._job_id(job), limit, before)
        return [event_view(event, zone) for event in events]

    async def stop(self, id: str) -> RunResult:
        await self._runtime.start()
        if not await self._runtime.runner.stop(self._ledger.runs.get(id)):
            raise Refused(f"Run {id} has ended already.")
        return await self.get(id)

    async def undo(
        self, id: str, only: Selection | None = None, except_: Selection | None = None
    ) -> UndoResult:
        """Reverse the run's changes, and keep what was typed since. On an overlap, do nothing.

        `only` and `except` name items, by number or path.
        """
        settings, run = await self._runtime.refresh(), self._ledger.runs.get(id)
        undone = await asyncio.to_thread(undo_items, self._services, id, only, except_)
        for approval in undone.withdrawn:
            await show_withdrawn(self._services, approval, "The run was undone.")
        when = moment(self._services.clock(), settings.zone)
        text = f"**These changes were undone on {when}.**"
        if not undone.is_whole:
            text = callout("note", f"Undone in part on {when}", item_lines(undone.items))
        if not undone.changed:
            text = f"**An undo on {when} changed nothing: those edits had gone already.**"
        await asyncio.to_thread(run_note.append_line, self._services, run, text)
        said = tally(items_of_run(self._ledger, id)) or "Undone"
        return {**await self.get(id), "undone_in": undone.changed, "tally": said}

    def _job_id(self, job: str) -> str:
        """A deleted job still has its runs, so an unknown name is no error."""
        try:
            return self._services.settings.entry(job).id
        except NotFound:
            return job

    def _instant(self, text: str | None, day_end: bool = False) -> datetime | None:
        return (
            past_instant(text, self._services.clock(), self._services.settings.zone, day_end)
            if text
            else None
        )
