"""Suggestions, a recipe's form, recipes as files, and a draft that is left, in Chromium."""

from playwright.async_api import expect

from tests.support.library import write_library
from tests.support.model import Hold, call
from tests.support.processes import until
from tests.web.locators import field, follow, press


async def test_from_a_suggestion_to_a_form_to_a_file(page, vault, tmp_path):
    write_library(vault)
    vault.write("Work/Kiln.md", "- [ ] Fire 📅 2026-10-01\n")
    await page.reload()
    await expect(page.locator("#suggestions")).to_contain_text("1 task is overdue")
    await press(page, "Add Task sweep")
    await page.wait_for_url("/jobs/task-sweep")

    await page.goto("/recipes")
    await page.get_by_role("link", name="Inbox filing").click()
    plan = page.locator("#plan")
    await expect(plan).to_contain_text('There is no folder "Inbox"')
    await press(page, "Add job")
    await expect(page.locator(".form-error")).to_contain_text("was not added")
    await field(page, "inputs.inbox").fill("Work")
    await expect(plan).to_contain_text("Today: 1 note in Work")
    await expect(plan).to_contain_text("sure of 10 in 10", timeout=60_000)
    await press(page, "Add job")
    await page.wait_for_url("/jobs/inbox-filing")
    assert vault.settings["scheduledJobs"][1]["schedule"]["path"] == "Work/**/*.*"

    await page.get_by_role("link", name="Save as recipe").click()
    await field(page, "name").fill("My filing")
    await press(page, "Save recipe")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download it").click()
    await (await download.value).save_as(tmp_path / "mine.yaml")
    await page.goto("/recipes")
    await page.locator("#recipe-file").set_input_files(tmp_path / "mine.yaml")
    await expect(plan).to_contain_text("Each note's folder, once you approve")
    await press(page, "Add job")
    await page.wait_for_url("/jobs/my-filing")


async def test_a_draft_carries_on_while_its_view_is_left(page, model):
    model.script(held := Hold(call("propose_job", recipe="Vault health")))
    await field(page, "words").fill("find my broken links")
    await page.keyboard.press("Enter")
    await until(held.reached.is_set)
    await follow(page, "History")
    await follow(page, "Jobs")
    await expect(page.locator("#draft")).to_contain_text("Still drafting")
    held.release()
    await expect(page.get_by_role("article", name="Draft")).to_contain_text("Vault health")
    await expect(field(page, "words")).to_have_value("")
    assert len(model.requests) == 1
