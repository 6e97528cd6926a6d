"""Notes created or changed under a job's glob, once they have been still for a while. Blocking."""

import hashlib
from typing import NamedTuple

from vault_runner.runs.services import Services
from vault_runner.runs.triggers.anchors import BASELINE
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.vault.globs import names_other_files
from vault_runner.vault.paths import is_note
from vault_runner.vault.vault import Entry

_STILL_CHANGING = "unsettled"
_PATIENCE_SECONDS = 600


class Arrivals(NamedTuple):
    ready: dict[str, str]
    """The paths to run for, with their digests."""
    more_to_come: bool


def take_baselines(services: Services) -> None:
    """The files that are there when a job is first seen, resumed or re-aimed trigger nothing."""
    for job, event in services.settings.event_jobs:
        if event.on.startswith("note_") and not services.recall(job.id, BASELINE):
            found = _scan(services, event)
            with services.ledger.transaction():
                if not services.recall(job.id, BASELINE):
                    services.ledger.markers.clear(job.id, "event")
                    services.ledger.markers.move(
                        job.id, "event", {p: d for p, (_, d) in found.items()}
                    )
                    services.remember(job.id, BASELINE, True)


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
    ready = _still(services, job, event, [found[path][0] for path in sorted(news)])
    return Arrivals({path: news[path] for path in ready}, bool(news))


def _still(services: Services, job: Job, event: OnEvent, entries: list[Entry]) -> list[str]:
    """A burst waits until all of it is still, unless one restless note would hold it for ever."""
    now, seen = services.clock().timestamp(), services.recall(job.id, _STILL_CHANGING)
    if not entries:
        if seen:
            services.remember(job.id, _STILL_CHANGING, None)
        return []
    state = hashlib.sha256(repr(entries).encode()).hexdigest()
    if not seen or seen["state"] != state or seen["since"] > now:
        first = seen["first"] if seen else now
        seen = {"state": state, "since": now, "first": first}
        services.remember(job.id, _STILL_CHANGING, seen)
    # Sync keeps a file's old mtime, which ctime sees through; and a file dated in the future
    # counts as still once we have seen it stay the same.
    quiet = now - event.settle_seconds
    still = [
        e.path for e in entries if min(max(e.mtime_ns, e.ctime_ns) / 1e9, seen["since"]) <= quiet
    ]
    if len(still) < len(entries) and now - seen["first"] < _PATIENCE_SECONDS:
        return []
    services.remember(
        job.id, _STILL_CHANGING, None if len(still) == len(entries) else seen | {"first": now}
    )
    return still


def _scan(services: Services, event: OnEvent) -> dict[str, tuple[Entry, str]]:
    glob = event.path or ""
    found = services.scanner.scan([glob], services.settings.run_folders)
    return {path: item for path, item in found.items() if is_note(path) or names_other_files(glob)}
