"""Undo does what it says, whatever has happened since."""

from itertools import permutations

import pytest

from tests.support.runs import append, create, making, move, run_with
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


@pytest.mark.parametrize("order", list(permutations(range(3))))
async def test_runs_that_added_the_same_line_are_undone_in_any_order(vault, host, order):
    vault.write("Log.md", "- x\n")
    step = {"tool": "append_note", "arguments": {"path": "Log", "content": "- x"}}
    vault.add_job(prompt="", steps=[step])
    runs = [await host.run_job("brief") for _ in order]
    typed = "Mine\n" * (order[1] == 1)
    vault.write("Log.md", vault.read("Log.md") + typed)
    for done, number in enumerate(order, 1):
        assert (await host.runs.undo(runs[number]["id"]))["undone_in"] == ["Log.md"]
        assert vault.read("Log.md") == "- x\n" * (4 - done) + typed


async def test_so_are_items_of_one_run(vault, host, model):
    for name in ("Log", "In/A", "In/B", "In/C"):
        vault.write(f"{name}.md", "Text\n")
    vault.add_job(forEach={"folder": "In"})
    model.otherwise = lambda request: "Done." if request.results else making(append("Log", "- x"))
    run = await host.run_job("brief")
    for number in (1, 2, 3):
        await host.runs.undo(run["id"], only=[number])
        assert vault.read("Log.md") == "Text\n" + "- x\n" * (3 - number)


async def test_a_note_that_one_run_made_and_another_added_to(vault, host, model):
    vault.add_job()
    runs = [await run_with(host, model, make("Log", "- x\n")) for make in (create, append)]
    for run in runs:
        await host.runs.undo(run["id"])
    assert not vault.read("Log.md")


def test_an_undo_that_changes_nothing_says_so(vault, cli):
    vault.write("In/A.md", "Text\n")
    vault.add_job(prompt="", steps=[TAG])
    run = cli("run", "brief", "--json")
    vault.write("In/A.md", "Text\n")
    assert cli("undo", run["id"]).startswith("Nothing was changed")
    assert "changed nothing" in vault.read(run["note"])


async def test_a_line_that_the_user_has_moved_is_still_taken_out(vault, host, model):
    vault.write("Log.md", "- a\n- b\n- c\n")
    vault.add_job()
    run = await run_with(host, model, append("Log", "- x"))
    vault.write("Log.md", "- x\n- a\n- b\n- c\n")
    await host.runs.undo(run["id"])
    assert vault.read("Log.md") == "- a\n- b\n- c\n"


async def test_a_renamed_note_is_undone_under_its_new_name(vault, host, model):
    vault.write("In/A.md", "Text of A\n")
    vault.write("In/B.md", "Text of B\n")
    vault.add_job(steps=[TAG])
    run = await run_with(host, model, create("New", "Made by the run\n"))
    for old, new in (("In/A.md", "Mine.md"), ("New.md", "Newer.md")):
        (vault.root / old).rename(vault.root / new)
    await host.runs.undo(run["id"])
    texts = [vault.read(path) for path in ("Mine.md", "In/B.md", "In/A.md", "Newer.md")]
    assert texts == ["Text of A\n", "Text of B\n", None, None]
