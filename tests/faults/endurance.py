"""10,000 runs in one serving host, with memory, threads and open files flat.

Twenty jobs run each minute of a fast clock: some answer, some read, some edit a note. The process
is sampled after each minute, and the last fifth of the samples is held against the second fifth.
"""

import asyncio
import gc
import statistics
import sys

import psutil

from tests.faults.report import Report
from tests.faults.workload import AMPLE_BUDGET, EVERY_MINUTE
from tests.support.instant_model import EDIT, READ_TWICE
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import SetClock, VaultOnDisk
from vault_runner.host.host import Host

FULL_SIZE = 10_000  # runs
JOBS = 20
# Thread pools and SQLite's page caches fill slowly.
MAY_GROW = {"memory in MB": 8, "Python objects": 2000, "threads": 2, "open files": 4}


def run(size, seed):
    report = Report()
    with scratch() as folder, instant_model() as url:
        vault = VaultOnDisk(folder / "vault", url)
        vault.configure(budget=AMPLE_BUDGET)
        for n in range(JOBS):
            vault.write(f"Plan {n}.md", "# Plan\n")
            prompt = ("Do the chore.", READ_TWICE, f"{EDIT}Plan {n}.md")[(n + seed) % 3]
            vault.add_job(f"Job {n}", prompt=prompt, schedule=EVERY_MINUTE)
        samples = asyncio.run(endure(vault, size // JOBS))
        notes = vault.run_notes()
    report.seen["runs"] = sum(note["status"] == "ok" for note in notes)
    report.seen["runs that edited"] = sum("## Changes" in note.content for note in notes)
    report.expect(report.seen["runs"] == len(samples) * JOBS, "Runs failed, or are missing")
    fifth = len(samples) // 5
    for (name, allowed), values in zip(MAY_GROW.items(), zip(*samples, strict=True), strict=True):
        early, late = map(statistics.median_low, (values[fifth : 2 * fifth], values[-fifth:]))
        report.seen.update({f"{name}, early": early, f"{name}, late": late})
        report.expect(late - early <= allowed, f"The {name} grew from {early} to {late}")
    return report


async def endure(vault, minutes):
    clock, samples, process = SetClock(), [], psutil.Process()
    async with Host(vault.root, clock=clock) as host, host.serving() as loop:
        for _ in range(minutes):
            clock.advance(minutes=1)
            await loop._tick()  # the loop's own chores, which its timer begins by the real clock
            await host.runtime.idle()
            await loop._health()
            await loop._history()
            await host.runs.notes(limit=20)  # as an open page does, which keeps the index at work
            gc.collect()
            files = process.num_handles() if sys.platform == "win32" else process.num_fds()
            memory = process.memory_info().rss // 10**6
            samples.append((memory, len(gc.get_objects()), process.num_threads(), files))
    return samples
