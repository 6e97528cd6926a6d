"""Undo does what it says, whatever has happened since."""

import pytest

from tests.support.runs import append, move, run_with
from tests.support.vaults import MANUAL

TAG = {"tool": "set_property_on_all", "arguments": {"name": "seen", "value": True, "folder": "In"}}


async def test_approved_late_it_can_be_undone_for_the_whole_retention(vault, host, model, clock):
    vault.write("Log.md", "a\n")
    vault.add_job(changes="review", schedule=MANUAL)
    runs = [await run_with(host, model, append("Log", line)) for line in "bc"]
    clock.advance(days=95)
    await host.tick()
    for proposal in await host.approvals.list():
        await host.approvals.approve(proposal["id"])
    clock.advance(days=1)
    await host.tick()
    await host.runs.undo(runs[1]["id"])
    assert vault.read("Log.md") == "a\nb\n"
    clock.advance(days=90)
    await host.tick()
    assert not (await host.runs.get(runs[0]["id"]))["can_undo"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
async def test_a_property_of_the_users_below_the_first_is_kept(vault, host, end):
    vault.write("In/A.md", f"Text{end}")
    vault.add_job(prompt="", steps=[TAG])
    run = await host.run_job("brief")
    vault.write("In/A.md", vault.read("In/A.md").replace(f"true{end}", f"true{end}mine: 1{end}"))
    await host.runs.undo(run["id"])
    assert vault.read("In/A.md") == "---\nmine: 1\n---\nText\n".replace("\n", end)


@pytest.mark.parametrize("target", ["Old.md", "Inbox/Old.md#Part", "<Inbox/Old.md> 'A title'"])
async def test_a_move_repairs_link_definitions(vault, host, model, target):
    rest = "\n\n[Ana]: Old\n\n```\n[o]: Inbox/Old.md\n```\n"
    vault.write("Inbox/Old.md", "Old\n")
    vault.write("Home.md", before := f"See [it][o].\n\n[o]: {target}{rest}")
    vault.add_job()
    run = await run_with(host, model, move("Inbox/Old", "Kept/New name"))
    new = {
        "O": "New%20name.md",
        "I": "Kept/New%20name.md#Part",
        "<": "<Kept/New name.md> 'A title'",
    }
    assert vault.read("Home.md") == f"See [it][o].\n\n[o]: {new[target[0]]}{rest}"
    await host.runs.undo(run["id"])
    assert vault.read("Home.md") == before
