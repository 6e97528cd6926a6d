import asyncio
import random
import shutil
from datetime import timedelta

import pytest

from tests.support.model import Hold
from tests.support.processes import until
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid, Refused

HALF_HOURLY = {"kind": "interval", "minutes": 30}


async def kinds(host):
    return [event["kind"] for event in reversed(await host.runs.decisions())]


@pytest.mark.parametrize("seed", range(6))
async def test_over_downtime_zones_and_clock_steps_no_slot_fires_twice_and_no_job_stalls(
    seed, vault, host, clock
):
    draw = random.Random(seed)
    clock.set(draw.choice(["2026-03-07T12:00Z", "2026-10-24T12:00Z", "2026-10-31T12:00Z"]))
    for number in range(4):
        daily = {"kind": "daily", "time": f"{draw.randrange(4)}:30"}
        vault.add_job(
            f"Job {number}",
            schedule=daily
            if number % 2
            else {"kind": "interval", "minutes": draw.choice([60, 240, 600])},
            timezone=draw.choice(["Europe/Berlin", "America/New_York", "Australia/Lord_Howe"]),
            missedFirePolicy=draw.choice(["fire_once", "skip"]),
        )
    fired = []
    for _ in range(25):
        fired += await host.tick()
        clock.advance(minutes=draw.choice([0.5, 30, 60, 700, 3000, -45, -1500]))
    slots = [(run["job_id"], run["slot"]) for run in fired]
    assert len(slots) == len(set(slots)) > 0
    await host.tick()
    for card in await host.jobs.list():
        clock.set(card["next_run"])
        await host.tick()
        clock.set((await host.jobs.get(card["id"]))["next_run"])
        assert card["id"] in [run["job_id"] for run in await host.tick()]


async def test_each_decision_is_an_event(vault, host, clock):
    vault.add_job()
    await host.tick()
    for time in ("2026-10-12T09:00+02:00", "2026-10-13T12:00+02:00"):
        clock.set(time)
        await host.tick()
    await host.jobs.change("brief", {"missedFirePolicy": "skip"})
    clock.advance(days=1)
    await host.tick()
    assert await kinds(host) == ["fired", "caught_up", "skipped"]
    assert "Wed 2026-10-14 09:00: it was missed" in (await host.runs.decisions())[0]["message"]


async def test_editing_the_schedule_by_hand_moves_the_anchor_and_other_edits_do_not(
    vault, host, clock
):
    vault.add_job("Edited", createdAt="2026-10-12T07:00")
    vault.add_job("Reworded", createdAt="2026-10-12T07:00")
    await host.tick()
    clock.advance(hours=4)
    edited, reworded = vault.settings["scheduledJobs"]
    vault.configure(
        scheduledJobs=[
            edited | {"schedule": {"kind": "daily", "time": "10:00"}},
            reworded | {"prompt": "New."},
        ]
    )
    assert [run["title"] for run in await host.tick()] == ["Reworded"]


async def test_a_job_runs_once_at_a_time_across_processes(vault, model, host, open_host, clock):
    vault.add_job(schedule=HALF_HOURLY, limits={"maxDurationSeconds": 7200})
    model.script(hold := Hold())
    run = await host.jobs.run("brief")
    await until(hold.reached.is_set)
    clock.advance(minutes=40)
    async with open_host() as other:
        with pytest.raises(Refused, match="running already"):
            await other.jobs.run("brief")
        assert await other.tick() == []
        assert "Overdue" in (await other.jobs.get("brief"))["problems"][0]
        hold.release()
        await other.runs.wait(run["id"])
        assert len(await other.tick()) == 1


async def test_the_concurrency_limit_holds_across_processes(vault, model, host, open_host):
    vault.configure(maxConcurrentRuns=1)
    vault.add_job("One", schedule=MANUAL)
    vault.add_job("Two", schedule=MANUAL)
    model.script(hold := Hold())
    await host.jobs.run("one")
    await until(hold.reached.is_set)
    async with open_host() as other:
        second = await other.jobs.run("two")
        assert second["status"] == "queued"
        hold.release()
        assert (await other.runs.wait(second["id"]))["status"] == "ok"


async def test_quitting_aborts_the_run_and_loses_no_slot_that_waited_for_a_worker(
    vault, model, open_host, clock
):
    vault.configure(maxConcurrentRuns=1)
    vault.add_job("One", createdAt="2026-10-11T07:00")
    vault.add_job("Two", createdAt="2026-10-11T07:00")
    model.script(hold := Hold())
    async with open_host() as host:
        ticking = asyncio.create_task(host.tick())
        await until(hold.reached.is_set)
        ticking.cancel()
    assert vault.run_notes() == []
    async with open_host() as host:
        [ran] = await host.tick()
        errors = {job["name"]: job["last_error"] for job in await host.jobs.list()}
    assert errors.pop(ran["title"]) is None
    assert list(errors.values()) == ["Aborted (Vault Runner reloaded)"]


async def test_a_run_is_stopped_from_another_process(vault, model, host, open_host):
    vault.add_job(onFailure={"pauseAfter": 1})
    model.script(hold := Hold())
    run = await host.jobs.run("brief")
    await until(hold.reached.is_set)
    async with open_host() as other:
        await other.jobs.stop("brief")
    assert "stopped by hand" in (await host.runs.wait(run["id"]))["error"]
    assert len(vault.run_notes()) == 1
    assert (await host.jobs.get("brief"))["enabled"]


async def test_a_run_keeps_its_snapshot_when_the_settings_change(vault, model, host):
    vault.add_job()
    model.script(hold := Hold())
    run = await host.jobs.run("brief")
    await until(hold.reached.is_set)
    await host.jobs.change("brief", {"name": "Other", "outputFolder": "Elsewhere"})
    hold.release()
    await host.runs.wait(run["id"])
    assert vault.run_notes()[0]["job"] == "Brief"


@pytest.mark.parametrize("fate", ["deleted", "damaged"])
async def test_with_the_ledger_gone_the_schedule_comes_from_the_notes(
    fate, vault, open_host, clock
):
    vault.add_job("Daily", createdAt="2026-10-01T07:00")
    vault.add_job("Interval", schedule=HALF_HOURLY)
    async with open_host() as host:
        await host.run_job("daily")
        clock.set("2026-10-12T08:30:40+02:00")
        await host.tick()
    shutil.move(vault.root / "AI/Scheduled", vault.root / "Archive")
    host.paths.ledger.unlink() if fate == "deleted" else host.paths.ledger.write_bytes(
        b"junk" * 999
    )
    clock.set("2026-10-12T09:00:00+02:00")
    async with open_host() as host:
        assert [job["last_status"] for job in await host.jobs.list()] == ["ok", "ok"]
        assert [run["title"] for run in await host.tick()] == ["Interval"]
    kept = [file.read_bytes() for file in host.paths.folder.glob("ledger.damaged-*.sqlite")]
    assert kept == ([b"junk" * 999] if fate == "damaged" else [])


async def test_a_newer_ledger_is_refused_untouched(open_host):
    async with open_host() as host:
        host.runtime.services.ledger._db.change("PRAGMA user_version = 99")
    before = host.paths.ledger.read_bytes()
    with pytest.raises(Invalid, match="format version 99"):
        await open_host().__aenter__()
    assert host.paths.ledger.read_bytes() == before


async def test_one_machine_runs_the_schedule_and_another_takes_over_without_refiring(
    vault, open_host, clock, said, monkeypatch, tmp_path
):
    async def on(machine, action):
        monkeypatch.setenv("VAULT_RUNNER_MACHINE", machine)
        monkeypatch.setenv("VAULT_RUNNER_HOME", str(tmp_path / machine))
        async with open_host() as host:
            return await action(host)

    async def ticks():
        return [
            len(await on(machine, lambda host: host.tick())) for machine in ("server", "laptop")
        ]

    vault.configure(owner="laptop")
    vault.add_job()
    await ticks()
    assert 'runs on "laptop", and this is "server"' in said[0]
    clock.advance(hours=1)
    assert await ticks() == [0, 1]
    await on("server", lambda host: host.config.take_over())
    assert await ticks() == [0, 0]
    clock.advance(days=1)
    assert await ticks() == [1, 0]


async def test_a_reminder_in_two_days_runs_once_and_completes(vault, host, clock):
    await host.jobs.add({"name": "Reminder", "prompt": "Remind me.", "schedule": "in two days"})
    clock.advance(days=2, seconds=-1)
    assert await host.tick() == []
    clock.advance(seconds=1)
    assert len(await host.tick()) == 1
    assert (await host.jobs.get("reminder"))["state"] == "completed"
    assert vault.settings["scheduledJobs"][0]["enabled"] is False
    with pytest.raises(Invalid, match="would never run"):
        await host.jobs.resume("reminder")
    with pytest.raises(Invalid, match="would never run"):
        await host.jobs.add(
            {
                "name": "Late",
                "prompt": "Go.",
                "schedule": {"kind": "one_shot", "at": "2026-10-01T09:00"},
            }
        )


async def test_a_weeknight_review_runs_five_times_a_week(vault, host, clock):
    vault.add_job(schedule={"kind": "cron", "expression": "0 22 * * 1-5"})
    for _ in range(7 * 12):
        await host.tick()
        clock.advance(hours=2)
    assert [f"{note['slot']:%a %H:%M}" for note in vault.run_notes()] == [
        f"{day} 22:00" for day in ("Mon", "Tue", "Wed", "Thu", "Fri")
    ]


async def test_a_poller_skips_what_it_missed_keeps_its_grid_and_has_a_time_limit(
    vault, model, host, clock
):
    vault.add_job(
        schedule={"kind": "interval", "minutes": 15},
        missedFirePolicy="skip",
        limits={"maxDurationSeconds": 0.3},
    )
    await host.tick()
    clock.advance(minutes=50)
    assert await host.tick() == []
    model.script(Hold())
    clock.advance(minutes=10)
    [run] = await host.tick()
    assert (run["slot"], run["summary"]) == (
        "2026-10-12T09:00:00+02:00",
        "The run reached its time limit of 0.3 seconds.",
    )


@pytest.mark.parametrize("schedule", [HALF_HOURLY, MANUAL])
async def test_an_end_date_completes_any_job(schedule, vault, host, clock):
    vault.add_job(schedule=schedule, endsAt="2026-10-12T08:45")
    await host.tick()
    clock.now += timedelta(hours=3)
    assert await host.tick() == []
    assert (await host.jobs.get("brief"))["reason"] == "Its end date has passed."


async def test_a_job_added_while_others_read_the_settings_is_scheduled(host):
    async def read():
        while True:
            await host.jobs.list()
            await asyncio.sleep(0)

    reading = asyncio.create_task(read())
    added = [
        await host.jobs.add({"name": f"Job {n}", "prompt": "Go.", "schedule": HALF_HOURLY})
        for n in range(20)
    ]
    reading.cancel()
    assert all(job["next_run"] for job in added)


async def test_a_machine_that_slept_through_anothers_spell_as_owner_does_not_refire(
    vault, open_host, clock, monkeypatch, tmp_path
):
    vault.add_job()
    for machine, hours, expected in (("laptop", 0, 0), ("server", 1, 1), ("laptop", 1, 0)):
        monkeypatch.setenv("VAULT_RUNNER_MACHINE", machine)
        monkeypatch.setenv("VAULT_RUNNER_HOME", str(tmp_path / machine))
        async with open_host() as host:
            await host.config.take_over()
            clock.advance(hours=hours)
            assert len(await host.tick()) == expected


async def test_a_one_shot_that_was_missed_is_announced(vault, host, clock, said):
    vault.add_job(schedule={"kind": "one_shot", "at": "2026-10-12T09:00"}, missedFirePolicy="skip")
    await host.tick()
    clock.advance(days=1)
    await host.tick()
    assert said == ['! Job "Brief" is completed. Its one time has passed.']
    assert "no successful run" in (await host.doctor.examine("brief"))[-1]["message"]
