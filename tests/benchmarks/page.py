"""Serving the page with 200 jobs and 50,000 past runs, against the same jobs and 500.

Each job runs once for real. Its ledger row and decisions are then copied back through time, with
every seventh run failed. Two warm hosts take 30 turns each, over HTTP on the loopback. Medians.
"""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing
from functools import partial

import httpx2

from tests.benchmarks.common import at_most, medians, require, vault_of_jobs
from tests.benchmarks.history import insert
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import SetClock
from vault_runner.host.host import Host
from vault_runner.web.listener import on_port
from vault_runner.web.server import serve_http

JOBS = 200
APART_MS = 3_600_000
# Each view's path, and what it must hold how many times.
VIEWS = {
    "The page of job cards": ("/", 'class="card job"', JOBS),
    "The history page, failed runs": ("/history?status=error", 'id="run-', 40),
}


def measure():
    with scratch() as folder, instant_model() as url:
        return asyncio.run(compare(folder, url))


async def compare(folder, url):
    async with AsyncExitStack() as stack:
        clients = []
        for count in (50_000, 500):
            vault, clock = vault_of_jobs(folder / f"vault {count}", url, JOBS), SetClock()
            host = await stack.enter_async_context(Host(vault.root, clock=clock))
            await host.tick()
            clock.advance(hours=1)
            require(len(await host.tick()) == JOBS, "not every job ran")
            copy_back(host.paths.ledger, count)
            listener = stack.enter_context(on_port("127.0.0.1", 0))
            await stack.enter_async_context(serve_http(host, listener, "token"))
            client = httpx2.AsyncClient(
                base_url=listener.url, headers={"authorization": "Bearer token"}, trust_env=False
            )
            clients.append(await stack.enter_async_context(client))
        return [
            at_most(
                2,
                f"{name}, 50,000 past runs against 500",
                *await medians(30, *(partial(load, client, *view) for client in clients)),
            )
            for name, view in VIEWS.items()
        ]


async def load(client, path, mark, times):
    require((await client.get(path, timeout=60)).text.count(mark) >= times, f"{path} is not full")


def copy_back(ledger, count):
    with closing(sqlite3.connect(ledger)) as db, db:
        db.row_factory = sqlite3.Row
        real = [dict(row) for row in db.execute("SELECT * FROM runs")]
        decided = {
            row["run_id"]: dict(row) for row in db.execute("SELECT * FROM events WHERE decision")
        }
        db.execute("UPDATE runs SET seq = seq + ?", [count])
        for seq in range(1, count - JOBS + 1):
            run, id = real[seq % JOBS], f"p{seq:07}"
            at = run["slot"] - APART_MS * ((count - seq) // JOBS)
            times = dict.fromkeys(("slot", "started_at", "ended_at"), at)
            status = "ok" if seq % 7 else "error"
            insert(db, "runs", run | times | {"seq": seq, "id": id, "status": status})
            insert(db, "events", decided[run["id"]] | {"seq": None, "at": at, "run_id": id})
        require(db.execute("SELECT count(*) FROM runs").fetchone()[0] == count, "runs are missing")
