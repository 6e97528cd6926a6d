"""One due-check and one health check, as `tick` and the serving host both do them."""

import asyncio
import logging
import sys
from datetime import timedelta
from functools import partial

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Refused
from vault_runner.host.jobs.proposed_edits import apply_job_approval
from vault_runner.host.runtime import Runtime
from vault_runner.runs.job_state.auto_fix import awaiting_repair
from vault_runner.runs.job_state.health import overdue_jobs, stuck_runs
from vault_runner.runs.ledger.memos import HOST
from vault_runner.runs.services import Event

_log = logging.getLogger(__name__)


class LedgerLost(Refused):
    """The ledger was damaged or taken away. Opening the vault again starts a new one."""


async def due_check(runtime: Runtime, vault_version: int | None = None) -> None:
    services = runtime.services
    if services.ledger.was_replaced():
        raise LedgerLost(f"The ledger {runtime.paths.ledger} was removed while it was in use.")
    services.vault.check_present()
    await runtime.start()
    await runtime.runner.recover()
    if services.owns_schedule:
        await runtime.scheduler.check(vault_version)
    if services.ledger.approvals.waiting():
        from vault_runner.runs.finish.decide_approval import decide_from_checkboxes

        runtime.plugins.spawn(
            decide_from_checkboxes(services, partial(apply_job_approval, services))
        )
    auto_fix(runtime)
    runtime.plugins.emit(Event("tick"))


def auto_fix(runtime: Runtime) -> None:
    if runtime.services.owns_schedule and awaiting_repair(runtime.services):
        from vault_runner.host.talk.fix import fix_unattended

        runtime.plugins.spawn(fix_unattended(runtime))


async def end_stuck_runs(runtime: Runtime) -> None:
    for run in stuck_runs(runtime.services):
        # The machine may simply have slept through it, so the job is not blamed.
        cause = "The run was stuck: it was still going long after its time limit."
        await runtime.runner.end(run, RunFailed(cause, "It will run at its next slot.", "passing"))


async def health_check(runtime: Runtime) -> None:
    services, memos = runtime.services, runtime.services.ledger.memos
    await end_stuck_runs(runtime)
    if services.owns_schedule:
        # After a sleep every job looks overdue, until the next due-check catches it up.
        late = overdue_jobs(services).items()
        overdue = sorted(
            id
            for id, slot in late
            if (run := services.ledger.runs.active(id))
            and run.status == "running"
            and run.started_at < slot
        )
        for id in set(overdue) - set(memos.get(HOST, "overdue") or ()):
            name = services.settings.jobs[id].name
            runtime.alert(f'Job "{name}" is overdue: its last run is still going.', id)
        memos.set_if_new(HOST, "overdue", overdue or None)
    if url := services.settings.options.ping_url:
        await _ping(runtime, url)
    _return_freed_memory()


async def tidy(runtime: Runtime) -> None:
    """At most once a day: drop old detail, and make sure of the ledger."""
    services, ledger = runtime.services, runtime.services.ledger
    if ledger.memos.set_if_new(HOST, "tidied", f"{services.clock():%F}"):
        kept = timedelta(days=min(services.settings.options.retention_days, 15_000))
        await asyncio.to_thread(ledger.prune, services.clock() - kept)
        await asyncio.to_thread(ledger.check)


def _return_freed_memory() -> None:
    """glibc keeps what each thread has freed, so a host that never asks for it back grows."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


async def _ping(runtime: Runtime, url: str) -> None:
    import httpx2

    problem = None
    try:
        async with asyncio.timeout(10), httpx2.AsyncClient() as client:
            status = (await client.get(url)).status_code
        problem = f"it answered {status}" if status >= 400 else None
    except (httpx2.HTTPError, TimeoutError) as error:
        problem = str(error) or type(error).__name__
    if runtime.services.ledger.memos.set_if_new(HOST, "ping_problem", problem) and problem:
        _log.warning("The ping to `pingUrl` failed: %s", problem)
