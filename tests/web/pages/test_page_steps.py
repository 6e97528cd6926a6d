"""Steps, forms and output in the job editor, in Chromium."""

from playwright.async_api import expect

from tests.web.locators import field, fill, press


async def test_steps_are_built_from_schemas_previewed_and_saved(page, vault, model):
    vault.write("Plan.md", "- [ ] Order <b>tea</b> 📅 2026-10-12\n- [ ] Later 📅 2026-12-01\n")
    await page.goto("/new")
    await fill(page, {"name": "Due", "schedule.kind": "manual"})
    await page.get_by_text("Steps that code does first").click()
    await press(page, "Add a step")
    first = page.locator(".steps > li").first
    await first.get_by_text("More arguments").click()
    await first.get_by_label("due_by").fill("{{date}}")
    await first.get_by_label("Title").fill("Due today")
    await press(page, "Add a step")
    second = page.locator(".steps > li").nth(1)
    await second.get_by_label("Step 2").select_option("read_note")
    await second.get_by_label("path (needed)").fill("Plan")
    await press(second, "Move up")
    await press(page, "Preview what they gather")
    await expect(page.locator("#gathered").get_by_role("heading")).to_have_text("Due today")
    await expect(page.locator("#preview")).to_contain_text("Calls no model")
    await expect(page.locator("#gathered b")).to_have_count(0)
    await press(page, "Create job")
    await page.wait_for_url("/")
    assert vault.settings["scheduledJobs"][0]["steps"] == [
        {"tool": "read_note", "arguments": {"path": "Plan"}},
        {"tool": "list_tasks", "arguments": {"due_by": "{{date}}"}, "title": "Due today"},
    ]
    assert model.requests == []


async def test_a_form_and_an_output_are_saved_shown_and_taken_away(page, vault):
    vault.add_job()
    before = vault.settings["scheduledJobs"][0]
    await page.goto("/jobs/brief/edit")
    await page.get_by_text("Notes one by one, tools and output").click()
    typed = {
        "forEach": "{}",
        "forEach.folder": "Clippings",
        "form.properties": "tags\nstatus = open, done",
        "form.folder": "true",
        "tools": "none",
        "output.note": "Home",
        "output.heading": "Filed",
    }
    await fill(page, typed)
    await press(page, "Save")
    await page.wait_for_url("/")
    assert vault.settings["scheduledJobs"][0] == before | {
        "forEach": {"folder": "Clippings"},
        "form": {"properties": {"tags": True, "status": ["open", "done"]}, "folder": True},
        "tools": [],
        "output": {"note": "Home", "heading": "Filed"},
    }

    await page.goto("/jobs/brief/edit")
    for name, value in typed.items():
        await expect(field(page, name)).to_have_value(value)
    await fill(page, {"tools": "", "output.note": "", "form.properties": "", "form.folder": ""})
    await fill(page, {"forEach": ""})
    await press(page, "Save")
    await page.wait_for_url("/")
    assert vault.settings["scheduledJobs"][0] | {"form": None} == before | {"form": None}


async def test_an_edit_loses_none_of_the_keys_of_rows(page, vault):
    step = {"tool": "list_notes", "where": [{"any": ["a = 1", "b ="]}], "new": True, "as": "found"}
    vault.add_job(
        steps=[step],
        forEach="found",
        form={"fields": {"why": "text"}},
        then=[{"if": ["answer.why !="], "tool": "delete_note", "arguments": {"path": "{{note}}"}}],
        output={"note": "Log", "mode": "append", "template": "{{answer.why}}"},
    )
    [before] = vault.settings["scheduledJobs"]
    await page.goto("/jobs/brief/edit")
    await expect(field(page, "forEach")).to_have_value('"found"')
    await page.get_by_label("Title").fill("Found")
    await fill(page, {"output.heading": "Why"})
    await press(page, "Save")
    await page.wait_for_url("/")
    changed = {
        "steps": [step | {"title": "Found"}],
        "output": before["output"] | {"heading": "Why"},
    }
    assert vault.settings["scheduledJobs"] == [before | changed]
