"""1,000 jobs due at once, against the peer.

Each job makes one call to the same instant server and writes one note, four at a time, in a warm
process. The time runs from the due-check to the last note. The median of three turns each.
"""

import asyncio
import statistics
from collections import Counter

from tests.benchmarks import peer
from tests.benchmarks.common import at_most, require, timed, vault_of_jobs
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import SetClock
from vault_runner.host.host import Host

JOBS = 1000
TURNS = 3


def measure():
    ours, plain, flushing = [], [], []
    with scratch() as folder, instant_model() as url:
        for turn in range(TURNS):
            ours.append(asyncio.run(burst(folder / f"vault {turn}", url)))
            for flushes, times in ((False, plain), (True, flushing)):
                notes = folder / f"peer {turn} {flushes}"
                times.append(peer.burst(notes, url, JOBS, flushes))
                require(len(list(notes.glob("*.md"))) == JOBS, "the peer left notes out")
    ours, plain, flushing = map(statistics.median, (ours, plain, flushing))
    return [
        at_most(2.5, f"{JOBS:,} jobs due at once, against the peer", ours, plain, unit="s"),
        at_most(None, "The same, when the peer flushes its note", ours, flushing, unit="s"),
    ]


async def burst(root, url):
    vault, clock = vault_of_jobs(root, url, JOBS), SetClock()
    vault.configure(maxConcurrentRuns=peer.WORKERS)
    async with Host(root, clock=clock) as host:
        await host.tick()
        await host.chat("Warm up.")
        clock.advance(hours=1)
        took = await timed(host.tick)
    ended = Counter(note["status"] for note in vault.run_notes())
    require(ended == {"ok": JOBS}, f"the notes are {dict(ended)}")
    return took
