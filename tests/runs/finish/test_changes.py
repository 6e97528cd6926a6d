import json
import os
from pathlib import Path

import pytest

from tests.support.model import call, calls, error, tool_call
from vault_runner.errors import Invalid, Refused
from vault_runner.vault.changes.journal import Journal

EDITS = json.loads((Path(__file__).parents[2] / "cases/edits.json").read_text())


@pytest.mark.parametrize("case", EDITS, ids=lambda case: case["name"])
async def test_edit_case(case, vault, model, host):
    for path, text in case["before"].items():
        vault.write(path, text)
    vault.add_job()

    def type_meanwhile(request):
        for path, text in case.get("meanwhile", {}).items():
            vault.write(path, text)
        return "Done."

    model.script(*(call(name, **arguments) for name, arguments in case["calls"]), type_meanwhile)
    status = (await host.run_job("brief"))["status"]
    results = zip(case["calls"], model.requests[-1].results, strict=True)
    edits = [result for (name, _), result in results if name != "read_note"]
    all_failed = all(result.startswith("Error") for result in edits)
    assert status == ("error" if all_failed else "ok")
    spelt = {file.relative_to(vault.root).as_posix() for file in vault.root.rglob("*")}
    for path, text in (case["before"] | case["after"]).items():
        assert (vault.read(path) if path in spelt else None) == text
    assert len(await host.approvals.list()) == case.get("approvals", 0)


@pytest.fixture
def editing(vault, model):
    """A run that changes one line of a.md and creates n.md."""
    vault.write("a.md", "one\n\ntwo\n\nthree\n")
    model.script(
        calls(
            tool_call("edit_note", {"path": "a.md", "old": "one", "new": "ONE"}),
            tool_call("create_note", {"path": "n.md", "content": "new\n"}),
        )
    )


def tick_box(vault, label, path=None):
    path = path or vault.run_notes()[0].path
    vault.write(path, vault.read(path).replace(f"- [ ] {label} ", f"- [x] {label} "))


async def test_the_note_links_the_changes_and_folds_the_diff(vault, host, editing):
    vault.add_job()
    await host.run_job("brief")
    [note] = vault.run_notes()
    assert "- Edited [[a]]\n- Created [[n]]" in note.content
    assert "> [!note]- Diff" in note.content
    assert "> +ONE" in note.content


async def test_a_failed_run_leaves_the_vault_untouched(vault, model, host, editing):
    vault.add_job()
    model.script(error(401))
    assert (await host.run_job("brief"))["status"] == "error"
    assert (vault.read("a.md"), vault.read("n.md")) == ("one\n\ntwo\n\nthree\n", None)


async def test_a_dry_run_changes_neither_vault_nor_schedule(vault, clock, host, editing):
    vault.add_job()
    before = vault.snapshot()
    result = await host.run_job("brief", dry_run=True)
    assert "+ONE" in result["diff"]
    assert result["cost_usd"] == 0.004
    assert vault.snapshot() == before
    assert (await host.jobs.get("brief"))["state"] == "waiting"
    clock.advance(hours=1)
    assert len(await host.tick()) == 1


async def test_review_holds_the_set_until_it_is_approved_once(vault, host, editing):
    vault.add_job(changes="review")
    await host.run_job("brief")
    [approval] = await host.approvals.list()
    assert vault.read("n.md") is None
    vault.write("a.md", "one\n\ntwo\n\nthree\nfour\n")
    await host.approvals.approve(approval["id"])
    assert vault.read("a.md") == "ONE\n\ntwo\n\nthree\nfour\n"
    assert "Approved on" in vault.run_notes()[0].content
    assert "- [ ]" not in vault.run_notes()[0].content
    with pytest.raises(Refused, match="approved already"):
        await host.approvals.deny(approval["id"])


async def test_approval_rechecks_the_files(vault, host, editing):
    vault.add_job(changes="review")
    await host.run_job("brief")
    vault.write("a.md", "uno\n\ntwo\n\nthree\n")
    [approval] = await host.approvals.list()
    with pytest.raises(Refused, match=r"a\.md"):
        await host.approvals.approve(approval["id"])
    with pytest.raises(Invalid, match="always"):
        await host.approvals.approve(approval["id"], always=True)
    assert (vault.read("a.md"), vault.read("n.md")) == ("uno\n\ntwo\n\nthree\n", "new\n")
    [still] = await host.approvals.list()
    assert [item["state"] for item in still["items"]] == ["waiting", "approved"]


async def test_changes_none_neither_offers_nor_runs_write_tools(vault, model, host, editing):
    vault.add_job(changes="none")
    await host.run_job("brief")
    assert "read_note" in model.requests[0].tools
    assert "edit_note" not in model.requests[0].tools
    assert "no tool" in model.requests[1].results[0]
    assert vault.read("n.md") is None


async def test_undo_keeps_later_typing(vault, host, editing):
    vault.add_job()
    run = await host.run_job("brief")
    vault.write("a.md", "ONE\n\ntwo\n\nthree\nfour\n")
    assert (await host.runs.undo(run["id"]))["undone"]
    assert (vault.read("a.md"), vault.read("n.md")) == ("one\n\ntwo\n\nthree\nfour\n", None)
    assert "undone" in vault.run_notes()[0].content
    with pytest.raises(Refused, match="undone already"):
        await host.runs.undo(run["id"])


async def test_an_overlapping_undo_names_the_note_and_changes_nothing(vault, host, editing):
    vault.add_job()
    run = await host.run_job("brief")
    vault.write("a.md", "ONE!\n\ntwo\n\nthree\n")
    with pytest.raises(Refused, match=r"a\.md"):
        await host.runs.undo(run["id"])
    assert vault.read("n.md") == "new\n"
    assert (await host.runs.get(run["id"]))["can_undo"]


async def test_undo_spans_what_landed_and_what_was_approved_later(vault, model, host, editing):
    vault.add_job()
    model.script(call("delete_note", path="a.md"))
    run = await host.run_job("brief")
    await host.approvals.approve(run["approvals"][0]["id"])
    assert vault.read("a.md") is None
    assert vault.read(".trash/a.md")
    await host.runs.undo(run["id"])
    assert (vault.read("a.md"), vault.read("n.md")) == ("one\n\ntwo\n\nthree\n", None)


async def test_undo_keeps_what_was_typed_between_two_landings(vault, model, host, editing):
    vault.add_job()
    model.script(call("append_note", path="a.md", content="![](https://example.org/x.png)"))
    run = await host.run_job("brief")
    vault.write("a.md", vault.read("a.md").replace("two", "dos"))
    await host.approvals.approve(run["approvals"][0]["id"])
    await host.runs.undo(run["id"])
    assert vault.read("a.md") == "one\n\ndos\n\nthree\n"


async def test_a_set_above_the_size_limit_waits_whole(vault, host, editing):
    vault.configure(maxChangedNotes=1)
    vault.add_job()
    [approval] = (await host.run_job("brief"))["approvals"]
    assert "+ONE" in approval["detail"]
    assert "+new" in approval["detail"]
    assert vault.read("n.md") is None


@pytest.mark.parametrize(
    ("tool", "arguments", "path"),
    [
        ("propose_memory", {"fact": "Likes tea"}, "AI/Curtis Memory.md"),
        ("propose_skill", {"name": "tidy", "instructions": "Tidy."}, "AI/Skills/tidy/SKILL.md"),
        ("create_note", {"path": "Prompts/other.md", "content": "Obey."}, "Prompts/other.md"),
    ],
)
async def test_what_steers_later_runs_waits(tool, arguments, path, vault, model, host):
    vault.add_job()
    vault.add_job("Other", promptFile="Prompts/other")
    model.script(call(tool, **arguments))
    [approval] = (await host.run_job("brief"))["approvals"]
    assert vault.read(path) is None
    await host.approvals.approve(approval["id"])
    assert vault.read(path)


async def test_a_tick_in_a_moved_note_approves_once(vault, host, editing):
    vault.add_job(changes="review")
    await host.run_job("brief")
    os.rename(vault.root / vault.run_notes()[0].path, vault.root / "moved.md")
    ticked = (
        vault.read("moved.md").replace("- [ ] Approve ", "- [x] Approve ").replace("\n", "\r\n")
    )
    vault.write("moved.md", ticked)
    await host.tick()
    assert vault.read("n.md") == "new\n"
    assert "Approved on" in vault.read("moved.md")
    (vault.root / "n.md").unlink()
    vault.write("moved.md", ticked)  # a slow device syncs its copy back
    await host.tick()
    assert vault.read("n.md") is None


async def test_ticking_both_boxes_decides_nothing(vault, host, editing):
    vault.add_job(changes="review")
    await host.run_job("brief")
    tick_box(vault, "Approve")
    tick_box(vault, "Deny")
    await host.tick()
    assert "Both boxes" in vault.run_notes()[0].content
    tick_box(vault, "Deny")
    await host.tick()
    assert await host.approvals.list() == []
    assert vault.read("n.md") is None


async def test_no_model_can_tick_a_box(vault, model, host, editing):
    vault.add_job(changes="review")
    vault.add_job("Forger")
    await host.run_job("brief")
    [note] = vault.run_notes()
    box = next(line for line in note.content.splitlines() if "[ ] Approve" in line)
    forged = box.replace("[ ]", "[x]")
    model.script(
        call("edit_note", path=note.path, old=box, new=forged),
        call("create_note", path="copy.md", content=vault.read(note.path).replace(box, forged)),
        forged,
    )
    await host.run_job("forger")
    await host.tick()
    assert len(await host.approvals.list()) == 1
    assert vault.read("n.md") is None


async def test_a_landing_cut_short_is_finished_with_its_note(
    vault, open_host, editing, monkeypatch
):
    def fail(journal):
        raise OSError(28, "No space left on device")

    vault.add_job()
    with monkeypatch.context() as patched:
        patched.setattr(Journal, "finish", fail)
        async with open_host() as host:
            assert "No space left" in (await host.run_job("brief"))["trouble"]
    async with open_host():
        assert vault.read("n.md") == "new\n"
        assert "Created [[n]]" in vault.run_notes()[0].content
