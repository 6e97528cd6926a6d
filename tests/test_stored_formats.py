"""What users stored in a released format opens whole. The fixtures are never regenerated."""

import shutil
from pathlib import Path

import pytest

FORMAT_1 = Path(__file__).parent / "fixtures/format-1"


@pytest.fixture
async def stored(vault, model, clock, open_host):
    shutil.copytree(FORMAT_1 / "vault", vault.root, dirs_exist_ok=True)
    vault.configure(providers={"work": {"baseUrl": model.url}})
    clock.set("2026-10-12T10:05:00+02:00")
    host = open_host()
    shutil.copy(FORMAT_1 / "ledger.sqlite", host.paths.ledger)
    async with host:
        yield host


async def test_jobs_history_notes_and_spend_are_all_there(stored):
    assert [(job["id"], job["state"]) for job in await stored.jobs.list()] == [
        ("tidy", "needs_you"),
        ("poll", "retrying"),
        ("deploy", "errors"),
    ]
    assert [run["status"] for run in await stored.runs.history()] == ["waiting", "ok", "error"]
    assert [note["job_id"] for note in await stored.runs.notes()] == ["tidy", "deploy"]
    assert (await stored.costs.get())["month_usd"] == 0.006
    assert (await stored.talk.chat("tidy"))["messages"][0]["text"] == "Tidied."


async def test_what_was_pending_carries_on_and_nothing_fires_again(stored, model, clock):
    assert sorted(run["job_id"] for run in await stored.tick()) == ["deploy", "poll"]
    assert any('"version": 7' in request.text for request in model.requests)
    clock.advance(days=1)
    assert "tidy" not in [run["job_id"] for run in await stored.tick()]  # its watch has no news
    await stored.run_job("tidy")
    assert "Tidied." in model.requests[-1].text


async def test_an_approval_can_be_ticked_and_a_run_undone(stored, vault):
    note = vault.run_notes()[1]
    vault.write(note.path, vault.read(note.path).replace("[ ] Approve", "[x] Approve"))
    await stored.tick()
    assert vault.read("Old.md") is None
    await stored.runs.undo(note["run_id"])
    assert (vault.read("Plan.md"), vault.read("Old.md")) == ("one\n", "old\n")
    await stored.jobs.pause("tidy")
    assert vault.settings["unknownKey"] == {"kept": True}
