"""What waits for the user's decision, and what was decided."""

import json
import secrets
import sqlite3
from datetime import datetime
from typing import Literal, NamedTuple, cast

from vault_runner.errors import NotFound, Refused
from vault_runner.runs.approval_requests import (
    ApprovalKind,
    ApprovalRequest,
    HeldToolCall,
    JobChange,
)
from vault_runner.runs.ledger.database import LedgerTable, instant
from vault_runner.runs.ledger.texts import Texts
from vault_runner.runs.request import RunRequest, new_id
from vault_runner.settings.edits import SavedJson

ApprovalState = Literal["waiting", "approved", "denied", "withdrawn", "reverted"]


class Approval(NamedTuple):
    id: str
    run_id: str
    job_id: str | None
    kind: ApprovalKind
    summary: str
    reason: str
    payload: str
    """Empty for changes to notes, which `Approvals.changes` loads."""
    token: str
    state: ApprovalState
    result: str
    failed: bool
    """Whether the approved call failed."""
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

    @property
    def is_repair(self) -> bool:
        return self.kind == "job_change" and "fix" in self.job_change

    def _payload_of(self, kind: ApprovalKind) -> object:
        assert self.kind == kind
        return json.loads(self.payload)


# A change set is left in the file until it is asked for.
_APPROVALS = """SELECT id, run_id, job_id, kind, summary, reason,
    iif(kind = 'changes', '', payload), token, state, result, failed, created_at FROM approvals"""


class Approvals(LedgerTable):
    def add(self, request: RunRequest, ask: ApprovalRequest, now: datetime) -> None:
        texts = Texts(self._db)
        with self._db.transaction():
            payload = texts.put(ask.payload) if ask.kind == "changes" else ask.payload
            while not self._db.change(
                """INSERT OR IGNORE INTO approvals (id, run_id, job_id, kind, summary, reason,
                payload, items, token, state, created_at)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'waiting', ?)""",
                *(new_id(), request.id, request.job and request.job.id),
                *(ask.kind, ask.summary, ask.reason, payload, texts.put(ask.items)),
                *(secrets.token_hex(8), now),
            ):
                continue  # the id was taken

    def get(self, id: str) -> Approval:
        row = self._db.one(f"{_APPROVALS} WHERE id = ?", id)
        if row is None:
            raise NotFound(f'There is no approval "{id}". `vault-runner approvals` lists them.')
        return _approval(row)

    def get_waiting(self, id: str) -> Approval:
        if (approval := self.get(id)).state != "waiting":
            raise Refused(f"Approval {id} was {approval.state} already.")
        return approval

    def waiting(self) -> list[Approval]:
        sql = f"{_APPROVALS} WHERE state = 'waiting' ORDER BY seq"
        return [_approval(row) for row in self._db.all(sql)]

    def decided(self, limit: int) -> list[Approval]:
        """The latest to have been proposed come first."""
        sql = f"{_APPROVALS} WHERE state != 'waiting' ORDER BY seq DESC LIMIT ?"
        return [_approval(row) for row in self._db.all(sql, limit)]

    def of_run(self, run_id: str) -> list[Approval]:
        sql = f"{_APPROVALS} WHERE run_id = ? ORDER BY seq"
        return [_approval(row) for row in self._db.all(sql, run_id)]

    def of_job(self, job_id: str) -> list[Approval]:
        sql = f"{_APPROVALS} WHERE job_id = ? ORDER BY seq"
        return [_approval(row) for row in self._db.all(sql, job_id)]

    def changes(self, id: str) -> str:
        return Texts(self._db).get(self._db.value("SELECT payload FROM approvals WHERE id = ?", id))

    def items(self, id: str) -> str:
        return Texts(self._db).get(self._db.value("SELECT items FROM approvals WHERE id = ?", id))

    def set_items(self, id: str, items: str) -> None:
        with self._db.transaction():
            stored = Texts(self._db).put(items)
            self._db.change("UPDATE approvals SET items = ? WHERE id = ?", stored, id)

    def decide(self, id: str, state: ApprovalState) -> None:
        self._db.change("UPDATE approvals SET state = ? WHERE id = ?", state, id)

    def set_result(self, id: str, result: str, failed: bool = False) -> None:
        sql = "UPDATE approvals SET result = ?, failed = ? WHERE id = ?"
        self._db.change(sql, result, failed, id)

    def remove(self, id: str) -> None:
        self._db.change("DELETE FROM approvals WHERE id = ?", id)


def _approval(row: sqlite3.Row) -> Approval:
    return Approval._make((*row[:-2], bool(row["failed"]), instant(row["created_at"])))
