"""One outage under a serving host: it begins at a chosen moment, lasts three minutes, and ends.

The host must outlive it, say that something is wrong, and afterwards run every job again.
"""

import asyncio
import itertools
import logging
from contextlib import ExitStack
from logging.handlers import BufferingHandler

from tests.faults.workload import JOBS
from tests.support.serving import chores_done
from vault_runner.host.host import Host

MOMENTS = ("while idle", "at a model's first turn", "at a model's answer")


async def outage(audit, model, clock, fault, moment):
    """`fault` is a context manager, and the outage lasts while it is entered."""
    workload, report = audit.workload, audit.report
    said, logged = [], BufferingHandler(10_000)
    logged.setLevel(logging.WARNING)
    begun, waits = itertools.count(), []

    def answer(request):
        if moment == MOMENTS[1 + bool(request.results)] and next(begun) == 0:
            during.enter_context(fault)
        return workload.model(request)

    def holds_an_outcome():
        return any("is held in memory" in record.getMessage() for record in logged.buffer)

    async def minutes(count, may_hold=False):
        for _ in range(count):
            clock.advance(minutes=1)
            serving.step()
            serving._timer.run_all()  # the timer keeps real time
            done = asyncio.create_task(chores_done(host, serving))
            waits.append(done)
            while not done.done():
                await asyncio.wait([done], timeout=0.5)
                if may_hold and holds_an_outcome():  # that run ends only after the outage
                    break

    with ExitStack() as listening:
        logging.getLogger("vault_runner").addHandler(logged)
        listening.callback(logging.getLogger("vault_runner").removeHandler, logged)
        async with (
            Host(audit.root, clock=clock, say=said.append) as host,
            host.serving() as serving,
        ):
            await minutes(1)
            workload.type_at_top()
            workload.stock_inbox()
            said.clear()
            with ExitStack() as during:
                model.otherwise = answer
                if moment == MOMENTS[0]:
                    during.enter_context(fault)
                await minutes(3, may_hold=True)
                model.otherwise = workload.model
            troubled = said or logged.buffer
            audit.after_fault()
            kept_up = len(await host.runs.notes(status="ok", since="150s")) == 3 * JOBS
            report.expect(troubled or kept_up, f"Runs failed in silence ({moment})")
            report.seen.update([f"outages that began {moment}"])
            report.seen["outages that stopped runs"] += not kept_up
            report.seen["outages with an outcome held in memory"] += holds_an_outcome()
            await minutes(2)
            await asyncio.gather(*waits)  # raises what any of them raised
            latest = await host.runs.notes(status="ok", since="30s")
            states = [(job["state"], job["last_error"]) for job in await host.jobs.list()]
            report.expect(len(latest) == JOBS, f"Not back at work ({moment}): {states}")
