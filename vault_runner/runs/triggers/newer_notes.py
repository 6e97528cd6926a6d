"""Deferring to run notes that know more than the ledger: it is from a backup, or another machine
made the run. Only the notes that have changed since the last look are read. It blocks."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta

from vault_runner.runs.finish.noted_decisions import reconcile_boxes
from vault_runner.runs.services import Services
from vault_runner.runs.triggers.anchors import with_anchor
from vault_runner.runs.triggers.file_events import mark_seen_until
from vault_runner.runs.triggers.noted_runs import (
    NotedRun,
    end_as_noted,
    noted_runs,
    restore,
    still_counting,
)
from vault_runner.runs.value_keys import FURTHER_RUN, NOTES_READ_UNTIL
from vault_runner.scheduling.describe import counted
from vault_runner.vault.paths import is_conflict_copy
from vault_runner.vault.vault import Entry

_COARSEST_FILE_TIME_NS = 2 * 10**9


def read_newer_notes(services: Services, changed: Iterable[str] | None = None) -> None:
    """Look at the `changed` paths, or for changes in the whole vault."""
    if changed is not None:
        _defer_to(services, changed)
        return
    services.vault.check_present()
    now, read_until = time.time_ns(), services.ledger.values.get(NOTES_READ_UNTIL) or 0
    if read_until > now:  # the clock was set back
        read_until = 0
    newer = [entry for entry in services.vault.walk() if _changed_at(entry) > read_until]
    _defer_to(services, (entry.path for entry in newer))
    if newer:
        newest = min(max(map(_changed_at, newer)), now - _COARSEST_FILE_TIME_NS)
        services.ledger.values.set(NOTES_READ_UNTIL, newest)


def _changed_at(entry: Entry) -> int:
    # A file that is dated in the future is read at each look, which costs little.
    return max(entry.mtime_ns, entry.ctime_ns)


def _defer_to(services: Services, paths: Iterable[str]) -> None:
    originals = (path for path in paths if not is_conflict_copy(path))
    unknown = _unknown(services, noted_runs(services.vault, originals))
    if (missed := still_counting(services, unknown)) and services.owns_schedule:
        _enter(services, missed)


def _unknown(services: Services, found: Iterable[NotedRun]) -> Iterator[NotedRun]:
    """Put right what the ledger holds of these runs, and yield those that it has missed."""
    ledger = services.ledger
    for noted in found:
        if not noted.id:
            continue
        reconcile_boxes(services, noted)
        if not ledger.runs.exists(noted.id):
            last = ledger.runs.last_ended(noted.job_id)
            if last is None or noted.ran_at > last.started_at - timedelta(seconds=1):
                yield noted
        elif not (run := ledger.runs.get(noted.id)).ended_at or run.to_land:
            with ledger.transaction(durable=True):
                end_as_noted(services, run, noted)


def _enter(services: Services, missed: list[NotedRun]) -> None:
    ledger, settings = services.ledger, services.settings
    for job, event in settings.event_jobs:
        fired = [noted for noted in missed if noted.job_id == job.id and noted.trigger == "event"]
        if fired and event.is_about_notes:
            mark_seen_until(services, job, event, fired[-1].ran_at)
    with ledger.transaction(durable=True):
        missed = [noted for noted in missed if not ledger.runs.exists(noted.id)]
        counts = Counter(noted.job_id for noted in missed)
        for job_id, anchor in restore(services, missed).items():
            if state := ledger.jobs.get(job_id):
                job = settings.jobs[job_id]
                ledger.jobs.save(with_anchor(settings, job, state, max(anchor, state.anchor)))
            why = f"Took {counted(counts[job_id], 'run')} that the ledger lacked from the notes."
            ledger.events.decided(job_id, "restored", why)
        for noted in missed:
            if noted.trigger == "event":  # it took what was then waiting for the job
                ledger.inbox.take(noted.job_id)
                ledger.values.set(FURTHER_RUN.of(noted.job_id), None)
