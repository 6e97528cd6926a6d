"""Notes created or changed under a job's glob, once they have been still for a while. Blocking."""

import hashlib
from datetime import datetime
from typing import NamedTuple

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.items import Remembered
from vault_runner.runs.ledger.values import StoredValues
from vault_runner.runs.memory.looking import Look, look_at_files
from vault_runner.runs.memory.same_note import with_file
from vault_runner.runs.memory.sources import EVENT
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import BASELINE_TAKEN, BURST, UNREAD_FILES, Burst
from vault_runner.runs.visibility import visible_to
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.vault.globs import Scan, Scanned, names_other_files
from vault_runner.vault.paths import is_note
from vault_runner.vault.vault import Entry

_PATIENCE_SECONDS = 600


class Arrivals(NamedTuple):
    ready: dict[str, Scanned]
    """The files to run for."""
    more_to_come: bool


def note_event(job: Job) -> OnEvent | None:
    """The job's schedule, if notes start it."""
    schedule = job.schedule
    return schedule if isinstance(schedule, OnEvent) and schedule.is_about_notes else None


def take_baselines(services: Services) -> None:
    """Mark as seen the files that exist when a job is added, resumed or given a new glob."""
    ledger = services.ledger
    for job, event in services.settings.event_jobs:
        if event.is_about_notes and not ledger.values.get(BASELINE_TAKEN.of(job.id)):
            look = look_for_arrivals(services, job, event, files_under(services, event), False)
            with ledger.transaction():
                if not ledger.values.get(BASELINE_TAKEN.of(job.id)):
                    look.save()
                    ledger.values.set(BASELINE_TAKEN.of(job.id), True)


def mark_seen_until(services: Services, job: Job, event: OnEvent, ran_at: datetime) -> None:
    """Mark as done the files that had settled by the time of a run that the ledger has missed."""
    settled = ran_at.timestamp() + 1 - event.settle_seconds  # a note gives whole seconds
    look = look_at_files(services, job.id, EVENT, files_under(services, event))
    for item in look.unfinished():
        file = look.scanned[item.path]
        if max(file.entry.mtime_ns, file.entry.ctime_ns) / 1e9 <= settled:
            done = Remembered(EVENT, item.path, "", item.version, "done", at=ran_at.timestamp())
            look.rows[done.place] = with_file(done, file)
    look.save()


def look_for_arrivals(
    services: Services, job: Job, event: OnEvent, scan: Scan, has_begun: bool = True
) -> Look:
    """A look in which what is no news to the job is seen: all that is there before it has begun."""
    look, now = look_at_files(services, job.id, EVENT, scan), services.clock().timestamp()
    for item in look.unfinished():
        if row := look.row_of(item):
            is_open = row.state in ("waiting", "failed")  # then an edit always counts
            counts = has_begun and (is_open or event.on == "note_changed")
            if row.state == "due" or not counts:
                look.rows[row.place] = row._replace(version=item.version)
        elif not has_begun:
            row = Remembered(EVENT, item.path, "", item.version, "skipped", at=now)
            look.rows[row.place] = with_file(row, scan.found[item.path])
    for path in () if has_begun else scan.unread:
        look.rows.setdefault((path, ""), Remembered(EVENT, path, "", None, "skipped", at=now))
    return look


def arrivals(services: Services, job: Job, event: OnEvent) -> Arrivals:
    ledger = services.ledger
    scan = files_under(services, event)  # with no lock held, since a file may be slow to open
    look = look_for_arrivals(services, job, event, scan)
    if look.has_something_to_save or _news(services, job, look):
        with services.landing_lock:  # so that a run's writes are seen together with their rows
            look = look_for_arrivals(services, job, event, scan := files_under(services, event))
            look.save()
    if ledger.values.set_if_new(UNREAD_FILES.of(job.id), scan.unread_text or None) and scan.unread:
        ledger.events.decided(job.id, "waiting", scan.unread_text)
    news = _news(services, job, look)
    entries = [file.entry for file in news.values()]
    ready = _still(ledger.values, services.clock().timestamp(), job, event, entries)
    return Arrivals({path: news[path] for path in ready}, bool(news or scan.unread))


def claim_files(ledger: Ledger, job_id: str, ready: dict[str, Scanned], now: datetime) -> list[str]:
    """Make the files due, and return those that no other process has claimed first."""
    claimed = []
    for path, file in ready.items():
        row = ledger.items.get(job_id, EVENT, path, "") or Remembered(EVENT, path, "", None, "due")
        if row.version != file.digest:
            row = row._replace(version=file.digest, state="due", tries=0, at=now.timestamp())
            claimed.append(with_file(row._replace(gone_at=None), file))
    ledger.items.save(job_id, claimed)
    return [row.path for row in claimed]


def _news(services: Services, job: Job, look: Look) -> dict[str, Scanned]:
    """The files that start a run. Those that are only left over wait for one."""
    paths = (
        item.path
        for item in look.unfinished()
        if not (row := look.row_of(item)) or row.version != item.version
    )
    return {path: look.scanned[path] for path in visible_to(services, job, paths)}


def _still(
    values: StoredValues, now: float, job: Job, event: OnEvent, entries: list[Entry]
) -> list[str]:
    """The files that have stopped changing. A burst waits for all of them, up to ten minutes."""
    seen = values.get(BURST.of(job.id))
    if not entries:
        if seen:
            values.set(BURST.of(job.id), None)
        return []
    state = hashlib.sha256(repr(entries).encode()).hexdigest()
    if not seen or seen["state"] != state or seen["since"] > now:
        first = seen["first"] if seen else now
        seen = Burst(state=state, since=now, first=first)
        values.set(BURST.of(job.id), seen)
    # Sync keeps a file's old mtime, which ctime sees through; and a file dated in the future
    # counts as still once we have seen it stay the same.
    quiet = now - event.settle_seconds
    still = [
        e.path for e in entries if min(max(e.mtime_ns, e.ctime_ns) / 1e9, seen["since"]) <= quiet
    ]
    if len(still) < len(entries) and now - seen["first"] < _PATIENCE_SECONDS:
        return []
    values.set(BURST.of(job.id), None if len(still) == len(entries) else seen | {"first": now})
    return still


def files_under(services: Services, event: OnEvent) -> Scan:
    glob = event.path or ""
    scan = services.scanner.scan([glob], services.settings.run_folders)
    if names_other_files(glob):
        return scan
    return Scan(
        {path: each for path, each in scan.found.items() if is_note(path)},
        {path: why for path, why in scan.unread.items() if is_note(path)},
    )
