"""An action applies to what the user saw, and what was typed is kept. In Chromium."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.host.test_talk import DRAFTS, ORDERS
from tests.support.model import Hold, call, error
from tests.support.vaults import MANUAL
from tests.web.locators import field, fill, follow, press


async def tap_twice(page, button, gap_ms):
    """As a finger does: at one spot, whatever has come to stand there."""
    await expect(button).to_be_enabled()
    box = await button.bounding_box()
    spot = box["x"] + 12, box["y"] + box["height"] / 2
    # The page's timers stand still, so that a slow machine cannot stretch the gap.
    await page.clock.install(time=0)
    await page.clock.pause_at(1)
    await page.mouse.click(*spot)
    await asyncio.sleep(gap_ms / 1000)
    await page.clock.run_for(gap_ms)
    await page.mouse.click(*spot)
    await page.clock.resume()
    await page.evaluate("fetch('/api/status').then(() => fetch('/api/status')).then(() => 0)")


def sent_by(page):
    sent = []
    page.on("request", lambda r: r.method != "GET" and "/api/" in r.url and sent.append(r.url))
    return sent


@pytest.mark.parametrize(("label", "gap_ms"), [("Approve", 120), ("Approve", 400), ("Deny", 400)])
async def test_a_double_tap_is_one_decision(page, host, vault, model, label, gap_ms):
    for name in "AB":
        vault.add_job(name, schedule=MANUAL)
        vault.write(f"{name}.md", "Keep me\n")
        model.script(call("delete_note", path=name), "Done.")
        await host.run_job(name)
    await page.goto("/approvals")
    sent = sent_by(page)
    await tap_twice(page, page.get_by_role("button", name=label, exact=True).first, gap_ms)
    await expect(page.locator(".approval")).to_have_count(1)
    assert (len(sent), len(await host.approvals.list())) == (1, 1)


@pytest.mark.parametrize("by", ["finger", "keyboard"])
async def test_run_now_pressed_twice_is_one_run_that_goes_on(page, host, vault, model, by):
    vault.add_job()
    model.script(hold := Hold())
    sent, button = sent_by(page), page.get_by_role("button", name="Run now")
    if by == "finger":
        await tap_twice(page, button, 400)
    else:
        await expect(button).to_be_enabled()
        await page.clock.install(time=0)
        await page.clock.pause_at(1)
        await button.press("Enter")
        await expect(page.get_by_role("button", name="Stop")).to_be_focused()
        await page.keyboard.press("Enter")
        await page.clock.resume()
    await expect(page.get_by_role("button", name="Stop")).to_be_enabled()
    hold.release()
    await expect(page.locator(".job .badge")).to_have_text("Healthy")
    assert len(sent) == 1


async def test_a_confirmation_removes_what_it_named_though_the_list_has_moved(page, host):
    await host.mcp_servers.add({"name": "desk", "url": "http://127.0.0.1:9/mcp"})
    await page.goto("/connections#mcp-desk")
    await press(page.locator("#mcp-desk"), "Delete")
    await page.locator("#mcp-desk [data-confirm]").evaluate(
        "button => (button.dataset.call = 'DELETE /api/mcp-servers/another')"
    )
    await press(page.get_by_role("dialog"), "Delete")
    await expect(page.locator("#mcp-desk")).to_have_count(0)


@pytest.mark.parametrize("cleared", [True, False])
async def test_what_is_typed_while_the_agent_thinks_is_kept(page, vault, model, cleared):
    vault.add_job()
    model.script(hold := Hold("It was 20."))
    await page.goto("/jobs/brief")
    await field(page, "words").fill("how much was it?")
    await page.keyboard.press("Enter")
    if cleared:
        await field(page, "words").clear()
    await page.keyboard.type(" and the week before")
    hold.release()
    await expect(page.locator("#messages")).to_contain_text("It was 20.")
    await expect(field(page, "words")).to_have_value(" " * cleared + "and the week before")


async def test_a_draft_outlasts_a_failing_model_and_leaving_but_not_its_saving(page, vault, model):
    vault.write("Orders.csv", "id,total\n1,20\n")
    model.script(call("ask_user", question="Which spreadsheet?", options=["Orders.csv"]))
    model.otherwise = error(500)
    await field(page, "words").fill(ORDERS)
    await page.keyboard.press("Enter")
    await press(page, "Orders.csv")
    await expect(page.locator(".notice.error")).to_contain_text("500")
    model.script(call("propose_job", **DRAFTS[ORDERS]))
    await press(page, "Orders.csv")
    draft = page.get_by_role("article", name="Draft")
    await expect(draft).to_contain_text("Today, 09:00")
    await field(draft, "answer").fill("only on Mondays")
    for come_back in (page.go_back, lambda: follow(page, "Jobs")):
        await follow(page, "Providers")
        await come_back()
        await expect(field(page, "words")).to_have_value(ORDERS)
        await expect(field(draft, "answer")).to_have_value("only on Mondays")
    await press(draft, "Allow")
    await page.wait_for_url("/jobs/orders")
    await page.go_back()
    await expect(page.locator(".job")).to_have_count(1)
    await expect(draft).to_have_count(0)
    await expect(field(page, "words")).to_have_value("")


async def test_the_editor_comes_back_with_back_unless_it_was_cancelled(page):
    page.on("dialog", lambda dialog: dialog.accept())
    await follow(page, "New job")
    await fill(page, {"name": "Tidy"})
    await press(page, "+ Notes")
    await fill(page, {"steps.0.arguments.tag": "tea"})
    await follow(page, "Providers")
    await page.go_back()
    await expect(field(page, "name")).to_have_value("Tidy")
    await expect(field(page, "steps.0.arguments.tag")).to_have_value("tea")
    await follow(page, "Cancel")
    await page.go_back()
    await expect(field(page, "name")).to_have_value("")


async def test_no_secret_is_kept_by_the_tab(page):
    await page.goto("/connections#new-mcp")
    await fill(page.locator("#new-mcp"), {"name": "desk", "headers": "X-Key: hush"})
    await page.locator("#new-channel summary").click()
    await fill(page.locator("#new-channel"), {"url": "ntfy://hush"})
    await follow(page, "Jobs")
    kept = await page.evaluate("JSON.stringify(sessionStorage)")
    assert ("desk" in kept, "hush" in kept) == (True, False)


@pytest.mark.parametrize(("path", "name"), [("", "words"), ("/edit", "prompt")])
async def test_typing_stays_when_its_job_is_deleted_elsewhere(page, host, vault, path, name):
    vault.add_job()
    await page.goto(f"/jobs/brief{path}")
    await field(page, name).fill("Ten minutes of typing")
    await host.jobs.delete("brief")
    await expect(page.locator("#problems")).to_contain_text("There is no job")
    await expect(field(page, name)).to_have_value("Ten minutes of typing")


async def test_typing_stays_when_its_agent_is_deleted_elsewhere(page, host):
    for name in ("Ann", "Bo"):
        await host.agents.add({"name": name})
    await page.goto("/agents#agent-Ann:systemPrompt")
    await page.keyboard.type("Be brief.")
    for name in ("Ann", "Bo"):
        await host.agents.delete(name)
    await expect(page.locator("#agent-Bo")).to_have_count(0)
    await expect(field(page.locator("#agent-Ann"), "systemPrompt")).to_have_value("Be brief.")
