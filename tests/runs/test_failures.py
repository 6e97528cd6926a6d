import asyncio
import sqlite3
from unittest import mock

import pytest

from tests.support.model import Hold, ScriptedModel, call, error
from tests.support.processes import until
from vault_runner.errors import Refused
from vault_runner.runs import runner

HOURLY = {"kind": "interval", "minutes": 60}


@pytest.fixture
def minutes(open_host, clock):
    """Each step is a tick in a new process, that many minutes after the last."""

    async def minutes(*steps):
        runs = []
        for step in steps:
            clock.advance(minutes=step)
            async with open_host() as host:
                runs += await host.tick()
        return runs

    return minutes


async def test_the_same_run_is_tried_again_after_5_15_and_30_minutes(vault, model, minutes):
    vault.add_job()
    model.otherwise = error(503)
    runs = await minutes(0, 60, 4.9, 0.1, 14.9, 0.1, 29.9, 0.1, 120)
    assert [(run["status"], run["started_at"][11:16]) for run in runs] == [
        ("waiting", "09:00"),
        ("waiting", "09:05"),
        ("waiting", "09:20"),
        ("error", "09:50"),
    ]
    assert len({run["id"] for run in runs}) == len(vault.run_notes()) == 1


async def test_retry_after_sets_the_wait_and_staged_edits_are_not_doubled(vault, model, minutes):
    vault.write("a.md", "one\n")
    vault.add_job()
    append = call("append_note", path="a.md", content="two")
    model.script(append, error(429, headers={"retry-after": "1200"}), append)
    assert [run["status"] for run in await minutes(0, 60, 19)] == ["waiting"]
    assert [run["cost_usd"] for run in await minutes(1)] == [0.006]
    assert vault.read("a.md") == "one\ntwo\n"


async def test_an_index_that_cannot_be_written_lands_no_part_of_a_chore(
    vault, model, minutes, open_host
):
    vault.write("a.md", "one\n")
    vault.add_job()
    chore = call("append_note", path="a.md", content="two"), call("move_note", path="a.md", to="b")
    model.script(*chore, *chore)
    (in_the_way := open_host().paths.index).mkdir(parents=True)
    [run] = await minutes(0, 60)
    assert (run["status"], vault.read("a.md")) == ("waiting", "one\n")
    assert "index.sqlite cannot be used" in run["summary"]
    in_the_way.rmdir()
    assert [run["status"] for run in await minutes(5)] == ["ok"]
    assert vault.read("b.md") == "one\ntwo\n"


async def test_an_answer_is_held_while_its_commit_fails(vault, model, host, monkeypatch, caplog):
    vault.add_job()
    model.script("Paid for.")
    full = [sqlite3.OperationalError("database or disk is full")] * 3
    tries = mock.Mock(wraps=runner.commit, side_effect=[*full, mock.DEFAULT])
    monkeypatch.setattr(runner, "commit", tries)
    assert (await host.run_job("brief"))["status"] == "ok"
    assert "Paid for." in vault.run_notes()[0].content
    assert caplog.text.count("is held in memory") == 1


def pragma(host, sql):
    for connection in host.runtime.services.ledger._db._connections:
        connection.all(sql)


@pytest.mark.parametrize("goal", [None, {"condition": "It is done", "maxRuns": 3}])
async def test_an_answer_is_held_while_the_ledger_cannot_be_written(
    vault, model, host, caplog, goal
):
    vault.add_job(goal=goal)
    model.script(answer := Hold("Paid for."))
    running = asyncio.create_task(host.run_job("brief"))
    await until(answer.reached.is_set)
    pragma(host, "PRAGMA query_only = ON")
    answer.release()
    await until(lambda: "is held in memory" in caplog.text)
    assert vault.run_notes() == []

    pragma(host, "PRAGMA query_only = OFF")
    run = await running
    assert (run["status"], run["cost_usd"]) == ("ok", 0.002)
    assert (await host.costs.get())["month_usd"] == 0.002
    assert (await host.runs.events(run["id"]))[-1]["message"].startswith("Turn 1: answered")
    assert "Paid for." in vault.run_notes()[0].content
    assert caplog.text.count("is held in memory") == 1


async def test_no_further_call_is_made_while_a_cost_cannot_be_recorded(
    vault, model, host, clock, caplog
):
    vault.add_job()
    await host.tick()
    clock.advance(minutes=60)
    model.script(first := Hold(call("list_notes")))
    running = asyncio.create_task(host.tick())
    await until(first.reached.is_set)
    pragma(host, "PRAGMA query_only = ON")
    first.release()
    await until(lambda: "is held in memory" in caplog.text)

    pragma(host, "PRAGMA query_only = OFF")
    [run] = await running
    assert (run["status"], run["cost_usd"], len(model.requests)) == ("error", 0.002, 1)
    assert "The ledger could not be written" in run["summary"]


async def test_a_day_long_outage_pauses_nothing(vault, model, minutes, host):
    vault.add_job(schedule={"kind": "interval", "minutes": 40}, onFailure={"pauseAfter": 1})
    model.otherwise = error(500)
    await minutes(0, *[20] * 72)
    assert {note["status"] for note in vault.run_notes()} == {"error"}
    assert len(vault.run_notes()) == 35
    assert "next slot came" in vault.run_notes()[0].content
    assert (await host.jobs.get("brief"))["state"] == "retrying"
    model.otherwise = "Back."
    await minutes(5)
    assert (await host.jobs.get("brief"))["state"] == "healthy"


async def test_a_run_that_had_an_outside_effect_is_never_repeated(vault, model, minutes):
    vault.configure(agents=[{"name": "Helper", "remote": True}])
    vault.add_job(agents=["Helper"])
    model.script(call("run_agent", name="Helper", task="Go."), "Went.")
    model.otherwise = error(503)
    assert [run["status"] for run in await minutes(0, 60, 5) if run["purpose"] == "job"] == [
        "error"
    ]


@pytest.mark.parametrize(
    ("keys", "state", "runs"),
    [({}, "paused", 5), ({"pauseAfter": 1, "archive": True}, "archived", 1)],
)
async def test_faults_of_its_own_stop_a_job_and_resume_clears_the_count(
    keys, state, runs, vault, model, minutes, host, said
):
    vault.add_job(schedule=HOURLY, onFailure=keys)
    model.otherwise = error(401, "Bad key")
    assert len(await minutes(0, *[60] * 7)) == runs
    card = await host.jobs.get("brief")
    assert (card["state"], "Bad key" in card["reason"]) == (state, True)
    assert f'Job "Brief" is {state}' in said[-1]
    assert len(await host.jobs.errors("brief")) == runs
    assert (await host.jobs.resume("brief"))["state"] == "errors"  # until a run succeeds
    assert len(await minutes(*[60] * 7)) == runs


async def test_a_job_is_held_back_even_while_its_pause_cannot_be_saved(vault, model, host, clock):
    vault.add_job(schedule=HOURLY, onFailure={"pauseAfter": 1})
    await host.tick()
    good = vault.settings
    vault.file.write_text("{")
    model.otherwise = error(401)
    for repaired in (False, False, True):
        vault.save(good) if repaired else None
        clock.advance(hours=1)
        await host.tick()
    assert len(model.requests) == 1
    assert vault.settings["scheduledJobs"][0]["enabled"] is False


async def test_a_stuck_run_is_ended_and_its_late_answer_is_dropped(vault, model, host, minutes):
    vault.add_job()
    model.script(call("create_note", path="n.md", content="x"), hold := Hold())
    run = await host.jobs.run("brief")
    await until(hold.reached.is_set)
    await minutes(15)
    assert vault.run_notes() == []
    await minutes(5)
    hold.release()
    assert "stuck" in (await host.runs.wait(run["id"]))["error"]
    assert (len(vault.run_notes()), vault.read("n.md")) == (1, None)


class TestFailover:
    @pytest.fixture
    def spare(self, vault):
        spare = ScriptedModel()
        providers = vault.settings["providers"] | {"spare": {"baseUrl": spare.url}}
        vault.configure(
            providers=providers, fallbacks=[{"providerId": "spare", "modelId": "spare-model"}]
        )
        yield spare
        spare.close()

    @pytest.mark.parametrize("down", [[error(503)] * 3, [error(429, code="insufficient_quota")]])
    async def test_the_next_takes_over_and_the_first_returns_after_30_minutes(
        self, down, spare, vault, model, minutes
    ):
        vault.add_job(schedule={"kind": "interval", "minutes": 15})
        model.script(*down)
        await minutes(0, 15, 15, 15)
        assert [note["model"] for note in vault.run_notes()] == [
            "spare-model",
            "spare-model",
            "some-model",
        ]
        assert len(model.requests) == len(down) + 1

    async def test_the_card_says_so_and_its_button_returns_at_once(self, spare, vault, model, host):
        vault.add_job()
        model.script(error(402))
        await host.run_job("brief")
        assert "work/some-model until 08:30" in (await host.jobs.get("brief"))["failover"]
        await host.jobs.retry_first_model()
        assert (await host.run_job("brief"))["model"] == "some-model"

    async def test_nothing_goes_to_a_provider_that_the_agent_does_not_list(
        self, spare, vault, model, host
    ):
        vault.configure(agents=[{"name": "Private", "providerId": "work", "remote": True}])
        model.otherwise = error(503)
        assert (await host.run_agent("Private", "Go."))["status"] == "error"
        assert spare.requests == []

    async def test_a_fault_of_the_jobs_own_does_not_fail_over(self, spare, vault, model, host):
        vault.add_job()
        model.script(error(401))
        assert (await host.run_job("brief"))["status"] == "error"
        assert spare.requests == []

    async def test_a_broken_fallback_does_not_keep_the_first_model_out(
        self, spare, vault, model, host
    ):
        vault.add_job(onFailure={"pauseAfter": 1})
        spare.otherwise = error(404)
        model.script(*[error(503)] * 3)
        assert [(await host.run_job("brief"))["status"] for _ in range(2)] == ["error", "ok"]
        assert (await host.jobs.get("brief"))["enabled"]
        with pytest.raises(Refused, match="`fallbacks`"):
            await host.providers.delete("spare")


async def test_a_run_fails_whole_when_the_vault_goes_away(vault, model, host):
    away = vault.root.with_name("away")
    vault.add_job()
    model.script(
        call("create_note", path="n.md", content="x"),
        lambda _: vault.root.rename(away) and call("list_notes"),
    )
    assert "is not there" in (await host.run_job("brief"))["error"]
    assert not vault.root.exists()
    away.rename(vault.root)
    await host.tick()
    assert (len(vault.run_notes()), vault.read("n.md")) == (1, None)
