"""Notes created or changed under a job's glob, once they have been still for a while. Blocking."""

import hashlib
from typing import NamedTuple

from vault_runner.runs.ledger.memos import Memos
from vault_runner.runs.memo_keys import BASELINE_TAKEN, BURST, Burst
from vault_runner.runs.services import Services
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.vault.globs import names_other_files
from vault_runner.vault.paths import is_note
from vault_runner.vault.vault import Entry

_PATIENCE_SECONDS = 600


class Arrivals(NamedTuple):
    ready: dict[str, str]
    """The paths to run for, with their digests."""
    more_to_come: bool


def take_baselines(services: Services) -> None:
    """Mark as seen the files that exist when a job is added, resumed or given a new glob."""
    for job, event in services.settings.event_jobs:
        if event.is_about_notes and not services.ledger.memos.get(BASELINE_TAKEN.of(job.id)):
            found = _scan(services, event)
            with services.ledger.transaction():
                if not services.ledger.memos.get(BASELINE_TAKEN.of(job.id)):
                    services.ledger.markers.clear(job.id, "event")
                    services.ledger.markers.move(
                        job.id, "event", {p: d for p, (_, d) in found.items()}
                    )
                    services.ledger.memos.set(BASELINE_TAKEN.of(job.id), True)


def arrivals(services: Services, job: Job, event: OnEvent) -> Arrivals:
    markers = services.ledger.markers
    with services.landing_lock:  # so that a run's writes and their markers are seen together
        found, known = _scan(services, event), markers.get(job.id, "event")
        gone = {path: known[path] for path in known.keys() - found.keys()}
        renamed = set(gone.values())
        differing = {
            path: digest for path, (_, digest) in found.items() if known.get(path) != digest
        }
        news = {
            path: digest
            for path, digest in differing.items()
            if (event.on == "note_changed" if path in known else digest not in renamed)
        }
        if old := dict.fromkeys(gone) | {p: d for p, d in differing.items() if p not in news}:
            markers.move(job.id, "event", old)
    ready = _still(
        services.ledger.memos,
        services.clock().timestamp(),
        job,
        event,
        [found[path][0] for path in sorted(news)],
    )
    return Arrivals({path: news[path] for path in ready}, bool(news))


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


def _scan(services: Services, event: OnEvent) -> dict[str, tuple[Entry, str]]:
    glob = event.path or ""
    found = services.scanner.scan([glob], services.settings.run_folders)
    return {path: item for path, item in found.items() if is_note(path) or names_other_files(glob)}
