"""Jobs created, managed and mended in words, in Chromium."""

import pytest
from playwright.async_api import expect

from tests.host.test_talk import DRAFTS, MEND, ORDERS, POLLER, REMINDER, TRIAGE, reads_its_note
from tests.support.model import call
from tests.web.locators import field, follow, press


@pytest.fixture(autouse=True)
def notes(vault):
    vault.write("Orders.csv", "id,total\n1,20\n")
    vault.write("Export.md", "running")
    vault.write("AI/Skills/triage/SKILL.md", "Sort by urgency.")


def saved(vault):
    return vault.settings["scheduledJobs"][-1]


async def say(page, words):
    await expect(field(page, "words")).to_have_value("")
    await field(page, "words").fill(words)
    await page.keyboard.press("Enter")


async def create(page, model, words, allow="Allow"):
    model.script(call("propose_job", **DRAFTS[words]))
    await follow(page, "Jobs")
    await say(page, words)
    await press(page, allow)
    await page.wait_for_url("/jobs/*")


async def test_the_orders_summary_is_asked_about_tried_allowed_and_managed(page, vault, model):
    model.script(call("ask_user", question="Which spreadsheet?", options=["Orders.csv"]))
    model.script(call("propose_job", **DRAFTS[ORDERS]), "A trial.", "One order.", "It was 20.")
    await say(page, ORDERS)
    await press(page, "Orders.csv")
    draft = page.get_by_role("article", name="Draft")
    await expect(draft).to_contain_text("Today, 09:00")
    assert "The user replied: Orders.csv" in model.requests[1].text
    await press(draft, "Dry run")
    await expect(draft).to_contain_text("A trial.")
    assert "scheduledJobs" not in vault.settings
    await press(draft, "Allow")

    await page.wait_for_url("/jobs/orders")
    chat = page.locator("#messages")
    await say(page, "run it")
    await expect(chat).to_contain_text("One order.")
    await expect(chat.get_by_role("link", name="Run note")).to_be_visible()
    await say(page, "how much was it?")
    await expect(chat).to_contain_text("It was 20.")
    await say(page, "change this to weekdays at 8:30")
    await press(chat, "Allow once")
    await expect(page.locator(".job")).to_contain_text("Today, 08:30")
    await say(page, "pause this")
    await expect(page.locator(".job .badge")).to_have_text("Paused")
    await say(page, "delete this schedule")
    await press(chat, "Allow")
    await page.wait_for_url("/")
    assert vault.settings["scheduledJobs"] == []


async def test_the_reminder_is_moved_without_asking_until_that_is_revoked(page, vault, model):
    await create(page, model, REMINDER, "Always allow")
    await expect(page.locator(".job")).to_contain_text("Wed 14 Oct, 08:00")
    await say(page, "move it to in three days")
    await expect(page.locator(".job")).to_contain_text("Thu 15 Oct, 08:00")
    await press(page, "Revoke")
    await expect(page.locator("#allowed")).to_be_hidden()
    await say(page, "move it to in four days")
    await press(page, "Deny")
    await expect(page.locator("#messages")).to_contain_text("Denied")
    assert saved(vault)["schedule"]["at"] == "2026-10-15T08:00:00+02:00"


async def test_the_poller_tells_and_stops_and_the_triage_remembers(page, host, vault, model, clock):
    await create(page, model, POLLER)
    await follow(page, "Jobs")
    model.script(call("finish", outcome="nothing_new"))
    model.script(call("finish", outcome="stop_condition_met", summary="It is done."))
    for _ in range(2):
        clock.advance(minutes=10)
        await host.tick()
    await expect(page.locator(".job .badge")).to_have_text("Completed")
    await follow(page, "Unread reports")
    await expect(page.locator("#messages")).to_contain_text("It is done.")
    assert len(vault.run_notes()) == 1

    await create(page, model, TRIAGE)
    model.script(call("ask_user", question="Is the invoice urgent?", options=["Yes", "No"]))
    await press(page, "Run now")
    await press(page, "Yes")
    await expect(page.locator("#open-question")).to_be_hidden()
    await press(page, "Run now")
    await expect(page.locator("#messages")).to_contain_text("Done.")
    for text in ("Sort by urgency.", "Is the invoice urgent?", "The user answered: Yes"):
        assert text in model.requests[-1].text
    await follow(page, "Jobs")
    await expect(page.locator(".job")).to_have_count(2)
    await expect(page.get_by_role("link", name="Unread reports")).to_have_count(0)


async def test_a_renamed_note_is_fixed_and_the_fix_reverted(page, vault, model):
    vault.write("Roadmap.md", "Ship it.")
    vault.add_job(prompt="Sum up [[Plan]].")
    model.otherwise = reads_its_note
    await press(page, "Run now")
    await follow(page, "Errors: 1")
    await expect(page.locator("#errors")).to_contain_text("The note Plan is missing.")
    model.script(MEND)
    await press(page, "Fix")
    await press(page, "Approve")
    await expect(page.locator("#fix .added")).to_have_text("+ Sum up [[Roadmap]].")
    await press(page, "Run now")
    await expect(page.locator(".job .badge")).to_have_text("Healthy")
    await press(page, "Revert")
    await expect(page.locator("#fix")).to_be_hidden()
    assert saved(vault)["prompt"] == "Sum up [[Plan]]."


async def test_a_draft_with_steps_and_no_prompt_is_shown_and_allowed(page, vault, model):
    model.script(call("propose_job", recipe="Vault health"))
    await say(page, "find my broken links")
    draft = page.get_by_role("article", name="Draft")
    await expect(draft).to_contain_text("Broken links, each with")
    await press(draft, "Allow")
    await page.wait_for_url("/jobs/*")
    assert (len(saved(vault)["steps"]), "prompt" in saved(vault)) == (2, False)
