"""The page by keyboard alone, and as axe-core judges it."""

import re

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.support.model import call, error
from tests.support.runs import append, move, run_with

VIEWS = (
    *(
        "/",
        "/recipes",
        "/recipes/spending",
        "/jobs/brief/recipe",
        "/new",
        "/jobs/brief",
        "/jobs/brief/edit",
        "/approvals",
        "/history",
    ),
    *("/decisions", "/costs", "/agents", "/providers", "/connections", "/settings", "/doctor"),
)


@pytest.fixture
async def proposal(vault, model, host):
    vault.write("Inbox/Tea.md", "Tea\n")
    vault.write("Log.md", "[[Inbox/Tea]]\n")
    vault.write("Plan.md", "one\n")
    vault.add_job(changes="review")
    return await run_with(host, model, move("Inbox/Tea", "Drinks/"), append("Plan", "two"))


async def tab_to(page, control):
    await expect(control).to_be_enabled()
    for _ in range(120):
        await page.keyboard.press("Tab")
        if await control.evaluate("control => control === document.activeElement"):
            return
    pytest.fail(f"Tab does not reach {control}")


async def use(page, role, name, key="Enter"):
    await tab_to(page, page.get_by_role(role, name=name).first)
    await page.keyboard.press(key)


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_axe_finds_nothing_serious(page, proposal, vault, model, host, scheme):
    vault.configure(agents=[{"name": "Librarian"}])
    vault.add_job("Failing")
    vault.add_job("Asking")
    model.script(error(401), call("ask_user", question="Archive?", options=["Yes", "No"]))
    failed, _ = await host.run_job("failing"), await host.run_job("asking")
    await page.emulate_media(color_scheme=scheme)
    found = []
    for view in (*VIEWS, f"/runs/{proposal['id']}", f"/runs/{failed['id']}"):
        await page.goto(view)
        await page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        found += [
            f"{view}: {fault['id']}: {fault['nodes'][0]['html'][:120]}"
            for fault in (await Axe().run(page)).response["violations"]
            if fault["impact"] in ("serious", "critical")
        ]
    assert not found, "\n".join(found)


async def test_a_recipe_is_added_and_run_by_keyboard(page, vault):
    await use(page, "link", "All recipes")
    await page.wait_for_url("/recipes")
    await use(page, "link", re.compile("^Daily note"))
    await page.wait_for_url("/recipes/daily-note")
    await use(page, "button", "Add job")
    await page.wait_for_url("/jobs/daily-note")
    await use(page, "button", "Run now")
    await expect(page.locator(".job .badge")).to_have_text("Healthy")
    assert vault.read("2026-10-12.md") is not None


async def test_a_part_is_approved_and_undone_by_keyboard(page, proposal, vault):
    await page.goto(f"/runs/{proposal['id']}")
    await use(page, "checkbox", "Plan.md", "Space")
    await use(page, "button", "Approve")
    await expect(page.get_by_role("button", name="Undo").first).to_be_visible()
    assert (vault.read("Drinks/Tea.md"), vault.read("Plan.md")) == ("Tea\n", "one\n")
    await use(page, "button", "Undo")
    await expect(page.get_by_text("Undone").first).to_be_visible()
    assert vault.read("Log.md") == "[[Inbox/Tea]]\n"
