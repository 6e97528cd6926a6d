"""How late an on-the-minute slot runs, with 1,000 other jobs loaded and a first index build going.

A new process serves 50,000 unindexed notes with the host's own loop, on a clock in which each
real second is a new minute. Lateness is real time from a slot to the start of the run that covers
it. A slot that comes while the job's last run is still going is left out, as a real minute would
have room for that run. Up to three hosts are started, until 100 slots have fallen inside a build.
"""

import asyncio
import math
import os
import statistics
import time
from datetime import UTC, datetime, timedelta

from tests.benchmarks.common import in_new_process, require, vault_of_jobs
from tests.benchmarks.search import NOTES, Row, generate
from tests.faults.workload import EVERY_MINUTE
from tests.support.scratch import instant_model, scratch
from tests.support.serving import chores_done
from vault_runner.host.host import Host
from vault_runner.host.serve_loop import WARM_UP

SLOTS = 100
MOST_HOSTS = 3
NOON = datetime(2026, 10, 12, 12, tzinfo=UTC)


def measure():
    samples = []
    with scratch() as folder, instant_model() as url:
        generate(folder / "vault", NOTES)
        vault = vault_of_jobs(folder / "vault", url, 1000)
        vault.add_job("Punctual", schedule=EVERY_MINUTE)
        for number in range(MOST_HOSTS):
            if len(samples) < SLOTS:
                home = folder / f"home {number}"
                samples += in_new_process(
                    serve, vault.root, home, NOON + timedelta(hours=3 * number)
                )
    require(len(samples) >= 10, "the index was built before ten slots had come")
    started, heard = map(sorted, zip(*samples, strict=True))
    late = started[math.ceil(0.99 * len(started)) - 1]
    detail = (
        f"{late * 1000:,.0f} ms against 1 s, over {len(samples)} slots; the worst was "
        f"{started[-1] * 1000:,.0f} ms. The model heard the request after "
        f"{statistics.median(heard) * 1000:,.0f} ms at the median, and {heard[-1] * 1000:,.0f} ms "
        "at the worst"
    )
    return [Row("Lateness of a slot, 99th percentile", late, "under 1", late < 1, detail)]


class FastClock:
    def __init__(self, start):
        self._start, self.zero = start, math.floor(time.time())

    def __call__(self):
        minutes, seconds = divmod(time.time() - self.zero, 1)
        return self._start + timedelta(minutes=minutes, seconds=seconds)

    def real(self, instant):
        return self.zero + sum(divmod((instant - self._start).total_seconds(), 60))


def serve(root, home, start):
    os.environ["VAULT_RUNNER_HOME"] = str(home)
    return asyncio.run(watch_slots(root, FastClock(start)))


async def watch_slots(root, clock):
    """For each slot inside the build: seconds until its run began, and until the model heard."""
    async with Host(root, clock=clock) as host, host.serving() as serving:
        serving._timer.run_pending = serving._timer.run_all  # the timer keeps real minutes
        began = time.monotonic()
        await asyncio.sleep(0.1)
        async with serving._reading_notes:  # the warm-up keeps real seconds too
            require(time.monotonic() - began < WARM_UP.seconds, "the warm-up was too short")
        first = math.ceil(time.time())  # the warm-up ends with this second
        await asyncio.sleep(first + 0.002 - time.time())  # so that the first run has a slot
        ticking = asyncio.create_task(serving.run())
        await asyncio.wait([asyncio.create_task(host.runs.notes(limit=1))], timeout=SLOTS)
        last = math.floor(time.time())
        await asyncio.sleep(3)
        ticking.cancel()
        await chores_done(host, serving)
        runs = host.runtime.services.ledger.runs.ended("punctual", 2 * SLOTS, "ok")[::-1]
    samples = []
    for slot in range(first, last):
        if any(clock.real(run.started_at) < slot < clock.real(run.ended_at) for run in runs):
            continue
        run = next(run for run in runs if clock.real(run.slot) >= slot)
        heard = float(run.outcome.answer.split()[-1])
        samples.append((clock.real(run.started_at) - slot, heard - slot))
    return samples
