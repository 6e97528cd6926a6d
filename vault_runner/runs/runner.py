"""Carries runs from their claim to their note, and finishes what a dead process left."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.limits import caps_of
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.parts import Event, Parts
from vault_runner.runs.request import ABORTED, Outcome, RunRequest
from vault_runner.runs.views import run_view
from vault_runner.scheduling.words import moment
from vault_runner.settings.jobs import Limits

if TYPE_CHECKING:
    from vault_runner.runs.active import ActiveRun, Extras

RETRY_MINUTES = (5, 15, 30)
LONGEST_WAIT = timedelta(hours=24)
_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


class Runner:
    """The modules that do the work are imported on first use, so that listing jobs is quick."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._runs = parts.ledger.runs
        self._working: set[str] = set()
        self._settling: set[str] = set()
        self._closing = False
        self._watcher: asyncio.Task[None] | None = None
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.started: list[str] | None = None
        """While this is a list, the id of each run that starts is added to it."""
        self.announces = False
        """Off until plugins are loaded. Until then, announcements wait in the ledger."""
        self.on_free_worker: Callable[[], None] = lambda: None

    def record(self, request: RunRequest) -> RunRequest:
        """Put the attempt in the ledger. `start` it once that is committed."""
        request = self._runs.add(request, self._parts.owner.id, self._parts.clock())
        self._admit(request)
        return request

    def start(self, request: RunRequest, extras: Extras | None = None) -> str:
        self._working.add(request.id)
        if self.started is not None:
            self.started.append(request.id)
        self.tasks[request.id] = task = asyncio.create_task(self._carry(request, extras))
        task.add_done_callback(lambda _: self._forget(request.id))
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._cancel_what_others_end())
        return request.id

    def submit(self, request: RunRequest, extras: Extras | None = None) -> str:
        with self._parts.ledger.transaction(durable=True):
            request = self.record(request)
        return self.start(request, extras)

    async def run_to_end(self, request: RunRequest, extras: Extras | None = None) -> Run:
        run_id = self.submit(request, extras)
        try:
            return await self.wait(run_id)
        except asyncio.CancelledError:
            if run_id in self._working and not self.tasks[run_id].cancelling():
                await self.end(
                    self._runs.get(run_id), RunFailed("Its caller ended.", fault="stopped")
                )
            raise

    async def wait(self, run_id: str) -> Run:
        """Until the run has ended and is settled, or waits to be tried again, in any process."""
        while True:
            if task := self.tasks.get(run_id):
                await asyncio.wait([task])
            if (run := self._runs.get(run_id)).owner is None:
                return run
            await asyncio.sleep(_POLL_SECONDS)
            await self.recover()

    async def end(self, run: Run, failure: RunFailed) -> bool:
        """End a run from outside, whichever process has it. False if it ended first."""
        from vault_runner.runs.commit import commit

        if not commit(self._parts, run, Outcome.failed(failure)):
            return False
        if run.id in self._working:
            self.tasks[run.id].cancel()
        await self._settle(run.id)
        return True

    async def recover(self) -> None:
        """Abort the runs of dead processes, and settle what is committed but not yet written."""
        parts = self._parts
        if parts.ledger.landings.under_way():
            from vault_runner.runs.transactions import finish_interrupted

            with suppress(OSError, VaultRunnerError):  # it stays in the ledger for the next try
                await asyncio.to_thread(finish_interrupted, parts)
        for run_id in [run.id for run in self._runs.open() if self._is_abandoned(run)]:
            run = self._runs.get(run_id)  # it may have moved on while others were settled
            if not self._is_abandoned(run):
                continue
            if run.ended_at is None:
                taken = self._abort(run)
            else:
                taken = self._runs.update(run.id, {"owner": run.owner}, owner=parts.owner.id)
            if taken:
                await self._settle(run.id)

    async def close(self) -> None:
        """Abort what is in flight. What is past its commit point is finished."""
        self.on_free_worker, self._closing = lambda: None, True
        working = set(self._working)
        for run_id in working:
            self.tasks[run_id].cancel()
        for run in self._runs.open():
            if run.id in working and self._parts.owner.is_mine(run.owner) and self._abort(run):
                await self._settle(run.id)
        if settling := [task for id, task in self.tasks.items() if id not in working]:
            await asyncio.wait(settling)
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=0.5)
        if self._watcher:
            self._watcher.cancel()

    async def _carry(self, request: RunRequest, extras: Extras | None) -> None:
        from vault_runner.runs.active import ActiveRun, Extras
        from vault_runner.runs.attempt import attempt

        while (run := self._runs.get(request.id)).status == "queued":
            if not self._admit(request):
                await asyncio.sleep(_POLL_SECONDS)
                await self.recover()  # a dead process holds its workers until it is found
        if run.ended_at:
            return
        work = ActiveRun(self._parts, request, run.usage)
        try:
            outcome = await attempt(work, extras or Extras(), self.run_to_end)
        except Exception as error:
            failure = _as_failure(error)
            with suppress(sqlite3.OperationalError):  # then it is held, and ends as an error
                if self._wait_to_retry(run, work, failure):
                    return
            outcome = Outcome.failed(failure, task=work.task, remarks=tuple(work.remarks))
        self._working.discard(run.id)
        if outcome is None:
            self._skip(run)
            return
        if await self._commit_when_able(run, outcome, work):
            await self._settle(run.id)

    async def _commit_when_able(self, run: Run, outcome: Outcome, work: ActiveRun) -> bool:
        """The answer is paid for, so it is held for as long as the ledger's disk is full."""
        from vault_runner.runs.commit import commit

        held = False
        while True:
            try:
                work.books.catch_up()
                return await asyncio.to_thread(commit, self._parts, run, outcome, work)
            except sqlite3.OperationalError as error:
                if self._closing:
                    raise
                if not held:
                    _log.warning(
                        "The outcome of run %s is held in memory, because the ledger cannot be "
                        "written: %s. Make room on its disk; quitting first loses the outcome.",
                        run.id,
                        error,
                    )
                held = True
                await asyncio.sleep(_POLL_SECONDS)

    def _is_abandoned(self, run: Run) -> bool:
        """One of our own that nothing is carrying was dropped when the ledger failed."""
        if run.status == "waiting" or run.id in self.tasks or run.id in self._settling:
            return False
        if run.ended_at and not (run.owner or run.to_land or run.to_note):
            return run.to_announce and self.announces
        owner = self._parts.owner
        return run.owner is None or owner.is_mine(run.owner) or not owner.is_alive(run.owner)

    def _admit(self, request: RunRequest) -> bool:
        """Take a worker, if the vault has one free across all processes."""
        options, now = self._parts.settings.options, self._parts.clock()
        seconds = caps_of(options, request.job.limits if request.job else Limits(), None).seconds
        needs_worker = not (request.caller_id or (request.job and request.job.is_heartbeat))
        with self._parts.ledger.transaction():
            if needs_worker and self._runs.workers_busy() >= options.max_concurrent_runs:
                return False
            deadline = now + timedelta(seconds=seconds.value)
            return self._runs.update(
                request.id,
                {"status": "queued"},
                status="running",
                started_at=now,
                deadline=deadline,
            )

    def _wait_to_retry(self, run: Run, work: ActiveRun, failure: RunFailed) -> bool:
        unattended = run.purpose == "job" and run.trigger != "manual"
        if not (unattended and failure.fault == "passing") or work.had_outside_effect:
            return False
        if run.tries >= len(RETRY_MINUTES):
            return False
        # A short Retry-After was heeded by the quick retries, and did not help.
        asked = timedelta(seconds=failure.retry_after or 0)
        wait = (
            asked if asked > timedelta(seconds=15) else timedelta(minutes=RETRY_MINUTES[run.tries])
        )
        retry_at, ledger = self._parts.clock() + min(wait, LONGEST_WAIT), self._parts.ledger
        work.books.catch_up()
        with ledger.transaction():
            if self._runs.update(
                run.id,
                {"status": "running"},
                status="waiting",
                owner=None,
                retry_at=retry_at,
                tries=run.tries + 1,
                summary=failure.cause,
                reserved=0,
            ):
                again = f"{failure.cause} Trying again at {moment(retry_at, run.request.zone)}."
                ledger.events.decided(run.job_id, "waiting", again, run.id)
        return True

    def _skip(self, run: Run) -> None:
        slot = moment(run.slot or run.started_at, run.request.zone)
        with self._parts.ledger.transaction():
            self._runs.discard(run.id)
            why = f"Skipped the slot of {slot}: nothing that the job watches has changed."
            self._parts.ledger.events.decided(run.job_id, "skipped", why)

    def _abort(self, run: Run) -> bool:
        from vault_runner.runs.commit import commit

        return commit(self._parts, run, Outcome(status="aborted", error=ABORTED))

    async def _settle(self, run_id: str) -> None:
        from vault_runner.runs.settling import settle

        self._settling.add(run_id)
        try:
            run = await asyncio.to_thread(settle, self._parts, run_id)
        finally:
            self._settling.discard(run_id)
        if self.announces and self._runs.update(run_id, {"to_announce": True}, to_announce=False):
            request, outcome = run.request, run.outcome
            view = run_view(run, self._parts.vault.name, request.zone)
            alerts = (*outcome.alerts, *filter(None, [run.trouble]))
            self._parts.extensions.emit(
                Event("run_finished", request.job, view, outcome, alerts, request.depth)
            )

    async def _cancel_what_others_end(self) -> None:
        while self._working:
            await asyncio.sleep(_POLL_SECONDS)
            for run_id in self._working - self._runs.unended_ids(self._parts.owner.id):
                self.tasks[run_id].cancel()

    def _forget(self, run_id: str) -> None:
        task = self.tasks.pop(run_id)
        self._working.discard(run_id)
        if not task.cancelled() and (error := task.exception()):
            _log.error("Run %s could not be recorded in the ledger: %s", run_id, error)
        self.on_free_worker()


def _as_failure(error: Exception) -> RunFailed:
    if isinstance(error, RunFailed):
        return error
    if isinstance(error, VaultRunnerError):
        return RunFailed(str(error), fault="passing" if isinstance(error, StorageFault) else "own")
    if isinstance(error, sqlite3.OperationalError):
        return RunFailed(
            f"The ledger could not be written: {error}.", "Make room on its disk.", "passing"
        )
    _log.error("A run failed unexpectedly", exc_info=error)
    return RunFailed(
        f"Vault Runner met an unexpected error: {type(error).__name__}: {error}",
        "The log file, which `vault-runner doctor` names, has the details.",
    )
