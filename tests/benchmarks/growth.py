"""Three kinds of work that once grew faster than their input, each at one size and ten times that.

Processor time is that of the whole host. Memory is the peak of Python's own allocations, taken in
a second turn since tracing slows the work. Each turn has a fresh vault. Times are medians of three.
"""

import asyncio
import statistics
import time
import tracemalloc

from tests.benchmarks.common import at_most, require
from tests.support.scratch import scratch
from tests.support.vaults import MANUAL, SetClock, VaultOnDisk
from vault_runner.host.host import Host


def log_of(size):
    return "# Log\n\n" + "".join(f"- Line {n:08} of the long log.\n" for n in range(size // 32))


def append(text):
    return {"tool": "append_note", "arguments": {"path": "Log.md", "content": text}}


async def rename(vault, host, links):
    vault.write("Tea.md", "Tea\n")
    vault.write("Log.md", "".join(f"- {n}: [[Tea]]\n" for n in range(links)))
    move = {"tool": "move_note", "arguments": {"path": "Tea.md", "to": "Sencha.md"}}
    vault.add_job(prompt="", schedule=MANUAL, steps=[move])
    await host.run_job("brief")
    require(vault.read("Log.md").count("[[Sencha]]") == links, "links were not repaired")


async def appends(vault, host, size):
    vault.write("Log.md", log_of(size))
    vault.add_job(prompt="", schedule=MANUAL, steps=[append(f"- new {n}") for n in range(50)])
    await host.run_job("brief")
    require(vault.read("Log.md").count("- new") == 50, "lines were not added")


async def approvals(vault, host, size):
    vault.write("Log.md", log_of(size))
    vault.add_job(prompt="", schedule=MANUAL, steps=[append("- new")], changes="review")
    for _ in range(24):
        await host.run_job("brief")
    require((await host.jobs.list())[0]["approvals"] == 24, "proposals are missing")


WORK = (
    ("Renaming a note with 20,000 links against 2,000", rename, 2_000),
    ("50 appends to a note of 5 MB against 0.5", appends, 500_000),
    ("24 proposals on a note of 5 MB against 0.5", approvals, 500_000),
)


def measure():
    asyncio.run(turn(appends, 1000))  # so that all is imported
    rows = []
    for name, work, size in WORK:
        sizes = (10 * size, size)
        times = [statistics.median(asyncio.run(turn(work, n)) for _ in range(3)) for n in sizes]
        rows.append(at_most(12, f"{name}, time", *times))
        rows.append(at_most(12, f"{name}, memory", *(peak(work, n) for n in sizes), unit="MB"))
    return rows


async def turn(work, size):
    with scratch() as folder:
        vault = VaultOnDisk(folder / "vault", "http://127.0.0.1:9/v1")  # no model is called
        async with Host(vault.root, clock=SetClock()) as host:
            start = time.process_time()
            await work(vault, host, size)
            return time.process_time() - start


def peak(work, size):
    tracemalloc.start()
    asyncio.run(turn(work, size))
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most
