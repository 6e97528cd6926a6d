"""The manual's chores that need no model, from saving to the note. It is Monday 2026-10-12."""

import json
import os
import re
from datetime import datetime

import pytest

from tests.vault.sample_files import workbook


@pytest.fixture(autouse=True)
def no_provider(vault):
    vault.configure(activeProvider=None, activeModel=None, providers={})


def saved_on(vault, day, path, text=""):
    vault.write(path, text)
    os.utime(vault.root / path, (datetime.fromisoformat(f"{day}T12:00+02:00").timestamp(),) * 2)


async def test_each_order_is_added_once_though_the_sheet_is_sorted_again(vault, chore, clock):
    def sheet(*orders):
        rows = [["Order", "Customer", "Total", "Phone"], *([*each, "555"] for each in orders)]
        (vault.root / "orders.xlsx").write_bytes(workbook({"Orders": rows}))

    first, second, third = [1041, "Tea | Co", 12.5], [1042, "Kiln Ltd", 80], [1043, "Aro", 7]
    sheet(first, second)
    run = await chore("New orders")
    assert "1041" in (await run(dry_run=True))["diff"]
    await run()
    sheet(second, first)
    assert (await run())["note"] is None
    clock.advance(days=1)
    sheet(third, second, first)
    await run()
    head = "| Order | Customer | Total |\n| --- | --- | --- |\n"
    assert vault.read("Orders.md") == (
        f"## 2026-10-12\n{head}| 1041 | Tea \\| Co | 12.5 |\n| 1042 | Kiln Ltd | 80 |\n\n"
        f"## 2026-10-13\n{head}| 1043 | Aro | 7 |\n"
    )


async def test_rows_of_a_growing_csv_are_new_once_even_if_two_are_alike(vault, host):
    step = {"tool": "read_table", "arguments": {"path": "log.csv"}, "new": True}
    vault.add_job(prompt="", steps=[step], quiet=True)
    vault.write("log.csv", "day,what\n2026-10-01,tea\n")
    await host.run_job("brief")
    vault.write(
        "log.csv", "\ufeffwhat;day\r\ncake;2026-10-02\r\ntea;2026-10-01\r\ntea;2026-10-01\r\n"
    )
    run = await host.run_job("brief")
    assert run["answer"].split("\n")[2:] == ["| cake | 2026-10-02 |", "| tea | 2026-10-01 |"]
    logged = [event["message"] for event in await host.runs.events(run["id"])]
    assert any(line.endswith("(rows in: 3, out: 2)") for line in logged)


async def test_a_red_build_is_told_once_and_again_only_after_green(
    vault, site, phone, chore, monkeypatch
):
    monkeypatch.setenv("CI_AUTH", "Bearer s3cret")
    plugins = vault.settings["plugins"]
    plugins["web"]["headers"] = {site.host: {"Authorization": {"env": "CI_AUTH"}}}
    vault.configure(plugins=plugins)
    run = await chore("Red builds", site)
    for number, status in enumerate(("passed", "failed", "failed", "passed", "failed")):
        builds = [{"id": number, "branch": "main", "status": status}]
        builds += [{"id": 90, "branch": "docs", "status": "passed"}]
        site.put("/api/builds", json.dumps({"builds": builds}), "application/json")
        await run()
        assert phone.messages == ["main is red"] * (0, 1, 1, 1, 2)[number]
    assert {headers["Authorization"] for headers in site.headers} == {"Bearer s3cret"}


async def test_a_long_job_is_watched_until_it_is_done(site, phone, chore, host):
    run = await chore("Watch the export", site)
    site.put("/api/export", '{"state": "running"}', "application/json")
    assert ((await run())["note"], phone.messages) == (None, [])
    site.put("/api/export", '{"state": "done", "rows": 512}', "application/json")
    await run(dry_run=True)
    assert phone.messages == []
    await run()
    assert phone.messages == ["The export is done: 512 rows."]
    assert (await host.jobs.list())[0]["state"] == "completed"


async def test_spending_beside_the_week_before(vault, chore):
    vault.write(".obsidian/app.json", '{"weekStart": "monday"}')
    vault.write(
        "bank.csv",
        "date;category;amount\n27.09.2026;Food;99,00\n28.09.2026;Food;10,50\n04.10.2026;Rent;1.200,00\n"
        "05.10.2026;food;20,00\n11.10.2026;Food;0,25\n06.10.2026;Clay;30,00\n12.10.2026;Clay;5,00\n",
    )
    await (await chore("Spending"))()
    assert vault.read("Money.md").split("\n")[3:] == [
        "| Clay | 30.00 | 0 | 30.00 |",
        "| Food | 20.25 | 10.50 | 9.75 |",
        "| Rent | 0 | 1200.00 | -1200.00 |",
        "",
    ]


async def test_stale_projects_as_a_table(vault, chore):
    saved_on(vault, "2026-08-01", "Projects/Kiln.md", "---\nstatus: active\nOwner: Ines\n---\n")
    saved_on(vault, "2026-07-01", "Projects/Shop.md", "status:: Active\n")
    saved_on(vault, "2026-10-01", "Projects/Site.md", "---\nstatus: active\n---\n")
    saved_on(vault, "2026-01-01", "Projects/Old.md", "---\nstatus: done\n---\n")
    await (await chore("Stale projects"))()
    assert vault.read("Dashboard.md").split("\n")[3:] == [
        "| [[Projects/Shop]] |  | 2026-07-01 12:00 |",
        "| [[Projects/Kiln]] | Ines | 2026-08-01 12:00 |",
        "",
    ]


async def test_birthdays_this_week_over_new_year(vault, chore, clock):
    clock.set("2026-12-28T08:00:00+01:00")
    days = {"A": "1990-01-03", "B": "1985-12-28", "C": "1970-12-27", "D": "2000-01-05", "E": "soon"}
    for name, day in days.items():
        vault.write(f"{name}.md", f"---\nbirthday: {day}\n---\n")
    run = await (await chore("Birthdays"))()
    assert re.findall(r"\[\[(.)\]\]", run["answer"]) == ["B", "A"]
    assert run["remarks"] == ['Left out: 1 with no date in birthday ([[E]] "soon").']


async def test_people_not_contacted_for_90_days(vault, chore):
    days = {"Lately": "2026-10-11", "Long": '"[[2026-07-13]]"', "Just": "2026-07-14", "Never": ""}
    for name, day in days.items():
        vault.write(f"People/{name}.md", f"---\nlast_contact: {day}\n---\n")
    run = await (await chore("Out of touch"))()
    assert run["answer"] == "- [[People/Long]]\n- [[People/Never]]"


async def test_a_habit_is_counted_from_daily_notes(vault, chore):
    for day, did in {"09-30": "true", "10-01": "true", "10-02": "false", "10-11": "true"}.items():
        vault.write(f"Daily/2026-{day}.md", f"exercise:: {did}\n")
    await (await chore("Habit"))()
    assert vault.read("Habits.md") == "## October 2026\nExercised on 2 days.\n"


async def test_an_index_by_tag_has_all_of_300_notes(vault, chore):
    for number in range(300):
        vault.write(f"Library/{number}.md", "#all " + "#even" * (number % 2 == 0))
    await (await chore("Index by tag"))()
    every, even = vault.read("Library index.md").split("### even\n")
    assert (every.count("- [[Library/"), even.count("- [[Library/")) == (300, 150)


async def test_three_old_notes_a_day_never_repeat(vault, chore, clock):
    for number in range(8):
        saved_on(vault, "2020-01-01", f"Old {number}.md", f"Thought {number}")
    run, shown = await chore("Three old notes"), []
    for day in range(12, 16):
        await run()
        shown.append(re.findall(r"Old \d", vault.read(f"2026-10-{day}.md") or ""))
        clock.advance(days=1)
    assert [len(each) for each in shown] == [3, 3, 2, 0]
    assert len({name for each in shown for name in each}) == 8


async def test_done_tasks_by_project_in_a_weekly_template(vault, chore):
    vault.write(".obsidian/templates.json", '{"folder": "Templates"}')
    vault.write("Templates/Review.md", "# {{title}}\n\n## Done\n\n## Thoughts\n")
    vault.write("Kiln.md", "- [x] Fire ✅ 2026-10-12\n- [x] Build ✅ 2026-09-01\n- [ ] Glaze\n")
    run = await chore("Done this week")
    await run()
    vault.write("Shop.md", "- [x] Paint ✅ 2026-10-12\n- [x] Open ✅ 2026-10-12\n")
    await run()
    assert vault.read("Reviews/2026-W42.md") == (
        "# 2026-W42\n\n## Done\n### [[Kiln]] (1)\n- Fire\n### [[Shop]] (2)\n- Paint\n- Open\n\n"
        "## Thoughts\n"
    )


async def test_notes_are_archived_by_the_year_of_a_property(vault, chore):
    for name, day in {"Old": "2025-03-01", "Lately": "2026-10-11", "Odd": "last spring"}.items():
        vault.write(f"Projects/{name}.md", f"---\nstatus: done\ncompleted: {day}\n---\n")
    run = await (await chore("Archive"))()
    assert [path.name for path in (vault.root / "Archive").rglob("*")] == ["2025", "Old.md"]
    assert "last spring" in run["remarks"][0]
