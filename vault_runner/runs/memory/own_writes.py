"""Keeping the memory in step with a landing, so that no run's writes are news to a job."""

from collections.abc import Callable, Iterator

from vault_runner.runs.ledger.items import Remembered
from vault_runner.runs.memory.sources import EVENT, WATCH
from vault_runner.runs.services import Services
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.vault.changes.actions import Change
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.globs import digest_of, matcher_for_any
from vault_runner.vault.paths import is_note


def follow_landing(services: Services, own_job: str | None, applied: ChangeSet) -> None:
    """In the transaction that ends the landing. Typing that a job has not seen stays news to it."""
    ledger, now = services.ledger, services.clock().timestamp()
    remembering = {job for path in applied.paths for job in ledger.items.jobs_at(path)}
    for job in services.settings.jobs.values():
        globs = _globs(job)
        hidden = [source for source in globs if source == EVENT or job.id == own_job]
        if not (hidden or job.id in remembering):
            continue
        for change in applied:
            rows = ledger.items.at_path(job.id, change.source or "")
            is_own = job.id == own_job
            ledger.items.save(job.id, list(_after(rows, change, globs, is_own, now)))
            if change.target and change.source != change.target:
                known = {row.source for row in rows if not row.is_missing}
                content = _content(change.target, change.after)
                arrived = (
                    Remembered(source, change.target, "", content or None, "skipped", at=now)
                    for source in hidden
                    if source not in known
                    and globs[source](change.target)
                    # A move within the glob does not hide a note that the job has yet to see.
                    and not (change.source and globs[source](change.source))
                )
                ledger.items.save(job.id, [row._replace(content=content) for row in arrived])


def _after(
    rows: list[Remembered],
    change: Change,
    globs: dict[str, Callable[[str], bool]],
    is_own: bool,
    now: float,
) -> Iterator[Remembered]:
    before, after = _content(change.path, change.before), _content(change.path, change.after)
    for row in rows:
        if change.source != change.target:  # kept, for when a sync brings the note back
            yield row._replace(is_missing=True, gone_at=now)
        if not change.target or (row.source in globs and not globs[row.source](change.target)):
            continue
        if row.is_missing and row.content != before:
            continue
        row = row._replace(path=change.target, inode="", is_missing=False)
        if before and row.content == before:
            row = row._replace(content=after)
        if before and row.version == before and (is_own or row.source == EVENT):
            row = row._replace(version=after)
        yield row


def _content(path: str, text: str) -> str:
    """A change set does not hold the content of an attachment."""
    return digest_of(text.encode()) if is_note(path) else ""


def _globs(job: Job) -> dict[str, Callable[[str], bool]]:
    found = {WATCH: matcher_for_any(job.watched_globs)} if job.watched_globs else {}
    if isinstance(job.schedule, OnEvent) and job.schedule.is_about_notes:
        found[EVENT] = matcher_for_any([job.schedule.path or ""])
    return found
