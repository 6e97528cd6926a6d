import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.platforms import not_on_wine
from tests.vault.sample_files import run_note, save, vault_with
from vault_runner.errors import Refused
from vault_runner.vault.index import Index, database, reconcile
from vault_runner.vault.index.run_notes import add_run_note, find_run_notes
from vault_runner.vault.vault import VaultMissing

MANY = {f"Note {n:04}.md": f"needle {n}" for n in range(1200)}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "state" / "index.sqlite"


def found(index, query):
    return [hit.path for hit in index.search(query, limit=10_000)]


def settled(vault):
    for entry in vault.walk():
        os.utime(vault.root / entry.path, (1e9, 1e9))
    return vault


def watching(vault, file):
    index = Index(vault, file)
    index.keep_current()
    index.refresh()
    return index


def test_constructing_and_closing_open_nothing(tmp_path, file):
    Index(vault_with(tmp_path, {}), file).close()
    assert not file.parent.exists()


def test_with_no_watcher_each_query_sees_the_disk(tmp_path, file):
    vault = vault_with(tmp_path, {"A.md": "apple", "B.md": "apple", "c.png": b"\xff"})
    index = Index(vault, file)
    assert found(index, "apple") == ["A.md", "B.md"]
    save(vault, {"A.md": "grape", "D/E.md": "apple", ".trash/F.md": "apple"})
    (vault.root / "B.md").unlink()
    assert found(index, "apple") == ["D/E.md"]
    assert index.paths() == ["A.md", "D/E.md", "c.png"]


@not_on_wine("ignores a rename that changes only the case")
def test_a_watched_index_reads_only_what_was_touched(tmp_path, file):
    vault = vault_with(tmp_path, {"A.md": "old", "B.md": "old", "Sub/C.md": "old"})
    index = watching(vault, file)
    save(vault, {"A.md": "new", "B.md": "new"})
    index.touch(["A.md"])
    assert found(index, "new") == ["A.md"]
    index.touch(None)
    assert found(index, "new") == ["A.md", "B.md"]
    (vault.root / "A.md").rename(vault.root / "a.md")
    index.touch(["A.md", "a.md"])
    assert index.paths() == ["B.md", "Sub/C.md", "a.md"]
    (vault.root / "Sub").rename(tmp_path / "Sub")
    index.touch(["Sub"])
    assert index.paths() == ["B.md", "a.md"]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(reconcile, "_BATCH", 500)
    monkeypatch.setattr(reconcile, "_PART", 100)


def test_progress_counts_a_first_build_and_a_restart_reads_nothing(tmp_path, file):
    vault, steps = settled(vault_with(tmp_path, MANY)), []
    for _ in range(2):
        Index(vault, file).refresh(lambda *step: steps.append(step))
    assert steps == [(0, 1200), (500, 1200), (1000, 1200), (1200, 1200)]


def test_a_query_waits_for_a_build_and_touch_does_not(tmp_path, file):
    vault = vault_with(tmp_path, MANY)
    index, answers = Index(vault, file), []
    index.keep_current()
    asker = threading.Thread(target=lambda: answers.extend(found(index, "needle")))

    def half_way(done, total):
        if done == 500:
            save(vault, {"Late.md": "needle"})
            index.touch(["Late.md"])
            asker.start()

    index.refresh(half_way)
    asker.join()
    assert len(answers) == 1201


def test_closing_stops_a_build_and_the_next_process_finishes_it(tmp_path, file):
    vault = settled(vault_with(tmp_path, MANY))
    index, steps = Index(vault, file), []
    index.refresh(lambda done, total: done == 500 and index.close())
    with pytest.raises(Refused, match="stopping"):
        index.search("needle")
    Index(vault, file).refresh(lambda *step: steps.append(step))
    assert steps[-1] == (700, 700)


def test_processes_that_build_at_once_each_get_the_whole_answer(tmp_path, file):
    vault = vault_with(tmp_path, MANY)
    script = (
        "import sys, pathlib; from vault_runner.vault import index, vault;"
        "root, file = map(pathlib.Path, sys.argv[1:]);"
        "print(len(index.Index(vault.Vault(root), file).search('needle', 9999)))"
    )
    command = [sys.executable, "-c", script, vault.root, file]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert [int(process.communicate()[0]) for process in processes] == [1200] * 3


def execute(file, statement):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(statement)


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        lambda file: file.unlink(),
        lambda file: execute(file, "DROP TABLE words"),
        lambda file: execute(file, "UPDATE words_data SET block = x'ffffffffffffffffff'"),
        lambda file: execute(file, "PRAGMA user_version = 999"),
        lambda file: (file.unlink(), database.connect(file).close()),
    ],
)
def test_an_index_damaged_or_replaced_under_a_host_is_rebuilt(tmp_path, file, harm):
    index = watching(vault_with(tmp_path, {"A.md": "apple"}), file)
    harm(file)
    assert found(index, "apple") == ["A.md"]


def test_a_missing_vault_is_refused_and_the_index_kept(tmp_path, file):
    vault, steps = settled(vault_with(tmp_path, {"A.md": "apple"})), []
    index = watching(vault, file)
    vault.root.rename(tmp_path / "away")
    index.touch(None)
    with pytest.raises(VaultMissing):
        index.search("apple")
    (tmp_path / "away").rename(vault.root)
    index.refresh(lambda *step: steps.append(step))
    assert (found(index, "apple"), steps) == (["A.md"], [])


def test_a_folder_that_cannot_hold_the_index_is_named(tmp_path, file):
    file.parent.write_text("in the way")
    with pytest.raises(Refused, match=r"index\.sqlite cannot be used"):
        Index(vault_with(tmp_path, {}), file).refresh()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_reported(tmp_path, file):
    vault = vault_with(tmp_path, {"caf\udce9.md": "apple", "A.md": "apple"})
    index = watching(vault, file)
    index.touch(["caf\udce9.md"])
    assert found(index, "apple") == ["A.md"]
    [note] = index.files(only_unreadable=True)
    assert "name that is not UTF-8" in note.unreadable


def test_linking_to_finds_every_spelling_and_skips_code(tmp_path, file):
    notes = {
        "A.md": "[[my plan|it]]",
        "B.md": "[it](../Work/My%20Plan.md#Top)",
        "C.md": '---\nup: "[[Work/My Plan]]"\n---\n',
        "D.md": "`[[My Plan]]` [[My Planet]]",
    }
    index = Index(vault_with(tmp_path, notes), file)
    assert index.linking_to("Work/My Plan.md") == ["A.md", "B.md", "C.md"]


def test_run_notes_are_found_anywhere_and_filtered_without_case(tmp_path, file):
    review = {"job": "Weekly review", "job_id": "review", "status": "ok"}
    notes = {
        "AI/1.md": run_note(**review, ran_at="2026-10-12T09:00:00+02:00", run_id="00123456"),
        "Kept/2.md": run_note(**review, ran_at="2026-10-12T08:00:00Z", tokens_in=5, tags="[a, b]"),
        "AI/3.md": run_note(job="Brief", status="error", ran_at="2026-10-11T09:00:00Z"),
        "AI/1 (Conflicted copy Mac 202610120900).md": run_note(**review),
        "Plain.md": "---\njob: Brief\n---\ncurtis: scheduled-run",
    }
    index = Index(vault_with(tmp_path, notes), file)

    def paths(*args, **kwargs):
        return [note["path"] for note in index.run_notes(*args, **kwargs)]

    assert paths() == ["Kept/2.md", "AI/1.md", "AI/3.md"]
    assert paths(limit=1, offset=1) == paths({"run_id": "00123456"}) == ["AI/1.md"]
    assert paths({"Status": "ERROR"}) == paths(job=("nothing", "brief")) == ["AI/3.md"]
    assert paths({"tokens_in": "5"}) == paths({"tags": "B"}, job=("review",)) == ["Kept/2.md"]
    assert paths({"status": "error"}, job=("review",)) == []
    assert paths(since=datetime(2026, 10, 12, 7, 30, tzinfo=UTC)) == ["Kept/2.md"]
    assert index.run_notes(limit=1)[0]["tokens_in"] == 5


@pytest.mark.parametrize(
    ("where", "job"),
    [
        ({}, ()),
        ({"status": "ok"}, ()),
        ({"status": "error"}, ("job-1",)),
        ({"agent": "a", "trigger": "schedule"}, ("job-1", "job-2")),
        ({"run_id": "r7"}, ()),
    ],
)
def test_a_page_of_run_notes_takes_no_more_steps_among_many(where, job):
    def steps(count):
        with closing(database.connect(None)) as db:
            for n in range(count):
                ran_at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=n)
                properties = {"job_id": f"job-{n % 4}", "status": "ok" if n % 4 else "error"}
                properties |= {"agent": "a", "trigger": "schedule", "run_id": f"r{n}"}
                add_run_note(db, -n - 1, properties | {"ran_at": ran_at}, 0)
            counted = []
            db.set_progress_handler(lambda: counted.append(1), 1)
            find_run_notes(db, where, job, None, 20, 0)
            return len(counted)

    assert steps(4000) <= 1.2 * steps(200)
