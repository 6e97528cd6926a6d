"""`watch`: what has changed since a job last finished with it."""

import asyncio
from typing import NamedTuple

from vault_runner.agent.prompt import tagged
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.memory.news import news_in
from vault_runner.runs.memory.sources import WATCH
from vault_runner.settings.jobs import Job


class News(NamedTuple):
    paths: list[str]
    material: list[str]


async def news_for(run: ActiveRun, job: Job) -> News:
    """What is new in the job's globs and feeds. It is remembered only at the commit."""
    files, material = await asyncio.to_thread(news_in, run, WATCH), []
    for address in job.watched_addresses:
        if items := await run.services.extensions.news(address, run):
            material.append(tagged("data", items, about=f"new at {address}"))
    return News([item.path for item in files], material)
