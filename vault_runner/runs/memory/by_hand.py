"""What the user can do to a job's memory: try again, forget, or start from now. It blocks."""

from collections.abc import Sequence

from vault_runner.errors import NotFound
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.items import Remembered
from vault_runner.runs.memory.looking import look_at_files
from vault_runner.runs.memory.news import old_notes, watched_files
from vault_runner.runs.memory.recording import keep_sources_in_bounds
from vault_runner.runs.memory.sources import DECLINED, EVENT, ROUND, WATCH
from vault_runner.runs.services import Services
from vault_runner.runs.triggers.file_events import files_under, look_for_arrivals, note_event
from vault_runner.runs.value_keys import BASELINE_TAKEN, CUT_SHORT, FURTHER_RUN
from vault_runner.runs.visibility import visible_to
from vault_runner.settings.jobs import Job
from vault_runner.vault.paths import path_key


def count_old_notes(services: Services, job: Job) -> int:
    looks = []
    if event := note_event(job):
        has_begun = bool(services.ledger.values.get(BASELINE_TAKEN.of(job.id)))
        looks.append(
            look_for_arrivals(services, job, event, files_under(services, event), has_begun)
        )
    if job.watched_globs:
        looks.append(look_at_files(services, job.id, WATCH, watched_files(services, job)))
    paths = {item.path for look in looks for item in old_notes(look)}
    return len(visible_to(services, job, paths))


def retry(ledger: Ledger, job_id: str, names: Sequence[str]) -> None:
    """Give the failed items, or those named, their tries again."""
    rows = _named(ledger.items.failed(job_id), names, "has failed")
    ledger.items.save(job_id, [row._replace(state="due", tries=0, error="") for row in rows])


def skip(ledger: Ledger, job_id: str, names: Sequence[str]) -> None:
    """Leave the failed items, or those named, alone until they change."""
    rows = _named(ledger.items.failed(job_id), names, "has failed")
    ledger.items.save(job_id, [row._replace(state="declined", tries=0) for row in rows])


def forget(ledger: Ledger, job_id: str, names: Sequence[str]) -> None:
    """Forget all items, or those named. What waits for approval stays, or it would wait twice.

    With no names, the notes under an event's glob become old notes: none of them has just arrived.
    """
    named = _named(ledger.items.of_job(job_id), names, "is remembered")
    rows = [row for row in named if row.state != "waiting"]
    ledger.items.remove(job_id, rows)
    kept = [row for row in rows if row.source == EVENT and not row.gone_at]
    ledger.items.save(
        job_id,
        (
            row._replace(state="due" if names or row.is_owed else "skipped", tries=0, error="")
            for row in kept
        ),
    )
    if not names:
        ledger.values.set(CUT_SHORT.of(job_id), None)


def start_from_now(ledger: Ledger, gathered: ActiveRun, job_id: str) -> None:
    """Pass over all that the job has yet to do. `gathered` has read its sources, and no more."""
    now = gathered.services.clock().timestamp()
    rows = [row for row in ledger.items.of_job(job_id) if row.state in ("due", "failed")]
    for source, look in gathered.memory.looks.items():
        if source not in (ROUND, DECLINED):
            look.save()
            rows += (gathered.memory.row_for(look, item) for item in look.unfinished())
    ledger.items.remove(job_id, (row for row in rows if row.source == ROUND))
    passed = (row for row in rows if row.source != ROUND)
    ledger.items.save(
        job_id, (r._replace(state="skipped", tries=0, error="", at=now) for r in passed)
    )
    for where in (CUT_SHORT, FURTHER_RUN):
        ledger.values.set(where.of(job_id), None)
    keep_sources_in_bounds(ledger, job_id, gathered.memory.looks)


def _named(rows: list[Remembered], names: Sequence[str], what: str) -> list[Remembered]:
    """A note is named by its path, and another item by its label. No names means all."""

    def key(name: str) -> str:
        return path_key(name.strip()).removesuffix(".md")

    wanted = {key(name): name for name in names}
    found = [row for row in rows if not wanted or wanted.keys() & {key(row.path), key(row.name)}]
    known = {key(name) for row in found for name in (row.path, row.name) if name} if wanted else ()
    if missing := [name for each, name in wanted.items() if each not in known]:
        raise NotFound(f'No item "{missing[0]}" {what}. `vault-runner memory show JOB` lists them.')
    return found
