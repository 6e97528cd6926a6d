"""Where the ledger is out of date, the run notes win."""

import os
import shutil
import time
from datetime import UTC, datetime

import pytest

from tests.support.model import call, error
from tests.support.processes import until
from tests.support.vaults import MANUAL
from vault_runner.errors import Refused
from vault_runner.host.state_paths import StatePaths
from vault_runner.vault.vault import Vault


@pytest.fixture
def state(vault):
    return StatePaths(Vault(vault.root)).folder


@pytest.fixture
def back_up(state, tmp_path):
    """Copies the state folder, and gives the function that restores it."""

    def restore():
        shutil.rmtree(state)
        shutil.copytree(tmp_path / "backup", state)

    return lambda: shutil.copytree(state, tmp_path / "backup") and restore


@pytest.fixture
def tick(open_host):
    async def in_a_new_process():
        async with open_host() as host:
            return [run["status"] for run in await host.tick()]

    return in_a_new_process


@pytest.fixture
async def proposal(vault, model, open_host):
    vault.write("Log.md", "# Log\n")
    vault.add_job(schedule=MANUAL, changes="review")
    model.script(call("append_note", path="Log.md", content="- coffee"))
    async with open_host() as host:
        await host.run_job("brief")
        return (await host.approvals.list())[0]["id"]


def tick_approve(vault):
    path = vault.run_notes()[0].path
    vault.write(path, vault.read(path).replace("- [ ] Approve", "- [x] Approve", 1))
    return path


@pytest.mark.parametrize("folder", ["AI/Scheduled", "Filed away"])
async def test_todays_slot_does_not_run_again_and_its_cost_counts_once(
    vault, clock, open_host, tick, back_up, folder
):
    vault.add_job()
    await tick()
    clock.advance(hours=1)
    assert await tick() == ["ok"]
    restore = back_up()
    clock.advance(days=1)
    assert await tick() == ["ok"]
    (vault.root / "AI/Scheduled").rename(vault.root / folder)
    restore()
    assert (await tick(), await tick()) == ([], [])
    async with open_host() as host:
        ledger, day = host.runtime.services.ledger, clock().date()
        assert ledger.spend.total(day.replace(day=1), day) == 0.004
        assert ledger.runs.last_ended("brief").id == vault.run_notes(folder)[-1]["run_id"]
    clock.advance(days=1)
    assert await tick() == ["ok"]


async def test_a_lost_ledger_gives_no_fresh_budget(vault, model, open_host, state):
    vault.add_job(schedule=MANUAL)
    async with open_host() as host:
        await host.run_job("brief")
        await host.run_job("brief")
    vault.configure(budget={"dailyUsd": 0.004})
    (state / "ledger.sqlite").unlink()
    async with open_host() as host:
        day = host.now().date()
        assert host.runtime.services.ledger.spend.total(day, day) == 0.004
        assert "budget" in (await host.run_job("brief"))["error"]
    assert len(model.requests) == 2


async def test_a_retry_that_was_made_since_is_not_made_again(vault, model, clock, tick, back_up):
    vault.add_job()
    await tick()
    clock.advance(hours=1)
    model.script(*[error(503)] * 3)
    assert await tick() == ["waiting"]
    restore = back_up()
    clock.advance(hours=1)
    assert await tick() == ["ok"]
    restore()
    assert await tick() == []
    assert len(vault.run_notes()) == 1


async def test_changes_that_landed_since_do_not_land_again(
    vault, model, open_host, tick, back_up, monkeypatch
):
    vault.write("Log.md", "# Log\n")
    vault.add_job(schedule=MANUAL)
    model.script(call("append_note", path="Log.md", content="- coffee"))
    with monkeypatch.context() as patch:
        patch.setattr("vault_runner.runs.finish.finalize.land_staged", lambda *_: 1 / 0)
        async with open_host() as host:
            await host.run_job("brief")
    restore = back_up()
    await tick()
    vault.write("Log.md", vault.read("Log.md") + "- tea\n")
    restore()
    await tick()
    assert vault.read("Log.md").count("coffee") == 1


@pytest.mark.parametrize(("verb", "state_word"), [("approve", "approved"), ("deny", "denied")])
async def test_a_proposal_that_was_decided_since_cannot_be_approved(
    vault, open_host, proposal, back_up, verb, state_word
):
    restore = back_up()
    async with open_host() as host:
        await getattr(host.approvals, verb)(proposal)
    before = vault.read("Log.md")
    restore()
    async with open_host() as host:
        with pytest.raises(Refused, match=f"was {state_word} already"):
            await host.approvals.approve(proposal)
        assert await host.approvals.list() == []
    assert vault.read("Log.md") == before


async def test_a_signal_that_was_answered_since_is_not_answered_again(
    vault, open_host, tick, back_up
):
    vault.add_job(schedule={"kind": "event", "on": "signal", "name": "go"})
    async with open_host() as host:
        await host.signal("go")
    restore = back_up()
    assert await tick() == ["ok"]
    restore()
    assert await tick() == []


async def test_only_the_notes_that_came_after_the_missed_run_fire(
    vault, model, clock, tick, back_up
):
    vault.add_job(
        schedule={"kind": "event", "on": "note_created", "path": "In", "settleSeconds": 0}
    )
    await tick()
    restore = back_up()
    vault.write("In/first.md", "one")
    clock.now = datetime.now(UTC)
    assert await tick() == ["ok"]
    vault.write("In/second.md", "two")
    os.utime(vault.root / "In/second.md", (time.time() + 60,) * 2)
    restore()
    clock.advance(minutes=2)
    assert await tick() == ["ok"]
    assert "second" in model.requests[-1].text
    assert "first.md" not in model.requests[-1].text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_a_tick_that_the_ledger_does_not_know_is_answered_once(
    vault, proposal, tick, state, line_end
):
    (state / "ledger.sqlite").unlink()
    path = tick_approve(vault)
    vault.write(path, vault.read(path).replace("\n", line_end))
    await tick()
    answered = vault.snapshot()
    await tick()
    assert vault.snapshot() == answered
    [line] = [line for line in vault.read(path).split(line_end) if "Nothing was done" in line]
    assert "does not hold this approval" in line
    assert "\r" not in line
    assert vault.read("Log.md") == "# Log\n"


async def test_a_serving_host_answers_an_unknown_tick(vault, proposal, open_host, state):
    (state / "ledger.sqlite").unlink()
    async with open_host() as host, host.serving() as serving:
        await serving._tick()
        path = tick_approve(vault)
        await until(lambda: serving._changes)
        await serving._tick()
    assert "Nothing was done" in vault.read(path)


async def test_the_machine_that_holds_the_approval_still_acts_on_an_answered_tick(
    vault, proposal, tick, monkeypatch, tmp_path
):
    path = tick_approve(vault)
    with monkeypatch.context() as patch:
        patch.setenv("VAULT_RUNNER_HOME", str(tmp_path / "another machine"))
        await tick()
    assert "Nothing was done" in vault.read(path)
    await tick()
    assert "coffee" in vault.read("Log.md")
    assert "Nothing was done" not in vault.read(path)


async def test_a_machine_that_does_not_own_the_schedule_leaves_a_tick_alone(
    vault, proposal, tick, state
):
    (state / "ledger.sqlite").unlink()
    vault.configure(owner="the-server")
    tick_approve(vault)
    before = vault.snapshot()
    await tick()
    assert vault.snapshot() == before
