"""The editor in Chromium."""

from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.web.locators import field, fill, press


async def test_the_tasks_due_this_week_go_in_a_note_by_pick_lists_alone(page, vault, model):
    vault.write("Plan.md", "- [ ] Order <b>tea</b> 📅 2026-10-14\n- [ ] Later 📅 2026-12-01\n")
    await page.goto("/new")
    await fill(page, {"name": "Due", "schedule.kind": "weekdays", "schedule.time": "08:30"})
    await expect(page.get_by_label("Next runs")).to_contain_text("Today, 08:30")
    await press(page, "+ Tasks")
    await expect(page.get_by_label("Status").first).to_be_focused()
    step = page.get_by_role("listitem", name="Step 1")
    await expect(step).to_contain_text("2 open tasks now")  # the pick lists come with the rows
    await press(page, "+ Keep only those where…")
    await page.locator("select[aria-label=Value]").select_option(label="This week")
    await expect(step).to_contain_text("1 of 2 open tasks now")
    await expect(step.get_by_role("cell").first).to_have_text("Order <b>tea</b>")

    await press(page, "+ Write the result in a note")
    await expect(field(page, "output.note")).to_be_focused()
    await page.keyboard.type("Week of ")
    await press(page.locator("#output .field").first, "Insert…")
    await press(page.get_by_role("dialog"), "Today's date")
    await expect(page.locator("#preview")).to_contain_text("Creates Week of 2026-10-12.md")
    await expect(field(page, "output.note")).to_be_focused()
    await page.keyboard.press("Enter")
    await page.wait_for_url("/")
    assert (
        vault.settings["scheduledJobs"][0].items()
        >= {
            "schedule": {"kind": "cron", "expression": "30 8 * * 1-5"},
            "steps": [{"tool": "list_tasks", "where": ["due = this week"]}],
            "output": {"note": "Week of {{date}}"},
        }.items()
    )
    assert (model.requests, vault.read("Week of 2026-10-12.md")) == ([], None)


async def test_the_model_is_tried_on_one_item_by_keyboard_on_a_phone(page, vault, model):
    for name in ("Dune", "Emma"):
        vault.write(f"Books/{name}.md", f"---\nstatus: read\n---\n{name}\n")
    notes = {"tool": "list_notes", "where": ["status = read"], "sort": ["file.name"], "as": "books"}
    value = {"path": "{{note}}", "name": "mood", "value": "{{answer.mood}}"}
    vault.add_job(
        steps=[{"tool": "list_tasks"}, notes],
        forEach="books",
        form={"fields": {"mood": ["dark", "light"]}},
        then=[{"if": ["answer.mood = light"], "tool": "set_property", "arguments": value}],
    )
    await page.set_viewport_size({"width": 360, "height": 700})
    await page.goto("/jobs/brief/edit")
    await page.get_by_label("Step 2", exact=True).get_by_label("Move up").press("Enter")
    await expect(page.get_by_label("Step 1", exact=True).get_by_label("Move up")).to_be_focused()
    await page.get_by_label("Remove Tasks").press("Enter")
    await expect(page.get_by_role("button", name="+ Notes")).to_be_focused()
    model.script('{"mood": "light"}')
    await expect(page.locator("#editor")).not_to_have_attribute("data-stale", "")
    await page.get_by_label("Item to try").press("ArrowDown")
    await page.keyboard.press("Shift+Tab")
    await page.keyboard.press("Enter")
    await expect(page.locator("#trial")).to_contain_text("Edits Books/Emma.md")
    assert (len(model.requests), "mood" in vault.read("Books/Emma.md")) == (1, False)

    await page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360
    for scheme in ("light", "dark"):
        await page.emulate_media(color_scheme=scheme)
        faults = (await Axe().run(page)).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"][:200]) for each in faults] == []
    await press(page, "Save")
    await page.wait_for_url("/")
    assert vault.settings["scheduledJobs"][0]["steps"] == [notes]


async def test_a_choice_is_given_examples_and_a_wrong_one_is_named(page, vault):
    kind = {"type": ["bug", "idea"], "examples": ["bug: It closes."]}
    vault.add_job(prompt="", forEach={"folder": "Inbox"}, form={"fields": {"kind": kind}})
    await page.goto("/jobs/brief/edit")
    examples = page.get_by_label("Examples, one a line")
    await expect(examples).to_have_value("bug: It closes.")
    await examples.fill("bug: It closes.\nwish: A dark theme")
    await press(page, "Save")
    await expect(page.locator("main")).to_contain_text('"wish: A dark theme" must be one of')
    await examples.fill("bug: It closes.\nidea: A dark theme")
    await press(page, "Save")
    await expect(examples).to_be_hidden()
    saved = vault.settings["scheduledJobs"][0]["form"]["fields"]["kind"]
    assert saved["examples"] == ["bug: It closes.", "idea: A dark theme"]
