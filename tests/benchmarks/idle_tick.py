"""An idle tick with 10,000 jobs, against one with 1,000.

Two serving hosts in one process take turns at 200 due-checks with nothing due. Medians. A disk
write is any change to the size or time of a file in the vault or beside the ledger.
"""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

from tests.benchmarks.common import at_most, medians, require, vault_of_jobs
from tests.benchmarks.search import Row
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import SetClock
from vault_runner.host.host import Host


def measure():
    with scratch() as folder, instant_model() as url:
        many, few, written = asyncio.run(compare(folder, url))
    names = ", ".join(sorted({file.name for file in written})) or "no file"
    return [
        at_most(12, "Idle tick, 10,000 jobs against 1,000", many, few),
        Row("Files written by idle ticks", len(written), "none", not written, f"{names} changed"),
    ]


async def compare(folder, url):
    async with AsyncExitStack() as stack:
        ticks = []
        for count in (10_000, 1_000):
            vault, clock = vault_of_jobs(folder / f"vault {count}", url, count), SetClock()
            host = await stack.enter_async_context(Host(vault.root, clock=clock))
            serving = await stack.enter_async_context(host.serving())
            require(len(host.runtime.services.settings.jobs) == count, "jobs were not loaded")
            await host.runs.notes()  # waits for the first index build
            ticks.append(partial(tick, serving, clock))
        await medians(5, *ticks)
        before = files(folder)
        times = await medians(200, *ticks)
        return *times, {file for file, *_ in files(folder) ^ before}


async def tick(serving, clock):
    clock.advance(seconds=1)
    await serving._tick()


def files(folder):
    found = (file for file in folder.rglob("*") if file.is_file())
    return {(file, file.stat().st_size, file.stat().st_mtime_ns) for file in found}
