"""A waiting item is proposed once, and a declined edit never again."""

import asyncio

import pytest

from tests.support.items import STARTS, asked, file_in, in_hand, on, rename, waiting
from tests.support.model import Hold, call
from tests.support.runs import append, move, run_with
from tests.support.vaults import MANUAL


def add_task(request):
    if request.results:
        return "Added."
    task = "- [ ] Call Ana" + " and Ben" * ("Ben" in request.text)
    return call("append_note", path=in_hand(request), content=task)


@pytest.fixture(autouse=True)
def inbox(vault):
    (vault.root / "Inbox").mkdir()


@pytest.mark.parametrize("kind", [*STARTS, "one conversation"])
async def test_a_note_that_is_edited_while_it_waits_has_one_proposal(
    vault, model, host, tick, kind
):
    vault.add_job(**STARTS.get(kind, {"schedule": on("note_changed")}), changes="review")
    model.otherwise = add_task
    await tick()
    vault.write("Inbox/Meeting.md", "I will call Ana.\n")
    await tick()
    await tick()
    assert asked(model) == ["Inbox/Meeting.md"]
    vault.write("Inbox/Meeting.md", "I will call Ana. Ben too.\n")
    await tick()
    [proposal] = await host.approvals.list()
    await host.approvals.approve(proposal["id"])
    assert vault.read("Inbox/Meeting.md").count("- [ ] Call Ana") == 1
    assert "Ana and Ben" in vault.read("Inbox/Meeting.md")
    notes = "".join(note.content for note in vault.run_notes())
    assert ("Replaced" in notes, "[ ] Approve" in notes) == (True, False)


async def test_the_other_notes_of_a_replaced_proposal_still_wait(vault, model, host, tick):
    vault.add_job(**STARTS["note_changed"], changes="review")
    model.otherwise = file_in("Filed")
    await tick()
    for name in "ab":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
    await tick()
    vault.write("Inbox/a.md", "Other text\n")
    model.otherwise = file_in("Books")
    await tick()
    assert await waiting(host) == ["Move Inbox/a.md to Books", "Move Inbox/b.md to Filed"]


async def test_approving_the_old_proposal_while_the_new_is_made_doubles_nothing(
    vault, model, host, tick
):
    vault.add_job(**STARTS["note_changed"], changes="review")
    model.otherwise = add_task
    await tick()
    vault.write("Inbox/Meeting.md", "Intro\n\nI will call Ana.\n")
    await tick()
    [old] = await host.approvals.list()
    vault.write("Inbox/Meeting.md", "A new intro\n\nI will call Ana.\n")
    model.script(add_task, slow := Hold("Added."))
    model.otherwise = "Nothing to add."
    running = asyncio.create_task(tick())
    assert await asyncio.to_thread(slow.reached.wait, 20)
    await host.approvals.approve(old["id"])
    slow.release()
    await running
    assert (await waiting(host), vault.read("Inbox/Meeting.md").count("- [ ]")) == ([], 1)


@pytest.mark.parametrize("kind", STARTS)
async def test_a_denied_move_is_not_back_with_the_next_note(vault, model, host, tick, kind):
    vault.add_job(**STARTS[kind], changes="review")
    model.otherwise = file_in("Filed")
    await tick()
    for number in range(8):
        vault.write(f"Inbox/{number}.md", f"Text {number}\n")
    await tick()
    [proposal] = await host.approvals.list()
    await host.approvals.approve(proposal["id"], except_=["Inbox/3.md"])
    rename(vault, "Inbox/3.md", "Inbox/three.md")
    vault.write("Inbox/new.md", "New\n")
    await tick()
    assert await waiting(host) == ["Move Inbox/new.md to Filed"]


@pytest.mark.parametrize("kind", ["note_changed", "watch", "filter"])
async def test_another_edit_or_another_version_may_be_proposed(vault, model, host, kind):
    async def proposed(folder):
        model.otherwise = file_in(folder)
        run, words = await host.run_job("brief"), await waiting(host)
        for approval in run["approvals"]:
            await host.approvals.deny(approval["id"])
        return words

    vault.add_job(**STARTS[kind], changes="review")
    await host.jobs.list()
    vault.write("Inbox/a.md", "A\n")
    assert await proposed("Filed") == ["Move Inbox/a.md to Filed"]
    assert await proposed("Books") == ["Move Inbox/a.md to Books"]
    assert (await proposed("Filed"), await proposed("Books")) == ([], [])
    vault.write("Inbox/a.md", "A, rewritten\n")
    assert await proposed("Filed") == ["Move Inbox/a.md to Filed"]


async def test_a_model_that_finds_its_own_notes_cannot_repeat_a_denied_edit(vault, model, host):
    vault.add_job(schedule=MANUAL, changes="review")
    for name in "ab":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
    run = await run_with(host, model, move("Inbox/a.md", "Filed/"))
    await host.approvals.deny(run["approvals"][0]["id"])
    await host.jobs.change("brief", {"changes": None})
    run = await run_with(host, model, move("Inbox/a.md", "Filed/"), move("Inbox/b.md", "Filed/"))
    assert (vault.read("Filed/a.md"), vault.read("Filed/b.md")) == (None, "Text of b\n")
    assert "Not done, since you declined it before: Move Inbox/a.md to Filed." in run["remarks"]
    assert "Move Inbox/a.md to Filed" in model.requests[-2].text


async def test_a_line_that_was_denied_for_one_note_may_be_right_for_the_next(
    vault, model, host, tick
):
    vault.write("Log.md", "Log\n")
    vault.add_job(schedule=on(), changes="review")
    await tick()
    for name in "ab":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
        run = await run_with(host, model, append("Log", "A note came."))
        assert len(await waiting(host)) == 1
        await host.approvals.deny(run["approvals"][0]["id"])


async def test_the_same_move_from_a_job_with_no_items_waits_once(vault, model, host):
    vault.add_job(schedule=MANUAL, changes="review")
    vault.write("Inbox/a.md", "A\n")
    for _ in range(2):
        run = await run_with(host, model, move("Inbox/a.md", "Filed/"))
    assert [each["run_id"] for each in await host.approvals.list()] == [run["id"]]
