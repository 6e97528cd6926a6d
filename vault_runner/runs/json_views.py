"""Runs, events and approvals as plain JSON, for doors and plugins."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from typing_extensions import TypedDict

from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.events import LogEntry
from vault_runner.runs.ledger.runs import Run


class RunView(TypedDict):
    id: str
    seq: int
    purpose: str
    job_id: str | None
    caller_id: str | None
    title: str
    agent: str
    trigger: str
    slot: str | None
    status: str
    summary: str
    started_at: str
    duration_ms: int | None
    retry_at: str | None
    model: str | None
    tokens_in: int | None
    tokens_out: int | None
    cost_usd: float | None
    note: str | None
    note_url: str | None
    trouble: str | None


class EventView(TypedDict):
    seq: int
    at: str
    job_id: str | None
    run_id: str | None
    kind: str
    message: str
    detail: str


class ApprovalView(TypedDict):
    id: str
    run_id: str
    job_id: str | None
    kind: str
    summary: str
    reason: str
    detail: str
    """A diff for changes to notes or to a job, and otherwise the exact call or job as JSON."""
    state: str
    result: str
    created_at: str


class RunResult(RunView):
    answer: str
    error: str | None
    advice: str | None
    remarks: list[str]
    question: str | None
    changed: list[str]
    """The paths that it has changed."""
    diff: str
    """Of what it changed, or for a dry run of what it would."""
    can_undo: bool
    undone: bool
    approvals: list[ApprovalView]


def iso(instant: datetime, zone: ZoneInfo) -> str:
    return instant.astimezone(zone).isoformat(timespec="seconds")


def obsidian_url(vault_name: str, path: str) -> str:
    file = quote(path.removesuffix(".md"), safe="")
    return f"obsidian://open?vault={quote(vault_name, safe='')}&file={file}"


def run_view(run: Run, vault_name: str, zone: ZoneInfo) -> RunView:
    known: dict[str, Any] = run.usage.known()
    return RunView(
        id=run.id,
        seq=run.seq,
        purpose=run.purpose,
        job_id=run.job_id,
        caller_id=run.caller_id,
        title=run.title,
        agent=run.agent,
        trigger=run.trigger,
        slot=iso(run.slot, zone) if run.slot else None,
        status=run.status,
        summary=run.summary,
        started_at=iso(run.started_at, zone),
        duration_ms=run.duration_ms,
        retry_at=iso(run.retry_at, zone) if run.retry_at else None,
        model=run.model,
        tokens_in=known.get("tokens_in"),
        tokens_out=known.get("tokens_out"),
        cost_usd=known.get("cost_usd"),
        note=run.note,
        note_url=obsidian_url(vault_name, run.note) if run.note else None,
        trouble=run.trouble,
    )


def event_view(event: LogEntry, zone: ZoneInfo) -> EventView:
    return EventView(
        seq=event.seq,
        at=iso(event.at, zone),
        job_id=event.job_id,
        run_id=event.run_id,
        kind=event.kind,
        message=event.message,
        detail=event.detail,
    )


def job_diff(sides: Mapping[str, Any]) -> str:
    """The `before` and `after` of a job's keys, as a diff."""
    lines = []
    for key in sides["after"]:
        lines.append(f"@@ {key}")
        for sign, value in (("-", sides["before"].get(key)), ("+", sides["after"][key])):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines += [f"{sign} {line}" for line in text.splitlines() if value is not None]
    return "\n".join(lines)


def approval_detail(approval: Approval) -> str:
    from vault_runner.vault.changes.change_set import ChangeSet

    if approval.kind == "changes":
        return ChangeSet.loads(approval.payload).diff()
    if approval.kind == "job_change":
        return job_diff(json.loads(approval.payload))
    return json.dumps(json.loads(approval.payload), indent=2, ensure_ascii=False)


def approval_view(approval: Approval, zone: ZoneInfo) -> ApprovalView:
    return ApprovalView(
        id=approval.id,
        run_id=approval.run_id,
        job_id=approval.job_id,
        kind=approval.kind,
        summary=approval.summary,
        reason=approval.reason,
        detail=approval_detail(approval),
        state=approval.state,
        result=approval.result,
        created_at=iso(approval.created_at, zone),
    )
