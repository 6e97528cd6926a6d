"""The change sets that have landed, or are about to."""

from typing import Literal, NamedTuple

from vault_runner.runs.ledger.database import LedgerTable
from vault_runner.runs.ledger.texts import Texts

LandingState = Literal["staged", "landing", "landed", "undoing", "undone", "reverting"]
"""`undone` is for all of its items. `reverting` takes back a landing that cannot be finished."""


class Landing(NamedTuple):
    seq: int
    run_id: str
    state: LandingState

    @property
    def is_finished(self) -> bool:
        return self.state in ("landed", "undone")

    @property
    def is_under_way(self) -> bool:
        return not self.is_finished and self.state != "staged"


class Landings(LedgerTable):
    def add(
        self, run_id: str, state: LandingState, changes: str, plan: str | None = None
    ) -> Landing:
        sql = "INSERT INTO landings (run_id, state, changes, plan) VALUES (?, ?, ?, ?)"
        with self._db.transaction():
            self._db.change(sql, run_id, state, Texts(self._db).put(changes), plan)
            return Landing(self._db.value("SELECT last_insert_rowid()"), run_id, state)

    def finish(self, seq: int, changes: str, items: str) -> None:
        """Replace its plan by what was really done."""
        sql = "UPDATE landings SET changes = ?, plan = NULL WHERE seq = ?"
        with self._db.transaction():
            self._db.change(sql, Texts(self._db).put(changes), seq)
            self.set_items(seq, "landed", items)

    def set_items(self, seq: int, state: LandingState, items: str) -> None:
        sql = "UPDATE landings SET state = ?, items = ? WHERE seq = ?"
        with self._db.transaction():
            self._db.change(sql, state, Texts(self._db).put(items), seq)

    def remove(self, seq: int) -> None:
        self._db.change("DELETE FROM landings WHERE seq = ?", seq)

    def of_run(self, run_id: str) -> list[Landing]:
        sql = "SELECT seq, run_id, state FROM landings WHERE run_id = ? ORDER BY seq"
        return [Landing(*row) for row in self._db.all(sql, run_id)]

    def finished(self) -> list[Landing]:
        sql = """SELECT seq, run_id, state FROM landings WHERE state IN ('landed', 'undone')
            ORDER BY seq"""
        return [Landing(*row) for row in self._db.all(sql)]

    def under_way(self) -> list[Landing]:
        sql = "SELECT seq, run_id, state FROM landings WHERE plan IS NOT NULL ORDER BY seq"
        return [Landing(*row) for row in self._db.all(sql)]

    def changes(self, seq: int) -> str:
        return self._text("changes", seq)

    def items(self, seq: int) -> str:
        return self._text("items", seq)

    def plan(self, seq: int) -> str:
        return self._text("plan", seq)

    def _text(self, column: str, seq: int) -> str:
        stored = self._db.value(f"SELECT {column} FROM landings WHERE seq = ?", seq)
        return Texts(self._db).get(stored or "")
