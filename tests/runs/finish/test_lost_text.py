"""What a run moved is not lost with its new place."""

import pytest

from tests.support.runs import append, edit, run_with
from tests.support.vaults import MANUAL

OLD, TODAY = "2026-10-11.md", "2026-10-12.md"
TASKS = "- [ ] Call the printer about paper\n  - ask for samples\n- [ ] Order more tea\n"
PHONE = "Made on the phone\n"


@pytest.fixture
async def rolled(vault, host):
    vault.write(OLD, f"Sunday\n\n{TASKS}")
    vault.add_job("Daily", prompt="", steps=["roll_over_tasks"], schedule=MANUAL, quiet=True)
    run = await host.run_job("daily")
    assert (vault.read(TODAY), "[ ]" in vault.read(OLD)) == (TASKS, False)
    return run


async def proposals(host):
    await host.tick()
    return await host.approvals.list()


async def test_a_proposal_puts_back_what_sync_overwrote_each_time(vault, host, rolled):
    for _ in range(2):
        vault.write(TODAY, PHONE)
        await host.tick()
        [proposal] = await proposals(host)
        assert (proposal["summary"], vault.read(TODAY)) == (
            f"Put 3 moved lines back in {TODAY}",
            PHONE,
        )
        note = vault.read(rolled["note"])
        vault.write(rolled["note"], note.replace("[ ] Approve", "[x] Approve"))
        assert await proposals(host) == []
        assert vault.read(TODAY) == PHONE + TASKS


async def test_a_rerun_notices_it_too(vault, host, rolled):
    vault.write(TODAY, PHONE)
    await host.run_job("daily")
    [proposal] = await host.approvals.list()
    await host.run_job("daily")
    assert await host.approvals.list() == [proposal]


async def test_denied_it_is_not_proposed_again(vault, host, rolled):
    vault.write(TODAY, PHONE)
    await host.approvals.deny((await proposals(host))[0]["id"])
    vault.write(TODAY, PHONE + "More\n")
    assert await proposals(host) == []


async def test_it_is_withdrawn_when_the_text_comes_back(vault, host, rolled):
    vault.write(TODAY, "")
    assert await proposals(host)
    vault.write(TODAY, TASKS)
    assert await proposals(host) == []


async def test_with_the_note_deleted_it_goes_back_to_where_it_was(vault, host, rolled):
    (vault.root / TODAY).unlink()
    await host.approvals.approve((await proposals(host))[0]["id"])
    assert (TASKS in vault.read(OLD), vault.read(TODAY)) == (True, None)


async def test_a_mention_of_a_task_is_not_the_task(vault, host, rolled):
    vault.write(TODAY, "- Order more tea (due today)\n")
    assert await proposals(host)


@pytest.mark.parametrize(
    "notes",
    [
        {TODAY: TASKS.replace("[ ]", "[x]").replace("tea", "tea ✅ 2026-10-12")},
        {TODAY: "- [ ] Order more tea\n"},
        {TODAY: "", "Projects/Shop.md": TASKS},
        {TODAY: PHONE, OLD: TASKS},
    ],
)
async def test_the_users_own_work_on_it_brings_no_proposal(vault, host, rolled, notes):
    for path, text in notes.items():
        vault.write(path, text)
    assert await proposals(host) == []


async def test_it_is_followed_through_a_rename_and_the_next_roll_over(vault, host, clock, rolled):
    clock.advance(days=1)
    await host.run_job("daily")
    (vault.root / "2026-10-13.md").rename(vault.root / "Tuesday.md")
    assert await proposals(host) == []
    vault.write("Tuesday.md", PHONE)
    [proposal] = await proposals(host)
    assert proposal["summary"].endswith("Tuesday.md")


async def test_text_that_a_model_moved_is_watched_too(vault, host, model):
    line = "The kiln needs a new thermocouple."
    vault.write("Inbox.md", f"{line}\n")
    vault.write("Kiln.md", "Kiln\n")
    vault.add_job(schedule=MANUAL)
    await run_with(host, model, append("Kiln", line), edit("Inbox", line, ""))
    vault.write("Kiln.md", "Kiln\n")
    await host.approvals.approve((await proposals(host))[0]["id"])
    assert vault.read("Kiln.md") == f"Kiln\n{line}\n"


@pytest.mark.parametrize("text", [PHONE, None])
async def test_undo_brings_it_back_to_where_it_was(vault, host, rolled, text):
    vault.write(TODAY, text) if text else (vault.root / TODAY).unlink()
    assert await proposals(host)
    await host.runs.undo(rolled["id"])
    assert (vault.read(OLD), vault.read(TODAY)) == (f"Sunday\n\n{TASKS}", text)
    assert await proposals(host) == []
