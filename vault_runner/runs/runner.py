"""Takes each run from its record in the ledger to its note. `_execute` is the whole way."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.limits import caps_of
from vault_runner.errors import Refused, StorageFault, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun, RunOverrides
from vault_runner.runs.execute.attempt import NothingChanged, attempt
from vault_runner.runs.execute.privacy import labelled
from vault_runner.runs.finish.commit import commit
from vault_runner.runs.finish.finalize import finalize
from vault_runner.runs.finish.land_changes import finish_interrupted
from vault_runner.runs.finish.lost_text import offer_lost_text
from vault_runner.runs.json_views import run_view
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.recovery import abort, is_abandoned, take_over
from vault_runner.runs.request import Outcome, RunRequest, stopped_by_hand
from vault_runner.runs.retry import may_retry, schedule_retry
from vault_runner.runs.run_folder import folder_problem
from vault_runner.runs.services import Event, Services
from vault_runner.runs.value_keys import STOP_ASKED
from vault_runner.scheduling.describe import moment
from vault_runner.settings.jobs import Limits

_POLL_SECONDS = 0.2
_WIND_UP_SECONDS = 0.5
_STOP_POLLS = 50  # for 10 seconds
_log = logging.getLogger(__name__)
T = TypeVar("T")


class Runner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._runs = services.ledger.runs
        self._uncommitted: set[str] = set()
        self._working: set[str] = set()
        self.on_free_worker: Callable[[], None] = lambda: None
        self._write = services.ledger.write
        self._in_hand: list[str] = []
        self.is_closing = False
        self._watcher: asyncio.Task[None] | None = None
        self._listeners: list[Callable[[str], None]] = []
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.starting: set[asyncio.Task[Any]] = set()
        """The tasks that are claiming a run."""

    @property
    def workers_in_use(self) -> int:
        return len(self._working) + len(self.starting)

    def on_task_end(self, listener: Callable[[str], None]) -> Callable[[], None]:
        """Tell `listener` of each run that this process is done with. Returns how to stop that."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def record(self, request: RunRequest) -> RunRequest:
        """Put the attempt in the ledger, as part of a claim that was given to `launch`."""
        if request.rights.leaves_note and (
            problem := folder_problem(self._services.vault, request.folder)
        ):
            raise Refused(problem)
        request = self._runs.add(request, self._services.owner.id, self._services.clock())
        self._admit(request)
        return request

    def begin(self, launching: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Make a task of work that calls `launch`, so that an idle or closing host waits for it."""
        self.starting.add(task := asyncio.create_task(launching))
        task.add_done_callback(self.starting.discard)
        return task

    async def launch(
        self, claim: Callable[[], RunRequest | None], overrides: RunOverrides | None = None
    ) -> str | None:
        """Flush `claim` to the ledger, then start the run that it gives, and return its id."""
        with ExitStack() as held:

            def claim_and_hold() -> RunRequest | None:
                if request := None if self.is_closing else claim():
                    held.enter_context(self._holding(request.id))
                return request

            request = await self._write(claim_and_hold, durable=True)
            return self._start(request, overrides or RunOverrides()) if request else None

    async def submit(
        self, request: RunRequest | Callable[[], RunRequest], overrides: RunOverrides | None = None
    ) -> str:
        """Record a run, or have a function do so, and start it."""
        claim = partial(self.record, request) if isinstance(request, RunRequest) else request
        if run_id := await asyncio.shield(self.begin(self.launch(claim, overrides))):
            return run_id
        raise Refused("The run was not started, because Vault Runner is stopping.")

    async def run_to_end(self, request: RunRequest, overrides: RunOverrides | None = None) -> Run:
        submitting = asyncio.create_task(self.submit(request, overrides))
        try:
            return await self.wait(await asyncio.shield(submitting))
        except asyncio.CancelledError:
            with suppress(Refused):
                run_id = await submitting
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
        with self._holding(run.id):
            if not await self._write(commit, self._services, run, Outcome.failed(failure)):
                return False
            if task := self.tasks.get(run.id):
                self._cancel(run.id)
                await asyncio.wait([task], timeout=_WIND_UP_SECONDS)
            await self._finalize(self._runs.get(run.id))  # with the cost of a call cut short
        return True

    async def stop(self, run: Run) -> bool:
        """Stop a run by hand. False if it ended first. A `forEach` keeps its finished items."""
        job = run.request.own_job
        if run.status == "running" and job and job.for_each is not None:
            await self._write(self._services.ledger.values.set, STOP_ASKED.of(run.id), True)
            for _ in range(_STOP_POLLS):
                if (run := self._runs.get(run.id)).ended_at:
                    await self.wait(run.id)
                    return True
                if run.status != "running" or not self._services.owner.is_alive(run.owner or ""):
                    break
                await asyncio.sleep(_POLL_SECONDS)
        return await self.end(run, stopped_by_hand())

    async def recover(self) -> None:
        """Abort the runs of dead processes, and finalize those that are committed."""
        if self._services.ledger.landings.under_way():
            with suppress(OSError, VaultRunnerError):  # it stays in the ledger for the next try
                await asyncio.to_thread(finish_interrupted, self._services)
        for run in [run for run in self._runs.open() if not self._is_in_hand(run.id)]:
            if not self._is_in_hand(run.id) and is_abandoned(self._services, run):
                with self._holding(run.id):
                    if taken := await self._write(take_over, self._services, run.id):
                        await self._finalize(taken)

    async def close(self) -> None:
        """Abort the runs that have not reached their commit, and let the others finish."""
        self.is_closing = True
        if self.starting:
            await asyncio.wait(self.starting)
        uncommitted = set(self._uncommitted)
        for run_id in uncommitted:
            self.tasks[run_id].cancel()
        for run in self._runs.open():
            is_ours = run.id in uncommitted and self._services.owner.is_mine(run.owner)
            if is_ours and (aborted := await self._write(abort, self._services, run)):
                await self._finalize(aborted)
        if finalizing := [task for id, task in self.tasks.items() if id not in uncommitted]:
            await asyncio.wait(finalizing)
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=_WIND_UP_SECONDS)
        if self._watcher:
            self._watcher.cancel()

    def _start(self, request: RunRequest, overrides: RunOverrides) -> str:
        self._uncommitted.add(request.id)
        self._working.add(request.id)
        task = asyncio.create_task(self._execute(request, overrides))
        self.tasks[request.id] = task
        task.add_done_callback(lambda _: self._forget(request.id))
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._cancel_runs_ended_elsewhere())
        return request.id

    def _is_in_hand(self, run_id: str) -> bool:
        return run_id in self.tasks or run_id in self._in_hand

    @contextmanager
    def _holding(self, run_id: str) -> Iterator[None]:
        """Inside, recovery leaves the run alone though it has no task."""
        self._in_hand.append(run_id)
        try:
            yield
        finally:
            self._in_hand.remove(run_id)

    async def _execute(self, request: RunRequest, overrides: RunOverrides) -> None:
        run = await self._wait_for_worker(request)
        if run.ended_at:
            return
        work = ActiveRun(self._services, request.as_worked, run.usage)
        entries = work.call_log.entries
        try:
            try:
                outcome = await attempt(work, run, overrides, self.run_to_end)
            finally:
                self._uncommitted.discard(run.id)
        except asyncio.CancelledError:
            with suppress(sqlite3.OperationalError):  # a call that was cut short still costs
                await entries.write(lambda: None)
            raise
        except NothingChanged:
            await entries.write(self._skip, run)
            return
        except Exception as error:
            failure = _as_failure(error)
            if may_retry(run, failure) and not work.had_outside_effect:
                ledger, now = self._services.ledger, self._services.clock()
                with suppress(sqlite3.OperationalError):  # with a full ledger it ends as an error
                    await entries.write(schedule_retry, ledger, run, failure, now)
                    return
            outcome = Outcome.failed(failure, task=work.task, remarks=tuple(work.remarks))
        if work.visibility.privacy.may_have_labelled:
            outcome = await asyncio.to_thread(labelled, work, outcome)
        if committed := await self._commit_when_able(run, outcome, work):
            await self._finalize(committed)
            await offer_lost_text(self._services)

    async def _wait_for_worker(self, request: RunRequest) -> Run:
        while (run := self._runs.get(request.id)).status == "queued":
            if not await self._write(self._admit, request):
                await asyncio.sleep(_POLL_SECONDS)
                await self.recover()  # a dead process holds its workers until it is found
        run.request = request
        return run

    def _admit(self, request: RunRequest) -> bool:
        """Take a worker, if the vault has one free across all processes."""
        options, now, job = self._services.settings.options, self._services.clock(), request.job
        seconds = caps_of(options, job.limits if job else Limits(), None).seconds
        needs_worker = not request.caller_id and (job is None or job.schedule.takes_worker)
        if needs_worker and self._runs.workers_busy() >= options.max_concurrent_runs:
            return False
        return self._runs.admit(request.id, now, now + timedelta(seconds=seconds.value))

    def _skip(self, run: Run) -> None:
        slot = moment(run.slot or run.started_at, run.request.zone)
        self._runs.discard(run.id)
        why = f"Skipped the slot of {slot}: nothing that the job watches has changed."
        self._services.ledger.events.decided(run.job_id, "skipped", why)

    async def _commit_when_able(self, run: Run, outcome: Outcome, work: ActiveRun) -> Run | None:
        """Commit, trying for as long as the ledger's disk is full: the answer is paid for."""
        held, committing = False, partial(commit, self._services, run, outcome, work)
        durable = bool(work.approval_requests)
        is_long = bool(durable or work.to_land or work.memory.handed)
        while True:
            try:
                return await work.call_log.entries.write(
                    committing, durable=durable, is_long=is_long
                )
            except sqlite3.OperationalError as error:
                if self.is_closing:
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

    async def _finalize(self, run: Run) -> None:
        """Land the changes, write the note, and tell the plugins if they are loaded."""
        services = self._services
        run, is_ours_to_announce = await finalize(services, run, partial(self._free_worker, run.id))
        if is_ours_to_announce:
            request, outcome = run.request, run.outcome
            view = run_view(run, services.vault.name, request.zone)
            alerts = (*outcome.alerts, *filter(None, [run.trouble]))
            services.extensions.emit(
                Event("run_finished", request.job, view, outcome, alerts, request.depth)
            )

    def _free_worker(self, run_id: str) -> None:
        """The next run should see this one's changes, but need not wait for its note."""
        self._working.discard(run_id)
        if not self.is_closing:
            self.on_free_worker()

    async def _cancel_runs_ended_elsewhere(self) -> None:
        while self._uncommitted:
            await asyncio.sleep(_POLL_SECONDS)
            for run_id in self._uncommitted - self._runs.unended_ids(self._services.owner.id):
                self._cancel(run_id)

    def _cancel(self, run_id: str) -> None:
        if run_id in self._uncommitted:
            self.tasks[run_id].cancel()

    def _forget(self, run_id: str) -> None:
        task = self.tasks.pop(run_id)
        self._uncommitted.discard(run_id)
        if not task.cancelled() and (error := task.exception()):
            _log.error("Run %s could not be recorded in the ledger: %s", run_id, error)
        self._free_worker(run_id)
        if not self.is_closing:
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
