"""The editor says how well filing would do, before the job is saved."""

from playwright.async_api import expect

from tests.support.library import write_library
from tests.web.locators import fill


async def test_a_recipe_is_tested_on_the_vault_before_it_is_saved(page, vault):
    write_library(vault)
    await page.goto("/new?recipe=inbox-filing")
    forecast = page.locator("#forecast")
    said = "Folder: sure of 10 in 10 of your notes, and right for 100% of those (tested on 30)."
    await expect(forecast).to_contain_text(said, timeout=60_000)
    await page.get_by_role("button", name="Choose tags or a property").click()
    await fill(page, {"form.properties.0.name": "mood"})
    await expect(forecast).to_contain_text("mood: no note has one", timeout=60_000)
    assert "scheduledJobs" not in vault.settings
