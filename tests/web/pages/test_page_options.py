"""Providers, settings, costs and connections, in Chromium."""

from contextlib import closing

from playwright.async_api import expect

from tests.support.calendars import calendar, event
from tests.support.mcp import StdioServer
from tests.support.model import call
from tests.support.receivers import SECRET, Webhook
from tests.support.site import Site
from tests.web.locators import field, fill, follow, press


async def add(page, what, values):
    form = page.locator(f"#new-{what}")
    await form.locator("summary").click()
    await fill(form, values)
    await form.get_by_role("button", name="Add ").click()
    await expect(form.locator("form")).to_be_hidden()


async def test_a_provider_is_added_tested_and_used(page, host, vault, model):
    await follow(page, "Providers")
    await add(page, "provider", {"id": "home", "baseUrl": model.url})
    provider = page.locator("#provider-home")
    await provider.locator("summary").click()
    await fill(provider, {"key": "sk-hidden"})
    await press(provider, "Save key")
    await expect(provider).to_contain_text("Key in the keyring")
    await expect(field(provider, "key")).to_have_value("")
    await press(provider, "Test connection")
    await press(provider, "other-model")
    await press(provider, "Use as default")
    await expect(provider).to_contain_text("Default: other-model")
    await fill(provider, {"prices": '{"other-model": {"input": 1000, "output": 0}}'})
    await press(provider, "Save")
    await expect(page.get_by_text("Saved.", exact=True)).to_be_visible()

    vault.add_job()
    await host.run_job("brief")
    assert model.requests[-1].headers["authorization"] == "Bearer sk-hidden"
    await follow(page, "Costs")
    await expect(page.locator(".tiles strong")).to_have_text(["$1.00", "$1.00", "$20.00"])
    await expect(page.locator(".chart rect")).to_have_attribute("height", "100.0%")


async def test_settings_save_only_what_changed_and_typing_survives_an_update(page, vault):
    await follow(page, "Settings")
    typed = {"scheduledOutputFolder": "Runs", "budget.dailyUsd": "2.5", "fallbacks": "work/a/b"}
    await fill(page, typed | {"serveMcp.http": True})
    vault.configure(owner="elsewhere", retentionDays=7)
    before = vault.settings
    await expect(page.locator("#problems")).to_contain_text("elsewhere")
    await press(page, "Save")
    await expect(field(page, "retentionDays")).to_have_value("7")
    await expect(field(page, "budget.dailyUsd")).to_have_value("2.5")
    await expect(field(page, "serveMcp.http")).to_be_checked()
    assert vault.settings == before | {
        "scheduledOutputFolder": "Runs",
        "budget": {"dailyUsd": 2.5},
        "fallbacks": [{"providerId": "work", "modelId": "a/b"}],
        "serveMcp": {"http": True},
    }
    await press(page, "Take over the schedule")
    await expect(page.locator("#problems p")).to_have_count(0)
    plugin = page.get_by_role("switch", name="projects")
    await plugin.click()
    await expect(plugin).not_to_be_checked()
    assert vault.settings["plugins"] == {"projects": {"enabled": False}}


async def test_channels_and_projects_are_added(page, vault, tmp_path):
    await follow(page, "Connections")
    with Webhook() as hook:
        await add(page, "channel", {"name": "hook", "url": hook.url, "default": True})
        await page.locator("#channel-hook summary").click()
        await press(page.locator("#channel-hook"), "Test")
        await expect(page.get_by_text("was delivered")).to_be_visible()
        assert "My vault" in hook.messages[0]
    assert SECRET not in await page.content()
    (folder := tmp_path / "code").mkdir()
    await add(page, "project", {"name": "code", "folder": str(folder)})
    assert vault.settings["projects"] == {"code": str(folder)}


async def test_a_calendar_is_added_shown_and_deleted(page, vault):
    await follow(page, "Connections")
    tea = event("tea", "<b>Tea</b>", "DTSTART:20200101T150000", "RRULE:FREQ=WEEKLY")
    with closing(Site()) as site:
        await add(page, "calendar", {"name": "Work", "url": site.put("/k3y.ics", calendar(tea))})
        await page.locator("#calendar-Work summary").click()
        await press(page.locator("#calendar-Work"), "Test")
        await expect(page.locator("#calendar-Work")).to_contain_text("b>Tea")
    assert "k3y" not in await page.content() + str(vault.settings)
    await press(page.locator("#calendar-Work"), "Delete")
    await press(page.get_by_role("dialog"), "Delete")
    await expect(page.locator("#calendar-Work")).to_have_count(0)


async def test_an_mcp_server_is_consented_to_and_its_tool_allowed_then_revoked(
    page, host, vault, model, tmp_path
):
    entry = StdioServer(tmp_path, "desk").entry
    await follow(page, "Connections")
    await add(page, "mcp", entry | {"args": "\n".join(entry["args"]), "env": "MODE=a=b"})
    assert vault.settings["mcpServers"] == [entry | {"env": {"MODE": "a=b"}}]
    await press(page, "Allow on this machine")
    await expect(page.locator("#mcp-desk summary")).to_contain_text("Ready")
    await press(page.locator("#mcp-desk"), "Test")
    await expect(page.locator("#mcp-desk")).to_contain_text("(needs approval)")

    vault.add_job()
    model.script(call("mcp__desk__close_ticket", number=7))
    await host.run_job("brief")
    await page.goto("/jobs/brief")
    await press(page, "Always allow")
    await expect(page.locator("#messages")).to_contain_text("Ticket 7 is closed.")
    await press(page, "Revoke")
    await expect(page.locator("#allowed")).to_be_hidden()
    assert (await host.jobs.get("brief"))["allowed_tools"] == []


async def test_an_agent_cli_is_listed_tested_and_used(page, vault, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))  # so that no real one can be reached
    await follow(page, "Providers")
    provider = page.locator("#provider-codex-cli")
    await expect(provider).to_contain_text("Not installed")
    await provider.locator("summary").click()
    await press(provider, "Test connection")
    await expect(provider.get_by_role("status")).to_contain_text("Codex is")
    await press(provider, "Use as default")
    await expect(provider).to_contain_text("Default: default")
    assert vault.settings["activeProvider"] == "codex-cli"
