"""A run that finds nothing new among 100,000 remembered rows, against one that only reads them.

The source is a CSV file in the vault. The other job has no `new`, and keeps one row. Times are the
processor time of the whole host, the medians of five turns each.
"""

import asyncio
import statistics
import time

from tests.benchmarks.common import at_most, require
from tests.support.scratch import scratch
from tests.support.vaults import MANUAL, VaultOnDisk
from vault_runner.host.host import Host

ROWS = 100_000


async def compared(folder):
    vault = VaultOnDisk(folder / "vault", "http://127.0.0.1:1/v1")
    lines = (f"{n},Customer {n % 997},2026-01-{n % 28 + 1:02},{n % 500}.50" for n in range(ROWS))
    vault.write("orders.csv", "\n".join(["Order,Customer,Day,Total", *lines]))
    read = {"tool": "read_table", "arguments": {"path": "orders.csv"}, "limit": 1}
    keys = {"prompt": "", "schedule": MANUAL, "quiet": True}
    vault.add_job("new", steps=[read | {"key": ["Order"], "new": True}], **keys)
    vault.add_job("read", steps=[read], **keys)
    async with Host(vault.root) as host:
        await host.memory.start_from_now("new")
        require(sum((await host.memory.get("new"))["counts"].values()) == ROWS, "rows are missing")

        async def seconds_for(job):
            start = time.process_time()
            run = await host.run_job(job)
            require((run["status"], run["note"] is None) == ("ok", job == "new"), "a row was new")
            return time.process_time() - start

        turns = [[await seconds_for(job) for job in ("new", "read")] for _ in range(5)]
    return map(statistics.median, zip(*turns, strict=True))


def measure():
    with scratch() as folder:
        times = asyncio.run(compared(folder))
    return [at_most(2, f"Nothing new among {ROWS:,} rows, against reading them", *times)]
