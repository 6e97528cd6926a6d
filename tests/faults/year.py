"""A simulated year of 50 jobs across ten zones, against the oracle.

The real host gets a clock that jumps from one slot to the next, with sleeps, steps forward and
back, restarts, manual runs and pauses thrown in. At every due-check, it must run exactly the
(job, slot) pairs that the oracle names.
"""

import asyncio
import random
from datetime import timedelta

from tests.faults.oracle import Oracle
from tests.faults.report import Report
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import SetClock, VaultOnDisk
from vault_runner.host.host import Host

FULL_SIZE = 365  # days
JOBS = 50
START = "2026-10-23T06:00:00+00:00"  # DST ends in Europe after 2 days, in America after 9
TICK = timedelta(seconds=30)
ZONES = (
    *("Europe/Berlin", "America/New_York", "Europe/London", "UTC", "Asia/Kathmandu"),
    "Australia/Lord_Howe",  # DST is half an hour
    "Pacific/Chatham",  # changes at 02:45
    "America/Santiago",  # changes at midnight
    "America/Havana",
    "Africa/Cairo",
)
TIMES = ("00:00", "00:30", "01:30", "02:00", "02:15", "02:30", "03:00", "09:00", "23:30", "23:59")
CRONS = (
    *("30 2 * * *", "0 0 * * 0", "15,45 1-2 * * 0", "0 9 * * 1-5", "0 0 1 * *", "0 12 31 * *"),
    *("0 8 13 * 5", "30 23 * * 4,6", "*/30 0-3 * 3,4,9,10,11 0", "15 */2 * * 0", "0 * * 4,10 0"),
)
MINUTES = (360, 487, 720, 1440, 1441, 4320, 10080)


def run(size, seed):
    with scratch() as folder, instant_model() as url:
        return asyncio.run(Year(VaultOnDisk(folder / "vault", url), size, seed).live())


class Year:
    def __init__(self, vault, days, seed):
        self.vault, self.chance, self.report = vault, random.Random(seed), Report()
        self.clock = SetClock()
        self.clock.set(START)
        self.end = self.clock() + timedelta(days=days)
        dates = [self.clock().date() + timedelta(days=n) for n in range(-30, days + 30)]
        jobs = [self.job(number, days) for number in range(JOBS)]
        vault.configure(scheduledJobs=jobs)
        self.oracles = {job["id"]: Oracle(job, self.clock(), dates) for job in jobs}

    def job(self, number, days):
        pick = self.chance.choice
        once = self.clock() + timedelta(days=self.chance.randint(2, max(2, days)))
        schedule = pick(
            [{"kind": "daily", "time": pick(TIMES)}] * 3
            + [{"kind": "cron", "expression": pick(CRONS)}] * 4
            + [{"kind": "interval", "minutes": pick(MINUTES)}] * 2
            + [{"kind": "one_shot", "at": f"{once:%F}T{pick(TIMES)}"}]
        )
        return {
            "id": f"job-{number}",
            "name": f"Job {number}",
            "prompt": "Do the chore.",
            "schedule": schedule,
            "timezone": ZONES[number % len(ZONES)],
            "missedFirePolicy": pick(["fire_once", "fire_once", "skip"]),
            "createdAt": START,
        }

    async def live(self):
        while self.clock() < self.end and not self.report.broken:
            self.report.seen["restarts"] += 1
            async with Host(self.vault.root, clock=self.clock) as host:
                for _ in range(self.chance.randint(1, 100)):
                    await self.check(host)
                    await self.meddle(host)
                    self.move_clock()
        notes = len(list(self.vault.root.glob("AI/Scheduled/*.md")))
        runs = self.report.seen["scheduled runs"] + self.report.seen["manual runs"]
        self.report.expect(notes == runs, f"{runs} runs left {notes} notes")
        return self.report

    async def check(self, host):
        now, seen = self.clock(), self.report.seen
        due = {id: slot for id, oracle in self.oracles.items() if (slot := oracle.check(now))}
        runs = [host.runtime.services.ledger.runs.get(run["id"]) for run in await host.tick()]
        ran = {run.job_id: run.slot for run in runs if run.status == "ok"}
        seen.update({"due-checks": 1, "scheduled runs": len(runs)})
        seen["catch-ups"] += sum(now - slot > timedelta(minutes=2) for slot in due.values())
        self.report.expect(len(ran) == len(runs), f"At {now}, a job failed or ran twice")
        for id, oracle in self.oracles.items():
            self.report.expect(
                ran.get(id) == due.get(id),
                f"At {now}, {id} ({oracle.schedule}, {oracle.zone}, skip: {oracle.skips}) "
                f"ran the slot {ran.get(id)}, and the oracle says {due.get(id)}",
            )

    async def meddle(self, host):
        id, luck = self.chance.choice(list(self.oracles)), self.chance.random()
        oracle, repeats = self.oracles[id], self.oracles[id].schedule["kind"] != "one_shot"
        if luck < 0.04:
            self.report.seen["manual runs"] += 1
            await host.run_job(id)
            oracle.run_by_hand(self.clock())
        elif repeats and oracle.enabled and luck < 0.07:
            self.report.seen["pauses"] += 1
            await host.jobs.pause(id)
            oracle.pause()
        elif repeats and not oracle.enabled:
            await host.jobs.resume(id)
            oracle.resume(self.clock())

    def move_clock(self):
        now, chance = self.clock(), self.chance
        slot = min(filter(None, (oracle.upcoming(now) for oracle in self.oracles.values())))
        to_slot = -((now - slot) // TICK)
        moves = {
            "moves to a slot": (78, to_slot),
            "moves to just before a slot": (8, max(1, to_slot - 1)),
            "moves to just after a slot": (8, to_slot + chance.randint(1, 6)),
            "sleeps or steps forward of up to 6 hours": (2.5, chance.randint(10, 720)),
            "sleeps of up to 3 days": (0.15, chance.randint(720, 8640)),
            "steps back of up to 3 hours": (2.5, -chance.randint(1, 360)),
            "steps back of up to 2 days": (0.1, -chance.randint(360, 5760)),
        }
        [move] = chance.choices(list(moves), [weight for weight, _ in moves.values()])
        self.report.seen[move] += 1
        self.clock.now += moves[move][1] * TICK
