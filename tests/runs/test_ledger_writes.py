"""The event loop never waits for the ledger's write lock."""

import asyncio
import errno
import itertools
import os
import sqlite3
import threading
import traceback
from contextlib import closing, contextmanager
from unittest.mock import Mock

import pytest

from tests.support.model import Hold, call, error
from tests.support.processes import until
from tests.support.vaults import MANUAL
from vault_runner import files
from vault_runner.runs.finish import finalize
from vault_runner.runs.ledger.database import Database, _Connection, is_on_event_loop
from vault_runner.runs.ledger.entry_queue import EntryQueue
from vault_runner.runs.ledger.values import HostKey

A, B, C = map(HostKey, "abc")


@pytest.fixture
def ledger(host):
    return host.runtime.services.ledger


@pytest.fixture
def waits_on_loop(monkeypatch):
    """Where each call came from that could make the event loop wait for the lock or the disk."""
    found = set()

    def spy(kind, name, may_wait):
        method = getattr(kind, name)

        def spying(*arguments):
            if is_on_event_loop() and may_wait(*arguments):
                ours = [at for at in traceback.extract_stack() if "/ledger/" not in at.filename]
                found.add(" > ".join(f"{at.name}:{at.lineno}" for at in ours[-5:-1]))
            return method(*arguments)

        monkeypatch.setattr(kind, name, spying)

    spy(Database, "change", lambda database, *_: not database.in_transaction)
    spy(Database, "flush", lambda _: True)
    spy(_Connection, "all", lambda it, sql, *_: sql == "BEGIN IMMEDIATE" and patience_of(it))
    return found


def patience_of(connection):
    return connection.sqlite.execute("PRAGMA busy_timeout").fetchone()[0]


def traced(ledger):
    """A list that gets each statement."""
    statements = []
    for connection in ledger._db._connections:
        connection.sqlite.set_trace_callback(statements.append)
    return statements


@contextmanager
def locked_by_another(host):
    with closing(sqlite3.connect(host.runtime.paths.ledger)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


async def test_the_check_notices_each_way_to_wait(ledger, waits_on_loop):
    ledger.values.set(A, 1)
    with ledger.transaction():
        pass
    ledger._db.flush()
    assert len(waits_on_loop) == 3


async def test_a_day_of_a_host_never_makes_the_loop_wait(vault, model, host, clock, waits_on_loop):
    vault.write("Old.md", "old")
    vault.add_job(watch=["*.md"])
    vault.add_job(
        "Filer", schedule={"kind": "event", "on": "note_created", "path": "In", "settleSeconds": 0}
    )
    await host.tick()
    clock.advance(hours=1)
    model.script(
        call("create_note", path="New.md", content="x"), call("delete_note", path="Old.md")
    )
    [run] = await host.tick()
    await host.approvals.approve((await host.approvals.list())[0]["id"])
    await host.runs.undo(run["id"])
    vault.write("In/a.md", "a")
    model.script(*[error(503)] * 3)
    assert [run["status"] for run in await host.tick()] == ["waiting"]
    clock.advance(hours=1)
    assert [run["status"] for run in await host.tick()] == ["ok"]
    await host.run_job("brief", dry_run=True)
    await host.chat("Hello.")
    await host.jobs.pause("brief")
    await host.jobs.resume("brief")
    await host.jobs.delete("brief")
    assert not waits_on_loop, "\n".join(waits_on_loop)


async def test_lists_and_runs_go_on_while_another_process_holds_the_lock(
    vault, model, host, ledger
):
    vault.add_job(schedule=MANUAL)
    vault.add_job("Other", schedule=MANUAL)
    model.script(hold := Hold())
    first = asyncio.create_task(host.run_job("brief"))
    await until(lambda: model.requests)
    with locked_by_another(host):
        second = asyncio.create_task(host.run_job("other"))
        hold.release()
        await until(lambda: host.runtime.runner.starting and not host.runtime.runner._uncommitted)
        assert [bool(card["active_run"]) for card in await host.jobs.list()] == [True, False]
        assert not first.done()
        assert not second.done()
    assert [run["status"] for run in await asyncio.gather(first, second)] == ["ok", "ok"]


async def test_writes_share_a_commit_and_one_that_fails_takes_back_only_its_own(ledger):
    def fail():
        ledger.values.set(B, 2)
        raise ValueError("no")

    statements = traced(ledger)
    writes = [
        ledger.write(ledger.values.set, A, 1),
        ledger.write(fail),
        ledger.write(ledger.values.set, C, 3),
    ]
    results = await asyncio.gather(*writes, return_exceptions=True)
    assert [type(result) for result in results] == [type(None), ValueError, type(None)]
    assert [ledger.values.get(where) for where in (A, B, C)] == [1, None, 3]
    assert statements.count("COMMIT") == 1


async def test_a_run_that_changes_nothing_commits_four_times(vault, host, ledger, monkeypatch):
    monkeypatch.setattr("vault_runner.runs.ledger.entry_queue._DELAY_SECONDS", 60)
    vault.add_job(schedule=MANUAL)
    await host.run_job("brief")
    await host.runtime.idle()
    statements = traced(ledger)
    assert (await host.run_job("brief"))["note"]
    assert statements.count("COMMIT") == 4
    inside = itertools.accumulate((s == "BEGIN IMMEDIATE") - (s == "COMMIT") for s in statements)
    alone = {s.split()[0] for s, is_inside in zip(statements, inside, strict=True) if not is_inside}
    assert alone == {"SELECT", "WITH", "COMMIT"}


async def test_the_next_run_sees_the_changes_but_does_not_wait_for_the_note(
    vault, model, host, clock, monkeypatch
):
    vault.configure(maxConcurrentRuns=1)
    vault.add_job("First")
    vault.add_job("Second")
    await host.tick()
    second_began, seen, write_note = threading.Event(), [], finalize.write_note

    def second(request):
        seen.append((vault.read("New.md"), vault.run_notes()))
        second_began.set()
        return "Done."

    def slowly(*arguments):
        second_began.wait(30)
        return write_note(*arguments)

    monkeypatch.setattr(finalize, "write_note", slowly)
    model.script(call("create_note", path="New.md", content="x\n"), "Done.", second)
    clock.advance(hours=1)
    assert [run["status"] for run in await host.tick()] == ["ok", "ok"]
    assert seen == [("x\n", [])]
    assert len(vault.run_notes()) == 2


async def test_entries_that_cannot_be_written_hold_back_later_writes_and_are_kept(ledger):
    queue, errors = EntryQueue(ledger), [sqlite3.OperationalError("full")]

    def entry():
        ledger.values.set(A, (ledger.values.get(A) or 0) + 1)
        if errors:
            raise errors.pop()

    queue.add(entry)
    with pytest.raises(sqlite3.OperationalError):
        await queue.write(ledger.values.set, B, 2)
    assert (ledger.values.get(A), ledger.values.get(B)) == (None, None)
    assert await queue.write(ledger.values.get, A) == 1


async def test_writes_keep_their_order_between_the_loop_and_the_thread(host, ledger):
    done = []

    def write(name, **how):
        return ledger.write(lambda: done.append((name, is_on_event_loop())), **how)

    await write("short")
    await write("long", is_long=True)
    with locked_by_another(host):
        waiting = write("waits")
        await asyncio.sleep(0)
    await asyncio.gather(write("next"), waiting)
    assert done == [("short", True), ("long", False), ("waits", False), ("next", True)]


@pytest.mark.parametrize("is_long", [False, True])
async def test_a_durable_write_is_answered_only_after_the_flush(ledger, monkeypatch, is_long):
    began, may_end = threading.Event(), threading.Event()

    def fsync(descriptor):
        assert os.path.samestat(os.fstat(descriptor), os.stat(f"{ledger._db.file}-wal"))
        assert ledger.values.get(A) == 1
        began.set()
        may_end.wait(30)

    monkeypatch.setattr(files, "flush_to_disk", fsync)
    durable = ledger.write(ledger.values.set, A, 1, durable=True, is_long=is_long)
    await until(began.is_set)
    await ledger.write(ledger.values.set, B, 2)
    assert not durable.done()
    may_end.set()
    await durable


async def test_a_run_whose_claim_cannot_be_flushed_does_not_start(vault, model, host, monkeypatch):
    vault.add_job(schedule=MANUAL)
    await host.tick()
    with monkeypatch.context() as patch:
        patch.setattr(files, "flush_to_disk", Mock(side_effect=OSError(errno.EIO, "I/O error")))
        with pytest.raises(sqlite3.OperationalError, match="could not be flushed"):
            await host.run_job("brief")
    assert model.requests == []
    assert (await host.run_job("brief"))["status"] == "ok"
    assert [run["status"] for run in await host.runs.history()] == ["ok", "aborted"]


async def test_a_page_can_tell_that_the_loop_or_a_thread_has_written(ledger):
    versions = [ledger.version()]
    for is_long in (False, True):
        await ledger.write(ledger.values.set, A, is_long, is_long=is_long)
        versions += [ledger.version(), ledger.version()]
    assert len(set(versions)) == 3


async def test_a_read_on_the_loop_outlasts_a_busy_file(ledger, monkeypatch):
    busy = sqlite3.OperationalError("database is locked")
    busy.sqlite_errorcode = sqlite3.SQLITE_BUSY_RECOVERY
    await ledger.write(ledger.values.set, A, 1)
    monkeypatch.setattr(ledger._db._of_loop, "all", Mock(side_effect=busy))
    assert ledger.values.get(A) == 1


async def test_work_that_exits_in_the_thread_stops_no_later_write(ledger):
    exiting = ledger.write(Mock(side_effect=SystemExit), is_long=True)
    await asyncio.wait([exiting], timeout=10)
    assert isinstance(exiting.exception(), SystemExit)
    await ledger.write(ledger.values.set, A, 1)
    assert ledger.values.get(A) == 1
