"""Takes each run from its record in the ledger to its note. `_execute` is the whole way."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.limits import caps_of
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun, RunOverrides
from vault_runner.runs.execute.attempt import NothingChanged, attempt
from vault_runner.runs.finish.commit import commit
from vault_runner.runs.finish.finalize import finalize
from vault_runner.runs.finish.land_changes import finish_interrupted
from vault_runner.runs.json_views import run_view
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.recovery import abort, take_over_abandoned
from vault_runner.runs.request import Outcome, RunRequest
from vault_runner.runs.retry import may_retry, schedule_retry
from vault_runner.runs.services import Event, Services
from vault_runner.scheduling.describe import moment
from vault_runner.settings.jobs import Limits

_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


class Runner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._runs = services.ledger.runs
        self._uncommitted: set[str] = set()
        self._finalizing: set[str] = set()
        self._closing = False
        self._watcher: asyncio.Task[None] | None = None
        self._listeners: list[Callable[[str], None]] = []
        self.tasks: dict[str, asyncio.Task[None]] = {}

    def on_task_end(self, listener: Callable[[str], None]) -> Callable[[], None]:
        """Tell `listener` of each run that this process is done with. Returns how to stop that."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def record(self, request: RunRequest) -> RunRequest:
        """Put the attempt in the ledger. `start` it once that is committed."""
        request = self._runs.add(request, self._services.owner.id, self._services.clock())
        self._admit(request)
        return request

    def start(self, request: RunRequest, overrides: RunOverrides | None = None) -> str:
        self._uncommitted.add(request.id)
        task = asyncio.create_task(self._execute(request, overrides or RunOverrides()))
        self.tasks[request.id] = task
        task.add_done_callback(lambda _: self._forget(request.id))
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._cancel_runs_ended_elsewhere())
        return request.id

    def submit(self, request: RunRequest, overrides: RunOverrides | None = None) -> str:
        """Record a run, and start it."""
        with self._services.ledger.transaction(durable=True):
            request = self.record(request)
        return self.start(request, overrides)

    async def run_to_end(self, request: RunRequest, overrides: RunOverrides | None = None) -> Run:
        run_id = self.submit(request, overrides)
        try:
            return await self.wait(run_id)
        except asyncio.CancelledError:
            if run_id in self._uncommitted and not self.tasks[run_id].cancelling():
                stopped = RunFailed("Its caller ended.", fault="stopped")
                await self.end(self._runs.get(run_id), stopped)
            raise

    async def wait(self, run_id: str) -> Run:
        """Wait until the run is finalized, or waits for a retry, whichever process has it."""
        while True:
            if task := self.tasks.get(run_id):
                await asyncio.wait([task])
            if (run := self._runs.get(run_id)).owner is None:
                return run
            await asyncio.sleep(_POLL_SECONDS)
            await self.recover()

    async def end(self, run: Run, failure: RunFailed) -> bool:
        """End a run from outside, whichever process has it. False if it ended first."""
        if not commit(self._services, run, Outcome.failed(failure)):
            return False
        if run.id in self._uncommitted:
            self.tasks[run.id].cancel()
        await self._finalize(run.id)
        return True

    async def recover(self) -> None:
        """Abort the runs of dead processes, and finalize those that are committed."""
        if self._services.ledger.landings.under_way():
            with suppress(OSError, VaultRunnerError):  # it stays in the ledger for the next try
                await asyncio.to_thread(finish_interrupted, self._services)
        for run_id in take_over_abandoned(
            self._services, lambda id: id in self.tasks or id in self._finalizing
        ):
            await self._finalize(run_id)

    async def close(self) -> None:
        """Abort the runs that have not reached their commit, and let the others finish."""
        self._closing = True
        uncommitted = set(self._uncommitted)
        for run_id in uncommitted:
            self.tasks[run_id].cancel()
        for run in self._runs.open():
            is_ours = run.id in uncommitted and self._services.owner.is_mine(run.owner)
            if is_ours and abort(self._services, run):
                await self._finalize(run.id)
        if finalizing := [task for id, task in self.tasks.items() if id not in uncommitted]:
            await asyncio.wait(finalizing)
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=0.5)
        if self._watcher:
            self._watcher.cancel()

    async def _execute(self, request: RunRequest, overrides: RunOverrides) -> None:
        run = await self._wait_for_worker(request)
        if run.ended_at:
            return
        work = ActiveRun(self._services, request, run.usage)
        try:
            outcome = await attempt(work, overrides, self.run_to_end)
        except NothingChanged:
            self._skip(run)
            return
        except Exception as error:
            failure = _as_failure(error)
            if may_retry(run, failure) and not work.had_outside_effect:
                with suppress(sqlite3.OperationalError):  # with a full ledger it ends as an error
                    work.call_log.flush()
                    schedule_retry(self._services.ledger, run, failure, self._services.clock())
                    return
            outcome = Outcome.failed(failure, task=work.task, remarks=tuple(work.remarks))
        self._uncommitted.discard(run.id)
        if await self._commit_when_able(run, outcome, work):
            await self._finalize(run.id)

    async def _wait_for_worker(self, request: RunRequest) -> Run:
        while (run := self._runs.get(request.id)).status == "queued":
            if not self._admit(request):
                await asyncio.sleep(_POLL_SECONDS)
                await self.recover()  # a dead process holds its workers until it is found
        return run

    def _admit(self, request: RunRequest) -> bool:
        """Take a worker, if the vault has one free across all processes."""
        options, now, job = self._services.settings.options, self._services.clock(), request.job
        seconds = caps_of(options, job.limits if job else Limits(), None).seconds
        needs_worker = not request.caller_id and (job is None or job.schedule.takes_worker)
        with self._services.ledger.transaction():
            if needs_worker and self._runs.workers_busy() >= options.max_concurrent_runs:
                return False
            return self._runs.admit(request.id, now, now + timedelta(seconds=seconds.value))

    def _skip(self, run: Run) -> None:
        self._uncommitted.discard(run.id)
        slot = moment(run.slot or run.started_at, run.request.zone)
        with self._services.ledger.transaction():
            self._runs.discard(run.id)
            why = f"Skipped the slot of {slot}: nothing that the job watches has changed."
            self._services.ledger.events.decided(run.job_id, "skipped", why)

    async def _commit_when_able(self, run: Run, outcome: Outcome, work: ActiveRun) -> bool:
        """Commit, trying for as long as the ledger's disk is full: the answer is paid for."""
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

    async def _finalize(self, run_id: str) -> None:
        """Land the changes, write the note, and tell the plugins if they are loaded."""
        services = self._services
        self._finalizing.add(run_id)
        try:
            run = await asyncio.to_thread(finalize, services, run_id)
        finally:
            self._finalizing.discard(run_id)
        if services.extensions.are_loaded and self._runs.mark_announced(run_id):
            request, outcome = run.request, run.outcome
            view = run_view(run, services.vault.name, request.zone)
            alerts = (*outcome.alerts, *filter(None, [run.trouble]))
            services.extensions.emit(
                Event("run_finished", request.job, view, outcome, alerts, request.depth)
            )

    async def _cancel_runs_ended_elsewhere(self) -> None:
        while self._uncommitted:
            await asyncio.sleep(_POLL_SECONDS)
            for run_id in self._uncommitted - self._runs.unended_ids(self._services.owner.id):
                self.tasks[run_id].cancel()

    def _forget(self, run_id: str) -> None:
        task = self.tasks.pop(run_id)
        self._uncommitted.discard(run_id)
        if not task.cancelled() and (error := task.exception()):
            _log.error("Run %s could not be recorded in the ledger: %s", run_id, error)
        if not self._closing:
            for listener in [*self._listeners]:
                listener(run_id)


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
