"""Unsure choices, correcting a folder or a value, and what is remembered of it."""

import json
import re

import pytest

from tests.support.runs import append, edit, move, run_with
from tests.support.suggestions import folder, run_suggesting, suggesting, tags, value
from vault_runner.errors import Invalid, Refused
from vault_runner.runs.verdicts import rejected, verdicts

TEA, DUNE, IDEA = "Inbox/Tea.md", "Inbox/Dune.md", "Inbox/Idea.md"
FILING = (
    tags(TEA, "drink", "food", "plant"),
    folder(TEA, "Drinks", "Food", "Books"),
    tags(DUNE, "scifi", "desert", "film", is_sure=False),
    folder(DUNE, "Books", "Films", "Food"),
    folder(IDEA, "Thoughts", "Books", "Films", is_sure=False),
)


@pytest.fixture(autouse=True)
def notes(vault):
    for path in (TEA, DUNE, IDEA):
        vault.write(path, f"---\ntags: []\n---\nAbout {path[6:-3]}\n")
    vault.write("Log.md", "[[Inbox/Tea]] [[Inbox/Idea]]\n")
    vault.write("Films/Alien.md", "A film\n")


@pytest.fixture
async def proposal(vault, model, host):
    vault.add_job(changes="review")
    [approval] = (await run_suggesting(host, model, *FILING))["approvals"]
    return approval


def places(vault):
    """The folders of Tea, Dune and Idea."""
    return [next(vault.root.rglob(path[6:])).parent.name for path in (TEA, DUNE, IDEA)]


def states(approval):
    return [item["state"] for item in approval["items"]]


def remembered(host):
    found = verdicts(host.runtime.services.ledger)
    return {(each["note"], each["property"]): (each["chosen"], each["rejected"]) for each in found}


def note_text(vault):
    return vault.read(vault.run_notes()[0].path)


def tick(vault, *labels, mark="x"):
    for label in labels:
        text, count = re.subn(rf"- \[.\] ({label})", rf"- [{mark}] \1", note_text(vault), count=1)
        assert count
        vault.write(vault.run_notes()[0].path, text)


async def test_an_unsure_choice_is_an_item_of_its_own_with_its_candidates(proposal):
    assert [(item["words"], item["is_sure"]) for item in proposal["items"]] == [
        ("Add drink to tags in Inbox/Tea.md; move Inbox/Tea.md to Drinks, and repair 1 link", True),
        ("Add scifi to tags in Inbox/Dune.md", False),
        ("Move Inbox/Dune.md to Books", True),
        ("Move Inbox/Idea.md to Thoughts, and repair 1 link", False),
    ]
    [choice] = proposal["items"][3]["choices"]
    assert [each["value"] for each in choice["candidates"]] == ["Thoughts", "Books", "Films"]
    assert choice["reason"] == "like the notes of Thoughts"


@pytest.mark.parametrize("only", [None, ["Inbox/"], ["Inbox"], [TEA, DUNE]])
async def test_a_plain_approve_leaves_the_unsure_waiting(vault, host, proposal, only):
    decided = await host.approvals.approve(proposal["id"], only=only)
    assert places(vault) == ["Drinks", "Books", "Inbox"]
    assert "scifi" not in vault.read("Books/Dune.md")
    assert vault.read("Log.md") == "[[Drinks/Tea]] [[Inbox/Idea]]\n"
    assert states(decided) == ["approved", "waiting", "approved", "waiting"]
    assert (decided["tally"], remembered(host)) == ("Approved 2 of 4, 2 still wait", {})
    with pytest.raises(Invalid, match="only if you name its item"):
        await host.approvals.approve(proposal["id"])


async def test_under_apply_the_sure_land_and_an_unsure_tag_follows_its_note(vault, model, host):
    vault.add_job()
    vault.configure(maxChangedNotes=3)  # Tea, Dune and Log: what waits does not count
    run = await run_suggesting(host, model, *FILING)
    [approval] = run["approvals"]
    assert places(vault) == ["Drinks", "Books", "Inbox"]
    assert "scifi" not in vault.read("Books/Dune.md")
    assert [item["number"] for item in approval["items"]] == [2, 4]
    assert "not sure" in approval["reason"]
    await host.approvals.approve(approval["id"], only=[2, IDEA])
    assert "scifi" in vault.read("Books/Dune.md")
    assert places(vault)[2] == "Thoughts"
    assert remembered(host) == {
        ("Books/Dune.md", "tags"): (["scifi"], []),
        ("Thoughts/Idea.md", ""): (["Thoughts"], []),
    }


@pytest.mark.parametrize("order", [(2, 3), (3, 2)])
@pytest.mark.parametrize("approvals", [[[2, 3]], [[3], [2]]])
async def test_a_note_s_tag_and_move_are_undone_in_any_order(
    vault, host, proposal, approvals, order
):
    before = vault.read(DUNE)
    for only in approvals:
        await host.approvals.approve(proposal["id"], only=only)
    await host.runs.undo(proposal["run_id"], only=order[:1])
    assert ("scifi" in (vault.read(DUNE) or vault.read("Books/Dune.md"))) == (order[0] == 3)
    await host.runs.undo(proposal["run_id"], only=order[1:])
    assert vault.read(DUNE) == before
    assert ("Inbox/Dune.md", "tags") not in remembered(host)


async def test_a_correction_lands_in_place_of_the_proposal_and_is_remembered(vault, host, proposal):
    corrections = [
        {"item": 1, "folder": "films/"},
        {"item": "Tea", "property": "Tags", "value": "#leaf, hot"},
        {"item": IDEA, "folder": "New/Place"},
    ]
    decided = await host.approvals.approve(proposal["id"], except_=[2], corrections=corrections)
    assert places(vault) == ["Films", "Books", "Place"]
    assert not (vault.root / "Drinks").exists()
    assert vault.read("Films/Tea.md") == "---\ntags: [leaf, hot]\n---\nAbout Tea\n"
    assert vault.read("Log.md") == "[[Films/Tea]] [[New/Place/Idea]]\n"
    assert decided["items"][3]["words"] == "Move Inbox/Idea.md to New/Place, and repair 1 link"
    assert "to Thoughts" in decided["items"][3]["corrected_from"]
    assert remembered(host) == {
        ("Films/Tea.md", ""): (["Films"], ["Drinks"]),
        ("Films/Tea.md", "tags"): (["leaf", "hot"], ["drink"]),
        ("New/Place/Idea.md", ""): (["New/Place"], ["Thoughts"]),
        ("Books/Dune.md", "tags"): ([], ["scifi", "desert", "film"]),
    }
    await host.runs.undo(proposal["run_id"])
    assert places(vault) == ["Inbox"] * 3
    assert remembered(host)[TEA, ""] == ([], ["Drinks"])


async def test_a_denial_is_remembered_for_that_note_and_property(host, proposal):
    await host.approvals.deny(proposal["id"])
    known = verdicts(host.runtime.services.ledger)
    assert rejected(known, "inbox/tea.md", "") == {"Drinks"}
    assert rejected(known, TEA, "Tags") == {"drink"}
    assert rejected(known, IDEA, "") == {"Thoughts", "Books", "Films"}
    assert rejected(known, "Log.md", "") == set()


@pytest.mark.parametrize("nowhere", ["", None, "Inbox"])
async def test_an_empty_correction_leaves_that_part_undone(vault, host, proposal, nowhere):
    corrections = [{"item": 1, "folder": nowhere}, {"item": 3, "folder": nowhere}]
    decided = await host.approvals.approve(proposal["id"], corrections=corrections)
    assert places(vault) == ["Inbox"] * 3
    assert "drink" in vault.read(TEA)
    assert states(decided) == ["approved", "waiting", "denied", "waiting"]
    assert remembered(host) == {(TEA, ""): ([], ["Drinks"]), (DUNE, ""): ([], ["Books"])}


@pytest.mark.parametrize(
    ("correction", "error"),
    [
        ({"item": 1, "folder": "../out"}, "outside the vault"),
        ({"item": 1, "folder": ".obsidian"}, "dot-folder"),
        ({"item": 1, "folder": "AI/Scheduled"}, "folder of run notes"),
        ({"item": 1, "folder": "a|b"}, "not a name that works"),
        ({"item": 1, "folder": "Log.md"}, "is a file"),
        ({"item": 1, "folder": "Taken"}, "already exists"),
        ({"item": 1, "property": "tags", "value": ["2024"]}, "cannot be a tag"),
        ({"item": 1, "property": "status", "value": "x"}, 'proposes a value for "status"'),
        ({"item": 1, "property": "tags"}, "either a"),
        ({"item": 2, "folder": "Books"}, "proposes a folder"),
        ({"item": "Inbox/", "folder": "Books"}, "more than once"),
        ({"item": 9, "folder": "Books"}, "No item"),
        ({"item": 4, "folder": "Books"}, "both corrected and left out"),
    ],
)
async def test_a_bad_correction_changes_nothing(vault, host, proposal, correction, error):
    vault.write("Taken/Tea.md", "Mine\n")
    before = vault.snapshot()
    with pytest.raises((Invalid, Refused), match=error):
        await host.approvals.approve(proposal["id"], except_=[4], corrections=[correction])
    assert (vault.snapshot(), remembered(host)) == (before, {})
    assert await host.approvals.list() == [proposal]


async def test_a_corrected_value_keeps_the_type_and_the_user_s_later_typing(vault, model, host):
    vault.add_job(changes="review")
    run = await run_suggesting(host, model, value(TEA, "rating", "3", "4", example=5))
    vault.write(TEA, "---\r\ntags: []\r\n---\r\nTyped since\r\n")
    corrections = [{"item": 1, "property": "rating", "value": "7"}]
    await host.approvals.approve(run["approvals"][0]["id"], corrections=corrections)
    assert (
        vault.root / TEA
    ).read_bytes() == b"---\r\ntags: []\r\nrating: 7\r\n---\r\nTyped since\r\n"


async def test_a_model_s_move_is_corrected_with_the_edits_and_links_after_it(vault, model, host):
    vault.add_job(changes="review")
    steps = move(TEA, "Food/"), edit("Food/Tea", "About", "All on"), append("Log", "[[Food/Tea]]")
    [approval] = (await run_with(host, model, *steps))["approvals"]
    await host.approvals.approve(approval["id"], corrections=[{"item": TEA, "folder": "Drinks"}])
    assert "All on Tea" in vault.read("Drinks/Tea.md")
    assert vault.read("Log.md").count("[[Drinks/Tea]]") == 2
    assert not (vault.root / "Food").exists()
    assert remembered(host) == {("Drinks/Tea.md", ""): (["Drinks"], ["Food"])}


async def test_in_the_run_note_the_candidates_are_boxes(vault, host, proposal):
    shown = re.sub(" %%.*", "", note_text(vault))
    assert "- [x] Item 3: Move Inbox/Dune.md to Books (like the notes of Books)\n" in shown
    assert (
        "- [ ] Item 4: Move Inbox/Idea.md to Thoughts, and repair 1 link **Unsure**\n"
        "\t- [ ] Thoughts (like the notes of Thoughts)\n"
        "\t- [ ] Books (like the notes of Books)\n"
        "\t- [ ] Films (like the notes of Films)\n"
    ) in shown
    tick(vault, "tags: drink", mark=" ")
    tick(vault, "tags: plant", "Food instead", r"Films \(", "Approve")
    await host.tick()
    assert places(vault) == ["Food", "Books", "Films"]
    assert "tags: [plant]" in vault.read("Food/Tea.md")
    assert "Approved 3 of 4, 1 still waits." in note_text(vault)
    assert "[x]" not in note_text(vault)
    tick(vault, "tags: desert", "tags: film", "Approve")
    await host.tick()
    assert "tags: [desert, film]" in vault.read("Books/Dune.md")
    assert "- [" not in note_text(vault).replace("- [[", "")


async def test_two_folders_ticked_decide_nothing_and_keep_the_ticks(vault, host, proposal):
    tick(vault, r"Books \(", r"Films \(", "Approve")
    await host.tick()
    assert places(vault) == ["Inbox"] * 3
    assert "Item 4 has 2 candidates ticked" in note_text(vault)
    assert "\t- [x] Films (" in note_text(vault)
    assert "- [ ] Approve" in note_text(vault)


async def test_a_lone_unsure_item_is_not_taken_by_the_note_s_approve(vault, model, host):
    vault.add_job()
    await run_suggesting(host, model, folder(IDEA, "Thoughts", is_sure=False))
    tick(vault, "Approve")
    await host.tick()
    assert places(vault)[2] == "Inbox"
    tick(vault, "Item 1", "Approve")
    await host.tick()
    assert places(vault)[2] == "Thoughts"


async def test_a_proposal_of_version_0_2_can_be_corrected(vault, model, host):
    vault.add_job(changes="review")
    [new] = (await run_with(host, model, move(TEA, "Food/"), move(DUNE, "Food/")))["approvals"]
    added = ("is_sure", "choices", "besides", "corrected_from")
    old = [{key: item[key] for key in item if key not in added} for item in new["items"]]
    old[1]["state"] = "denied"
    ledger = host.runtime.services.ledger
    await ledger.write(ledger.approvals.set_items, new["id"], json.dumps(old))
    decided = await host.approvals.approve(new["id"], corrections=[{"item": 1, "folder": "Films"}])
    assert (places(vault), states(decided)) == (["Films", "Inbox", "Inbox"], ["approved", "denied"])


def test_the_command_lists_candidates_and_takes_corrections(vault, model, cli):
    vault.add_job(changes="review")
    model.script("Done.")
    with suggesting(*FILING):
        cli("run", "brief")
    listed = cli("approvals")
    assert "4. Unsure: Move Inbox/Idea.md to Thoughts" in listed
    assert "or Films (like the notes of Films)" in listed
    [approval] = cli("approvals", "--json")
    said = cli("approve", approval["id"], "--move", "Tea", "Films", "--set", "2", "tags", "a,b")
    assert places(vault) == ["Films", "Books", "Inbox"]
    assert "tags: [a, b]" in vault.read("Books/Dune.md")
    assert said.startswith("Approved 3 of 4, 1 still waits: ")
    assert "Corrected: Add a, b to tags" in said
    assert "Undid 1 of the 3 items" in cli("undo", approval["run_id"], "--only", "1")
