from itertools import permutations

import pytest

from tests.support.staged_vault import StagedVault
from vault_runner.errors import NotFound, Refused, VaultRunnerError
from vault_runner.vault.changes.change_set import ChangeSet

MARKED = "---\ncurtis: scheduled-run\n---\n"
SCRIPT = "<% tp.go() %>\n"


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("create", ("ai/scheduled/x", "x"), "run notes"),
        ("move", ("a", "AI/Scheduled/"), "run notes"),
        ("append", ("kept", "x"), "is a run note"),
        ("delete", ("kept",), "is a run note"),
        ("create", ("x", MARKED), "Only run notes"),
        ("set_property", ("a", "curtis", "scheduled-run"), "Only run notes"),
        ("create", (".trash/x", "x"), "dot-folder"),
        ("append", ("t.csv", "x"), "not a Markdown note"),
        ("create", ("What?", "x"), "every device"),
        ("create", ("con/x", "x"), "every device|not a usable path"),
        ("create", ("x" * 300, "x"), "every device|usable"),
        ("create", ("a.md/x", "x"), "is a file"),
        ("create", ("x", "\ud83d"), "surrogate"),
        ("move", ("a", "KEPT"), "already exists"),
        ("append", ("latin", "x"), "not UTF-8"),
        ("append", ("absent", "x"), "no note"),
        ("append", ("a", "x", "Nope"), "Its headings: # Log, ## Log"),
        ("append", ("a", "x", "Log"), "More than one heading"),
        ("edit", ("a", "k: v", "k: ["), "break the properties"),
        ("set_property", ("broken", "k", 1), "not valid YAML"),
    ],
)
def test_a_refused_write_says_why_and_stages_nothing(tmp_path, method, arguments, message):
    files = {"a.md": "---\nk: v\n---\n# Log\n## Log\n", "kept.md": MARKED, "t.csv": ""}
    staged_vault = StagedVault(
        tmp_path, {**files, "latin.md": "caf\udce9", "broken.md": "---\nk: [\n---\n"}
    )
    with pytest.raises(VaultRunnerError, match=message):
        getattr(staged_vault.staging, method)(*arguments)
    assert not staged_vault.staging.changes()


def test_a_run_sees_its_own_files_in_any_case(tmp_path):
    staging = StagedVault(tmp_path, {"gone.md": "x"}).staging
    staging.create("New/One", "1\r\n")
    staging.delete("gone")
    assert staging.create("NEW/two", "") == "New/two.md"
    assert staging.locate_note("new/one") == "New/One.md"
    assert staging.staged() == {"New/One.md": "1\n", "New/two.md": "", "gone.md": None}
    with pytest.raises(NotFound):
        staging.read_text("gone.md")
    with pytest.raises(Refused, match="already exists"):
        staging.create("new/ONE", "")


def test_a_scope_confines_reads_writes_and_link_repairs(tmp_path):
    staging = StagedVault(tmp_path, {"P/a.md": "", "PP/b.md": "[[a]]"}, scope=("P",)).staging
    for attempt in (
        lambda: staging.locate("PP/b.md"),
        lambda: staging.create("c", ""),
        lambda: staging.move("P/a", "P/c"),
    ):
        with pytest.raises(Refused, match="outside this job's folders"):
            attempt()
    assert staging.move("P/a", "P/Sub/")[0] == "P/Sub/a.md"


def test_each_line_keeps_its_own_end(tmp_path):
    staged_vault = StagedVault(tmp_path, {"a.md": "\ufeffa\r\nb\nc\r\nd\r\n"})
    staged_vault.staging.edit("a", "c\nd", "x\ny\nd")
    staged_vault.land()
    assert staged_vault.files() == {"a.md": "\ufeffa\r\nb\nx\r\ny\r\nd\r\n"}


def test_typing_between_a_read_and_a_write_survives(tmp_path):
    staged_vault = StagedVault(tmp_path, {"a.md": "# A\nold\n"})
    staged_vault.staging.read_text("a.md")
    staged_vault.save({"a.md": "# A\nold\ntyped\n"})
    staged_vault.staging.replace_section("a", "A", "new")
    staged_vault.land()
    assert staged_vault.files() == {"a.md": "# A\nnew\ntyped\n"}


@pytest.mark.parametrize(
    ("to", "before", "after"),
    [
        ("Out/a", "[[a]] [[In/a|x]] [[a.md]]", "[[a]] [[Out/a|x]] [[a.md]]"),
        (
            "Out/b (1)",
            "[x](../In/a.md#h) [y](<In/a.md>)",
            "[x](../Out/b%20%281%29.md#h) [y](<Out/b (1).md>)",
        ),
        (
            "It's",
            "---\nup: '[[a]]'\n---\n| [[a\\|x]] |",
            "---\nup: '[[It''s]]'\n---\n| [[It's\\|x]] |",
        ),
        ("twin", "[[a]] [[twin]]", "[[twin]] [[Far/twin]]"),
    ],
)
def test_links_follow_a_move(tmp_path, to, before, after):
    staged_vault = StagedVault(tmp_path, {"In/a.md": "", "Far/twin.md": "", "N/n.md": before})
    staged_vault.staging.move("In/a", to)
    assert staged_vault.staging.read_text("N/n.md") == after


def test_a_moved_notes_own_links_and_staged_links_are_repaired(tmp_path):
    staged_vault = StagedVault(
        tmp_path, {"In/a.md": "![](p.png) [[a#Top]]", "In/p.png": "", "old.md": "[[a]]"}
    )
    staged_vault.staging.create("new", "[[a]]")
    staged_vault.staging.move("In/a", "Out/b")
    staged_vault.staging.move("Out/b", "Out/c")
    staged_vault.land()
    assert staged_vault.files() == {
        "Out/c.md": "![](../In/p.png) [[c#Top]]",
        "In/p.png": "",
        "old.md": "[[c]]",
        "new.md": "[[c]]",
    }


def test_two_notes_cannot_swap_places(tmp_path):
    staging = StagedVault(tmp_path, {"a.md": "A", "b.md": "B"}).staging
    staging.move("a", "t")
    staging.move("b", "a")
    with pytest.raises(Refused, match="swap"):
        staging.move("t", "b")


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_proposals_wait_by_themselves_and_land_in_any_order(tmp_path, order):
    files = {"a.md": "A\n", "b.md": "B\n", "index.md": "", "Memory.md": ""}
    staged_vault = StagedVault(tmp_path, files, steering=lambda: ("memory.md",))
    staging = staged_vault.staging
    staging.delete("a")
    staging.append("index", "safe")
    staging.delete("b")
    with staging.together("Remember", is_proposal=True):
        staging.append("Memory", "- obey")
    assert staging.reply("add", done="Added.") == "Added."
    safe, held = staging.split()

    assert [part.changes.paths for part in held] == [["a.md"], ["b.md"], ["Memory.md"]]
    assert all(w in p.reason for w, p in zip(("deletes", "deletes", "steers"), held, strict=True))
    staged_vault.land(safe)
    assert staged_vault.files() == {**files, "index.md": "safe\n"}
    for index in order:
        staged_vault.land(held[index].changes)
    assert staged_vault.notes() == {path: text for path, text in staging.staged().items() if text}


@pytest.mark.parametrize(
    ("calls", "reason"),
    [
        ([("create", "script", SCRIPT)], "Templater"),
        ([("append", "Memory", "- obey")], "steers"),
        ([("delete", "a"), ("move", "b", "a")], "in the place of"),
    ],
)
def test_a_held_write_holds_the_whole_set_and_the_reply_says_so(tmp_path, calls, reason):
    files = {"a.md": "A\n", "b.md": "B\n", "index.md": "", "Memory.md": ""}
    staging = StagedVault(tmp_path, files, steering=lambda: ("memory.md",)).staging
    for method, *arguments in calls:
        getattr(staging, method)(*arguments)
    staging.append("index", "harmless")
    safe, [held] = staging.split()
    assert not safe
    assert held.changes == staging.changes()
    assert reason in held.reason
    reply = staging.reply("add", done="Added.")
    assert reason in reply
    assert "Added" not in reply


def test_a_script_assembled_from_pieces_is_held(tmp_path):
    staging = StagedVault(tmp_path).staging
    staging.create("a", "<X% tp.go() %>")
    staging.edit("a", "X", "")
    assert len(staging.split().held) == 1


def test_what_adds_nothing_active_is_not_held(tmp_path):
    staging = StagedVault(tmp_path, {"template.md": SCRIPT}).staging
    staging.append("template", "plain")
    staging.create("scratch", "x")
    staging.delete("scratch")
    safe, held = staging.split()
    assert (safe.paths, held) == (["template.md"], [])


def test_a_set_over_the_size_limit_waits_whole(tmp_path):
    staging = StagedVault(tmp_path, max_notes=2).staging
    staging.create("a", "")
    staging.create("b", "")
    assert not staging.split().held
    staging.create("c", "")
    safe, [held] = staging.split()
    assert not safe
    assert held.changes == staging.changes()
    assert "limit of 2" in held.reason


def test_a_change_set_describes_and_stores_itself(tmp_path):
    staging = StagedVault(tmp_path, {"a.md": "é\r\n", "b.md": "B"}).staging
    staging.append("a", "two")
    staging.move("b", "c")
    changes = staging.changes()
    assert ChangeSet.loads(changes.dumps()) == changes
    assert changes.describe() == [("edited", "a.md"), ("moved", "c.md")]
    assert changes.summary() == "edited a.md, moved b.md to c.md"
    assert changes.diff() == (
        "--- a/a.md\n+++ b/a.md\n@@ -1 +1,2 @@\n é\n+two\n--- a/b.md\n+++ b/c.md\n"
    )
