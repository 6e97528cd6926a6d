"""Seeing what a job remembers, changing it, and its bound."""

import asyncio
import json

import pytest

from tests.support.items import HOURLY, STARTS, TEA, TOPIC, asked, file_in, waiting
from tests.support.site import Site
from vault_runner.errors import NotFound
from vault_runner.runs.ledger.items import Remembered


@pytest.fixture
def site(vault):
    server = Site()
    vault.configure(tools={"web": True}, plugins={"web": {"allowedHosts": [server.host]}})
    yield server
    server.close()


def feed(site, *entries):
    """Each is a day and a text. None has an id, and all have one title and one link."""
    items = "".join(
        f"<item><title>Status</title><link>https://example.org/</link><description>{text}"
        f"</description><pubDate>{day} Oct 2026 09:00:00 GMT</pubDate></item>"
        for day, text in entries
    )
    rss = f'<rss version="2.0"><channel><title>F</title>{items}</channel></rss>'
    return site.put("/feed", rss, "application/rss+xml")


@pytest.fixture
async def failing(vault, model, host):
    """A job that has given up on Inbox/b.md."""
    vault.add_job(**STARTS["note_created"], form=TOPIC)
    await host.jobs.list()
    model.otherwise = lambda request: "No JSON." if "Text of b" in request.text else TEA
    for name in "bcdef":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
        await host.run_job("brief")
        if name == "c":
            [problem] = (await host.jobs.get("brief"))["problems"]
            assert problem == 'Failed, and left for the next run: "Inbox/b.md".'
    assert asked(model)[-1] == "Inbox/f.md"
    model.otherwise = TEA


@pytest.mark.parametrize(("action", "taken"), [("retry", ["Inbox/b.md"]), ("skip", [])])
async def test_a_note_that_keeps_failing_stays_on_the_card_until_the_user_acts(
    vault, model, host, tick, failing, action, taken
):
    card, memory = await host.jobs.get("brief"), await host.memory.get("brief")
    assert (card["state"], card["problems"][0][:29]) == ("errors", 'Failed 4 times: "Inbox/b.md".')
    assert (memory["counts"], memory["items"][0]["tries_left"]) == ({"failed": 1, "done": 4}, 0)
    await getattr(host.memory, action)("brief", ["inbox/B"])
    assert (await host.jobs.get("brief"))["state"] == "healthy"
    vault.write("Inbox/z.md", "Text of z\n")
    await tick()
    assert asked(model) == [*taken, "Inbox/z.md"]


async def test_a_failed_note_that_is_deleted_leaves_the_card(vault, model, host):
    vault.write("Inbox/a.md", "A\n")
    vault.add_job(**STARTS["filter"], form=TOPIC)
    await host.run_job("brief")
    (vault.root / "Inbox/a.md").unlink()
    await host.run_job("brief")
    assert (await host.jobs.get("brief"))["problems"] == []


@pytest.mark.parametrize("kind", ["note_created", "watch"])
async def test_a_forgotten_note_and_its_declined_edit_are_new_again(vault, model, host, kind):
    vault.add_job(**STARTS[kind], changes="review")
    await host.jobs.list()
    model.otherwise = file_in("Filed")
    vault.write("Inbox/a.md", "A\n")
    await host.approvals.deny((await host.run_job("brief"))["approvals"][0]["id"])
    assert (await host.memory.get("brief"))["declined_edits"] == ["Move Inbox/a.md to Filed"]
    with pytest.raises(NotFound, match='No item "Inbox/x" is remembered'):
        await host.memory.forget("brief", ["Inbox/a.md", "Inbox/x"])
    await host.memory.forget("brief", ["Inbox/a.md"])
    await host.run_job("brief")
    assert await waiting(host) == ["Move Inbox/a.md to Filed"]
    assert (await host.memory.forget("brief"))["counts"] == {"waiting": 1}


async def test_forgetting_all_makes_old_notes_and_starts_no_run(vault, host, tick):
    vault.add_job(**STARTS["note_created"])
    await host.jobs.list()
    vault.write("Inbox/a.md", "A\n")
    await tick()
    assert (await host.memory.forget("brief"))["old_notes"] == 1
    assert await tick() == []


async def test_starting_from_now_passes_over_notes_and_feed_entries(vault, model, host, tick, site):
    vault.write("Inbox/a.md", "Old words\n")
    vault.add_job(schedule=HOURLY, watch=["Inbox/**", feed(site, (1, "Early"))])
    assert (await host.memory.start_from_now("brief"))["counts"] == {"skipped": 2}
    assert (await tick(), model.requests) == ([], [])
    vault.write("Inbox/b.md", "New words\n")
    feed(site, (2, "Later"), (1, "Early"))
    await tick()
    words = ("Old words", "Early", "New words", "Later")
    assert [each for each in words if each in model.requests[-1].text] == ["New words", "Later"]


async def test_an_entry_with_no_id_is_new_if_its_date_and_its_text_are(vault, model, tick, site):
    vault.add_job(schedule=HOURLY, watch=[feed(site, (1, "Sunny"))])
    await tick()
    for entries, runs in [
        ([(1, "Sunny, corrected")], 0),
        ([(2, "Sunny")], 0),
        ([(3, "Rain")], 1),
        ([(5, "Fog"), (4, "Hail"), (3, "Rain")], 1),
    ]:
        feed(site, *entries)
        assert len(await tick()) == runs
    assert [word in model.requests[-1].text for word in ("Fog", "Hail", "Rain")] == [1, 1, 0]


async def test_only_items_that_have_long_left_their_source_are_dropped(host, clock, monkeypatch):
    monkeypatch.setattr("vault_runner.runs.ledger.items.MOST_GONE", 2)
    items, now = host.runtime.services.ledger.items, clock().timestamp()
    days = {"here": None, "a": 1, "b": 2, "c": 3, "d": 40, "e": 50, "f": 60}
    rows = [
        Remembered("step", "", key, "", "done", gone_at=ago and now - ago * 86_400)
        for key, ago in days.items()
    ]
    await asyncio.to_thread(items.save, "brief", rows)
    await host.tick()
    assert {row.key for row in items.of_job("brief")} == days.keys() - {"f"}


def test_the_commands(vault, model, cli):
    model.otherwise = TEA
    vault.write("Inbox/a.md", "A\n")
    vault.add_job(**STARTS["note_created"], form=TOPIC)
    assert "There are 1. All edits will wait. Add --yes" in cli(
        "run", "brief", "--old-notes", status=2
    )
    assert cli("run", "brief", "--old-notes", "--yes", "--json")["approvals"]
    assert "Inbox/a.md" in cli("memory", "show", "brief", "--state", "waiting")
    assert "Add --yes" in cli("memory", "forget", "brief", status=2)
    assert (
        json.dumps(cli("memory", "start-from-now", "brief", "--json")["counts"]) == '{"waiting": 1}'
    )
