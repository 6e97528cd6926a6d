"""Skimming, correcting and deciding a proposal on the page."""

import re
from html import unescape

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.support.runs import edit, move, run_with
from tests.support.suggestions import folder, run_suggesting, tags
from tests.web.locators import follow, press

NAMES = [f"Note {letter}" for letter in "ABCDEFGH"]


@pytest.fixture(autouse=True)
def notes(vault):
    for name in NAMES:
        vault.write(f"Inbox/{name}.md", f"This is {name}.\nSee the old site for more.\n")
    vault.write("Films/Old/Alien.md", "---\ntags: [space, scifi]\n---\n")
    vault.add_job(changes="review")


@pytest.fixture
async def moves(host, model):
    return await run_with(host, model, *(move(f"Inbox/{name}", "Books/") for name in NAMES))


@pytest.fixture
async def filing(host, model):
    paths = [f"Inbox/{name}.md" for name in NAMES]
    return await run_suggesting(
        host,
        model,
        tags(paths[0], "book", "novel"),
        *(folder(path, "Books", "Films", "Ideas") for path in paths[:7]),
        folder(paths[7], "Ideas", "<b>Films", "Books", is_sure=False),
    )


async def shown(api, view):
    """The view's text, with a field's value in brackets."""
    html = (await api.get(view)).text.partition("<main")[2]
    html = re.sub(r'<input data-note[^>]* value="([^"]*)"[^>]*>', r"[\1]", html)
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def folder_of(vault, letter):
    return next(vault.root.rglob(f"Note {letter}.md")).parent.name


async def test_rows_say_what_they_set_and_are_grouped(api, host, model):
    setting = "set_property_on_all", {"name": "status", "value": "to read", "folder": "Inbox"}
    await run_with(host, model, setting)
    text = await shown(api, "/approvals")
    assert "Set status to to read 8 Note A" in text
    assert text.count("status [to read]") == 8
    assert "All None" in text
    assert "Approve 8 of 8 Deny all" in text


async def test_the_unsure_come_first_unticked_with_their_reasons(api, filing):
    text = await shown(api, "/approvals")
    assert text.index("Unsure 1 Note H") < text.index("Move to Books 7 Note A")
    assert "[Ideas] Ideas <b>Films Books Unsure · like the notes of Ideas" in text
    assert "<b>Films : like the notes of <b>Films" in text
    assert "Approve 7 of 8" in text
    assert (await api.get("/approvals")).text.count(" checked") == 7


async def test_the_api_takes_corrections_and_lists_what_else_there_is(api, vault, filing):
    address = f"/api/approvals/{filing['approvals'][0]['id']}/approve"
    for wrong in ({"folder": "Films"}, {"item": 2, "folder": "Films", "fodler": "x"}):
        assert (await api.post(address, json={"corrections": [wrong]})).is_client_error
    reply = await api.post(address, json={"corrections": [{"item": 2, "folder": "Films/Old"}]})
    assert reply.json()["tally"] == "Approved 7 of 8, 1 still waits"
    assert [folder_of(vault, letter) for letter in "ABH"] == ["Books", "Old", "Inbox"]
    assert (await api.get("/api/known-values")).json() == ["Books", "Films/Old", "Films", "Inbox"]
    known = (await api.get("/api/known-values?property=tags")).json()
    assert sorted(known) == ["book", "scifi", "space"]


async def test_of_eight_moves_six_are_done_and_two_are_marked(api, vault, moves):
    for name in NAMES[:2]:
        vault.write(f"Books/{name}.md", "Another\n")
    await api.post(f"/api/approvals/{moves['approvals'][0]['id']}/approve")
    text = await shown(api, "/approvals")
    assert "Approved 6 of 8, 2 still wait" in text
    assert (text.count("It clashes"), text.count("to Books Approved")) == (2, 6)
    assert "Approve 2 of 2 Deny the rest" in text


async def test_the_counts_are_the_real_ones(api, host, moves):
    await host.approvals.approve(moves["approvals"][0]["id"], except_=[1, 2])
    assert "Move 8 notes Brief Approved 6 of 8, 2 denied" in await shown(api, "/approvals")
    await host.runs.undo(moves["id"], only=[3])
    text = await shown(api, f"/runs/{moves['id']}")
    assert "Changes Undone 1 of 6" in text
    assert "Move 8 notes Approved 6 of 8, 2 denied" in text


async def test_a_run_is_not_called_undone_while_a_part_of_it_stands(host, filing):
    for only in (None, [8]):
        await host.approvals.approve(filing["approvals"][0]["id"], only=only)
    run = await host.runs.undo(filing["id"], only=[8])
    assert (run["aftermath"], run["tally"]) == (None, "Undone 1 of 8")


async def test_the_same_small_replacement_in_three_notes_is_three_items(host, model):
    steps = (edit(f"Inbox/{name}", "old site", "new site") for name in NAMES[:3])
    [approval] = (await run_with(host, model, *steps))["approvals"]
    assert len(approval["items"]) == 3


async def test_a_job_s_card_lists_what_waits(api, host, model, moves):
    model.script("- One: filed\n- Two: filed")
    await host.run_job("brief")
    html = (await api.get("/")).text
    assert ">8 moves wait for your approval</a>" in html
    assert "<li>Move Inbox/Note E.md to Books</li><li>and 3 more</li>" in html
    assert "One: filed · Two: filed" in html


async def test_a_proposal_is_corrected_by_keyboard_and_the_choices_are_kept(page, vault, filing):
    async def keys(*names):
        for name in names:
            await page.keyboard.press(name)

    await page.set_viewport_size({"width": 900, "height": 500})
    await page.goto("/approvals")
    approve = page.locator("[data-sends]")
    await expect(approve).to_be_in_viewport()
    await keys("j", "ArrowDown", "3")  # the unsure one goes to Books, and A is next
    await keys("2", "4")  # A gets a second tag, and goes to Films
    await keys("j", "Space", "j", "Enter", "e")  # B is left out, and Enter only shows C's diff
    await page.keyboard.type("Films/")
    await expect(page.locator("#known-values option")).to_have_attribute("value", "Films/Old")
    await page.keyboard.type("Old\n/d.md\n ")  # C goes elsewhere, and D is left out
    await expect(page.locator("[data-item]:visible")).to_have_count(1)
    await expect(approve).to_have_text("Approve 6 of 8")
    await follow(page, "History")
    await follow(page, "Waiting 1")
    await page.reload()
    await expect(approve).to_have_text("Approve 6 of 8")
    assert (await Axe().run(page)).response["violations"] == []
    assert folder_of(vault, "E") == "Inbox"
    await keys("j", "Control+Enter")
    await expect(page.locator("#decided .badge")).to_have_text("Approved 6 of 8, 2 denied")
    found = [folder_of(vault, letter) for letter in "ABCDEH"]
    assert found == ["Films", "Inbox", "Old", "Inbox", "Books", "Books"]
    assert "- book\n  - novel\n" in vault.read("Films/Note A.md")


async def test_a_touched_list_follows_the_decision_and_undo_offers_the_rest(
    page, host, vault, moves
):
    await page.goto(f"/runs/{moves['id']}")
    await page.get_by_role("checkbox", name="Note A").uncheck()
    await host.approvals.approve(moves["approvals"][0]["id"])
    await expect(page.locator(".approval .top .badge")).to_have_text("Approved")
    await expect(page.locator(".approval button")).to_have_count(0)
    vault.write("Inbox/Note A.md", "Another\n")
    await page.get_by_role("checkbox", name="Note B").uncheck()
    await press(page, "Undo 7 of 8")
    await press(page, "Undo the rest")
    await expect(page.locator("#notices")).to_contain_text("Undone 6 of 8.")
    assert [folder_of(vault, letter) for letter in "BCH"] == ["Books", "Inbox", "Inbox"]
    assert vault.read("Books/Note A.md")
