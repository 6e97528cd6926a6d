"""A card tells how far a run is, and how the last one really ended."""

import asyncio
import threading

import pytest

from tests.support.model import Hold, call, error
from tests.support.processes import until
from tests.support.runs import append, run_with
from tests.support.vaults import MANUAL
from vault_runner.agent.conversation import Tokens
from vault_runner.agent.gate import agent_setup
from vault_runner.agent.models.pricing import cost_of
from vault_runner.runs.execute import progress
from vault_runner.runs.finish import finalize
from vault_runner.runs.for_each import all_notes


@pytest.fixture
def thirty_notes(vault, monkeypatch):
    monkeypatch.setattr(all_notes, "AT_ONCE", 1)
    monkeypatch.setattr(progress, "_WRITE_SECONDS", 0.01)
    for number in range(30):
        vault.write(f"Inbox/{number}.md", "Text")
    vault.add_job(forEach={"folder": "Inbox"}, tools=[], schedule=MANUAL)


async def card_once(host, holds):
    async with asyncio.timeout(20):
        while not holds(card := await host.jobs.get("brief")):
            await asyncio.sleep(0.02)
    return card


async def test_a_running_job_counts_its_items_and_stop_is_stopped(
    thirty_notes, model, host, open_host, clock, said
):
    def in_ten_seconds(_):
        clock.advance(seconds=10)
        return "Done."

    model.script(*[in_ten_seconds] * 12, held := Hold())
    run = await host.jobs.run("brief")
    async with open_host() as another_process:
        card = await card_once(another_process, lambda c: (c["progress"] or {}).get("done") == 12)
    assert card["progress"]["text"] == "12 of 30 notes, about 3 min left"
    assert (await host.runs.get(run["id"]))["progress"] == card["progress"]
    await host.jobs.stop("brief")
    held.release()
    await host.runtime.idle()
    card = await host.jobs.get("brief")
    assert (card["state_label"], card["progress"], card["warnings"]) == ("Stopped", None, [])
    assert card["last_run"]["aftermath"] == card["recent"][0]["status"] == "stopped"
    assert "Brief: stopped" in said[-1]


@pytest.mark.parametrize("failed_before", [0, 1])
async def test_a_stopped_run_is_no_error_and_hides_none(vault, model, host, failed_before):
    vault.add_job(schedule=MANUAL)
    model.script(*[error(401)] * failed_before, held := Hold())
    for _ in range(failed_before):
        await host.run_job("brief")
    await host.jobs.run("brief")
    await asyncio.to_thread(held.reached.wait)
    await host.jobs.stop("brief")
    held.release()
    card, findings = await host.jobs.get("brief"), await host.doctor.examine()
    assert card["state_label"] == ("Errors: 1" if failed_before else "Stopped")
    assert card["recent"][0]["status"] == card["last_run"]["aftermath"] == "stopped"
    assert [run["aftermath"] for run in await host.jobs.errors("brief")] == [None] * failed_before
    problems = [each["message"] for each in findings if each["level"] == "problem"]
    assert len(problems) == failed_before
    assert "stopped" not in str(problems)


async def test_a_run_that_was_cut_short_leaves_todays_slot(thirty_notes, model, host):
    await host.jobs.change("brief", {"schedule": "daily at 9:00"})
    await host.tick()
    model.script("Done.", error(401))
    await host.run_job("brief")
    assert not (await host.jobs.get("brief"))["done_today"]


async def test_a_key_that_is_refused_midway_needs_attention(thirty_notes, model, host):
    model.script(*["Done."] * 13, error(401))
    assert (await host.run_job("brief"))["status"] == "ok"
    card = await host.jobs.get("brief")
    assert card["state_label"] == "Needs attention"
    assert "13 of 30" in card["warnings"][0]
    await host.run_job("brief")
    assert (await host.jobs.get("brief"))["state"] == "healthy"


async def test_a_follower_shows_the_name_of_a_renamed_or_deleted_job(vault, host):
    vault.add_job(id="brief")
    vault.add_job("Second", schedule={"kind": "event", "on": "run_finished", "job": "brief"})
    await host.jobs.change("brief", {"name": "Morning"})
    await host.run_job("brief")
    assert (await host.previews.of_saved("second"))[
        "schedule_text"
    ] == 'After each run of "Morning"'
    await host.jobs.delete("brief")
    assert (await host.page.job_names(deleted=True))["brief"] == "Morning (deleted)"
    assert (await host.jobs.get("second"))["schedule_text"] == 'After each run of "Morning"'


async def test_deleting_a_job_says_what_is_withdrawn(vault, model, host):
    vault.write("Log.md", "")
    vault.add_job(changes="review")
    assert (await host.jobs.get("brief"))["deletion_warning"] == ""
    await run_with(host, model, append("Log", "a"))
    warning = (await host.jobs.get("brief"))["deletion_warning"]
    assert warning == "1 waiting proposal will be withdrawn."


async def test_a_run_that_asks_waits_for_you_until_it_is_answered(vault, model, host):
    vault.add_job()
    model.script(call("ask_user", question="Archive?"))
    run = await host.run_job("brief")
    assert run["aftermath"] == "asks"
    await host.talk.answer("brief", "Yes")
    assert (await host.runs.get(run["id"]))["aftermath"] is None


async def test_the_embedded_model_is_free(vault, host, clock):
    vault.configure(activeProvider="embedded", activeModel=None)
    vault.add_job(limits={"maxCostUsd": 1})
    [ref] = agent_setup(await host.runtime.refresh(), None).models
    assert cost_of(ref, Tokens(1000, 100), clock()) == 0
    assert "price" not in str((await host.jobs.get("brief"))["warnings"])


async def test_a_budget_that_refuses_runs_is_spent(vault, host):
    vault.configure(budget={"dailyUsd": 0.00001})
    vault.add_job()
    vault.add_job("Other")
    vault.add_job("Free", prompt="", steps=["list_notes"])
    assert "is spent" in (await host.run_job("brief"))["error"]
    assert (await host.costs.get())["spent_budget"] == "daily"
    _, other, free = await host.jobs.list()
    assert ("is spent" in other["warnings"][0], free["warnings"]) == (True, [])


async def test_a_job_says_when_it_has_found_nothing_for_unusually_long(vault, host, clock):
    vault.add_job(prompt="", steps=[{"tool": "list_notes", "new": True}], quiet=True)

    async def idle_after(days):
        clock.advance(days=days)
        await host.run_job("brief")
        return (await host.jobs.get("brief"))["idle"]

    for number in range(5):
        vault.write(f"{number}.md", f"Note {number}")
        assert await idle_after(4) is None
    assert await idle_after(12) is None
    assert (await idle_after(1)).startswith("It has found nothing for 13 days.")
    vault.write("New.md", "More")
    assert await idle_after(1) is None


@pytest.mark.parametrize(
    ("schedule", "is_said"),
    [
        ({"kind": "event", "on": "note_created", "path": "**"}, True),
        ({"kind": "cron", "expression": "0 9 1 1 *"}, False),
        (MANUAL, False),
    ],
)
async def test_a_job_that_never_found_anything_says_so_if_it_had_its_chances(
    host, clock, schedule, is_said
):
    await host.jobs.add({"name": "Brief", "prompt": "Look.", "schedule": schedule})
    clock.advance(days=31)
    assert bool((await host.jobs.get("brief"))["idle"]) == is_said


async def test_a_job_is_not_healthy_before_its_changes_have_landed(vault, model, host, monkeypatch):
    began, may_land, land = threading.Event(), threading.Event(), finalize.land_staged

    def slowly(*arguments):
        began.set()
        may_land.wait(30)
        land(*arguments)

    monkeypatch.setattr(finalize, "land_staged", slowly)
    vault.add_job()
    model.script(call("create_note", path="New.md", content="x"))
    run = await host.jobs.run("brief")
    await until(began.is_set)
    meanwhile = (await host.jobs.get("brief"))["state"]
    may_land.set()
    await host.runs.wait(run["id"])
    assert (meanwhile, (await host.jobs.get("brief"))["state"]) == ("running", "healthy")
