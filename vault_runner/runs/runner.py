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
from vault_runner.runs.json_views import run_view
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.request import ABORTED, Outcome, RunRequest
from vault_runner.runs.services import Event, Services
from vault_runner.scheduling.describe import moment
from vault_runner.settings.jobs import Limits

if TYPE_CHECKING:
    from vault_runner.runs.execute.active_run import ActiveRun, RunOverrides

RETRY_MINUTES = (5, 15, 30)
LONGEST_WAIT = timedelta(hours=24)
_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


class Runner:
    """The modules that do the work are imported on first use, so that listing jobs is quick."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._runs = services.ledger.runs
        self._working: set[str] = set()
        self._finalizing: set[str] = set()
        self._closing = False
        self._watcher: asyncio.Task[None] | None = None
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.started: list[str] | None = None
        """While this is a list, the id of each run that starts is added to it."""
        self.plugins_loaded = False
        """Off until plugins are loaded. Until then, announcements wait in the ledger."""
        self.on_free_worker: Callable[[], None] = lambda: None

    def record(self, request: RunRequest) -> RunRequest:
        """Put the attempt in the ledger. `start` it once that is committed."""
        request = self._runs.add(request, self._services.owner.id, self._services.clock())
        self._admit(request)
        return request

    def start(self, request: RunRequest, overrides: RunOverrides | None = None) -> str:
        self._working.add(request.id)
        if self.started is not None:
            self.started.append(request.id)
        self.tasks[request.id] = task = asyncio.create_task(self._execute(request, overrides))
        task.add_done_callback(lambda _: self._forget(request.id))
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._cancel_what_others_end())
        return request.id

    def submit(self, request: RunRequest, overrides: RunOverrides | None = None) -> str:
        with self._services.ledger.transaction(durable=True):
            request = self.record(request)
        return self.start(request, overrides)

    async def run_to_end(self, request: RunRequest, overrides: RunOverrides | None = None) -> Run:
        run_id = self.submit(request, overrides)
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
        from vault_runner.runs.finish.commit import commit

        if not commit(self._services, run, Outcome.failed(failure)):
            return False
        if run.id in self._working:
            self.tasks[run.id].cancel()
        await self._finalize(run.id)
        return True

    async def recover(self) -> None:
        """Abort the runs of dead processes, and settle what is committed but not yet written."""
        services = self._services
        if services.ledger.landings.under_way():
            from vault_runner.runs.finish.land_changes import finish_interrupted

            with suppress(OSError, VaultRunnerError):  # it stays in the ledger for the next try
                await asyncio.to_thread(finish_interrupted, services)
        for run_id in [run.id for run in self._runs.open() if self._is_abandoned(run)]:
            run = self._runs.get(run_id)  # it may have moved on while others were settled
            if not self._is_abandoned(run):
                continue
            if run.ended_at is None:
                taken = self._abort(run)
            else:
                taken = self._runs.update(run.id, {"owner": run.owner}, owner=services.owner.id)
            if taken:
                await self._finalize(run.id)

    async def close(self) -> None:
        """Abort what is in flight. What is past its commit point is finished."""
        self.on_free_worker, self._closing = lambda: None, True
        working = set(self._working)
        for run_id in working:
            self.tasks[run_id].cancel()
        for run in self._runs.open():
            if run.id in working and self._services.owner.is_mine(run.owner) and self._abort(run):
                await self._finalize(run.id)
        if finalizing := [task for id, task in self.tasks.items() if id not in working]:
            await asyncio.wait(finalizing)
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=0.5)
        if self._watcher:
            self._watcher.cancel()

    async def _execute(self, request: RunRequest, overrides: RunOverrides | None) -> None:
        from vault_runner.runs.execute.active_run import ActiveRun, RunOverrides
        from vault_runner.runs.execute.attempt import attempt

        while (run := self._runs.get(request.id)).status == "queued":
            if not self._admit(request):
                await asyncio.sleep(_POLL_SECONDS)
                await self.recover()  # a dead process holds its workers until it is found
        if run.ended_at:
            return
        work = ActiveRun(self._services, request, run.usage)
        try:
            outcome = await attempt(work, overrides or RunOverrides(), self.run_to_end)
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
            await self._finalize(run.id)

    async def _commit_when_able(self, run: Run, outcome: Outcome, work: ActiveRun) -> bool:
        """The answer is paid for, so it is held for as long as the ledger's disk is full."""
        from vault_runner.runs.finish.commit import commit

        held = False
        while True:
            try:
                work.call_log.flush()
                return await asyncio.to_thread(commit, self._services, run, outcome, work)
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
        if run.status == "waiting" or run.id in self.tasks or run.id in self._finalizing:
            return False
        if run.ended_at and not (run.owner or run.to_land or run.to_note):
            return run.to_announce and self.plugins_loaded
        owner = self._services.owner
        return run.owner is None or owner.is_mine(run.owner) or not owner.is_alive(run.owner)

    def _admit(self, request: RunRequest) -> bool:
        """Take a worker, if the vault has one free across all processes."""
        options, now = self._services.settings.options, self._services.clock()
        seconds = caps_of(options, request.job.limits if request.job else Limits(), None).seconds
        needs_worker = not (request.caller_id or (request.job and request.job.is_heartbeat))
        with self._services.ledger.transaction():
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
        retry_at, ledger = self._services.clock() + min(wait, LONGEST_WAIT), self._services.ledger
        work.call_log.flush()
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
        with self._services.ledger.transaction():
            self._runs.discard(run.id)
            why = f"Skipped the slot of {slot}: nothing that the job watches has changed."
            self._services.ledger.events.decided(run.job_id, "skipped", why)

    def _abort(self, run: Run) -> bool:
        from vault_runner.runs.finish.commit import commit

        return commit(self._services, run, Outcome(status="aborted", error=ABORTED))

    async def _finalize(self, run_id: str) -> None:
        from vault_runner.runs.finish.finalize import finalize

        self._finalizing.add(run_id)
        try:
            run = await asyncio.to_thread(finalize, self._services, run_id)
        finally:
            self._finalizing.discard(run_id)
        if self.plugins_loaded and self._runs.update(
            run_id, {"to_announce": True}, to_announce=False
        ):
            request, outcome = run.request, run.outcome
            view = run_view(run, self._services.vault.name, request.zone)
            alerts = (*outcome.alerts, *filter(None, [run.trouble]))
            self._services.extensions.emit(
                Event("run_finished", request.job, view, outcome, alerts, request.depth)
            )

    async def _cancel_what_others_end(self) -> None:
        while self._working:
            await asyncio.sleep(_POLL_SECONDS)
            for run_id in self._working - self._runs.unended_ids(self._services.owner.id):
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
