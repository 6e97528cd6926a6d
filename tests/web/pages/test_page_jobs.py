"""Jobs, runs and approvals, in Chromium."""

import re

from playwright.async_api import expect

from tests.support.model import Hold, call, error
from tests.support.recipes import recipe_job
from tests.web.locators import field, fill, follow, press
from vault_runner.settings.jobs import Job

HOSTILE = '<img src="/x" onerror="document.title=1">'


async def test_a_job_is_created_run_reviewed_approved_and_undone(page, url, vault, model):
    assert page.url == f"{url}/"
    vault.configure(agents=[{"name": "Librarian"}])
    vault.write("Plan.md", "Old line\n")
    await follow(page, "New job")
    await page.get_by_role("button", name="A summary").click()
    typed = {"name": "Tidy", "prompt": "Tidy /nothing up.", "schedule.kind": "words"}
    typed |= {"schedule.words": "weekdays at 8:30"}
    await fill(page, typed | {"agentName": "Librarian"})
    await expect(field(page, "agentName")).to_contain_text("⚠ Librarian")
    preview = page.locator("#preview")
    await expect(preview).to_contain_text('⚠ Agent "Librarian" has Remote invocation off')
    await expect(page.get_by_label("Next runs").locator("li")).to_have_text(
        ["Today, 08:30", "Tomorrow, 08:30", "Wed 14 Oct, 08:30"]
    )
    await expect(preview).to_contain_text("There is no skill /nothing.")
    await fill(page, {"changes": "review"})
    await press(page, "Create job")
    card = page.get_by_role("article", name="Tidy")
    await expect(card).to_contain_text("⚠ Librarian")

    await follow(page, "Agents")
    agent = page.locator("#agent-Librarian")
    await agent.locator("summary").click()
    await fill(agent, {"remote": True})
    await press(agent, "Save")
    await expect(agent).to_contain_text("Remote invocation on")

    await follow(page, "Jobs")
    await expect(card).to_contain_text("There is no skill /nothing.")
    await follow(card, "Edit")
    await fill(page, {"prompt": "Tidy up."})
    await press(page, "Save")
    await follow(page, "Jobs")
    await expect(card).to_contain_text("Waiting for first run")
    model.script(call("edit_note", path="Plan.md", old="Old", new="New"), hold := Hold("**Tidy.**"))
    await press(card, "Run now")
    await expect(card).to_contain_text("Running")
    hold.release()
    await expect(card).to_contain_text("Waits for you")
    await expect(page.locator(".notice")).to_have_text([re.compile("Tidy finished")])
    [note] = vault.run_notes()
    assert note["status"] == "ok"
    link = await card.get_by_role("link", name="Open note").get_attribute("href")
    assert (
        link == "obsidian://open?vault=My%20vault&file=AI%2FScheduled%2FTidy%202026-10-12%2008-00"
    )

    await follow(card, "1 change waits for your approval")
    await expect(page.locator(".diff .added")).to_have_text("+New line")
    assert vault.read("Plan.md") == "Old line\n"
    await press(page, "Approve")
    await expect(page.get_by_text("Nothing waits")).to_be_visible()
    assert vault.read("Plan.md") == "New line\n"

    await follow(page, "History")
    await fill(page, {"status": "error"})
    await expect(page.get_by_text("No runs match")).to_be_visible()
    await fill(page, {"status": "ok", "agent": "Librarian", "since": "2026-10-12"})
    await follow(page, "Tidy")
    await expect(page.locator("#answer strong")).to_have_text("Tidy.")
    await press(page, "Undo")
    await expect(page.locator("#changes .badge")).to_have_text("Undone")
    assert vault.read("Plan.md") == "Old line\n"


async def test_the_editor_keeps_what_was_typed_and_what_it_did_not_touch(page, vault):
    odd = {"colour": "red", "endsAt": 1900000000000, "watch": "Inbox/**", "prompt": "\nGo.\r\n"}
    limits = {"maxTurns": 3, "mine": 1}
    vault.add_job(**odd, limits=limits, notify=["phone"], goal={"condition": "Done", "maxRuns": 2})
    [before] = vault.settings["scheduledJobs"]
    await page.goto("/jobs/brief/edit")
    names = await page.locator("#editor [name]").evaluate_all("all => all.map(each => each.name)")
    keys = {each.alias for each in Job.model_fields.values()}
    kept_by_the_host = {"id", "createdAt", "lastFiredAt", "stoppedAs", "stoppedReason"}
    added_by_buttons = {"steps", "form", "then", "output"}
    assert keys - {name.split(".")[0] for name in names} == kept_by_the_host | added_by_buttons

    await page.get_by_text("More options").click()
    await fill(page, {"limits.maxTokens": "lots", "notify.when": "failure", "goal.condition": ""})
    await page.get_by_text("More options").click()
    await press(page, "Save")
    await expect(field(page, "limits.maxTokens")).to_be_focused()
    await expect(page.locator(".field-error")).to_contain_text("should be a valid integer")
    await fill(page, {"limits.maxTokens": "500"})
    await page.keyboard.press("Enter")
    await page.wait_for_url("/")
    del before["goal"]
    assert vault.settings["scheduledJobs"] == [
        before
        | {"limits": limits | {"maxTokens": 500}}
        | {"notify": {"channels": ["phone"], "when": "failure"}}
    ]


async def test_every_kind_of_schedule_is_saved_and_mends_an_invalid_job(page, vault):
    vault.add_job(schedule={"kind": "daily", "time": "25:00"})
    await expect(page.get_by_role("article")).to_contain_text("is not a time of day")
    for schedule in (
        {"kind": "daily", "time": "07:00"},
        {"kind": "interval", "minutes": 30},
        {"kind": "heartbeat", "minutes": 10, "staleMinutes": 60},
        {"kind": "cron", "expression": "0 9 * * 1"},
        {"kind": "one_shot", "at": "2026-11-01T10:00"},
        {"kind": "event", "on": "note_created", "path": "Inbox/**"},
        {"kind": "manual"},
    ):
        await follow(page, "Edit")
        typed = {key: str(value) for key, value in schedule.items()}
        typed["kind"] = typed.pop("on", typed["kind"])
        typed |= {"unit": "1", "every": typed.pop("minutes")} if "minutes" in typed else {}
        await fill(page, {f"schedule.{key}": value for key, value in typed.items()})
        await press(page, "Save")
        await page.wait_for_url("/")
        assert vault.settings["scheduledJobs"][0]["schedule"] == schedule


async def test_a_recipe_is_rehearsed_stopped_paused_and_deleted(page, host, vault, model):
    recipe = recipe_job("Name untitled notes")
    vault.write("Untitled.md", "Sencha and matcha are green teas.")
    await page.goto("/new?recipe=name-untitled-notes")
    await press(page, "Create job")
    model.script(Hold())
    await press(page, "Dry run")
    assert recipe.items() <= vault.settings["scheduledJobs"][0].items()
    await expect(page.locator("#log")).to_contain_text("waiting for the model")
    await press(page, "Stop")
    await expect(page.locator("#remarks")).to_contain_text("stopped by hand")

    await follow(page, "Jobs")
    await page.get_by_role("switch").focus()
    await page.keyboard.press("Space")
    await expect(page.get_by_role("article")).to_contain_text("Paused by hand.")
    await expect(page.get_by_role("switch")).to_be_focused()
    for answer in ("Cancel", "Delete"):
        assert len(vault.settings["scheduledJobs"]) == 1
        await press(page.get_by_role("article"), "Delete")
        await press(page.get_by_role("dialog"), answer)
    await expect(page.locator("#suggestions")).to_be_visible()


async def test_a_failover_shows_until_the_first_model_is_tried_again(page, host, vault, model):
    vault.configure(fallbacks=[{"providerId": "work", "modelId": "other-model"}])
    vault.add_job()
    model.script(error(429, code="insufficient_quota"))
    await host.run_job("brief")
    await press(page, "Try the first model again")
    await expect(page.get_by_role("article")).not_to_contain_text("A fallback stands in")


async def test_hostile_text_stays_text_and_fits_a_phone(page, host, vault, model):
    name = HOSTILE + "W" * 80
    vault.configure(agents=[{"name": name, "remote": True}])
    vault.add_job(
        name, id='a"b?#%', prompt=f"</textarea>{HOSTILE}", agentName=name, changes="review"
    )
    answer = f"{HOSTILE} ![x](/x.png) {'W' * 200}"
    model.script(call("create_note", path="New.md", content=HOSTILE), answer)
    run = await host.run_job(name)
    await page.set_viewport_size({"width": 360, "height": 700})
    job = "/jobs/a%22b%3F%23%25"
    views = ["/", job, f"{job}/edit", f"/runs/{run['id']}", "/approvals", "/history", "/decisions"]
    for path in [*views, "/costs", "/agents", "/doctor"]:
        await page.goto(path)
        assert HOSTILE in await page.locator("main").text_content(), path
        assert await page.locator("main img").count() == 0, path
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360, path
