"""`roll_over_tasks`, on Monday 2026-10-12."""

import json

import pytest

FRIDAY, TODAY = "Days/2026-10-09.md", "Days/2026-10-12.md"


@pytest.fixture(autouse=True)
def daily_notes(vault):
    vault.write(".obsidian/daily-notes.json", json.dumps({"folder": "Days", "template": "Day"}))
    vault.write("Day.md", "# {{title}}\n## Work\n- [ ] Stretch\n\n## Log\n")


def today_with(work="", end=""):
    return f"# 2026-10-12\n## Work\n- [ ] Stretch\n{work}\n## Log\n{end}"


@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["LF", "CRLF"])
async def test_open_tasks_move_with_their_children_once(vault, use, host, end):
    moved = "- [/] a\n\t- [x] b\n\tA remark.\n"
    stays = "- [x] c\n- [>] d\n- [-] e\n\t- [ ] f\n```\n- [ ] code\n```\n"
    before = f"## Work\n- [ ] Stretch\n{moved}{stays}".replace("\n", end)
    vault.write("Days/2026-10-01.md", "- [ ] older\n")
    vault.write("Days/2026-10-13.md", "- [ ] later\n")
    vault.write(FRIDAY, before)
    assert "Moved 2 open tasks" in await use("roll_over_tasks")
    first, after = use.run["id"], (today_with(moved), f"## Work\n{stays}".replace("\n", end))
    assert (vault.read(TODAY), vault.read(FRIDAY)) == after
    assert "no open tasks" in await use("roll_over_tasks")
    assert (vault.read(TODAY), vault.read(FRIDAY)) == after
    await host.runs.undo(first)
    assert (vault.read(TODAY), vault.read(FRIDAY)) == (None, before)


@pytest.mark.parametrize(
    ("heading", "today"),
    [
        (None, today_with(end="- [ ] b\n")),
        ("work", today_with("- [ ] b\n")),
        ("Carried", today_with(end="\n## Carried\n\n- [ ] b\n")),
    ],
)
async def test_where_a_subtask_of_a_done_task_goes(vault, use, heading, today):
    vault.write(FRIDAY, "## Home\n> - [x] a\n>     - [ ] b\n")
    await use("roll_over_tasks", heading=heading)
    assert vault.read(TODAY).split() == today.split()
    assert "\n- [ ] b\n" in vault.read(TODAY)
    assert vault.read(FRIDAY) == "## Home\n> - [x] a\n"


async def test_a_task_that_is_tied_to_its_note_stays_and_is_named(vault, use):
    stays = "- [ ] a[^1]\n- [ ] b ^linked\n- [ ] c [[#Log]]\n"
    vault.write(FRIDAY, f"{stays}- [ ] d [[Plan]] ^free\n\n[^1]: A source.\n")
    vault.write("Plan.md", "![[2026-10-09#^linked]]")
    result = await use("roll_over_tasks")
    assert result.count("Left there") == 3
    assert vault.read(FRIDAY) == f"{stays}\n[^1]: A source.\n"
    assert "- [ ] d [[Plan]] ^free" in vault.read(TODAY)


async def test_with_nothing_to_move_no_note_is_made(vault, use):
    assert "no earlier daily note" in await use("roll_over_tasks")
    assert vault.read(TODAY) is None


async def test_tasks_join_a_note_that_the_user_makes_meanwhile(vault, use):
    vault.write(FRIDAY, "## Work\n- [ ] a\n")
    use.between(lambda: vault.write(TODAY, "## Work\n- [ ] Mine\n"), after=1)
    await use("roll_over_tasks")
    assert (vault.read(TODAY), vault.read(FRIDAY)) == (
        "## Work\n- [ ] Mine\n- [ ] a\n",
        "## Work\n",
    )


async def test_the_users_own_remote_image_moves_but_a_models_waits(vault, use):
    task = "- [ ] see ![](https://example.org/a.png)"
    vault.write(FRIDAY, "Quiet.\n")
    await use.in_turn(("append_note", {"path": FRIDAY, "content": task}), ("roll_over_tasks", {}))
    assert vault.read(TODAY) is None
    vault.write(FRIDAY, task)
    await use("roll_over_tasks")
    assert task in vault.read(TODAY)
