"""A job owns only what it wrote: `output` beside the user's text and other jobs'."""

import shutil
from pathlib import Path

import pytest

from tests.support.runs import append, create, run_with

BRIEF = {"note": "Home", "heading": "Brief"}
SWEEP = {
    "prompt": "",
    "steps": [{"tool": "list_tasks", "arguments": {"due_by": "yesterday"}}],
    "output": {"note": "{{daily_note}}", "heading": "Overdue"},
    "quiet": True,
}


@pytest.fixture
def answer(host, model):
    async def answer(text, job="brief"):
        model.script(text)
        run = await host.run_job(job)
        assert run["status"] == "ok", run["error"]
        return run

    return answer


def retype(vault, old, new, path="Home.md"):
    assert old in vault.read(path)
    vault.write(path, vault.read(path).replace(old, new))


async def test_the_sweep_keeps_a_task_that_was_rolled_under_its_heading(vault, host):
    vault.write(".obsidian/daily-notes.json", '{"template": "Day"}')
    vault.write("Day.md", "# {{date}}\n\n## Overdue\n")
    vault.write("2026-10-11.md", "- [ ] Call the printer\n")
    vault.write("Bills.md", "- [ ] Pay rent 📅 2026-10-01\n")
    vault.add_job("Daily", prompt="", steps=["create_periodic_note", "roll_over_tasks"])
    vault.add_job("Sweep", **SWEEP)
    for job in ("daily", "sweep", "sweep"):
        await host.run_job(job)
    today = vault.read("2026-10-12.md")
    assert (today.count("- [ ] Call the printer"), today.count("Pay rent")) == (1, 1)

    retype(vault, "[ ]", "[x]", "Bills.md")
    await host.run_job("sweep")
    assert vault.read("2026-10-12.md") == "# 2026-10-12\n\n## Overdue\n- [ ] Call the printer\n"


async def test_a_sweep_that_finds_nothing_makes_no_note(vault, host):
    vault.add_job("Sweep", **SWEEP)
    await host.run_job("sweep")
    assert (vault.read("2026-10-12.md"), vault.run_notes()) == (None, [])


@pytest.mark.parametrize(
    ("first", "old", "new", "second", "result"),
    [
        ("- a\n- b", "- b\n", "- b\nMine\n", "- c", "- c\nMine\n"),
        ("- a", "- a\n", "- a\n\n### Mine\nx\n", "- c", "- c\n\n### Mine\nx\n"),
        ("- a\n- b\n- c", "- b", "- b, ordered", "- d", "- d\n- b, ordered\n"),
        ("- [ ] a\n- [ ] b", "☐ a", "☑ a", "- x", "- ☑ a\n- x\n"),
        ("- a\n- b", "- a\n", "- a\n  - why\n", "- z\n- a\n- c", "- z\n- a\n  - why\n- c\n"),
        ("- b\n- a", "- b\n- a", "- a\n- b", "- c", "- c\n"),
        ("a  \nb", "a  ", "a", "c", "c\n"),
        ("- a\n- b", "- b\n", "- b\n- a\n", "- c", "- c\n- a\n"),
        ("```\na\n```", "a\n", "a\nmine\n", "b", "```\na\nmine\n```\n\nb\n"),
        ("|x|\n|-|\n|1|", "|1|\n", "|1|\n|me|\n", "|x|\n|-|\n|2|", "|x|\n|-|\n|2|\n|me|\n"),
    ],
)
async def test_what_the_user_types_in_or_below_the_block_stays(
    vault, answer, first, old, new, second, result
):
    vault.add_job(output=BRIEF)
    await answer(first)
    retype(vault, old, new)
    for _ in range(2):
        await answer(second)
        assert vault.read("Home.md") == f"## Brief\n{result}"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("heading", [None, "Brief"])
async def test_the_answer_joins_what_is_there(vault, answer, heading, end):
    mine = "\ufeff---\na: 1\n---\n## Brief\n- [ ] Mine\n"
    vault.write("Home.md", mine.replace("\n", end))
    vault.add_job(output={"note": "Home", "heading": heading})
    await answer("First")
    await answer("Second")
    assert vault.read("Home.md") == f"{mine}\nSecond\n".replace("\n", end)


async def test_a_new_block_goes_above_the_users_subsections(vault, answer):
    vault.write("Home.md", "## Brief\nIntro\n\n### Mine\nx\n")
    vault.add_job(output=BRIEF)
    await answer("First")
    assert vault.read("Home.md") == "## Brief\nIntro\n\nFirst\n\n### Mine\nx\n"


async def test_a_line_that_the_user_had_too_is_not_taken_for_the_jobs(vault, answer):
    vault.write("Home.md", "## Brief\n- milk\n")
    vault.add_job(output=BRIEF)
    await answer("- milk\n- tea")
    vault.write("Home.md", "## Brief\n- milk\n")
    await answer("- rice")
    assert vault.read("Home.md") == "## Brief\n- milk\n- rice\n"


async def test_two_jobs_share_a_heading_and_a_line(vault, answer):
    vault.add_job("A", output=BRIEF)
    vault.add_job("B", output=BRIEF)
    for job, text in [("a", "Same\nA"), ("b", "Same\nB"), ("a", "A2"), ("b", "B2"), ("a", "A3")]:
        await answer(text, job)
    assert vault.read("Home.md") == "## Brief\nA3\n\nB2\n"


async def test_two_notes_of_one_title_each_keep_their_block(vault, host, model):
    vault.write("Log/2025/Standup.md", "Old times")
    vault.write("Log/2026/Standup.md", "New times")
    vault.add_job(
        prompt="",
        forEach={"folder": "Log"},
        steps=[{"tool": "read_note", "arguments": {"path": "{{note}}"}}],
        output="Summaries/{{title}}",
    )
    await host.run_job("brief")
    retype(vault, "Old", "Olden", "Log/2025/Standup.md")
    await host.run_job("brief")
    assert vault.read("Summaries/Standup.md") == "Olden times\n\nNew times\n"


async def test_append_only_adds(vault, answer):
    vault.add_job(output=BRIEF | {"mode": "append"})
    for text in ("- a", "- a", "Then b"):
        await answer(text)
    assert vault.read("Home.md") == "## Brief\n- a\n- a\n\nThen b\n"


async def test_with_the_ledger_gone_nothing_is_deleted_or_doubled(vault, model, open_host):
    vault.add_job(output=BRIEF)
    for answers in (["First"], ["First", "Second", "Third"]):
        async with open_host() as host:
            for text in answers:
                model.script(text)
                await host.run_job("brief")
        shutil.rmtree(host.paths.ledger.parent)
    assert vault.read("Home.md") == "## Brief\nFirst\n\nThird\n"


async def test_denied_and_waiting_outputs_own_nothing_until_they_land(vault, host, answer):
    vault.add_job(output=BRIEF, changes="review")
    ids = []
    for text in ("First", "Denied", "Third", "Fourth"):
        run = await answer(text)
        ids += [each["id"] for each in await host.approvals.list() if each["run_id"] == run["id"]]
    await host.approvals.approve(ids[0])
    await host.approvals.deny(ids[1])
    retype(vault, "First\n", "First\n\nDenied\n")
    await host.approvals.approve(ids[2])
    await host.approvals.approve(ids[3])
    assert vault.read("Home.md") == "## Brief\nFourth\n\nDenied\n"


async def test_after_an_undo_the_block_before_is_the_jobs_again(vault, host, answer):
    vault.add_job(output=BRIEF)
    await answer("- a\n- b")
    await host.runs.undo((await answer("- c"))["id"])
    retype(vault, "- b", "- c")
    await answer("- d")
    assert vault.read("Home.md") == "## Brief\n- d\n- c\n"


async def test_an_old_copy_that_sync_brings_back_is_recognised(vault, answer):
    vault.add_job(output=BRIEF)
    await answer("First")
    old = vault.read("Home.md")
    await answer("Second")
    vault.write("Home.md", old + "\nFrom the phone\n")
    await answer("Third")
    retype(vault, "phone\n", "phone\n\nFirst\n")
    await answer("Fourth")
    assert vault.read("Home.md") == "## Brief\nFourth\n\nFrom the phone\n\nFirst\n"


async def test_the_block_follows_its_note_into_a_folder(vault, answer):
    vault.add_job(output=BRIEF)
    await answer("First")
    (vault.root / "Maps").mkdir()
    (vault.root / "Home.md").rename(vault.root / "Maps/Home.md")
    await answer("Second")
    assert (vault.read("Home.md"), vault.read("Maps/Home.md")) == (None, "## Brief\nSecond\n")


async def test_the_block_is_known_in_a_renamed_note_that_the_job_is_pointed_at(vault, answer):
    vault.add_job(output=BRIEF)
    await answer("First")
    (vault.root / "Home.md").rename(vault.root / "Start.md")
    vault.configure(scheduledJobs=[])
    vault.add_job(output=BRIEF | {"note": "Start"})
    await answer("Second")
    assert vault.read("Start.md") == "## Brief\nSecond\n"


async def test_a_line_stays_the_jobs_when_its_link_is_repaired(vault, host):
    for name in ("Dune", "Emma"):
        vault.write(f"Books/{name}.md", f"{name}\n")
    books = {"tool": "list_notes", "arguments": {"folder": "Books"}}
    move = {"tool": "move_note", "arguments": {"path": "Dune", "to": "Read/"}}
    vault.add_job(prompt="", steps=[books], output=BRIEF)
    vault.add_job("Move", prompt="", steps=[move])
    await host.run_job("brief")
    vault.write("Home.md", vault.read("Home.md") + "- [[Books/Dune]] is good\n")
    await host.run_job("move")
    assert "- [[Read/Dune]]\n" in vault.read("Home.md")
    await host.run_job("brief")
    assert vault.read("Home.md") == "## Brief\n- [[Books/Emma]]\n- [[Read/Dune]] is good\n"


@pytest.mark.parametrize("name", ["Start page", "[[Start page]]", "[[start page|here]]"])
async def test_a_name_finds_the_note_in_its_folder(vault, host, model, answer, name):
    vault.write("Maps/Start page.md", "Mine\n")
    vault.add_job(output=name)
    vault.add_job("Tools")
    await answer("First")
    await run_with(host, model, append(name, "\nMore"), job="tools")
    assert vault.read("Maps/Start page.md") == "Mine\n\nFirst\n\nMore\n"
    assert vault.read("Start page.md") is None


async def test_two_notes_of_that_name_are_both_named(vault, host, model):
    vault.write("A/Home.md", "a\n")
    vault.write("B/Home.md", "b\n")
    vault.add_job(output="Home")
    run = await run_with(host, model, append("Home", "x"))
    for error in (run["error"], model.requests[-1].text):
        assert "A/Home.md" in error
        assert "B/Home.md" in error
    assert (vault.read("A/Home.md"), vault.read("Home.md")) == ("a\n", None)


async def test_a_path_with_a_folder_is_made_where_it_says(vault, answer):
    vault.write("Archive/Maps/Home.md", "Old\n")
    vault.add_job(output="Maps/Home")
    await answer("First")
    assert (vault.read("Maps/Home.md"), vault.read("Archive/Maps/Home.md")) == ("First\n", "Old\n")


async def test_a_name_with_another_apostrophe_is_the_same_note(vault, host, model):
    vault.write("Ana’s plan.md", "a\n")
    vault.add_job()
    await run_with(host, model, create("Ana's plan", "x"), append("Ana's plan", "b"))
    assert "Ana’s plan.md" in model.requests[-1].text
    assert (vault.read("Ana's plan.md"), vault.read("Ana’s plan.md")) == (None, "a\nb\n")


async def test_the_blocks_that_version_0_2_wrote_are_not_doubled(vault, model, open_host):
    stored = Path(__file__).parents[2] / "fixtures/format-2-outputs"
    shutil.copytree(stored / "vault", vault.root, dirs_exist_ok=True)
    vault.configure(providers={"work": {"baseUrl": model.url}})
    shutil.copy(stored / "ledger.sqlite", open_host().paths.ledger.parent)
    retype(vault, "- two\n", "- two\n- typed since\n")
    async with open_host() as host:
        [waiting] = await host.approvals.list()
        await host.approvals.approve(waiting["id"])
        for job in ("brief", "reviewed", "each"):
            model.script("New")
            await host.run_job(job)
        await host.approvals.approve((await host.approvals.list())[0]["id"])
    assert vault.read("Home.md") == "# Home\n\n## Brief\nNew\n- typed since\n\n## Mine\nKeep\n"
    assert (vault.read("Held.md"), vault.read("Summaries/Tea.md")) == ("New\n", "New\n")
