"""The table of what each job has dealt with: notes, rows, feed entries and declined edits."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, cast

from vault_runner.runs.ledger.database import LedgerTable

RETRIES = 3
KEPT_GONE_DAYS = 30
MOST_GONE = 10_000
"""Of a source's items that left it more than KEPT_GONE_DAYS ago, only this many are kept."""

MemoryState = Literal["done", "waiting", "declined", "failed", "due", "skipped"]
"""`due` is left for the next run. `skipped` was there before the job began."""


class Remembered(NamedTuple):
    source: str
    path: str
    key: str
    version: str | None
    """None stands for whichever version is seen next."""
    state: MemoryState
    label: str = ""
    tries: int = 0
    error: str = ""
    run_id: str = ""
    """The run that last finished with it."""
    about: str = ""
    """What marks that run's edits as this item's, if it was worked on by itself."""
    at: float = 0
    gone_at: float | None = None
    """When it was first missed from its source."""
    content: str = ""
    """The digest of the file at `path`. With `inode` and `size`, it finds the note after a move."""
    inode: str = ""
    size: int = 0
    is_missing: bool = False
    """The file has been away, so only the same content at `path` is still this note."""

    @property
    def place(self) -> tuple[str, str]:
        return self.path, self.key

    @property
    def name(self) -> str:
        return self.label or (self.path if not self.key else self.key)

    @property
    def is_given_up(self) -> bool:
        return self.state == "failed" and self.tries > RETRIES

    @property
    def is_owed(self) -> bool:
        """Whether the next run is to take it, changed or not."""
        return self.state == "due" or (self.state == "failed" and not self.is_given_up)


_COLUMNS = ", ".join(Remembered._fields)
_PLAIN = "state IN ('done', 'skipped') AND path = '' AND gone_at IS NULL AND version IS NOT NULL"
_ONE = "job_id = ? AND source = ? AND path = ? AND key = ?"


class Items(LedgerTable):
    def get(self, job_id: str, source: str, path: str, key: str) -> Remembered | None:
        return next(iter(self._where(_ONE, job_id, source, path, key)), None)

    def of_source(self, job_id: str, source: str) -> list[Remembered]:
        return self._where("job_id = ? AND source = ?", job_id, source)

    def plain_versions(self, job_id: str, source: str) -> dict[str, str]:
        """By key, the finished items that are in no note. There may be very many."""
        sql = f"SELECT json_group_object(key, version) FROM items WHERE {_PLAIN} AND job_id = ?"
        stored = self._db.value(f"{sql} AND source = ?", job_id, source)
        return cast(dict[str, str], json.loads(stored))

    def all_but_plain(self, job_id: str, source: str) -> list[Remembered]:
        return self._where(f"job_id = ? AND source = ? AND NOT ({_PLAIN})", job_id, source)

    def of_run(self, run_id: str) -> list[Remembered]:
        return self._where("run_id = ? AND run_id != ''", run_id)

    def at_path(self, job_id: str, path: str) -> list[Remembered]:
        return self._where("path = ? AND path != '' AND job_id = ?", path, job_id)

    def jobs_at(self, path: str) -> list[str]:
        sql = "SELECT DISTINCT job_id FROM items WHERE path = ? AND path != ''"
        return [job_id for (job_id,) in self._db.all(sql, path)]

    def of_job(self, job_id: str) -> list[Remembered]:
        return self._where("job_id = ?", job_id)

    def latest(self, job_id: str, state: MemoryState, limit: int, but: str) -> list[Remembered]:
        """Those in this state that are still in a source other than `but`, newest first."""
        condition = "job_id = ? AND state = ? AND source != ? AND gone_at IS NULL"
        return self._where(f"{condition} ORDER BY at DESC, path LIMIT ?", job_id, state, but, limit)

    def failed(self, job_id: str) -> list[Remembered]:
        return self._where("state = 'failed' AND job_id = ? AND gone_at IS NULL", job_id)

    def counts(self, job_id: str, but: str) -> dict[MemoryState, int]:
        """Of the items still in a source other than `but`. A note in two sources counts once."""
        sql = """SELECT state, count(DISTINCT path || char(10) || key || iif(key = '', '', source))
            FROM items WHERE job_id = ? AND source != ? AND gone_at IS NULL GROUP BY state"""
        return self._db.pairs(sql, job_id, but)

    def save(self, job_id: str, rows: Iterable[Remembered]) -> None:
        marks = ", ".join("?" * len(Remembered._fields))
        sql = f"INSERT OR REPLACE INTO items (job_id, {_COLUMNS}) VALUES (?, {marks})"
        self._db.change_many(sql, ((job_id, *row) for row in rows))

    def remove(self, job_id: str, rows: Iterable[Remembered]) -> None:
        places = ((job_id, row.source, *row.place) for row in rows)
        self._db.change_many(f"DELETE FROM items WHERE {_ONE}", places)

    def mark_gone(self, job_id: str, source: str, keys: Iterable[str], now: datetime) -> None:
        values = ((now.timestamp(), job_id, source, "", key) for key in keys)
        self._db.change_many(f"UPDATE items SET gone_at = ? WHERE {_ONE}", values)

    def drop_sources(self, job_id: str, sources: Collection[str]) -> None:
        sql = "DELETE FROM items WHERE job_id = ? AND source = ?"
        self._db.change_many(sql, ((job_id, source) for source in sources))

    def prune(self, now: datetime) -> None:
        """Keep to the bound. An item that is still in its source is never dropped."""
        self._db.change(
            """DELETE FROM items WHERE (job_id, source, path, key) IN (
                SELECT job_id, source, path, key FROM (
                    SELECT *, row_number() OVER (PARTITION BY job_id, source ORDER BY gone_at DESC)
                    AS rank FROM items WHERE gone_at < ?) WHERE rank > ?)""",
            (now - timedelta(days=KEPT_GONE_DAYS)).timestamp(),
            MOST_GONE,
        )

    def _where(self, condition: str, *values: object) -> list[Remembered]:
        rows = self._db.all(f"SELECT {_COLUMNS} FROM items WHERE {condition}", *values)
        return list(map(Remembered._make, rows))
