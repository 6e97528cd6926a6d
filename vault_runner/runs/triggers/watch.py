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
        found = await asyncio.to_thread(services.scanner.scan, globs, run.settings.run_folders)
        known = services.ledger.markers.get(job.id, "watch")
        run.markers |= dict.fromkeys(known.keys() - found.keys())
        run.markers |= {path: now for path, (_, now) in found.items() if known.get(path) != now}
    for address in filter(is_address, job.watch):
        if items := await services.extensions.news(address, run):
            material.append(tagged("data", items, about=f"new at {address}"))
    return News(sorted(path for path, digest in run.markers.items() if digest), material)
