"""One due-check and one health check, as `tick` and the serving host both do them."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_setup, needs_model
from vault_runner.errors import masked
from vault_runner.host.jobs.proposed_edits import ProposedEdits
from vault_runner.host.jobs_note.upkeep import act_on_ticks, update_note
from vault_runner.host.runtime import Runtime
from vault_runner.host.talk.fix import fix_unattended
from vault_runner.process import return_freed_memory
from vault_runner.runs.finish.decide_approval import decide_from_checkboxes
from vault_runner.runs.finish.lost_text import offer_lost_text
from vault_runner.runs.job_state.auto_fix import has_repairs_waiting
from vault_runner.runs.job_state.health import is_held_up, overdue_jobs, stuck_runs
from vault_runner.runs.json_views import RunView
from vault_runner.runs.ledger import LedgerLost
from vault_runner.runs.old_notes import trash_old_notes
from vault_runner.runs.outputs import read_earlier_outputs
from vault_runner.runs.services import Event
from vault_runner.runs.value_keys import LAST_TICK, LAST_TIDY, OVERDUE_JOBS, PING_PROBLEM

LOAD_AHEAD = timedelta(seconds=75)
_log = logging.getLogger(__name__)


async def tick_once(runtime: Runtime) -> list[RunView]:
    """All the chores of a serving host, once. Returns the runs that it started, once they end."""
    services = runtime.services
    await runtime.read_newer_notes()
    await runtime.start()
    if services.owner_warning:
        runtime.say(f"! {services.owner_warning}")
    with _noting_runs(runtime) as run_ids:
        await end_stuck_runs(runtime)
        await due_check(runtime)
        await _run_queued_events(runtime)
        auto_fix(runtime)
        await runtime.idle()
    await health_check(runtime)
    await update_note(runtime)
    await tidy(runtime)
    await asyncio.to_thread(services.index.keep_history)
    await services.ledger.update(LAST_TICK, services.clock().timestamp())
    return [view for view in _views(runtime, run_ids) if view["leaves_note"]]


async def run_signals(runtime: Runtime) -> list[RunView]:
    """Run the jobs that have signals waiting, and return those runs once they end."""
    await runtime.start()
    with _noting_runs(runtime) as run_ids:
        await _run_queued_events(runtime)
    return _views(runtime, run_ids)


async def due_check(runtime: Runtime, vault_version: int | None = None) -> None:
    services = runtime.services
    if services.ledger.was_replaced():
        raise LedgerLost(f"The ledger {runtime.paths.ledger} was removed while it was in use.")
    services.vault.check_present()
    await runtime.start()
    await runtime.runner.recover()
    if services.owns_schedule:
        await offer_lost_text(services)
        await act_on_ticks(runtime)
        await runtime.scheduler.check(vault_version)
    if services.ledger.approvals.waiting():
        runtime.plugins.spawn(decide_from_checkboxes(services, ProposedEdits(runtime)))
    auto_fix(runtime)
    runtime.plugins.emit(Event("tick"))


async def load_ahead(runtime: Runtime) -> None:
    """Load the libraries for slots that are about to come. An idle host does without them."""
    services = runtime.services
    if not services.owns_schedule:
        return
    settings = services.settings
    soon = services.ledger.jobs.possibly_due(services.clock() + LOAD_AHEAD)
    jobs = [job for state in soon if (job := settings.jobs.get(state.id)) and job.enabled]
    for agent in {job.agent_name for job in jobs if needs_model(job)}:
        with suppress(RunFailed):  # the run will report it
            await services.models.load(agent_setup(settings, agent).models[0])


def auto_fix(runtime: Runtime) -> None:
    if runtime.services.owns_schedule and has_repairs_waiting(runtime.services.ledger):
        runtime.plugins.spawn(fix_unattended(runtime))


async def end_stuck_runs(runtime: Runtime) -> None:
    for run in stuck_runs(runtime.services.ledger.runs, runtime.services.clock()):
        # The machine may simply have slept through it, so the job is not blamed.
        cause = "The run was stuck: it was still going long after its time limit."
        await runtime.runner.end(run, RunFailed(cause, "It will run at its next slot.", "passing"))


async def health_check(runtime: Runtime) -> None:
    services, values = runtime.services, runtime.services.ledger.values
    await end_stuck_runs(runtime)
    if services.owns_schedule:
        ledger, now = services.ledger, services.clock()
        late = overdue_jobs(ledger, services.settings, now).items()
        overdue = sorted(id for id, slot in late if is_held_up(slot, ledger.runs.active(id), now))
        for id in set(overdue) - set(values.get(OVERDUE_JOBS) or ()):
            name = services.settings.jobs[id].name
            runtime.alert(f'Job "{name}" is overdue: its last run is still going.', id)
        await ledger.update(OVERDUE_JOBS, overdue or None)
    if url := services.settings.options.ping_url:
        await _ping(runtime, url)
    return_freed_memory()


async def tidy(runtime: Runtime) -> None:
    """At most once a day: drop old detail and old run notes, and check the ledger for damage."""
    services, ledger = runtime.services, runtime.services.ledger
    if await ledger.update(LAST_TIDY, f"{services.clock():%F}"):
        kept = timedelta(days=min(services.settings.options.retention_days, 15_000))
        await asyncio.to_thread(read_earlier_outputs, ledger)
        await asyncio.to_thread(ledger.prune, services.clock() - kept)
        await asyncio.to_thread(ledger.items.prune, services.clock())
        await asyncio.to_thread(ledger.check)
        await asyncio.to_thread(trash_old_notes, services)


async def _run_queued_events(runtime: Runtime) -> None:
    await runtime.idle()
    await runtime.scheduler.check_inbox()
    while runtime.running:
        await runtime.idle()
        await runtime.scheduler.check_inbox()


@contextmanager
def _noting_runs(runtime: Runtime) -> Iterator[set[str]]:
    """Gives a set that holds, afterwards, the ids of the runs that began and ended inside."""
    earlier, run_ids = set(runtime.runner.tasks), set[str]()
    stop_listening = runtime.runner.on_task_end(run_ids.add)
    try:
        yield run_ids
    finally:
        stop_listening()
        run_ids -= earlier


def _views(runtime: Runtime, run_ids: set[str]) -> list[RunView]:
    kept = filter(runtime.services.ledger.runs.exists, run_ids)  # a skipped run is discarded
    return sorted(map(runtime.view, kept), key=lambda view: view["seq"])


async def _ping(runtime: Runtime, url: str) -> None:
    refusal = runtime.services.settings.options.withheld("ping", "pingUrl")
    problem = refusal.removesuffix(".") if refusal else await _problem_fetching(url)
    if await runtime.services.ledger.update(PING_PROBLEM, problem) and problem:
        _log.warning("The ping to `pingUrl` failed: %s", problem)


async def _problem_fetching(url: str) -> str | None:
    import httpx2

    try:
        async with asyncio.timeout(10), httpx2.AsyncClient() as client:
            status = (await client.get(url)).status_code
    except (httpx2.HTTPError, TimeoutError) as error:
        return masked(str(error)) or type(error).__name__
    return f"it answered {status}" if status >= 400 else None
