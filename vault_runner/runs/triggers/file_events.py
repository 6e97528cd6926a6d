"""Notes created or changed under a job's glob, once they have been still for a while. Blocking."""

import hashlib
from datetime import datetime
from typing import NamedTuple

from vault_runner.runs.ledger.memos import Markers, Memos
from vault_runner.runs.memo_keys import BASELINE_TAKEN, BURST, UNREAD_FILES, Burst
from vault_runner.runs.services import Services
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.vault.globs import Scan, Scanned, names_other_files
from vault_runner.vault.paths import is_note
from vault_runner.vault.vault import Entry

_PATIENCE_SECONDS = 600
_UNREAD = "unread"
"""The marker of a file that was there before the job, and could not be read then."""


class Arrivals(NamedTuple):
    ready: dict[str, str]
    """The paths to run for, with their digests."""
    more_to_come: bool


def take_baselines(services: Services) -> None:
    """Mark as seen the files that exist when a job is added, resumed or given a new glob."""
    for job, event in services.settings.event_jobs:
        if event.is_about_notes and not services.ledger.memos.get(BASELINE_TAKEN.of(job.id)):
            found, unread = files_under(services, event)
            digests = dict.fromkeys(unread, _UNREAD) | {p: f.digest for p, f in found.items()}
            with services.ledger.transaction():
                if not services.ledger.memos.get(BASELINE_TAKEN.of(job.id)):
                    services.ledger.markers.clear(job.id, "event")
                    services.ledger.markers.move(job.id, "event", digests)
                    services.ledger.memos.set(BASELINE_TAKEN.of(job.id), True)


def mark_seen_until(services: Services, job: Job, event: OnEvent, ran_at: datetime) -> None:
    """Mark as seen the files that had settled by the time of a run that the ledger has missed."""
    settled = ran_at.timestamp() + 1 - event.settle_seconds  # a note gives whole seconds
    seen = {
        path: now.digest
        for path, now in files_under(services, event).found.items()
        if max(now.entry.mtime_ns, now.entry.ctime_ns) / 1e9 <= settled
    }
    services.ledger.markers.move(job.id, "event", seen)


def arrivals(services: Services, job: Job, event: OnEvent) -> Arrivals:
    ledger, news = services.ledger, dict[str, Scanned]()
    scan = files_under(services, event)  # with no lock held, since a file may be slow to open
    digests = {path: now.digest for path, now in scan.found.items()}
    if digests != ledger.markers.get(job.id, "event"):
        with services.landing_lock:  # so that a run's writes and their markers are seen together
            news = _sort_out(ledger.markers, job, event, scan := files_under(services, event))
    if ledger.memos.set_if_new(UNREAD_FILES.of(job.id), scan.unread_text or None) and scan.unread:
        ledger.events.decided(job.id, "waiting", scan.unread_text)
    entries = [news[path].entry for path in sorted(news)]
    ready = _still(ledger.memos, services.clock().timestamp(), job, event, entries)
    return Arrivals({path: news[path].digest for path in ready}, bool(news or scan.unread))


def _sort_out(markers: Markers, job: Job, event: OnEvent, scan: Scan) -> dict[str, Scanned]:
    """Return the files that are news to the job, and mark every other change as seen."""
    known = markers.get(job.id, "event")
    gone = known.keys() - scan.found.keys() - scan.unread.keys()
    renamed = {known[path] for path in gone}

    def is_news(path: str, now: Scanned) -> bool:
        if path in known:
            is_changed = known[path] != _UNREAD and not now.matches(known[path])
            return is_changed and event.on == "note_changed"
        is_renamed = now.digest in renamed or now.exact_digest in renamed
        return not (is_renamed or now.matches(markers.gone(job.id, path)))

    differing = {path: now for path, now in scan.found.items() if known.get(path) != now.digest}
    news = {path: now for path, now in differing.items() if is_news(path, now)}
    seen = {path: now.digest for path, now in differing.items() if path not in news}
    if old := dict.fromkeys(gone) | seen:
        markers.move(job.id, "event", old)
    return news


def _still(memos: Memos, now: float, job: Job, event: OnEvent, entries: list[Entry]) -> list[str]:
    """The files that have stopped changing. A burst waits for all of them, up to ten minutes."""
    seen = memos.get(BURST.of(job.id))
    if not entries:
        if seen:
            memos.set(BURST.of(job.id), None)
        return []
    state = hashlib.sha256(repr(entries).encode()).hexdigest()
    if not seen or seen["state"] != state or seen["since"] > now:
        first = seen["first"] if seen else now
        seen = Burst(state=state, since=now, first=first)
        memos.set(BURST.of(job.id), seen)
    # Sync keeps a file's old mtime, which ctime sees through; and a file dated in the future
    # counts as still once we have seen it stay the same.
    quiet = now - event.settle_seconds
    still = [
        e.path for e in entries if min(max(e.mtime_ns, e.ctime_ns) / 1e9, seen["since"]) <= quiet
    ]
    if len(still) < len(entries) and now - seen["first"] < _PATIENCE_SECONDS:
        return []
    memos.set(BURST.of(job.id), None if len(still) == len(entries) else seen | {"first": now})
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
