"""`create_periodic_note`, and `create_note` with a template, on Monday 2026-10-12."""

import json

import pytest

CODE = "```dataviewjs\ndv.list([1])\n```\n<%* tR += 1 %>\n"


@pytest.fixture(autouse=True)
def templates(vault):
    vault.write(".obsidian/templates.json", '{"folder": "Forms", "dateFormat": "D.M.YYYY"}')
    vault.write("Forms/Period.md", "\ufeff{{title}} {{date}}\r\n")
    vault.write("Forms/Book Template.md", f"---\nrating:\n---\n# {{{{title}}}}\n{CODE}")


def daily(vault, **settings):
    vault.write(".obsidian/daily-notes.json", json.dumps(settings))


@pytest.mark.parametrize(
    ("period", "key", "name"),
    [
        ("day", "daily", "2026-11-04"),
        ("week", "weekly", "2026-W45"),
        ("month", "monthly", "2026-11"),
        ("quarter", "quarterly", "2026-Q4"),
        ("year", "yearly", "2026"),
    ],
)
async def test_each_period_follows_periodic_notes(vault, use, period, key, name):
    settings = {"enabled": True, "folder": "Log/", "template": "Forms/Period.md"}
    use.switch_on("periodic-notes", **{key: settings})
    await use("create_periodic_note", period=period, date="2026-11-04")
    assert vault.read(f"Log/{name}.md") == f"{name} {name}\n"


async def test_daily_notes_settings_and_a_note_that_exists_is_left_alone(vault, use):
    daily(vault, folder="Days", format="YYYY/MM-DD ddd", template="Forms/Period")
    await use("create_periodic_note")
    assert vault.read("Days/2026/10-12 Mon.md") == "10-12 Mon 12.10.2026\n"
    vault.write("Days/2026/10-12 Mon.md", "Mine.")
    assert "exists already" in await use("create_periodic_note")
    assert vault.read("Days/2026/10-12 Mon.md") == "Mine."


async def test_a_note_that_the_user_makes_meanwhile_is_left_alone(vault, use):
    daily(vault, template="Forms/Period")
    use.between(lambda: vault.write("2026-10-12.md", "Mine."), after=1)
    await use("create_periodic_note")
    assert (vault.read("2026-10-12.md"), use.run["status"]) == ("Mine.", "ok")


async def test_with_no_template_it_is_templaters_for_the_folder_or_empty(vault, use):
    await use("create_periodic_note", date="yesterday")
    assert vault.read("2026-10-11.md") == ""
    rules = [{"folder": "/", "template": "Forms/Period.md"}]
    use.switch_on("templater-obsidian", trigger_on_file_creation=True, folder_templates=rules)
    await use("create_periodic_note")
    assert vault.read("2026-10-12.md") == "2026-10-12 12.10.2026\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "told"),
    [
        ("create_periodic_note", {}, 'no template "Forms/Gone"'),
        ("create_periodic_note", {"period": "week"}, "keeps no weekly notes"),
        ("create_periodic_note", {"date": "2026-02-30"}, "not a date"),
        ("create_note", {"path": "a", "template": "Film"}, "are: Book Template, Period."),
        ("create_note", {"path": "a"}, "content"),
    ],
)
async def test_what_is_missing_is_named(vault, use, tool, arguments, told):
    daily(vault, template="Forms/Gone")
    assert told in await use(tool, **arguments)
    assert not list(vault.root.glob("*.md"))


async def test_the_code_of_the_users_template_is_copied_and_not_held(vault, use):
    content = "---\nrating: 5\n---\nGood."
    result = await use("create_note", path="Books/Dune", template="book", content=content)
    assert vault.read("Books/Dune.md") == f"---\nrating: 5\n---\n# Dune\n{CODE}Good.\n"
    assert "Templater tags that were not run" in result
    daily(vault, template="Forms/Book Template")
    await use("create_periodic_note")
    assert CODE in vault.read("2026-10-12.md")


@pytest.mark.parametrize(
    "steps",
    [
        [("create_note", {"path": "a", "template": "Book", "content": "<%* tR += 2 %>"})],
        [("create_note", {"path": "a", "template": "Clipping"})],
        [("create_note", {"path": "a", "template": "Named"})],
        [
            ("append_note", {"path": "Forms/Period", "content": "Plain."}),
            ("create_note", {"path": "a", "template": "Period"}),
        ],
    ],
    ids=["in the content", "not a template", "named by the model", "template changed"],
)
async def test_other_code_and_a_change_to_a_template_wait(vault, use, steps):
    vault.write("Clipping.md", CODE)
    vault.write("Forms/Named.md", "```dataviewjs\n{{title}}\n```\n")
    results = await use.in_turn(*steps)
    assert "wait for approval" in results[-1]
    assert vault.read("a.md") is None
