"""One due-check and one health check, as `tick` and the serving host both do them."""

import asyncio
import logging
import sys
from datetime import timedelta
from functools import partial

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Refused
from vault_runner.host.core import Core
from vault_runner.host.job_changes import edit_jobs
from vault_runner.runs.health import overdue_jobs, stuck_runs
from vault_runner.runs.ledger.carried import HOST
from vault_runner.runs.parts import Event
from vault_runner.runs.repairs import awaiting_repair

_log = logging.getLogger(__name__)


class LedgerLost(Refused):
    """The ledger was damaged or taken away. Opening the vault again starts a new one."""


async def due_check(core: Core, vault_version: int | None = None) -> None:
    parts = core.parts
    if parts.ledger.was_replaced():
        raise LedgerLost(f"The ledger {core.places.ledger} was removed while it was in use.")
    parts.vault.check_present()
    await core.start()
    await core.runner.recover()
    if parts.owns_schedule:
        await core.scheduler.check(vault_version)
    if parts.ledger.approvals.waiting():
        from vault_runner.runs.approvals import follow_ticks

        core.plugins.spawn(follow_ticks(parts, partial(edit_jobs, parts)))
    auto_fix(core)
    core.plugins.emit(Event("tick"))


def auto_fix(core: Core) -> None:
    if core.parts.owns_schedule and awaiting_repair(core.parts):
        from vault_runner.host.fixing import fix_unattended

        core.plugins.spawn(fix_unattended(core))


async def end_stuck_runs(core: Core) -> None:
    for run in stuck_runs(core.parts):
        # The machine may simply have slept through it, so the job is not blamed.
        cause = "The run was stuck: it was still going long after its time limit."
        await core.runner.end(run, RunFailed(cause, "It will run at its next slot.", "passing"))


async def health_check(core: Core) -> None:
    parts, memos = core.parts, core.parts.ledger.memos
    await end_stuck_runs(core)
    if parts.owns_schedule:
        # After a sleep every job looks overdue, until the next due-check catches it up.
        late = overdue_jobs(parts).items()
        overdue = sorted(
            id
            for id, slot in late
            if (run := parts.ledger.runs.active(id))
            and run.status == "running"
            and run.started_at < slot
        )
        for id in set(overdue) - set(memos.get(HOST, "overdue") or ()):
            name = parts.settings.jobs[id].name
            core.alert(f'Job "{name}" is overdue: its last run is still going.', id)
        memos.set_if_new(HOST, "overdue", overdue or None)
    if url := parts.settings.options.ping_url:
        await _ping(core, url)
    _return_freed_memory()


async def tidy(core: Core) -> None:
    """At most once a day: drop old detail, and make sure of the ledger."""
    parts, ledger = core.parts, core.parts.ledger
    if ledger.memos.set_if_new(HOST, "tidied", f"{parts.clock():%F}"):
        kept = timedelta(days=min(parts.settings.options.retention_days, 15_000))
        await asyncio.to_thread(ledger.prune, parts.clock() - kept)
        await asyncio.to_thread(ledger.check)


def _return_freed_memory() -> None:
    """glibc keeps what each thread has freed, so a host that never asks for it back grows."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


async def _ping(core: Core, url: str) -> None:
    import httpx2

    problem = None
    try:
        async with asyncio.timeout(10), httpx2.AsyncClient() as client:
            status = (await client.get(url)).status_code
        problem = f"it answered {status}" if status >= 400 else None
    except (httpx2.HTTPError, TimeoutError) as error:
        problem = str(error) or type(error).__name__
    if core.parts.ledger.memos.set_if_new(HOST, "ping_problem", problem) and problem:
        _log.warning("The ping to `pingUrl` failed: %s", problem)
