"""Signing in and saving secrets, in Chromium."""

import keyring
from keyring.backends import fail
from playwright.async_api import expect

from tests.web.locators import field, fill, follow, press
from vault_runner.settings.secrets import read_secret


async def test_the_link_signs_in_from_another_site(page, url, token):
    await page.context.clear_cookies()
    tab = await page.context.new_page()
    elsewhere = url.replace("127.0.0.1", "localhost") + "/mail"
    link = f'<a href="{url}/?token={token}">Open</a>'
    await tab.route(elsewhere, lambda route: route.fulfill(content_type="text/html", body=link))
    await tab.goto(elsewhere)
    await follow(tab, "Open")
    await expect(tab.get_by_role("heading", name="Jobs", exact=True)).to_be_visible()
    assert tab.url == f"{url}/"


async def test_the_401_page_takes_a_token_and_leads_where_the_user_was_going(page, url, token):
    for typed in (f" {token} ", f"{url}/?token={token}"):
        await page.goto("about:blank")
        await page.context.clear_cookies()
        assert (await page.goto("/history?status=error")).status == 401
        await fill(page, {"token": "wrong"})
        await press(page, "Sign in")
        await expect(page.get_by_role("alert")).to_have_text("That is not this vault's token.")
        await fill(page, {"token": typed})
        await page.keyboard.press("Enter")
        await expect(field(page, "status")).to_have_value("error")


async def test_signing_in_leads_only_to_this_server(stranger, token):
    for given in ("//other.example", "/\\other.example", "https://other.example", "/\t/x"):
        reply = await stranger.get("/", params={"token": token, "next": given})
        assert reply.headers["location"] == "/"


async def test_with_no_keyring_the_page_says_where_secrets_went(page, host, vault):
    keyring.set_keyring(fail.Keyring())
    await follow(page, "Providers")
    provider = page.locator("#provider-work")
    await provider.locator("summary").first.click()
    await fill(provider, {"key": "sk-filed"})
    await press(provider, "Save key")
    await expect(provider).to_contain_text("Key in a private file")
    [saved] = [each for each in await host.providers.list() if each["key"]]
    await expect(provider).to_contain_text(saved["key_file"])

    await follow(page, "Connections")
    form = page.locator("#new-mcp")
    await form.locator("summary").click()
    headers = "Authorization: Bearer abc==\nX-From=a:b"
    await fill(form, {"name": "desk", "url": "http://127.0.0.1:9/mcp", "headers": headers})
    await press(form, "Add MCP server")
    await expect(page.locator("#mcp-desk")).to_contain_text("which only you can read")
    server = await host.mcp_servers.get("desk")
    assert read_secret(f"mcp:{server['secrets'][0]['variable']}") == "abc=="
    assert server["saved"]["headers"]["X-From"] == "a:b"
    assert "abc==" not in vault.file.read_text()
