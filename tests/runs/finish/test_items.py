"""Approving and undoing a part of a run."""

import re

import pytest

from tests.support.runs import append, create, delete, edit, making, move, run_with
from vault_runner.errors import Invalid, Refused

NOTES = {
    "Inbox/Tea.md": "Tea\n",
    "Inbox/Café au lait.md": "Coffee\n",
    "Plan.md": "one two three\n",
    "Log.md": "[[Inbox/Tea]] [[Inbox/Tea|t]]\n[[Inbox/Tea#x]] [[Inbox/Café au lait]]\n",
}
STEPS = (
    move("Inbox/Tea", "Resources/"),
    move("Inbox/Café au lait", "Resources/"),
    edit("Plan", "two", "TWO"),
)


@pytest.fixture
async def proposal(vault, model, host):
    for path, text in NOTES.items():
        vault.write(path, text)
    vault.add_job(changes="review")
    [approval] = (await run_with(host, model, *STEPS))["approvals"]
    return approval


def done(vault):
    """The numbers of the items that are in the vault."""
    signs = (vault.read("Resources/Tea.md"), vault.read("Resources/Café au lait.md"))
    return [n for n, sign in enumerate((*signs, "TWO" in vault.read("Plan.md")), 1) if sign]


def note_text(vault):
    return vault.read(vault.run_notes()[0].path)


def set_box(vault, label, mark):
    text, count = re.subn(rf"- \[.\] {label}", f"- [{mark}] {label}", note_text(vault))
    assert count == 1
    vault.write(vault.run_notes()[0].path, text)


async def test_a_proposal_is_a_list_of_items_in_words_each_with_its_diff(proposal, model):
    assert [item["words"] for item in proposal["items"]] == [
        "Move Inbox/Tea.md to Resources, and repair 3 links",
        "Move Inbox/Café au lait.md to Resources, and repair 1 link",
        "Edit Plan.md",
    ]
    assert "+one TWO three" in proposal["items"][2]["diff"]
    assert "Plan" not in proposal["items"][0]["diff"]
    assert all("wait for approval" in result for result in model.requests[-1].results)


@pytest.mark.parametrize(
    ("only", "but", "expected"),
    [
        (None, None, [1, 2, 3]),
        (["Inbox/Tea.md"], None, [1]),
        (["resources/tea"], None, [1]),
        (["Inbox\\Cafe\u0301 au lait.md", "./Plan.md"], None, [2, 3]),
        (["Tea.md"], None, [1]),
        (["Inbox/"], [1], [2]),
        ([3, "1"], None, [1, 3]),
        (None, ["Inbox/Tea.md"], [2, 3]),
        (None, ["Log.md"], [3]),
    ],
)
async def test_the_chosen_items_land_and_the_others_are_denied(
    vault, host, proposal, only, but, expected
):
    decided = await host.approvals.approve(proposal["id"], only=only, except_=but)
    assert done(vault) == expected
    assert [item["state"] for item in decided["items"]] == [
        "approved" if number in expected else "denied" for number in (1, 2, 3)
    ]
    log = vault.read("Log.md")
    assert log.count("Resources/Tea") == 3 * (1 in expected)
    assert log.count("Resources/Café") == (2 in expected)
    assert await host.approvals.list() == []
    assert re.search(r"%%vault-runner-decided \w{16} approved%%", note_text(vault))


@pytest.mark.parametrize(
    ("only", "but"), [(["Tee.md"], None), (None, [9]), ([], None), ([1], [1]), ([""], None)]
)
async def test_a_choice_that_names_nothing_decides_nothing(vault, host, proposal, only, but):
    with pytest.raises(Invalid, match=r"3\. Edit Plan\.md"):
        await host.approvals.approve(proposal["id"], only=only, except_=but)
    assert (done(vault), await host.approvals.list()) == ([], [proposal])


async def test_a_clash_holds_its_own_item_only_and_shows_the_lines(vault, host, proposal):
    vault.write("Plan.md", "one zwei three\n")
    with pytest.raises(Refused, match=r"(?s)still waits.*\+one zwei three"):
        await host.approvals.approve(proposal["id"])
    assert done(vault) == [1, 2]
    [waiting] = await host.approvals.list()
    assert "+one zwei three" in waiting["items"][2]["clash"]
    assert "Tea" not in waiting["detail"]
    assert "one zwei three" in note_text(vault)
    vault.write("Plan.md", "one two three\nfour\n")
    set_box(vault, "Approve", "x")
    await host.tick()
    assert (done(vault), await host.approvals.list()) == ([1, 2, 3], [])
    await host.runs.undo(proposal["run_id"])
    assert {path: vault.read(path) for path in NOTES} == NOTES | {
        "Plan.md": "one two three\nfour\n"
    }


async def test_boxes_in_the_note_choose_items_and_stand_above_the_diffs(vault, host, proposal):
    assert note_text(vault).index("[ ] Approve") < note_text(vault).index("```diff")
    set_box(vault, "Item 2", " ")
    await host.tick()
    assert done(vault) == []
    set_box(vault, "Approve", "x")
    await host.tick()
    assert done(vault) == [1, 3]
    assert not re.search(r"^- \[.\]", note_text(vault), re.M)
    assert "Denied: Item 2" in note_text(vault)


async def test_a_failed_tick_keeps_the_items_that_were_unticked(vault, host, proposal):
    for label, mark in (("Item 2", " "), ("Approve", "x"), ("Deny", "x")):
        set_box(vault, label, mark)
    await host.tick()
    set_box(vault, "Approve", "x")
    await host.tick()
    assert done(vault) == [1, 3]


async def test_undo_takes_the_same_options(vault, host, proposal):
    await host.approvals.approve(proposal["id"])
    run = await host.runs.undo(proposal["run_id"], only=["Inbox/Tea.md"])
    assert (done(vault), run["can_undo"], run["undone"]) == ([2, 3], True, False)
    assert vault.read("Log.md") == NOTES["Log.md"].replace("Inbox/Caf", "Resources/Caf")
    await host.runs.undo(proposal["run_id"], except_=["Plan"])
    assert done(vault) == [3]
    assert (await host.runs.undo(proposal["run_id"]))["undone"]
    assert {path: vault.read(path) for path in NOTES} == NOTES


def test_the_commands_take_a_part_and_offer_to_undo_the_rest(vault, model, cli):
    for path, text in NOTES.items():
        vault.write(path, text)
    vault.add_job(changes="review")
    model.script(making(*STEPS))
    cli("run", "brief")
    assert "3. Edit Plan.md" in cli("approvals")
    [approval] = cli("approvals", "--json")
    assert "Denied: Move Inbox/Tea.md" in cli("approve", approval["id"], "--except", "Inbox/Tea.md")
    vault.write("Plan.md", "one TWO! three\n")
    refusal = cli("undo", approval["run_id"], status=1)
    assert done(vault) == [2, 3]
    assert "+one TWO! three" in refusal
    offered = re.search(r"undo the rest: `vault-runner (.*)`", refusal)[1]
    assert "Kept: 3. Edit Plan.md" in cli(*offered.split())
    assert done(vault) == [3]


@pytest.mark.parametrize(
    ("steps", "paths"),
    [
        (
            [append("b", "- [ ] Call the bank today"), edit("a", "- [ ] Call the bank\n", "")],
            [["b.md", "a.md"]],
        ),
        (
            [create("new", "x"), append("a", "[[new]]"), append("b", "y")],
            [["new.md", "a.md"], ["b.md"]],
        ),
        ([move("a", "c"), append("c", "x"), append("b", "y")], [["a.md", "c.md"], ["b.md"]]),
        (
            [create("x", "1"), append("b", "- [[x]]"), create("y", "2"), append("b", "- [[y]]")],
            [["x.md", "b.md"], ["y.md", "b.md"]],
        ),
    ],
)
async def test_steps_that_depend_on_each_other_are_one_item(vault, model, host, steps, paths):
    vault.write("a.md", "- [ ] Call the bank\n")
    vault.write("b.md", "Index\n")
    vault.add_job(changes="review")
    [approval] = (await run_with(host, model, *steps))["approvals"]
    assert [item["paths"] for item in approval["items"]] == paths


async def test_a_line_in_a_shared_index_goes_with_its_item(vault, model, host):
    vault.write("Index.md", "Index\n")
    vault.add_job(changes="review")
    steps = [step for n in "xyz" for step in (create(n, n), append("Index", f"- [[{n}]]"))]
    run = await run_with(host, model, *steps)
    await host.approvals.approve(run["approvals"][0]["id"], except_=["x"])
    assert vault.read("Index.md") == "Index\n- [[y]]\n- [[z]]\n"
    await host.runs.undo(run["id"], only=["y"])
    assert (vault.read("Index.md"), vault.read("y.md")) == ("Index\n- [[z]]\n", None)


async def test_undoing_an_item_withdraws_only_the_deletion_that_belongs_to_it(vault, model, host):
    vault.write("a.md", "Words that are to be kept\n")
    vault.write("b.md", "Rubbish\n")
    vault.add_job()
    steps = create("kept", "Words that are to be kept\n"), delete("a"), delete("b")
    run = await run_with(host, model, *steps)
    undone = await host.runs.undo(run["id"], only=["kept"])
    assert [each["state"] for each in undone["approvals"]] == ["withdrawn", "waiting"]


async def test_a_deletion_cannot_be_approved_without_the_copy_that_clashed(vault, model, host):
    vault.write("a.md", "Words that are to be kept\n")
    vault.add_job()

    def meanwhile(request):
        vault.write("kept.md", "Mine\n")
        return "Done."

    model.script(making(create("kept", "Words that are to be kept\n"), delete("a")), meanwhile)
    [approval] = (await host.run_job("brief"))["approvals"]
    with pytest.raises(Refused, match="exists already"):
        await host.approvals.approve(approval["id"], only=["a.md"])
    assert vault.read("a.md")


async def test_the_next_run_is_told_of_a_denied_item_while_its_note_is_unchanged(
    vault, model, host, proposal
):
    await host.approvals.approve(proposal["id"], except_=["Inbox/Tea.md"])
    run = await run_with(host, model, STEPS[0])
    assert re.search(r"declined.*\n.*Move Inbox/Tea\.md", model.requests[-1].text)
    assert "Plan.md" not in model.requests[-1].text
    assert run["approvals"] == []
    assert run["remarks"][0].startswith("Not done, since you declined it before: Move Inbox/Tea")
    vault.write("Inbox/Tea.md", "Other words\n")
    await host.run_job("brief")
    assert "Tea" not in model.requests[-1].text
