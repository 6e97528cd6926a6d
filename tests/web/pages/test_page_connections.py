"""The forms that every kind of connection gets. In Chromium."""

import re
from contextlib import closing

from playwright.async_api import expect

from tests.support.receivers import Webhook
from tests.support.telegram import TOKEN, BotServer
from tests.web.locators import fill, press


async def test_connections_are_added_tested_as_typed_and_deleted(page, host, vault):
    await host.calendars.save("Work", url_env="WORK")
    vault.add_job("Prep", prompt="", steps=[{"tool": "read_calendar"}])
    vault.add_job("Digest", watch=["https://example.org/feed.xml"])
    with Webhook() as hook:
        await page.goto("/connections#new-channel")
        form, card = page.locator("#new-channel"), page.locator("#channel-phone")
        await fill(form, {"name": "phone", "url": f"http://{hook.address}/in", "default": True})
        await press(form, "Test")
        await expect(form).to_contain_text("was delivered")
        await press(form, "Add channel")
        await expect(card).to_contain_text("JSON, default")
        await card.locator("summary").click()
        await fill(card, {"url": "http://127.0.0.1:9/wrong"})
        await press(card, "Test")
        await expect(card).to_contain_text("did not reach")
        assert hook.paths == ["/in"]

    await page.locator("#new-web summary").click()
    await fill(page.locator("#new-web"), {"hosts": "https://example.org/feed.xml"})
    await press(page, "Allow, and switch the web on")
    await expect(page.locator("#web-hosts")).to_contain_text("The web is on.")
    await page.locator("#new-header summary").click()
    await fill(page.locator("#new-header"), {"host": "example.org", "name": "X-Key", "value": "k"})
    await press(page, "Save header")
    await expect(page.locator("#web-headers")).to_contain_text("example.org:X-Key")
    for id, job in (("calendar-Work", "Prep"), ("web-example.org", "Digest")):
        card = page.locator(f'[id="{id}"]')
        await card.locator("summary").click()
        await press(card, "Delete")
        await expect(page.get_by_role("dialog")).to_contain_text(f"It is used by {job}.")
        await press(page.get_by_role("dialog"), "Delete")
        await expect(card).to_have_count(0)


async def test_a_telegram_chat_is_paired_by_the_code_on_the_page(page, host):
    with closing(BotServer()) as phone:
        async with host.serving():
            await page.goto("/connections#new-telegram")
            typed = {"name": "Phone", "token": TOKEN, "server": phone.url}
            await fill(page.locator("#new-telegram"), typed)
            await press(page, "Add Telegram bot")
            card = page.locator("#telegram-Phone")
            await card.locator("summary").click()
            await press(card, "Pair a chat")
            await expect(card).to_contain_text("to @vault_bot")
            phone.say(re.search(r"the code (\w+)", await card.inner_text())[1])
            await expect(card).to_contain_text("Paired with Owner.")
            await expect(card.locator(".badge")).to_have_text("Ready")
            assert TOKEN not in await page.content()
