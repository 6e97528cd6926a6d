"""Each note that arrives is handed over once: no fewer times, and no more."""

import hashlib
import re

import pytest

from tests.support.model import error
from vault_runner.runs.ledger.items import Remembered

HOURLY = {"kind": "interval", "minutes": 60}


def on(what):
    return {"kind": "event", "on": what, "path": "Inbox/**", "settleSeconds": 0}


@pytest.fixture(params=["note_created", "note_changed", "watch"])
async def tick(request, vault, host, clock):
    """Gives the runs of a tick an hour later. The job has dealt with Inbox/old.md."""
    vault.write("Inbox/old.md", "one\r\ntwo\n")
    if request.param == "watch":
        vault.add_job(schedule=HOURLY, watch=["Inbox/**"])
    else:
        vault.add_job(schedule=on(request.param))

    async def tick():
        clock.advance(hours=1)
        return await host.tick()

    await tick()
    await tick()
    return tick


def named(request):
    return set(re.findall(r"Inbox/\w+\.md", request.text))


async def test_a_folder_that_was_absent_for_a_tick_is_no_news(vault, model, tick):
    (vault.root / "Inbox").rename(vault.root / ".away")
    vault.write("Inbox/new.md", "new")
    assert len(await tick()) == 1
    (vault.root / ".away/old.md").rename(vault.root / "Inbox/old.md")
    assert await tick() == []


async def test_a_new_note_with_the_name_of_one_that_left_is_news(vault, tick):
    (vault.root / "Inbox/old.md").unlink()
    assert await tick() == []
    vault.write("Inbox/old.md", "other words")
    assert len(await tick()) == 1


@pytest.mark.parametrize("saved", ["one\ntwo\n", "\ufeffone\r\ntwo\r\n"])
async def test_a_bom_or_other_line_ends_are_no_news(vault, tick, saved):
    vault.write("Inbox/old.md", saved)
    assert await tick() == []


async def test_a_marker_of_the_exact_bytes_still_counts(vault, host, tick):
    exact = hashlib.sha256(b"one\r\ntwo\n").hexdigest()
    ledger = host.runtime.services.ledger
    for kind in ("event", "watch"):
        row = Remembered(kind, "Inbox/old.md", "", exact, "done", content=exact)
        await ledger.write(ledger.items.save, "brief", [row])
    assert await tick() == []
    vault.write("Inbox/old.md", "one\ntwo\n")
    assert await tick() == []


async def test_each_of_1200_notes_is_named_to_the_model_once(vault, model, tick):
    paths = {f"Inbox/{number}.md" for number in range(1200)}
    for path in paths:
        vault.write(path, path)
    model.requests.clear()
    assert len([*await tick(), *await tick(), *await tick()]) == 2
    first, second = map(named, model.requests)
    assert (len(first), len(second), first | second) == (1000, 200, paths)
    assert "200 are left for the next run" in "".join(n.content for n in vault.run_notes())


async def test_a_further_run_that_fails_is_not_repeated_and_loses_no_note(
    vault, model, host, monkeypatch
):
    monkeypatch.setattr("vault_runner.runs.execute.prompt_inputs._LISTED_PATHS", 2)
    vault.add_job(schedule=on("note_created"))
    await host.tick()
    for name in "abc":
        vault.write(f"Inbox/{name}.md", name)
    model.script("Done.", error(400, "No."))
    assert [run["status"] for run in await host.tick()] == ["ok", "error"]
    assert await host.tick() == []
    vault.write("Inbox/d.md", "d")
    await host.tick()
    assert named(model.requests[-1]) == {"Inbox/c.md", "Inbox/d.md"}


@pytest.mark.parametrize(
    ("replies", "runs"),
    [("ok ok ok", 2), ("bad ok ok ok", 2), ("bad bad", 1)],
)
async def test_a_further_run_needs_notes_not_reached_and_one_dealt_with(
    vault, model, host, replies, runs, monkeypatch
):
    monkeypatch.setattr("vault_runner.runs.for_each.all_notes.AT_ONCE", 1)
    form, limits = {"properties": {"topic": ["tea"]}}, {"maxTokens": 2300}
    vault.add_job(schedule=on("note_created"), forEach=True, form=form, limits=limits)
    await host.tick()
    for name in "abc":
        vault.write(f"Inbox/{name}.md", name)
    model.script(*({"ok": '{"topic": "tea"}', "bad": "No JSON."}[each] for each in replies.split()))
    assert len([*await host.tick(), *await host.tick()]) == runs
