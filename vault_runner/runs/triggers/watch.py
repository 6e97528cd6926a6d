"""`watch`: what has changed since a job's last success."""

import asyncio
from typing import NamedTuple

from vault_runner.agent.prompt import tagged
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.settings.jobs import Job


class News(NamedTuple):
    paths: list[str]
    material: list[str]


def is_address(target: str) -> bool:
    return target.startswith(("http://", "https://"))


def watched_globs(job: Job) -> list[str]:
    return [target for target in job.watch if not is_address(target)]


async def news_for(run: ActiveRun, job: Job) -> News:
    """What is new in the job's globs and feeds. It is marked as seen only at the commit."""
    services, material = run.services, []
    if globs := watched_globs(job):
        await asyncio.to_thread(_mark_changed, run, job, globs)
    for address in filter(is_address, job.watch):
        if items := await services.extensions.news(address, run):
            material.append(tagged("data", items, about=f"new at {address}"))
    return News(sorted(path for path, digest in run.markers.items() if digest), material)


def _mark_changed(run: ActiveRun, job: Job, globs: list[str]) -> None:
    """A file that is absent keeps its marker, so it is no news when it comes back as it was."""
    markers = run.services.ledger.markers
    scan, known = (
        run.services.scanner.scan(globs, run.settings.run_folders),
        markers.get(job.id, "watch"),
    )
    differing = {path: now for path, now in scan.found.items() if known.get(path) != now.digest}
    if same := {
        path: now.digest for path, now in differing.items() if now.matches(known.get(path))
    }:
        markers.move(job.id, "watch", same)
    run.markers |= {path: now.digest for path, now in differing.items() if path not in same}
    if scan.unread:
        run.remark(skipped := scan.unread_text)
        if not (run.markers or run.is_dry_run):  # with no run, there is no note to say it in
            run.services.ledger.events.decided(job.id, "waiting", skipped)
