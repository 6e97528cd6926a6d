"""What users stored in a released format opens whole. The fixtures are never regenerated."""

import shutil
from pathlib import Path

import pytest

from tests.support.scratch import module_process

FIXTURES = Path(__file__).parent / "fixtures"
KILLED_AT = [None, "ALTER TABLE landings", "user_version = 3", "consent.json"]


@pytest.fixture
def restore(vault, model, clock, open_host):
    def restore(name):
        shutil.copytree(FIXTURES / name / "vault", vault.root, dirs_exist_ok=True)
        vault.configure(providers={"work": {"baseUrl": model.url}})
        clock.set("2026-10-12T10:05:00+02:00")
        for file in (FIXTURES / name).glob("*.*"):
            shutil.copy(file, open_host().paths.ledger.parent)

    return restore


@pytest.fixture(params=KILLED_AT)
async def stored(request, restore, vault, open_host):
    """Format 1, as it was saved or after an upgrade that was killed."""
    restore("format-1")
    if request.param:
        with module_process("tests.support.doomed_upgrade", vault.root, request.param) as upgrade:
            assert upgrade.wait() == 9
    async with open_host() as host:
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


async def test_format_2_keeps_items_history_boxes_and_consent(restore, vault, open_host):
    restore("format-2")
    vault.write("Plan.md", "## B\ntwo\nstamp\n## A\none\n")
    async with open_host() as host:
        assert not (await host.consent.get("code"))["allowed"]
        [proposal] = await host.approvals.list()
        await host.approvals.approve(proposal["id"], only=[1, 2])
        await host.runs.undo((await host.runs.history(job="stamp"))[0]["id"])
        assert vault.read("Plan.md") == "## B\ntwo\n## A\none\nthree\n"
        assert vault.read("Log.md") == "[[Drinks/Tea]]\n" + "A long line.\n" * 6000

        vault.write("AI/Jobs.md", vault.read("AI/Jobs.md").replace("[ ] Pause", "[x] Pause", 1))
        await host.tick()
        assert (await host.jobs.get("tidy"))["state"] == "paused"

        vault.add_job("Changes", prompt="", steps=[{"tool": "list_changes"}])
        assert "[[Idea]]: created 2026-10-12 08:10" in (await host.run_job("changes"))["answer"]
