"""The page while its script is still on its way, in Chromium."""

import asyncio

from playwright.async_api import expect

from tests.web.locators import field, press

SCRIPT = "**/live.js"


async def test_no_button_can_be_pressed_before_it_works(page, vault):
    async def late(route):
        await asyncio.sleep(0.5)
        await route.continue_()

    vault.add_job()
    await expect(page.get_by_role("article")).to_be_visible()
    await page.route(SCRIPT, late)
    await page.goto("/", wait_until="commit")
    await press(page, "Run now")
    await expect(page.locator(".job .badge")).to_have_text("Healthy")


async def test_a_form_sent_without_the_script_keeps_its_key_out_of_the_address(page):
    tab = await page.context.new_page()
    await tab.route(SCRIPT, lambda route: route.abort())
    await tab.goto("/providers")
    provider = tab.locator("#provider-work")
    await provider.locator("summary").click()
    await field(provider, "key").fill("sk-hidden")
    async with tab.expect_console_message(lambda said: "form-action" in said.text):
        await field(provider, "key").evaluate("key => key.form.requestSubmit()")
    assert tab.url.endswith("/providers")
    assert await tab.evaluate("document.querySelector('#provider-work [name=key]').value") == (
        "sk-hidden"
    )
