import errno
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.landing import land, resume
from tests.support.platforms import not_on_windows, not_on_wine
from tests.support.staged_vault import StagedVault
from vault_runner.errors import VaultRunnerError
from vault_runner.vault.changes.actions import Change
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.merge import merge
from vault_runner.vault.changes.replay import Clash
from vault_runner.vault.vault import Vault

BEFORE = {"log.md": "one\n", "a.md": "[[a]]\n\nA\n", "old.md": "old\n"}
AFTER = {
    "log.md": "one\ntwo\n",
    "New/b.md": "[[b]]\n\nA\n",
    "a.md": "fresh\n",
    ".trash/old.md": "old\n",
}

# Dies with no clean-up, just before its nth change to the file system.
DOOMED = """
import os, sys
from pathlib import Path
from vault_runner.vault.changes.change_set import ChangeSet
from tests.support.landing import land
from vault_runner.vault.vault import Vault

root, plan, changes, left = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4])

def count_down(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"):
        left -= 1
        if left == 0:
            os._exit(9)

sys.addaudithook(count_down)
land(Vault(root), ChangeSet.loads(changes), plan.write_text, lambda path: [])
"""


def busy_desk(root):
    staged_vault = StagedVault(root, BEFORE)
    staged_vault.staging.append("log", "two")
    staged_vault.staging.move("a", "New/b")
    staged_vault.staging.create("a", "fresh\n")
    staged_vault.staging.delete("old")
    return staged_vault


def interrupted(staged_vault):
    """The plan of a landing that stopped as soon as it was recorded."""

    def record(plan):
        staged_vault.plans.append(plan)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        land(staged_vault.vault, staged_vault.staging.changes(), record, staged_vault.linking_to)
    return staged_vault.plans[0]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a\n", "a\nours\n", "a\ntheirs\n", "a\ntheirs\nours\n"),
        ("a", "a\nours\n", "a\ntheirs", "a\ntheirs\nours"),
        ("a\nx\n", "a", "a\nx\ny\n", "a\ny\n"),
        ("a\nb\n", "A\nb\n", "\ufeffa\r\nb\r\n", "\ufeffA\r\nb\r\n"),
        ("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"),
        ("a\n", "b\n", "c\n", None),
        ("a\nb\n", "", "a\ntyped\nb\n", None),
        ("---\n---\n", "---\nk: 1\n---\n", "---\nk: 2\n---\n", None),
        ("B\n", "---\nk: 1\n---\nB\n", "---\nj: 2\n---\nB\n", "---\nj: 2\nk: 1\n---\nB\n"),
        ("B\n", "---\nk: 1\n---\nB\n", "---\nk: 2\n---\nB\n", None),
        ("B\n", "---\nk: 1\n---\nB\n", "typed\nB\n", None),
    ],
)
def test_merge(base, ours, theirs, merged):
    assert merge(base, ours, theirs) == merged


@pytest.mark.parametrize(
    ("meanwhile", "named"),
    [
        ({"old.md": "old\nwanted\n"}, "old.md"),
        ({"log.md": None}, "log.md"),
        ({"log.md": "caf\udce9"}, "log.md"),
        ({"new/B.md": "mine"}, "new/B.md"),
        ({"New": "a file"}, "New/b.md"),
    ],
)
def test_a_clash_names_the_note_and_changes_nothing(tmp_path, meanwhile, named):
    staged_vault = busy_desk(tmp_path)
    staged_vault.save(meanwhile)
    saved = staged_vault.files()
    with pytest.raises(Clash, match=named) as clash:
        staged_vault.land()
    assert (clash.value.paths, staged_vault.files(), staged_vault.plans) == ([named], saved, [])


@not_on_wine("makes no symbolic links")
def test_a_folder_that_became_a_link_is_not_followed(tmp_path):
    staged_vault = busy_desk(tmp_path / "vault")
    (staged_vault.root / "New").symlink_to(tmp_path, target_is_directory=True)
    with pytest.raises(Clash, match=r"New/b\.md"):
        staged_vault.land()


def test_undo_keeps_later_edits_and_brings_back_a_deleted_note(tmp_path):
    staged_vault = busy_desk(tmp_path)
    staged_vault.save({".trash/old.md": "earlier"})
    applied = staged_vault.land()
    assert staged_vault.files() == {**AFTER, ".trash/old.md": "earlier", ".trash/old 2.md": "old\n"}
    staged_vault.save({"log.md": "one\ntwo\nmine\n", "New/b.md": "[[b]]\n\nA, mine\n"})
    staged_vault.land(applied.inverse())
    assert staged_vault.files() == {
        "log.md": "one\nmine\n",
        "a.md": "[[a]]\n\nA, mine\n",
        "old.md": "old\n",
        ".trash/old.md": "earlier",
        ".trash/a.md": "fresh\n",
    }


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_an_edit_keeps_the_notes_permissions(tmp_path):
    staged_vault = busy_desk(tmp_path)
    (tmp_path / "log.md").chmod(0o600)
    staged_vault.land()
    assert (tmp_path / "log.md").stat().st_mode & 0o777 == 0o600


def test_a_process_killed_at_any_step_leaves_all_or_nothing(tmp_path):
    outcomes = set()
    for step in count(1):
        staged_vault, plan = busy_desk(tmp_path / str(step)), tmp_path / f"{step}.plan"
        changes = staged_vault.staging.changes()
        command = [
            sys.executable,
            "-c",
            DOOMED,
            staged_vault.root,
            plan,
            changes.dumps(),
            str(step),
        ]
        status = subprocess.run(command, check=False).returncode
        assert status in (0, 9)
        outcomes.add(plan.exists())
        if not plan.exists():
            assert {
                path: text for path, text in staged_vault.files().items() if path[0] != "."
            } == BEFORE
            staged_vault.land(changes)
            assert staged_vault.files() == AFTER
            continue
        staged_vault.save({"log.md": "top\n" + staged_vault.files()["log.md"] + "typed\n"})
        applied = resume(staged_vault.vault, plan.read_text())
        assert resume(staged_vault.vault, plan.read_text()) == applied
        assert applied.describe() == changes.describe()
        log = staged_vault.files()["log.md"]
        assert log in ("top\none\ntwo\ntyped\n", "top\none\ntyped\ntwo\n")
        assert staged_vault.files() == {**AFTER, "log.md": log}
        if status == 0:
            break
    assert outcomes == {False, True}


def test_what_is_typed_after_a_crash_is_never_lost(tmp_path):
    staged_vault = StagedVault(tmp_path, {"a.md": "one\n", "old.md": "old\n"})
    staged_vault.staging.edit("a", "one", "ONE")
    staged_vault.staging.create("new", "ours")
    staged_vault.staging.delete("old")
    plan = interrupted(staged_vault)
    typed = {"a.md": "uno\n", "new.md": "mine", "old.md": "wanted\n"}
    staged_vault.save(typed)
    applied = resume(staged_vault.vault, plan)
    copies = dict(zip(applied.paths, ["ONE\n", "ours"], strict=True))
    assert all("Conflicted copy" in path for path in copies)
    assert staged_vault.files() == {**typed, **copies}
    assert resume(staged_vault.vault, plan) == applied


@pytest.mark.parametrize(("failing", "recorded"), [("fsync", False), ("rename", True)])
def test_a_full_disk_loses_nothing(tmp_path, monkeypatch, failing, recorded):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    staged_vault = busy_desk(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os, failing, full)
        with pytest.raises(OSError, match="No space"):
            staged_vault.land()
    assert bool(staged_vault.plans) is recorded
    if recorded:
        resume(staged_vault.vault, staged_vault.plans[0])
    assert staged_vault.files() == (AFTER if recorded else BEFORE)


PIECES = ["a", "b", "\n", "\n", "\r\n", "\r", "# H\n", "[[a]]", "[[D/c]]", "<% x %>", "é"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
starts = st.sampled_from(["", "\ufeff", "---\nk: v\n---\n", "\ufeff---\r\nk: v\r\n---\r\n"])
names = st.sampled_from(["a.md", "b.md", "D/c.md"])
calls = st.one_of(
    st.tuples(st.sampled_from(["create", "append"]), names, texts),
    st.tuples(st.just("edit"), names, st.sampled_from(PIECES), texts),
    st.tuples(st.just("replace_section"), names, st.just("H"), texts),
    st.tuples(st.just("set_property"), names, st.just("k"), texts),
    st.tuples(st.just("move"), names, names | st.just("E/d.md")),
    st.tuples(st.just("delete"), names),
)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(
    st.dictionaries(names, st.tuples(starts, texts).map("".join), min_size=2),
    st.lists(calls, min_size=3, max_size=10),
)
def test_any_run_lands_as_staged_and_its_undo_restores_the_bytes(files, calls):
    with tempfile.TemporaryDirectory() as folder:
        staged_vault = StagedVault(Path(folder), files)
        for method, *arguments in calls:
            with suppress(VaultRunnerError):
                getattr(staged_vault.staging, method)(*arguments)
        safe, held = staged_vault.staging.split()
        applied = [
            staged_vault.land(safe),
            *(staged_vault.land(part.changes) for part in reversed(held)),
        ]
        assert set(staged_vault.notes()) <= {*files, *staged_vault.staging.staged()}
        for path, text in staged_vault.staging.staged().items():
            assert (
                staged_vault.vault.read_text(path) if path in staged_vault.notes() else None
            ) == text
        for changes in reversed(applied):
            staged_vault.land(changes.inverse())
        assert staged_vault.notes() == files


@not_on_windows("replaces no file that is open")
def test_a_save_into_a_note_that_was_open_as_it_was_replaced_is_kept(tmp_path, monkeypatch):
    (tmp_path / ".obsidian").mkdir()
    (note := tmp_path / "a.md").write_bytes(b"one\n\ntwo\n")
    changes = ChangeSet((Change("a.md", "a.md", "one\n\ntwo\n", "ONE\n\ntwo\n"),))
    real = os.replace
    with note.open("ab", buffering=0) as editor:

        def replace_then_save(source, target):
            real(source, target)
            if target == note and not editor.closed:
                editor.write(b"typed\n")
                editor.close()

        monkeypatch.setattr(os, "replace", replace_then_save)
        land(Vault(tmp_path), changes, lambda plan: None, lambda path: [])
    assert note.read_bytes() == b"ONE\n\ntwo\ntyped\n"
