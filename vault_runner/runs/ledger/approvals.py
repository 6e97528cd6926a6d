"""What waits for the user, and the change sets that have landed or are about to."""

import json
import secrets
import sqlite3
from datetime import datetime
from typing import Literal, NamedTuple, cast

from vault_runner.errors import NotFound
from vault_runner.runs.approval_requests import (
    ApprovalKind,
    ApprovalRequest,
    HeldToolCall,
    JobChange,
)
from vault_runner.runs.ledger.database import LedgerTable, instant
from vault_runner.runs.request import RunRequest, new_id
from vault_runner.settings.edits import SavedJson

ApprovalState = Literal["waiting", "approved", "denied"]
LandingState = Literal["staged", "landing", "landed", "undoing", "undone"]


class Approval(NamedTuple):
    id: str
    run_id: str
    job_id: str | None
    kind: ApprovalKind
    summary: str
    reason: str
    payload: str
    token: str
    state: ApprovalState
    result: str
    created_at: datetime

    @property
    def tool_call(self) -> HeldToolCall:
        return cast(HeldToolCall, self._payload_of("tool"))

    @property
    def new_job(self) -> SavedJson:
        return cast(SavedJson, self._payload_of("new_job"))

    @property
    def job_change(self) -> JobChange:
        return cast(JobChange, self._payload_of("job_change"))

    def _payload_of(self, kind: ApprovalKind) -> object:
        assert self.kind == kind
        return json.loads(self.payload)


class Approvals(LedgerTable):
    def add(self, request: RunRequest, ask: ApprovalRequest, now: datetime) -> None:
        while not self._db.change(
            """INSERT OR IGNORE INTO approvals
            VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 'waiting', '', ?)""",
            *(new_id(), request.id, request.job and request.job.id, *ask),
            *(secrets.token_hex(8), now),
        ):
            continue  # the id was taken

    def get(self, id: str) -> Approval:
        row = self._db.one("SELECT * FROM approvals WHERE id = ?", id)
        if row is None:
            raise NotFound(f'There is no approval "{id}". `vault-runner approvals` lists them.')
        return _approval(row)

    def waiting(self) -> list[Approval]:
        sql = "SELECT * FROM approvals WHERE state = 'waiting' ORDER BY seq"
        return [_approval(row) for row in self._db.all(sql)]

    def of_run(self, run_id: str) -> list[Approval]:
        sql = "SELECT * FROM approvals WHERE run_id = ? ORDER BY seq"
        return [_approval(row) for row in self._db.all(sql, run_id)]

    def decide(self, id: str, state: ApprovalState) -> None:
        self._db.change("UPDATE approvals SET state = ? WHERE id = ?", state, id)

    def set_result(self, id: str, result: str) -> None:
        self._db.change("UPDATE approvals SET result = ? WHERE id = ?", result, id)


def _approval(row: sqlite3.Row) -> Approval:
    return Approval._make((*row[1:-1], instant(row["created_at"])))


class Landing(NamedTuple):
    seq: int
    run_id: str
    state: LandingState
    changes: str
    plan: str | None


class Landings(LedgerTable):
    def add(self, run_id: str, state: LandingState, changes: str, plan: str | None = None) -> None:
        sql = "INSERT INTO landings VALUES (NULL, ?, ?, ?, ?)"
        self._db.change(sql, run_id, state, changes, plan)

    def save(self, landing: Landing) -> None:
        self._db.change("INSERT OR REPLACE INTO landings VALUES (?, ?, ?, ?, ?)", *landing)

    def remove(self, seq: int) -> None:
        self._db.change("DELETE FROM landings WHERE seq = ?", seq)

    def of_run(self, run_id: str) -> list[Landing]:
        sql = "SELECT * FROM landings WHERE run_id = ? ORDER BY seq"
        return [Landing(*row) for row in self._db.all(sql, run_id)]

    def under_way(self) -> list[Landing]:
        sql = "SELECT * FROM landings WHERE plan IS NOT NULL ORDER BY seq"
        return [Landing(*row) for row in self._db.all(sql)]
