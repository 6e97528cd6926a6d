"""The ledger: every attempt, decision, change set and approval, in SQLite outside the vault."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from vault_runner.clock import Clock
from vault_runner.errors import Refused
from vault_runner.runs.ledger.approvals import Approvals
from vault_runner.runs.ledger.database import Database
from vault_runner.runs.ledger.events import Events, Messages
from vault_runner.runs.ledger.items import Items
from vault_runner.runs.ledger.landings import Landings
from vault_runner.runs.ledger.runs import Runs
from vault_runner.runs.ledger.schedule import JobStates
from vault_runner.runs.ledger.spend import Spend
from vault_runner.runs.ledger.texts import Texts
from vault_runner.runs.ledger.values import Inbox, StoredValues, ValueKey, job_scope
from vault_runner.runs.ledger.writer import Writer

T = TypeVar("T")


class LedgerLost(Refused):
    """The ledger was damaged or taken away. Opening the vault again starts a new one."""


class Ledger:
    """Read it from anywhere. On the event loop, change it only through `await ledger.write(...)`.

    A thread may also call a table's methods itself, in a `transaction` if they belong together.
    """

    def __init__(self, file: Path, clock: Clock) -> None:
        self._db = db = Database(file)
        self._inode = file.stat().st_ino
        self.transaction = db.transaction
        self.version = db.data_version
        self._writer = Writer(db)
        self.write = self._writer.write
        self.jobs = JobStates(db)
        self.runs = Runs(db)
        self.events = Events(db, clock)
        self.messages = Messages(db, clock)
        self.spend = Spend(db)
        self.approvals = Approvals(db)
        self.landings = Landings(db)
        self.values = StoredValues(db)
        self.items = Items(db)
        self.inbox = Inbox(db)

    async def update(self, where: ValueKey[T], value: T | None) -> bool:
        """Set a value from the event loop, and say whether it changed. If not, nothing waits."""
        return self.values.get(where) != value and await self.write(
            self.values.set_if_new, where, value
        )

    def close(self) -> None:
        self._writer.close()
        self._db.close()

    def was_replaced(self) -> bool:
        """Whether the file was deleted, or another process set it aside."""
        file = self._db.file
        return not file.exists() or file.stat().st_ino != self._inode

    def check(self) -> None:
        """Read the whole file, and raise as a query would on meeting damage."""
        with closing(sqlite3.connect(self._db.file)) as own:  # so that nothing waits for this
            (finding,) = own.execute("PRAGMA quick_check(1)").fetchone()
        if finding != "ok":
            error = sqlite3.DatabaseError(finding)
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error

    def forget_job(self, job_id: str) -> None:
        """Drop a deleted job's schedule, values, items and chat. Its history stays."""
        with self.transaction():
            self._db.change("DELETE FROM jobs WHERE id = ?", job_id)
            self._db.change("DELETE FROM memos WHERE scope = ?", job_scope(job_id))
            for table in ("items", "inbox", "messages"):
                self._db.change(f"DELETE FROM {table} WHERE job_id = ?", job_id)

    def prune(self, before: datetime) -> None:
        """Drop old logs, chat, long answers and undo data. Claims, summaries and spend are kept.

        A run's undo data is kept for as long as the log has an approval of it.
        """
        finished = """
            SELECT id FROM runs WHERE ended_at < ? AND NOT (to_land OR to_note)
            AND id NOT IN (SELECT run_id FROM approvals WHERE state = 'waiting')
            AND id NOT IN (SELECT run_id FROM events WHERE kind = 'approved' AND run_id NOTNULL)"""
        with self.transaction():
            self._db.change("DELETE FROM events WHERE at < ?", before)
            self._db.change("DELETE FROM messages WHERE at < ?", before)
            self._db.change(
                """UPDATE runs SET outcome = json_set(json_remove(outcome, '$.diff', '$.task'),
                '$.answer', iif(status = 'ok', summary, '')) WHERE started_at < ?
                AND NOT (to_land OR to_note) AND length(outcome) > 2000""",
                before,
            )
            self._db.change(f"DELETE FROM approvals WHERE run_id IN ({finished})", before)
            self._db.change(
                f"DELETE FROM landings WHERE plan IS NULL AND run_id IN ({finished})", before
            )
            self._db.change(
                f"DELETE FROM memos WHERE scope LIKE 'run:%' AND substr(scope, 5) IN ({finished})",
                before,
            )
            Texts(self._db).drop_unused()


def set_aside(file: Path, now: datetime) -> Path:
    """Move a damaged ledger out of the way, whole. Returns where it went."""
    kept = file.with_name(f"{file.stem}.damaged-{now:%Y%m%d-%H%M%S-%f}{file.suffix}")
    for suffix in ("-wal", "-shm", ""):
        if (part := Path(f"{file}{suffix}")).exists():
            part.rename(f"{kept}{suffix}")
    return kept
