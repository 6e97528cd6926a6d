"""A tick, the job list and a filtered page of runs, with 100,000 past runs against 1,000.

Twenty jobs each run once for real. Their ledger rows, claims, log and notes are then copied back
through time, with every seventh run failed. Two warm serving hosts take 50 turns each. Medians.
"""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing
from datetime import timedelta
from functools import partial

from tests.benchmarks.common import at_most, medians, require, vault_of_jobs
from tests.benchmarks.idle_tick import tick
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import SetClock
from vault_runner.host.host import Host

JOBS = 20
PAGE = 25
APART = timedelta(minutes=20)


def measure():
    with scratch() as folder, instant_model() as url:
        return asyncio.run(compare(folder, url))


async def compare(folder, url):
    async with AsyncExitStack() as stack:
        sides = []
        for count in (100_000, 1_000):
            vault, clock = vault_of_jobs(folder / f"vault {count}", url, JOBS), SetClock()
            await make_history(vault, clock, count)
            host = await stack.enter_async_context(Host(vault.root, clock=clock))
            serving = await stack.enter_async_context(host.serving())
            sides.append(
                {
                    "A tick": partial(tick, serving, clock),
                    "The job list": host.jobs.list,
                    "A page of one job's run notes": partial(page, host.runs.notes, job="job-3"),
                    "A page of failed run notes": partial(page, host.runs.notes, status="error"),
                    "A page of failed runs in the ledger": partial(
                        page, host.runs.history, status="error", since="7d"
                    ),
                }
            )
            require(await host.runs.notes(limit=1, offset=count - 1), "notes are not indexed")
        return [
            at_most(2, f"{name}, 100,000 past runs against 1,000", *await medians(50, *pair))
            for name, *pair in zip(sides[0], *(side.values() for side in sides), strict=True)
        ]


async def page(operation, **filters):
    require(len(await operation(limit=PAGE, **filters)) == PAGE, "a page was not full")


async def make_history(vault, clock, count):
    async with Host(vault.root, clock=clock) as host:
        await host.tick()
        clock.advance(hours=1)
        await host.tick()
    with closing(sqlite3.connect(host.paths.ledger)) as db, db:
        db.row_factory = sqlite3.Row
        real = [dict(row) for row in db.execute("SELECT * FROM runs")]
        steps = [
            dict(row)
            for row in db.execute("SELECT * FROM events WHERE run_id = ?", [real[0]["id"]])
        ]
        texts = [vault.read(run["note"]) for run in real]
        db.execute("UPDATE runs SET seq = seq + ?", [count])
        for seq in range(count - JOBS):
            run, back = real[seq % JOBS], APART * ((count - seq - 1) // JOBS)
            id, status = f"p{seq:07}", "ok" if seq % 7 else "error"
            at, ran = run["slot"] - back // timedelta(milliseconds=1), clock() - back
            note = f"AI/Scheduled/{run['title']} {ran:%Y-%m-%d %H-%M}.md"
            times = dict.fromkeys(("slot", "started_at", "ended_at"), at)
            insert(
                db, "runs", run | times | {"seq": seq + 1, "id": id, "status": status, "note": note}
            )
            insert(db, "claims", {"job_id": run["job_id"], "slot": at})
            for step in steps:
                insert(
                    db,
                    "events",
                    step | {"seq": None, "at": at, "run_id": id, "job_id": run["job_id"]},
                )
            text = (
                texts[seq % JOBS].replace(run["id"], id).replace("status: ok", f"status: {status}")
            )
            vault.write(note, text.replace("2026-10-12T09:00:00+02:00", ran.isoformat()))


def insert(db, table, row):
    marks = ", ".join("?" * len(row))
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])
