"""The shipped recipes at work. It is Monday 2026-10-12."""

import json
import os

import pytest

from tests.support.model import answered
from tests.support.recipes import recipe_job
from vault_runner.agent.gate import needs_model
from vault_runner.host.recipes.recipe import shipped
from vault_runner.settings.edits import job_from

FEED = "<rss><channel><item><guid>1</guid><title>Kilns</title><link>http://x.test/1</link></item></channel></rss>"
OF_0_2 = """Morning brief, Inbox filing, Task sweep, Weekly review, Feed digest, Vault health,
    Meeting follow-up, Spreadsheet summary, Daily note, Weekly note, Tag new clippings, Dashboard,
    Meeting prep, Voice memos"""


@pytest.fixture
def week(vault, host, clock):
    vault.write("Projects/Kiln.md", "- [ ] Order bricks 📅 2026-10-02\n")
    vault.write("Projects/Roof.md", "- [ ] Ask for a quote\n- [ ] Buy tiles\n")
    for name in ("Kiln", "Roof"):
        os.utime(vault.root / f"Projects/{name}.md", (1.7e9, 1.7e9))
    clock.advance(days=-9)
    host.runtime.services.index.keep_history()
    clock.advance(days=8, hours=20)
    host.runtime.services.index.keep_history()
    clock.advance(hours=3)
    call = (
        "- [ ] Ring Ines ⏫ 📅 2026-10-12\n- [x] Draw it ✅ 2026-10-08\n- [x] Old ✅ 2026-09-01\n"
    )
    vault.write("Meetings/Call.md", f'---\nproject: "[[Kiln]]"\n---\n{call}')
    vault.write("Projects/Shop.md", "- [ ] Paint ⏳ 2026-10-14\n- [ ] Open 📅 2026-12-01\n")
    for path in ("Meetings/Call.md", "Projects/Shop.md"):
        os.utime(vault.root / path, (clock().timestamp(),) * 2)
    clock.advance(hours=1)


def test_the_names_of_0_2_stay_and_each_says_whether_it_needs_a_model():
    assert {name.strip() for name in OF_0_2.split(",")} <= {each.name for each in shipped()}
    for recipe in shipped():
        blank = {name: "x" for name, each in recipe.inputs.items() if not each.default}
        blank |= {"when": "hourly"} if "when" in blank else {}
        job = job_from(recipe_job(recipe.name, **blank))
        assert needs_model(job) == ("model" in recipe.needs), recipe.name


async def test_the_morning_brief_is_by_project(week, added, model):
    assert (await (await added("Morning brief"))())["answer"] == (
        "1 for today, 1 late, 1 in the next three days.\n\n"
        "## Today\n- **[[Kiln]]**\n  - Ring Ines, **high priority**\n\n"
        "## Late\n- **[[Projects/Kiln]]**\n  - Order bricks (due 2026-10-02)\n\n"
        "## Next\n- **[[Projects/Shop]]**\n  - Paint\n\n"
        "## You worked on\n- **Meetings**: [[Meetings/Call]]\n- **Projects**: [[Projects/Shop]]"
    )
    assert model.requests == []


async def test_the_weekly_review_has_what_was_done_what_stalled_and_what_is_next(
    week, added, vault
):
    answer = (await (await added("Weekly review", note="Reviews/{{date}}"))())["answer"]
    assert answer == (
        "1 done, 1 stalled, 2 next. You worked on 2 notes.\n\n"
        "## [[Projects/Kiln]]\n- **Done**\n  - Draw it\n"
        "- **Stalled**\n  - Order bricks (due 2026-10-02)\n"
        "- **Next**\n  - Ring Ines (due 2026-10-12)\n\n"
        "## [[Projects/Shop]]\n- **Next**\n  - Paint\n\n"
        "## Open, with no date, and untouched for two weeks\n"
        "- **[[Projects/Roof]]**: Ask for a quote, and 1 more\n\n"
        "## Where you wrote\n- **Meetings** (1 new): [[Meetings/Call]]\n"
        "- **Projects** (1 new): [[Projects/Shop]]"
    )
    assert "Draw it" in vault.read("Reviews/2026-10-12.md")


async def test_the_chores_on_notes_fit_a_vault_with_names_of_its_own(vault, host, added, model):
    notes = {
        "1 Projects/Kiln.md": "---\nState: active\n---\n- [x] Fire ✅ 2026-10-12\n#clay\n",
        "1 Projects/Shop.md": "---\nState: Done\nfinished: 2025-03-01\n---\n",
        "Contacts/Ada.md": "---\nDate of birth: 1990-10-15\nlast seen: 2026-01-02\n---\n",
        "Days/2026-10-02.md": "ran:: true\n",
        "9 Archive/Read me.md": "",
        "Untitled.md": "The glaze crawled on the second firing.",
        "Bank 2026.csv": "Datum;Kategorie;Betrag\n06.10.2026;Ton;30,00\n30.09.2026;Ton;5,00\n",
    }
    for path, text in notes.items():
        vault.write(path, text)
        os.utime(vault.root / path, (1.7e9, 1.7e9))
    model.otherwise = '{"name": "Crawling glaze"}'
    expected = {
        "Three old notes": "- [[",
        "Stale projects": "| [[1 Projects/Kiln]] | active | 2023-11-14 23:13",
        "Birthdays": "| [[Contacts/Ada]] | 1990-10-15 |",
        "Out of touch": "| [[Contacts/Ada]] | 2026-01-02 |",
        "Habit": "ran: 1 of 12 days.",
        "Spending": "| Ton | 30.00 | 5.00 | 25.00 |",
        "New rows": "| 06.10.2026 | Ton | 30,00 |",
        "Index by tag": "### clay\n\n- [[1 Projects/Kiln]]",
        "Index by folder": "### Contacts\n\n- [[Contacts/Ada]]",
        "Done this week": "### [[1 Projects/Kiln]] (1)\n- Fire",
    }
    for name, text in expected.items():
        run = await added(name)
        assert text in (await run())["answer"], name
    await run()
    assert vault.read("Reviews/2026-W42.md").count("- Fire") == 1
    assert "Shop" not in vault.read("Stale projects.md")
    for name in ("Archive", "Name untitled notes"):
        await host.approvals.approve((await (await added(name))())["approvals"][0]["id"])
    assert None not in map(vault.read, ("9 Archive/2025/Shop.md", "Crawling glaze.md"))


async def test_the_chores_on_the_web_and_the_phone(vault, site, phone, added, model):
    model.otherwise = lambda asked: json.dumps(
        {"topic": "clay", "about": "Kilns."}
        if "category" in asked.text
        else {"answer": "bug"}
        if "Which label" in asked.text
        else {"summary": "It crashes."}
    )
    builds = json.dumps({"all": [{"branch": "main", "status": "failed"}]})
    address = site.put("/builds", builds, "application/json")
    await (await added("Red builds", address=address, rows="all"))()
    address = site.put("/export", '{"state": "done"}', "application/json")
    await (await added("Watch until done", address=address))()
    assert phone.messages == ["main is red", "Its state is now done."]
    await (await added("Reminder", text="Renew the domain", when="in two days", channel="phone"))()
    assert "Renew the domain" in phone.messages[-1]
    issues = '[{"id": 1, "title": "Crash", "html_url": "http://x.test/1"}]'
    await (await added("Triage issues", address=site.put("/issues", issues, "application/json")))()
    assert "- **bug** [Crash](http://x.test/1): It crashes." in vault.read("Triage.md")
    await (
        await added(
            "Reading list", feed=site.put("/feed.xml", FEED), interests="clay, wood firing,"
        )
    )()
    assert "http://x.test/1" in vault.read("Reading/Kilns.md")
    assert 'one of "clay", "wood firing", "other")' in model.requests[-1].text


async def test_the_chores_on_meetings_and_clippings(vault, host, added, model, clock):
    said = "Ines will order bricks by Friday."
    vault.write("Kiln.md", "## Tasks\n")
    vault.write(
        "Calls/2026-10-12.md", f'---\nattendees: [Ines]\nproject: "[[Kiln]]"\n---\n{said}\n'
    )
    vault.write("Web/Kilns.md", "---\nsource: https://x.test\n---\nThe kiln lost its element.\n")
    os.utime(vault.root / "Web/Kilns.md", (clock().timestamp() - 60,) * 2)
    model.script(*answered("It failed", "The kiln lost its element."))
    run = await added("Standing question", question="What broke?", search="element")
    assert (await run())["answer"] == "- It failed: “The kiln lost its element.” [[Web/Kilns]]"
    task = {"quote": said, "who": "Ines", "what": "order bricks", "when": "by Friday"}
    model.script(json.dumps({"summary": "It broke.", "author": None, "published": None}))
    model.script(json.dumps({"actions": [task]}), '{"answer": "promise"}')
    for name in ("Describe clippings", "Carry actions"):
        id = (await host.recipes.add(name))["id"]
        run = await host.runs.wait((await host.jobs.run(id, old_notes=True))["id"])
        await host.approvals.approve(run["approvals"][0]["id"])
    assert "summary: It broke." in vault.read("Web/Kilns.md")
    assert "- [ ] Ines: order bricks" in vault.read("Kiln.md")


async def test_a_recipe_that_finds_nothing_says_what_it_looked_for(vault, added, clock):
    vault.write("Projects/Kiln.md", "")
    os.utime(vault.root / "Projects/Kiln.md", (clock().timestamp(),) * 2)
    for name, days in (("Stale projects", 30), ("Three old notes", 365)):
        assert (await (await added(name))())["answer"].endswith(f"{days} days.")
    assert vault.read("Three old notes.md") is None
