"""`list_tasks`, on Monday 2026-10-12."""

import re

import pytest

TASKS = "obsidian-tasks-plugin"
PLAN = """\
- [ ] due 📅 2026-10-12
- [ ] late 🔽 📅 2026-10-01
- [ ] scheduled ⏫ ⏳ 2026-10-11 📅 2026-11-01
- [ ] starts  [priority:: highest]  [start:: 2026-10-13]
- [/] begun 🔁 every week
- [x] finished ✅ 2026-10-09
- [x] old [completion:: 2026-01-01]
- [-] dropped ❌ 2026-10-10
"""


def names(result):
    return " ".join(re.findall(r"line \d+: (\w+)", result))


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ({}, "late scheduled due starts begun"),
        ({"due_by": "today"}, "late due"),
        ({"due_from": "today", "due_by": "+30d"}, "due scheduled"),
        ({"happens_by": "2026-10-12"}, "late scheduled due"),
        ({"happens_by": "tomorrow"}, "late scheduled due starts"),
        ({"status": "in_progress"}, "begun"),
        ({"status": "cancelled"}, "dropped"),
        ({"status": "done", "where": ["done >= -7d"]}, "finished"),
        ({"where": ["priority >= high"]}, "scheduled starts"),
        ({"where": ["priority < normal"]}, "late"),
        ({"where": ["repeat !="]}, "begun"),
        ({"where": ["happens ="]}, "begun"),
        ({"where": ["text ~ STAR"]}, "starts"),
    ],
)
async def test_filters(vault, use, arguments, found):
    vault.write("Plan.md", PLAN)
    assert names(await use("list_tasks", **arguments)) == found


@pytest.mark.parametrize(
    ("condition", "error"),
    [
        ("colour = red", 'None of the tasks has "colour"'),
        ("priority > urgent", "one of: lowest"),
        ("due < soon", '"soon" is not a number like 1234.5, or a date'),
    ],
)
async def test_a_wrong_condition_is_explained(vault, use, condition, error):
    vault.write("Plan.md", PLAN)
    assert error in await use("list_tasks", where=[condition])


async def test_each_task_is_shown_for_what_it_is(vault, use):
    vault.write(
        "Plan.md",
        "- [>] Call ⏳ 2026-10-12\n- [/] Fire the kiln 🆔 k1 ⏫\n\t- [ ] Unload ⛔ k1 ^id\n"
        "- [?] Ask 🔁 every day\n",
    )
    assert (await use("list_tasks")).split("\n") == [
        "Open tasks: 4",
        "- [[Plan]] line 1: Call (forwarded, scheduled 2026-10-12)",
        "- [[Plan]] line 2: Fire the kiln (in progress, high priority)",
        '- [[Plan]] line 3: Unload (open, blocked, subtask of "Fire the kiln")',
        "- [[Plan]] line 4: Ask (open, marked ?, repeats every day)",
    ]


@pytest.mark.parametrize(
    "date", ["@{2026-10-12}", "@[[2026-10-12]]", "(@2026-10-12 09:00)", "⏰ 2026-10-12 09:00"]
)
async def test_kanban_and_reminder_dates_are_due_dates(vault, use, date):
    vault.write("Plan.md", f"- [ ] Call {date}\n- [ ] Ask @[[Ines]]\n")
    result = await use("list_tasks", due_by="today")
    assert result == "Open tasks: 1\n- [[Plan]] line 1: Call (open, due 2026-10-12)"


async def test_a_board_has_its_own_date_format_and_its_archive_is_not_open(vault, use):
    vault.write(
        "Board.md",
        "---\nkanban-plugin: board\n---\n## Now\n- [ ] card @{01/10/2026}\n\n***\n\n## Archive\n"
        '- [ ] archived\n\n%% kanban:settings\n```\n{"date-format":"DD/MM/YYYY"}\n```\n%%',
    )
    assert (await use("list_tasks")).endswith(
        "1\n- [[Board]] line 5: card (overdue, due 2026-10-01)"
    )


async def test_the_global_filter_and_custom_statuses(vault, use):
    statuses = [
        {"symbol": "d", "name": "Delegated", "type": "DONE"},
        {"symbol": "i", "name": "Idea", "type": "NON_TASK"},
    ]
    use.switch_on(TASKS, globalFilter="#task", statusSettings={"customStatuses": statuses})
    vault.write("Plan.md", "- [ ] a #task\n- [ ] milk\n- [d] b #task\n- [i] c #task\n")
    result = await use("list_tasks")
    assert (names(result), "1 without the global filter `#task`" in result) == ("a", True)
    assert "line 3: b #task (delegated)" in await use("list_tasks", status="done")
    assert names(await use("list_tasks", status="all")) == "a b"


async def test_the_settings_of_a_plugin_that_is_off_do_not_count(vault, use):
    use.switch_on(TASKS, globalFilter="#task")
    vault.write(".obsidian/community-plugins.json", "[]")
    vault.write("Plan.md", "- [ ] milk\n")
    assert names(await use("list_tasks")) == "milk"


async def test_a_date_in_the_notes_name_schedules_its_undated_tasks(vault, use):
    use.switch_on(TASKS, useFilenameAsScheduledDate=True, filenameAsDateFolders=["Daily"])
    vault.write("Daily/2026-10-11.md", "- [ ] undated\n- [ ] dated 📅 2027-01-01\n")
    vault.write("Meeting 2026-10-11.md", "- [ ] elsewhere\n")
    assert names(await use("list_tasks", happens_by="today")) == "undated"
