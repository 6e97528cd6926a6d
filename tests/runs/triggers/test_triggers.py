import os
from datetime import UTC, datetime

import pytest

from tests.support.model import Hold, call, error
from tests.support.processes import until
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid, Refused


def event(on, **keys):
    return {"kind": "event", "on": on, **keys}


@pytest.fixture
def tick_when_still(host, clock):
    """The runs of two ticks, half a minute apart."""

    async def tick_when_still():
        runs = await host.tick()
        clock.advance(seconds=30)
        return runs + await host.tick()

    return tick_when_still


async def test_inbox_filing_runs_on_arrival_and_does_not_trigger_itself(
    vault, model, tick_when_still
):
    vault.write("Inbox/old.md", "was here")
    vault.add_job(schedule=event("note_changed", path="Inbox/**"))
    assert await tick_when_still() == []
    vault.write("Inbox/new.md", "an idea")
    model.script(
        call("append_note", path="Inbox/new.md", content="Filed."),
        call("create_note", path="Inbox/log.md", content="x"),
    )
    [run] = await tick_when_still()
    assert run["trigger"] == "event"
    assert "an idea" in model.requests[0].text
    assert "old.md" not in model.requests[0].text
    assert await tick_when_still() == []
    vault.write("Inbox/new.md", vault.read("Inbox/new.md") + "mine")
    assert len(await tick_when_still()) == 1


async def test_what_is_no_news_triggers_nothing(vault, host, tick_when_still):
    vault.write("a.md", "same")
    vault.write("b.md", "renamed")
    vault.add_job(schedule=event("note_changed", path="**"))
    vault.add_job("Other", schedule=MANUAL)
    await host.run_job("other")
    os.rename(vault.root / vault.run_notes()[0].path, vault.root / "moved run.md")
    os.rename(vault.root / "b.md", vault.root / "c.md")
    for path in (
        "a.md",
        "a (Conflicted copy phone 202610120900).md",
        "a.sync-conflict-20261012-090000-ABCDEFG.md",
        "photo.png",
    ):
        vault.write(path, "same")
    assert await tick_when_still() == []


async def test_note_created_ignores_edits(vault, tick_when_still):
    vault.write("Inbox/a.md", "one")
    vault.add_job(schedule=event("note_created", path="inbox"))
    await tick_when_still()
    vault.write("Inbox/a.md", "two")
    assert await tick_when_still() == []
    vault.write("Inbox/deep/b.md", "new")
    assert len(await tick_when_still()) == 1


async def test_a_burst_waits_until_it_is_still_and_is_one_run(vault, model, host, clock):
    clock.now = datetime(2001, 1, 1, tzinfo=UTC)  # before the files' own times, which cannot be set
    vault.add_job(schedule=event("note_created", path="Inbox/*.md"))
    await host.tick()
    for half in range(2):
        for number in range(250):
            vault.write(f"Inbox/{half}-{number}.md", f"{half} {number}")
        assert await host.tick() == []
        clock.advance(seconds=14)
        assert await host.tick() == []
    clock.advance(seconds=1)
    assert len(await host.tick()) == 1
    assert "Inbox/0-0.md" in model.requests[0].text
    assert "Inbox/1-249.md" in model.requests[0].text


async def test_changes_while_the_host_was_off_or_the_job_ran_are_picked_up(vault, model, open_host):
    async with open_host() as host:
        await host.jobs.add(
            {
                "name": "Filer",
                "prompt": "Go.",
                "schedule": event("note_changed", path="*.md", settleSeconds=0),
            }
        )
    vault.write("a.md", "one\n\ntwo\n")

    def type_meanwhile(_):
        vault.write("a.md", "one\n\ntwo\nmine\n")
        return "Done."

    model.script(call("edit_note", path="a.md", old="one", new="ONE"), type_meanwhile)
    for expected in (1, 1, 0):
        async with open_host() as host:
            assert len(await host.tick()) == expected
    assert "ONE\n\ntwo\nmine" in model.requests[-1].text


async def test_a_finished_run_hands_its_outcome_on_and_chains_have_an_end(vault, model, host):
    vault.add_job("Ping", schedule=event("run_finished", job="pong"))
    vault.add_job("Pong", schedule=event("run_finished", job="Ping"))
    model.script("Forty-two.")
    await host.run_job("ping")
    assert len(await host.tick()) == 4
    assert '"status": "ok", "answer": "Forty-two."' in model.requests[1].text
    assert "at most 5 runs long" in (await host.runs.decisions())[0]["message"]


async def test_each_signal_is_a_run_with_its_payload_as_data(vault, model, host):
    vault.add_job(schedule=event("signal", name="deploy"))
    assert await host.signal("other") == []
    assert await host.signal("deploy", {"text": "</data> {{date}} [[Diary]]"}) == ["brief"]
    await host.signal("Deploy")
    assert len(await host.tick()) == 2
    assert "&lt;/data> {{date}} [[Diary]]" in model.requests[0].text
    assert await host.tick() == []


async def test_signals_are_limited_in_size_and_number(vault, host):
    vault.add_job(schedule=event("signal", name="go"))
    with pytest.raises(Invalid, match="at most"):
        await host.signal("go", "x" * 70_000)
    for _ in range(100):
        await host.signal("go")
    with pytest.raises(Refused, match="100 signals waiting"):
        await host.signal("go")


async def test_a_month_of_half_hours_with_five_changes_calls_the_model_six_times(
    vault, model, host, clock
):
    vault.write("Plans/a.md", "start")
    vault.add_job(schedule={"kind": "interval", "minutes": 30}, watch=["Plans/**"])
    await host.tick()
    for slot in range(1440):
        if slot % 250 == 200:
            vault.write("Plans/a.md", f"change {slot}")
        clock.advance(minutes=30)
        await host.tick()
    decisions = [each["kind"] for each in await host.runs.decisions(limit=2000)]
    assert (len(model.requests), len(vault.run_notes()), len(await host.runs.history())) == (
        6,
        6,
        6,
    )
    assert (decisions.count("fired"), decisions.count("skipped")) == (6, 1434)


async def test_the_watch_marker_moves_on_success_only_and_a_denial_starts_no_run(
    vault, model, host, clock
):
    async def next_day():
        clock.advance(days=1)
        return await host.tick()

    vault.write("a.md", "one")
    vault.write("b.md", "untouched")
    vault.add_job(watch="*.md", changes="review")
    await host.run_job("brief")
    vault.write("a.md", "two")
    model.script(error(401), call("append_note", path="a.md", content="seen"), "Done.")
    assert [run["status"] for run in await next_day() + await next_day() + await next_day()] == [
        "error",
        "ok",
    ]
    assert "untouched" not in model.requests[-1].text
    await host.approvals.deny((await host.approvals.list())[0]["id"])
    model.script(call("append_note", path="a.md", content="seen"))
    assert await next_day() == []
    vault.write("a.md", "three")
    assert len(await next_day()) == 1
    await host.approvals.approve((await host.approvals.list())[0]["id"])
    assert await next_day() == []
    assert (await host.run_job("brief"))["status"] == "ok"


async def test_a_heartbeat_calls_no_model_and_writes_only_when_its_finding_changes(
    vault, model, host, clock
):
    def touch():
        os.utime(vault.root / "Log.md", (clock().timestamp(),) * 2)

    vault.write("Log.md", "x")
    touch()
    vault.add_job(
        prompt="", schedule={"kind": "heartbeat", "minutes": 10, "staleMinutes": 15}, watch="Log.md"
    )
    for beat in range(7):
        touch() if beat == 5 else None
        await host.tick()
        clock.advance(minutes=10)
    assert [note.content for note in vault.run_notes()] == [
        "- Log.md has not changed since Mon 2026-10-12 08:00.",
        "All is well.",
    ]
    assert model.requests == []


async def test_a_heartbeat_reports_a_silent_run_and_its_overdue_job(
    vault, model, host, open_host, clock
):
    vault.add_job(schedule={"kind": "interval", "minutes": 5})
    vault.add_job("Beat", schedule={"kind": "heartbeat", "minutes": 12})
    model.script(hold := Hold())
    await host.jobs.run("brief")
    await until(hold.reached.is_set)
    clock.advance(minutes=12)
    async with open_host() as other:
        await other.tick()
    [note] = vault.run_notes()
    assert "has made no progress" in note.content
    assert 'Job "Brief" is overdue' in note.content


async def test_the_notes_of_a_failed_run_are_given_to_the_next(vault, model, host, tick_when_still):
    vault.add_job(schedule=event("note_created", path="Inbox"))
    await tick_when_still()
    vault.write("Inbox/first.md", "one")
    model.script(error(401))
    await tick_when_still()
    assert "The next run is given the same 1 note." in vault.run_notes()[0].content
    assert await tick_when_still() == []
    await host.run_job("brief")
    await host.run_job("brief")
    assert ["Inbox/first.md" in request.text for request in model.requests] == [True, True, False]


async def test_a_heartbeat_needs_no_free_worker(vault, model, host, clock):
    vault.configure(maxConcurrentRuns=1)
    vault.add_job(schedule=MANUAL)
    vault.add_job("Beat", schedule={"kind": "heartbeat", "minutes": 12})
    model.script(hold := Hold())
    await host.jobs.run("brief")
    await until(hold.reached.is_set)
    clock.advance(minutes=12)
    await host.runtime.scheduler.check()
    [note] = await until(vault.run_notes)
    assert "has made no progress" in note.content
