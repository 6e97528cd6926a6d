"""Where run notes are filed, what they may hold, and when they go to the trash."""

import pytest

from tests.support.model import call
from vault_runner.vault.syntax.tasks import without_live_tasks


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("- [ ] a\n  * [x] b\n1. [/] c", "- ☐ a\n  * ☑ b\n1. ☐ c"),
        ("> [!todo]\n> - - [-] a\r\n", "> [!todo]\n> - - ☒ a\r\n"),
        ("```\n- [ ] code\n```\n- [a](b) and [ ]", "```\n- [ ] code\n```\n- [a](b) and [ ]"),
    ],
)
def test_a_quoted_task_is_no_task(written, kept):
    assert without_live_tasks(written) == kept


async def test_a_run_note_is_filed_by_month_and_holds_no_task(vault, model, host):
    vault.configure(scheduledOutputFolder="Runs/{{year}}/{{ month }}")
    vault.add_job()
    model.script("- [ ] Order tea")
    run = await host.run_job("brief")
    assert run["note"].startswith("Runs/2026/10/Brief ")
    assert vault.read(run["note"]).endswith("- ☐ Order tea\n\n*No note was changed.*\n")


@pytest.mark.parametrize("days", [30, None])
async def test_old_notes_go_to_the_trash_unless_they_are_needed(vault, model, host, clock, days):
    vault.configure(trashRunNotesAfterDays=days)
    vault.add_job(changes="review", schedule={"kind": "manual"})
    model.script("a", "b", "c", call("create_note", path="New", content="x"), "d", "e")
    old, linked, moved, waiting, latest = [(await host.run_job("brief"))["note"] for _ in "abcde"]
    vault.write("Journal.md", f"See [[{linked.removesuffix('.md')}]]\n")
    (vault.root / moved).rename(vault.root / "Kept.md")
    clock.advance(days=31)
    await host.tick()
    assert all((vault.root / path).exists() for path in (linked, "Kept.md", waiting, latest))
    trashed = vault.root / ".trash" / old.rpartition("/")[2]
    assert ((vault.root / old).exists(), trashed.exists()) == (not days, bool(days))
