"""What the page says when something is wrong, and where it leads."""

from contextlib import closing

from playwright.async_api import expect

from tests.support.model import ScriptedModel
from tests.web.locators import field, fill, follow, press


async def test_an_error_links_to_the_field_that_mends_it(page, vault):
    vault.configure(budget={"dailyUsd": 0})
    vault.add_job()
    await press(page, "Run now")
    await follow(page, "Errors: 1")
    await page.locator("#errors time a").click()
    errors = page.get_by_role("main")
    await expect(errors).not_to_contain_text("budget.dailyUsd")
    await errors.locator('a[href^="/settings"]').first.click()
    await expect(field(page, "budget.dailyUsd")).to_be_focused()


async def test_a_name_that_is_taken_overwrites_nothing(page, vault):
    before = vault.settings["providers"]
    await follow(page, "Providers")
    form = page.locator("#new-provider")
    await form.locator("summary").click()
    await fill(form, {"id": "work", "baseUrl": "http://127.0.0.1:9/v1"})
    await press(form, "Add provider")
    await expect(form).to_contain_text("taken")
    assert vault.settings["providers"] == before


async def test_test_connection_tries_what_is_typed(page, vault, model):
    await follow(page, "Providers")
    provider = page.locator("#provider-work")
    await provider.locator("summary").click()
    with closing(ScriptedModel()) as other:
        await fill(provider, {"baseUrl": other.url, "key": "typed-key"})
        await press(provider, "Test connection")
        await expect(provider.get_by_role("status")).to_contain_text("other-model")
        assert other.requests[-1].headers["authorization"] == "Bearer typed-key"
    assert (model.requests, vault.settings["providers"]["work"]["baseUrl"]) == ([], model.url)


async def test_tomorrow_becomes_today_at_midnight(page, vault, clock):
    clock.set("2026-10-12T23:59:00+02:00")
    vault.add_job()
    await expect(page.locator(".job")).to_contain_text("Tomorrow, 09:00")
    clock.advance(minutes=2)
    await expect(page.locator(".job")).to_contain_text("Today, 09:00")
