"""A job's card says what is so, and an action does only what it names."""

import asyncio

import pytest

from tests.support.model import Hold, call, error
from tests.support.runs import append, run_with
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid, NotFound, Refused

AFTER_BRIEF = {"kind": "event", "on": "run_finished", "job": "brief"}


def asks(question):
    return call("ask_user", question=question, options=["Yes", "No"])


async def test_a_job_that_has_only_failed_is_not_healthy_after_a_pause(vault, model, host):
    vault.add_job()
    model.script(error(401))
    await host.run_job("brief")
    await host.jobs.pause("brief")
    assert (await host.jobs.resume("brief"))["state"] != "healthy"
    await host.run_job("brief")
    assert (await host.jobs.get("brief"))["state"] == "healthy"


async def test_a_link_to_a_renamed_note_warns_and_offers_a_fix(vault, host):
    vault.add_job(prompt="Sum up [[Plan]].")
    card = await host.jobs.get("brief")
    assert (card["state"], card["can_fix"]) == ("warning", True)
    assert "Plan" in card["warnings"][0]
    assert card["warnings"] == (await host.previews.of_saved("brief"))["warnings"]


@pytest.mark.parametrize(
    ("keys", "reply", "status", "calls"),
    [
        ({"prompt": "Sum up [[Plan]].", "changes": "none"}, [], "error", 0),
        ({"prompt": "Sum up [[Plan]]."}, [], "error", 1),
        ({"prompt": "Write [[Plan]]."}, [call("create_note", path="Plan", content="x")], "ok", 2),
        ({"prompt": "Sum up [[Plan]] and [[Log]].", "changes": "none"}, [], "ok", 1),
        ({"prompt": "Sum up [[{{daily_note}}]].", "changes": "none"}, [], "ok", 1),
    ],
)
async def test_a_run_fails_without_any_of_its_linked_notes(
    vault, model, host, keys, reply, status, calls
):
    vault.write("Log.md", "")
    vault.add_job(**keys)
    model.script(*reply)
    assert ((await host.run_job("brief"))["status"], len(model.requests)) == (status, calls)


async def test_a_follower_of_a_deleted_job_warns(vault, host):
    vault.add_job()
    vault.add_job("Second", schedule=AFTER_BRIEF)
    assert (await host.jobs.get("brief"))["followers"] == ["Second"]
    await host.jobs.delete("brief")
    assert (await host.jobs.get("second"))["state"] == "blocked"


async def test_a_run_shows_what_became_of_its_proposal(vault, model, host):
    vault.write("Log.md", "")
    vault.add_job(changes="review")
    first, second = [await run_with(host, model, append("Log", text)) for text in "ab"]
    assert (await host.jobs.get("brief"))["state"] == "needs_you"
    assert first["aftermath"] == "waiting"
    await host.approvals.deny(first["approvals"][0]["id"])
    await host.approvals.approve(second["approvals"][0]["id"])
    await host.runs.undo(second["id"])
    assert [run["aftermath"] for run in await host.runs.history()] == ["undone", "denied"]


async def test_a_failed_tool_call_is_marked_in_the_log(vault, model, host):
    vault.add_job()
    run = await run_with(host, model, ("read_note", {"path": "Gone"}), ("list_notes", {}))
    events = await host.runs.events(run["id"])
    assert ["read_note" in each["message"] for each in events if each["failed"]] == [True]


@pytest.mark.parametrize(("reply", "is_done"), [(error(401), False), ("Done.", True)])
async def test_only_a_successful_run_now_takes_todays_slot(
    vault, model, host, clock, reply, is_done
):
    vault.add_job()
    await host.tick()
    model.script(reply)
    await host.run_job("brief")
    assert (await host.jobs.get("brief"))["done_today"] == is_done
    clock.advance(hours=1)
    assert len(await host.tick()) == (not is_done)


async def test_a_once_job_keeps_its_instant_and_can_be_given_another(host, clock):
    once = {"kind": "one_shot", "at": "2026-10-12T10:00"}
    await host.jobs.add({"name": "Once", "prompt": "Remind me.", "schedule": once})
    await host.config.change({"timezone": "Asia/Tokyo"})
    assert await host.tick() == []
    clock.advance(hours=2)
    assert len(await host.tick()) == 1
    await host.tick()
    assert (await host.jobs.get("once"))["state"] == "completed"
    await host.jobs.change("once", {"schedule": once | {"at": "2026-10-13T17:00"}})
    clock.advance(days=1)
    assert len(await host.tick()) == 1


async def test_slots_missed_with_no_host_are_counted_in_one_line(vault, host, clock):
    vault.add_job()
    await host.tick()
    clock.advance(days=3, hours=2)
    await host.tick()
    [line] = [d["message"] for d in await host.runs.decisions() if "no host" in d["message"]]
    assert "3 slots" in line or "4 slots" in line


async def test_an_answer_names_its_question_and_chat_is_no_answer(vault, model, host):
    vault.add_job()
    model.script(asks("Archive?"), asks("Publish?"))
    for _ in range(2):
        await host.run_job("brief")
    card = await host.jobs.get("brief")
    assert card["state"] == "needs_you"
    first, second = card["questions"]
    await host.talk.tell("brief", "What did you find last time?")
    await host.talk.answer("brief", "Yes", first["id"])
    with pytest.raises((Refused, NotFound, Invalid)):
        await host.talk.answer("brief", "No", first["id"])
    assert (await host.jobs.get("brief"))["questions"] == [second]


async def test_an_answer_is_news_to_a_job_that_watches(vault, model, host, clock):
    vault.write("Plan.md", "one")
    vault.add_job(watch=["Plan.md"])
    model.script(asks("Archive?"))
    await host.run_job("brief")
    await host.talk.answer("brief", "Yes")
    clock.advance(days=1, hours=1)
    assert len(await host.tick()) == 1
    assert "The user answered: Yes" in model.requests[-1].text


@pytest.mark.parametrize("action", ["stop", "delete"])
async def test_a_run_that_is_cut_off_starts_no_follower(vault, model, host, action):
    vault.add_job(schedule=MANUAL)
    vault.add_job("Second", schedule=AFTER_BRIEF)
    await host.tick()
    model.script(held := Hold())
    await host.jobs.run("brief")
    await asyncio.to_thread(held.reached.wait)
    await getattr(host.jobs, action)("brief")
    await host.runtime.idle()
    await host.tick()
    assert len(model.requests) == 1
